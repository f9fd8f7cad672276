"""What is remembered of a chunk once its cells have been read."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.table import arrow, cells
from bnprep.table.cells import FILTERED, OBSERVED, Markers
from bnprep.table.spool import Spool

# Data is fetched by calling a function, since it may be in memory, in a file, or not yet computed.
Chunk = Callable[[], pa.Array]  # one column's cells in one batch of rows
LazyArray = Callable[[], np.ndarray]

_PROBED_CELLS = 256


class Coded(NamedTuple):
    """Text that repeats, as categories and small counts do. Each spelling is kept, and read, only once."""

    spellings: Chunk  # ending with null
    kinds: LazyArray  # of each spelling
    numbers: LazyArray | None  # of each spelling
    places: LazyArray  # of each cell, among the spellings

    def text(self) -> pa.Array:
        return arrow.take(self.spellings(), self.places())


class Scan(NamedTuple):
    """One chunk's `cells.Reading`, kept in the spool, with the count of each kind."""

    counts: np.ndarray
    kinds: LazyArray | None
    numbers: LazyArray | None
    coded: Coded | None = None

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def values(self) -> np.ndarray:
        """Each of the numbers at least once, in any order, and perhaps NaN."""
        numbers = self.coded.numbers if self.coded else self.numbers
        return numbers() if numbers else np.zeros(0)

    def by_kind(self, of_kind: np.ndarray) -> np.ndarray:
        """For each cell, the byte that stands for its kind."""
        if self.coded:
            return of_kind.take(self.coded.kinds()).take(self.coded.places())
        entries, kinds = np.zeros(self.rows, np.uint8), self.kinds() if self.kinds else cells.NUMBER
        # With so few kinds, a pass for each is several times quicker than `take`.
        for kind in np.flatnonzero(self.counts * of_kind).tolist():
            entries += (kinds == kind) * of_kind[kind]
        return entries

    def by_number(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """For each cell, what an elementwise function gives for its number, or for NaN."""
        if self.coded and self.coded.numbers:
            return function(self.coded.numbers()).take(self.coded.places())
        return function(self.numbers() if self.numbers else np.full(self.rows, np.nan))

    def with_gaps(self, states: np.ndarray, spool: Spool) -> Scan:
        """The scan after each cell that is not observed has been blanked, or given the filtered mark."""
        kinds = self.kinds() if self.kinds else np.zeros(self.rows, np.uint8)
        gaps = np.uint8(cells.BLANK) + (states == FILTERED) * np.uint8(cells.STAR - cells.BLANK)
        scan, old = _of_kinds(np.where(states == OBSERVED, kinds, gaps), self.rows, spool), self.numbers
        if not old or not (new_kinds := scan.kinds):
            return scan._replace(numbers=old)
        return scan._replace(numbers=lambda: np.where(new_kinds() < cells.BLANK, old(), np.nan))

    def picked(self, rows: LazyArray, spool: Spool) -> Scan:
        """The scan of the cells at these indices."""
        scan = _of_kinds(self.kinds().take(rows()) if self.kinds else None, len(rows()), spool)
        return scan._replace(numbers=_taken(self.numbers, rows))


def scan_chunk(
    array: pa.Array, markers: Markers, spool: Spool, filtered: np.ndarray | None = None, stored: Chunk | None = None
) -> Scan:
    """`stored` fetches the array again, if it is kept."""
    if filtered is None and _is_repetitive(array):
        return _scan_by_spelling(array, markers, spool)
    kinds, numbers = cells.read_cells(array, markers, filtered)
    counts = _counted(kinds, len(array))
    if numbers is None:
        return Scan(counts, None if kinds is None else spool.put(kinds), None)
    # Doubles with no gap are their own numbers, which the spool would count and spill twice.
    if stored and kinds is None and array.type == pa.float64():
        return Scan(counts, None, lambda: arrow.floats(stored()))
    fetch = spool.put(numbers)
    if kinds is None:
        return Scan(counts, None, fetch)
    if counts[cells.NUMBER] + counts[cells.BLANK] == len(array):  # so the numbers tell the kinds
        return Scan(counts, lambda: np.isnan(fetch()) * np.uint8(cells.BLANK), fetch)
    return Scan(counts, spool.put(kinds), fetch)


def _is_repetitive(array: pa.Array) -> bool:
    if pa.types.is_dictionary(array.type):
        return arrow.can_hold_marks(array.type)
    first = array[:_PROBED_CELLS]
    return array.type == pa.string() and 2 * len(arrow.call("unique", first)) < len(first)


def _scan_by_spelling(array: pa.Array, markers: Markers, spool: Spool) -> Scan:
    distinct, of_cell = arrow.encode(array)
    spellings = pa.concat_arrays([arrow.as_text(distinct), pa.nulls(1, pa.string())])
    kinds, numbers = cells.read_spellings(spellings, markers)
    counts = _counted(kinds.take(of_cell), len(array))
    places = of_cell.astype(np.min_scalar_type(len(distinct)))
    has_numbers = not np.isnan(numbers).all()
    coded = Coded(
        spool.put(spellings), spool.put(kinds), spool.put(numbers) if has_numbers else None, spool.put(places)
    )
    return Scan(
        counts,
        None if counts[cells.NUMBER] == len(array) else _taken(coded.kinds, coded.places),
        _taken(coded.numbers, coded.places),
        coded if array.type == pa.string() else None,  # a dictionary may list spellings that no cell has
    )


def _taken(values: LazyArray | None, indices: LazyArray) -> LazyArray | None:
    return None if values is None else lambda: values().take(indices())


def _of_kinds(kinds: np.ndarray | None, rows: int, spool: Spool) -> Scan:
    """A scan that lacks its numbers."""
    counts = _counted(kinds, rows)
    return Scan(counts, None if kinds is None or counts[cells.NUMBER] == rows else spool.put(kinds), None)


def _counted(kinds: np.ndarray | None, rows: int) -> np.ndarray:
    counts = np.zeros(cells.KINDS, np.int64)
    for kind in range(cells.NUMBER + 1, 0 if kinds is None else int(kinds.max(initial=0)) + 1):
        counts[kind] = np.count_nonzero(kinds == kind)
    counts[cells.NUMBER] = rows - counts.sum()
    return counts

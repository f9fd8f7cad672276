"""What is remembered of a chunk once its cells have been read."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.table import cells
from bnprep.table.cells import FILTERED, OBSERVED, Markers
from bnprep.table.spool import Spool

LazyArray = Callable[[], np.ndarray]


class Scan(NamedTuple):
    """One chunk's `cells.Reading`, kept in the spool, with the count of each kind."""

    counts: np.ndarray
    kinds: LazyArray | None
    numbers: LazyArray | None

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def has_only(self, *kinds: int) -> bool:
        return int(self.counts[list(kinds)].sum()) == self.rows

    def with_gaps(self, states: np.ndarray, spool: Spool) -> "Scan":
        """The scan after each cell that is not observed has been blanked, or given the filtered mark."""
        kinds = self.kinds() if self.kinds else np.zeros(self.rows, np.uint8)
        gaps = np.uint8(cells.BLANK) + (states == FILTERED) * np.uint8(cells.STAR - cells.BLANK)
        scan, old = _of_kinds(np.where(states == OBSERVED, kinds, gaps), self.rows, spool), self.numbers
        if not old or not (new_kinds := scan.kinds):
            return scan._replace(numbers=old)
        return scan._replace(numbers=lambda: np.where(new_kinds() < cells.BLANK, old(), np.nan))

    def picked(self, rows: LazyArray, spool: Spool) -> "Scan":
        """The scan of the cells at these indices."""
        scan, old = _of_kinds(self.kinds().take(rows()) if self.kinds else None, len(rows()), spool), self.numbers
        return scan._replace(numbers=lambda: old().take(rows())) if old else scan


def scan_chunk(array: pa.Array, markers: Markers, spool: Spool, filtered: np.ndarray | None = None) -> Scan:
    kinds, numbers = cells.read_cells(array, markers, filtered)
    return _of_kinds(kinds, len(array), spool)._replace(numbers=None if numbers is None else spool.put(numbers))


def _of_kinds(kinds: np.ndarray | None, rows: int, spool: Spool) -> Scan:
    """A scan that lacks its numbers."""
    counts = np.zeros(cells.KINDS, np.int64)
    # With so few kinds, a pass for each is several times quicker than `bincount`.
    for kind in range(cells.NUMBER + 1, 0 if kinds is None else int(kinds.max(initial=0)) + 1):
        counts[kind] = np.count_nonzero(kinds == kind)
    counts[cells.NUMBER] = rows - counts.sum()
    return Scan(counts, None if kinds is None or counts[cells.NUMBER] == rows else spool.put(kinds), None)

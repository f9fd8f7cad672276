"""A column: Arrow chunks kept as they came, and what they mean, worked out when first asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError, shown
from bnprep.table import arrow, cells, levels
from bnprep.table.cells import FILTERED, FILTERED_MARK, MISSING, OBSERVED, Markers
from bnprep.table.roles import Role, Verdict, judge
from bnprep.table.spool import Spool

Value = TypeVar("Value")
Chunk = Callable[[], pa.Array]
Mask = Callable[[], np.ndarray]

# A gap among category codes is its state, negated.
MISSING_CODE, FILTERED_CODE = -MISSING, -FILTERED


class lazy(Generic[Value]):
    """`functools.cached_property` without the lock that Python 3.11 shares between all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class Scan(NamedTuple):
    """One chunk's `Cells`, spooled, with the count of each kind."""

    counts: np.ndarray
    kinds: Mask | None
    numbers: Mask | None


def scan_chunk(array: pa.Array, markers: Markers, spool: Spool, filtered: np.ndarray | None = None) -> Scan:
    kinds, numbers = cells.read_cells(array, markers, filtered)
    counts = np.zeros(cells.KINDS, np.int64)
    if kinds is None:
        counts[cells.NUMBER] = len(array)
    else:
        counts[:] = np.bincount(kinds[kinds > 0], minlength=cells.KINDS)
        counts[cells.NUMBER] = len(kinds) - counts.sum()
    return Scan(counts, None if kinds is None else spool.put(kinds), None if numbers is None else spool.put(numbers))


@dataclass(eq=False)
class Column:
    name: str
    type: pa.DataType
    chunks: Sequence[Chunk]
    spool: Spool
    filtered: Sequence[Mask] | None = None  # for types that cannot hold the `*` mark
    markers: Markers = Markers()
    declared: Role | None = None
    untyped: bool = False  # read from a text file, so its Arrow type says nothing
    derived: bool = False  # categories that a step made, on one dictionary throughout
    identity: object = field(default_factory=object)  # lasts as long as no cell is changed
    scans: dict[int, Scan] = field(default_factory=dict)

    def __len__(self) -> int:
        return int(self.kind_counts.sum())

    @property
    def batches(self) -> range:
        return range(len(self.chunks))

    @lazy
    def verdict(self) -> Verdict:
        return judge(self)

    @property
    def role(self) -> Role:
        return self.verdict.role

    def check(self) -> None:
        """Refuse a column whose role is in doubt."""
        if self.verdict.problem:
            raise DataError(self.verdict.problem)

    @lazy
    def kind_counts(self) -> np.ndarray:
        return sum((self.scan(batch).counts for batch in self.batches), np.zeros(cells.KINDS, np.int64))

    @lazy
    def state_counts(self) -> list[int]:
        return np.bincount(self._state_of_kind, self.kind_counts).astype(int).tolist()

    def text(self, batch: int) -> pa.Array:
        return arrow.as_text(self.chunks[batch]())

    def kinds(self, batch: int) -> np.ndarray:
        found = self.scan(batch)
        return found.kinds() if found.kinds else np.zeros(found.counts.sum(), np.uint8)

    def states(self, batch: int) -> np.ndarray:
        kinds = self.kinds(batch)
        return self._state_of_kind.take(kinds) if self.scan(batch).counts[cells.BLANK :].any() else kinds * 0

    def numbers(self, batch: int) -> np.ndarray:
        """Each cell's number, or NaN. Not to be written to."""
        found = self.scan(batch)
        return found.numbers() if found.numbers else np.full(found.counts.sum(), np.nan)

    def codes(self, batch: int) -> np.ndarray:
        """Each cell's place in `levels`, or `MISSING_CODE` or `FILTERED_CODE`."""
        places: np.ndarray
        if self.verdict.holds_numbers and self._distinct_numbers is not None:
            places = np.searchsorted(self._distinct_numbers, self.numbers(batch))
        else:
            spellings, found = self._spellings(batch)
            places = np.array([self._place_of_level.get(text, 0) for text in spellings], np.int16).take(found)
        return self.with_gap_codes(places.astype(np.int16, copy=False), batch)

    def with_gap_codes(self, places: np.ndarray, batch: int) -> np.ndarray:
        if self.state_counts[OBSERVED] == len(self):
            return places
        states = self.states(batch)
        return np.where(states == OBSERVED, places, -states.astype(np.int16))

    def all_states(self) -> np.ndarray:
        return np.concatenate([self.states(batch) for batch in self.batches])

    def all_numbers(self) -> np.ndarray:
        whole, start = np.empty(len(self)), 0
        for batch in self.batches:
            part = self.numbers(batch)
            whole[start : start + len(part)] = part
            start += len(part)
        return whole

    def all_codes(self) -> np.ndarray:
        return np.concatenate([self.codes(batch) for batch in self.batches])

    def distinct_numbers(self, at_most: int) -> np.ndarray | None:
        """The sorted distinct numbers, or None if there are more than `at_most`."""
        if len(_distinct(self.numbers(0)[: 4 * at_most])) > at_most:
            return None
        found = self._distinct_numbers
        return None if found is None or len(found) > at_most else found

    @property
    def starts_numeric(self) -> bool:
        """A glance at the first cells, for callers that can spare the whole column's reading."""
        kinds, numbers = cells.read_cells(self.chunks[0]()[:64], self.markers)
        return numbers is not None and (kinds is None or not ((kinds == cells.WORD) | (kinds == cells.PADDED)).any())

    @property
    def is_constant(self) -> bool:
        values = self.distinct_numbers(1) if self.verdict.holds_numbers else self.levels
        return values is not None and len(values) == 1

    @lazy
    def is_whole(self) -> bool:
        for batch in self.batches:
            numbers = self.numbers(batch)
            if any((np.floor(part) < part).any() for part in (numbers[:64], numbers)):
                return False
        return True

    @lazy
    def words(self) -> list[str] | None:
        """The observed categories when read as text, in order; None past the limit on levels."""
        found: set[str] = set()
        for batch in self.batches:
            spellings, places = self._spellings(batch)
            used = np.zeros(len(spellings), bool)
            used[places[_STATE_IN_TEXT.take(self.kinds(batch)) == OBSERVED]] = True
            found.update(spellings[place] for place in np.flatnonzero(used))
            if len(found) > limits.LEVELS:
                return None
        if pa.types.is_dictionary(self.type) and self.type.ordered:
            return [text for text in self._stated_levels() if text in found]
        return levels.in_order(found)

    @lazy
    def levels(self) -> list[str] | None:
        """The observed values as categories, in order; None past the limit on levels."""
        if not self.verdict.holds_numbers:
            return self.words
        numbers = self.distinct_numbers(limits.LEVELS)
        return None if numbers is None else [levels.spell_number(number) for number in numbers]

    def unseen(self, known: Sequence[str]) -> dict[str, int]:
        """The number of cells of each category that is not among `known`."""
        if self.levels is None:
            raise DataError(f"{shown(self.name)} has over {limits.LEVELS:,} values, where it had a few.")
        new = set(self.levels).difference(known)
        if not new:
            return {}
        codes = self.all_codes()
        counts = np.bincount(codes[codes >= 0]).tolist()
        return {level: count for level, count in zip(self.levels, counts) if level in new}

    def reread(self, markers: Markers) -> "Column":
        """As the next stage of a pipe would read this column, with its own missing markers."""
        if markers == self.markers:
            return self
        respelled = self.markers != Markers() and self.state_counts[MISSING]
        column = self.with_states([partial(self.states, batch) for batch in self.batches]) if respelled else self
        return column.with_chunks(column.chunks, markers=markers)

    def renamed(self, name: str, role: Role | None) -> "Column":
        return replace(self, name=name, declared=role)

    def with_role(self, role: Role) -> "Column":
        return replace(self, declared=role)

    def with_chunks(self, chunks: Sequence[Chunk], **changes: Any) -> "Column":
        changes.setdefault("identity", object())
        return replace(self, chunks=chunks, scans={}, **changes)

    def with_states(self, states: Sequence[Mask]) -> "Column":
        """This column with these cell states, and every gap spelled the standard way."""
        if pa.types.is_dictionary(self.type) and self.levels is not None:
            labels = [text for text in self._stated_levels() if text != FILTERED_MARK]
            places = np.array([labels.index(text) for text in self.levels] or [0], np.int16)

            def codes(batch: int) -> np.ndarray:
                now = states[batch]().astype(np.int16)
                return np.where(now == OBSERVED, places.take(self.codes(batch), mode="clip"), -now)

            starred = any((part() == FILTERED).any() for part in states)
            return self.as_categories(labels, codes, starred, self.type.ordered)
        textual = arrow.is_text(self.type)

        def chunk(batch: int) -> pa.Array:
            now = states[batch]()
            blanked = arrow.put(self.chunks[batch](), now == MISSING if textual else now != OBSERVED, None)
            return arrow.cast(arrow.put(blanked, now == FILTERED, FILTERED_MARK), self.type) if textual else blanked

        masks = None if textual else [partial(_is_filtered, part) for part in states]
        return self.with_chunks([partial(chunk, batch) for batch in self.batches], filtered=masks)

    def as_categories(
        self, labels: list[str], codes: Callable[[int], np.ndarray], starred: bool, ordered: bool = True
    ) -> "Column":
        """A categorical column in this one's place, from each batch's codes."""
        dictionary = arrow.strings([*labels, FILTERED_MARK] if starred else labels)
        index_type = np.int8 if len(dictionary) < 128 else np.int16

        def chunk(batch: int) -> pa.Array:
            places: np.ndarray = codes(batch).astype(index_type)
            if starred:
                places[places == FILTERED_CODE] = len(labels)
            gaps = places < 0
            indices = pa.array(places, mask=gaps if gaps.any() else None)
            return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=ordered, safe=False)

        kind = pa.dictionary(pa.from_numpy_dtype(index_type), pa.string(), ordered)
        chunks = [partial(chunk, batch) for batch in self.batches]
        return Column(self.name, kind, chunks, self.spool, derived=True)

    def picked(self, picks: Sequence[tuple[int, Mask]]) -> "Column":
        """A new batch for each pick: one of these batches, and the places of the rows to take from it."""

        def chunk(batch: int, rows: Mask) -> pa.Array:
            return arrow.cast(arrow.take(self.chunks[batch](), rows()), self.type)

        def filtered(batch: int, rows: Mask) -> np.ndarray:
            return self.kinds(batch)[rows()] == cells.STAR

        masks = [partial(filtered, *pick) for pick in picks] if self.filtered else None
        return self.with_chunks([partial(chunk, *pick) for pick in picks], filtered=masks, identity=self.identity)

    def scan(self, batch: int) -> Scan:
        if batch not in self.scans:
            filtered = self.filtered[batch]() if self.filtered else None
            self.scans[batch] = scan_chunk(self.chunks[batch](), self.markers, self.spool, filtered)
        return self.scans[batch]

    def _spellings(self, batch: int) -> tuple[list[str], np.ndarray]:
        chunk = self.chunks[batch]()
        distinct, places = arrow.encode(chunk if pa.types.is_dictionary(self.type) else arrow.as_text(chunk))
        return [levels.canonical(text or "") for text in arrow.as_text(distinct).to_pylist()] + [""], places

    def _stated_levels(self) -> list[str]:
        stated = dict.fromkeys(text for batch in self.batches for text in self._spellings(batch)[0])
        return [text for text in stated if text and text not in self.markers.anywhere]

    @lazy
    def _distinct_numbers(self) -> np.ndarray | None:
        found = np.zeros(0)
        for batch in self.batches:
            found = _distinct(np.concatenate([found, self.numbers(batch)]))
            if len(found) > limits.LEVELS:
                return None
        return found

    @lazy
    def _place_of_level(self) -> dict[str, int]:
        return {text: place for place, text in enumerate(self.words or [])}

    @property
    def _state_of_kind(self) -> np.ndarray:
        in_doubt = self.kind_counts[cells.NUMERIC_MARKER]
        return _STATE_IN_NUMBERS if in_doubt and self.verdict.holds_numbers else _STATE_IN_TEXT


_STATE_IN_TEXT = np.array([OBSERVED, OBSERVED, OBSERVED, MISSING, MISSING, OBSERVED, FILTERED], np.uint8)
_STATE_IN_NUMBERS = np.array([OBSERVED, OBSERVED, OBSERVED, MISSING, MISSING, MISSING, FILTERED], np.uint8)


def _is_filtered(states: Mask) -> np.ndarray:
    return states() == FILTERED


def _distinct(numbers: np.ndarray) -> np.ndarray:
    ordered = np.sort(numbers[~np.isnan(numbers)])
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])] if len(ordered) else ordered

"""A column: Arrow chunks kept as they came, and what they mean, worked out when first asked."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError, shown
from bnprep.table import arrow, cells, checkboxes, levels, literal_marks
from bnprep.table.cells import FILTERED, FILTERED_MARK, MISSING, OBSERVED, Markers
from bnprep.table.roles import Role, Verdict, judge
from bnprep.table.spool import Spool

Value = TypeVar("Value")
# Data is fetched by calling a function, since it may be in memory, in the spool's file, or not yet computed.
Chunk = Callable[[], pa.Array]  # one column's cells in one batch of rows
LazyArray = Callable[[], np.ndarray]

# Category codes count from 0, so gaps get negative ones: -1 for missing and -2 for filtered.
MISSING_CODE, FILTERED_CODE = -MISSING, -FILTERED
_TRUTH = re.compile("true|false|True|False|TRUE|FALSE")


class lazy(Generic[Value]):
    """`functools.cached_property` without the lock that Python 3.11 shares between all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class Scan(NamedTuple):
    """One chunk's `cells.Reading`, kept in the spool, with the count of each kind."""

    counts: np.ndarray
    kinds: LazyArray | None
    numbers: LazyArray | None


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
    filtered: Sequence[LazyArray] | None = None  # flags for each batch, for types that cannot hold the `*` mark
    markers: Markers = Markers()
    declared: Role | None = None  # by the user
    presumed: Verdict | None = None  # from the table's layout or a fitted step, which know more than these cells do
    order: Sequence[str] = ()  # of the categories, if the user stated it
    untyped: bool = False  # read from a text file, so its Arrow type says nothing
    derived: bool = False  # categories that a step made; all its chunks share one dictionary
    identity: object = field(default_factory=object)  # shared by copies of a column until a cell is changed
    description: str = ""  # the question or variable label that its file gave it
    cuts: Mapping[str, float] = field(default_factory=dict)  # where each bin ends exactly, since its label is rounded
    file_codes: Mapping[str, float] = field(default_factory=dict)  # by category, the number that its file labelled
    known_levels: Collection[str] = ()  # from a fitted step; they settle whether `NA` and `*` are values here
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

    @property
    def has_magnitudes(self) -> bool:
        """A measurement, or a few numbers that nobody has called categories, and which may well be a scale."""
        is_scale = self.role == Role.CATEGORICAL and self.verdict.holds_numbers and not self.declared
        return is_scale or self.role == Role.NUMERIC

    @lazy
    def is_checkbox(self) -> bool:
        if self.declared or self.presumed:
            return not self.declared and bool(self.presumed and self.presumed.is_checkbox)
        counts = self._scanned_counts
        if not counts[cells.BLANK] or counts[[cells.MARKER, cells.NUMERIC_MARKER, cells.NA]].any():
            return False
        tick = next(
            (self._first_value(batch) for batch in self.batches if self.scan(batch).counts[: cells.BLANK].any()), ""
        )
        return checkboxes.is_tick(self.name, tick, counts[cells.WORD], counts[cells.BLANK]) and all(
            set(self._spellings(batch)[0]) <= {tick, "", FILTERED_MARK} for batch in self.batches
        )

    def check(self) -> None:
        """Refuse a column whose role is in doubt."""
        if self.verdict.problem:
            raise DataError(self.verdict.problem)

    @lazy
    def kind_counts(self) -> np.ndarray:
        return np.bincount(self._meaning_of_kind, self._scanned_counts, cells.KINDS).astype(np.int64)

    @lazy
    def literal_marks(self) -> list[str]:
        """Those of `NA` and `*` that are values in this column, rather than gaps."""
        marks = []
        if self._scanned_counts[cells.NA] and (
            "NA" in self.known_levels or literal_marks.are_place_codes(self._words_if_all(literal_marks.CODE))
        ):
            marks.append("NA")
        if (
            self._scanned_counts[cells.STAR]
            and not self.filtered
            and (
                "*" in self.known_levels
                or literal_marks.are_star_ratings(self._words_if_all(literal_marks.STAR_RATING))
            )
        ):
            marks.append(FILTERED_MARK)
        return marks

    @lazy
    def state_counts(self) -> list[int]:
        return np.bincount(self._state_of_kind, self.kind_counts).astype(int).tolist()

    def text(self, batch: int) -> pa.Array:
        return arrow.as_text(self.chunks[batch]())

    def kinds(self, batch: int) -> np.ndarray:
        scan = self.scan(batch)
        if not scan.kinds:
            return np.zeros(scan.counts.sum(), np.uint8)
        in_doubt = scan.counts[cells.NA] or scan.counts[cells.STAR]
        is_reread = (in_doubt and self.literal_marks) or self.is_checkbox
        return self._meaning_of_kind.take(scan.kinds()) if is_reread else scan.kinds()

    def blanks(self, batch: int) -> np.ndarray:
        """Which cells are empty, whatever that means here."""
        scan = self.scan(batch)
        return scan.kinds() == cells.BLANK if scan.kinds else np.zeros(scan.counts.sum(), bool)

    def states(self, batch: int) -> np.ndarray:
        kinds = self.kinds(batch)
        return self._state_of_kind.take(kinds) if self.scan(batch).counts[cells.BLANK :].any() else kinds * 0

    def numbers(self, batch: int) -> np.ndarray:
        """Each cell's number, or NaN. Not to be written to."""
        scan = self.scan(batch)
        return scan.numbers() if scan.numbers else np.full(scan.counts.sum(), np.nan)

    def codes(self, batch: int) -> np.ndarray:
        """Each cell's place in `levels`, or `MISSING_CODE` or `FILTERED_CODE`."""
        places: np.ndarray
        if self.is_checkbox:
            places = ~self.blanks(batch)
        elif self.verdict.holds_numbers and self._distinct_numbers is not None:
            places = np.searchsorted(self._distinct_numbers, self.numbers(batch))
            if self.order:
                stated = [self._place_of_level[levels.spell_number(number)] for number in self._distinct_numbers]
                places = np.take(stated or [0], places, mode="clip")
        else:
            spellings, spelling_of_cell = self._spellings(batch)
            place_of_spelling = np.array([self._place_of_level.get(text, 0) for text in spellings], np.int16)
            places = place_of_spelling.take(spelling_of_cell)
        return self.with_gap_codes(places.astype(np.int16, copy=False), batch)

    def with_gap_codes(self, places: np.ndarray, batch: int) -> np.ndarray:
        """One batch's codes, with `MISSING_CODE` or `FILTERED_CODE` wherever this column has a gap."""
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
        distinct = self._distinct_numbers
        return None if distinct is None or len(distinct) > at_most else distinct

    def first_numbers(self) -> np.ndarray:
        """The numbers of the first few cells. This is much quicker than reading the whole column."""
        if 0 in self.scans:
            return self.numbers(0)[:64]
        first_cells = self.chunks[0]()[:64]
        numbers = cells.read_cells(first_cells, self.markers).numbers
        return np.full(len(first_cells), np.nan) if numbers is None else numbers

    @property
    def starts_numeric(self) -> bool:
        """Whether the first cells are numbers or gaps. This is much quicker than judging the whole column."""
        kinds, numbers = cells.read_cells(self.chunks[0]()[:64], self.markers)
        return numbers is not None and (kinds is None or not ((kinds == cells.WORD) | (kinds == cells.PADDED)).any())

    @property
    def is_binned(self) -> bool:
        """Whether it holds the labels that `discretize` writes, in place of numbers."""
        return not self.starts_numeric and levels.are_bins(self.words or ())

    @property
    def is_constant(self) -> bool:
        values = self.distinct_numbers(1) if self.verdict.holds_numbers else self.levels
        return values is not None and len(values) == 1

    @lazy
    def is_boolean(self) -> bool:
        """Whether the values are true and false, as a type or as any tool spells them."""
        if self.type == pa.bool_():
            return True
        return not self.kind_counts[[cells.NUMBER, cells.PADDED]].any() and bool(self._words_if_all(_TRUTH))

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
        observed: set[str] = set()
        for batch in self.batches:
            spellings, places = self._spellings(batch)
            used = np.zeros(len(spellings), bool)
            used[places[_STATE_IN_TEXT.take(self.kinds(batch)) == OBSERVED]] = True
            observed.update(spellings[place] for place in np.flatnonzero(used))
            if len(observed) > limits.LEVELS:
                return None
        if pa.types.is_dictionary(self.type) and self.type.ordered:
            return [text for text in self._stated_levels() if text in observed]
        return levels.in_order(observed)

    @lazy
    def levels(self) -> list[str] | None:
        """The observed values as categories, in order; None past the limit on levels."""
        if self.is_checkbox:
            return list(checkboxes.ANSWERS)
        if self.verdict.holds_numbers:
            numbers = self.distinct_numbers(limits.LEVELS)
            observed = None if numbers is None else [levels.spell_number(number) for number in numbers]
        else:
            observed = self.words
        return levels.as_stated(observed, self.order) if observed and self.order else observed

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
        """This column as a later command would read it from a pipe, if that command had these missing markers."""
        if markers == self.markers:
            return self
        respelled = self.markers != Markers() and self.state_counts[MISSING]
        column = self.with_states([partial(self.states, batch) for batch in self.batches]) if respelled else self
        return column.with_chunks(column.chunks, markers=markers)

    def with_role(self, role: Role) -> "Column":
        return replace(self, declared=role)

    def with_presumed(self, verdict: Verdict) -> "Column":
        return replace(self, presumed=verdict)

    def with_chunks(self, chunks: Sequence[Chunk], **changes: Any) -> "Column":
        changes.setdefault("identity", object())
        return replace(self, chunks=chunks, scans={}, **changes)

    def with_states(self, states: Sequence[LazyArray]) -> "Column":
        """This column with these cell states, and every gap spelled the standard way."""
        is_dictionary = pa.types.is_dictionary(self.type)
        # In a checkbox column, a missing cell could not be told from an unticked one, so the answers are spelled out.
        spells_answers = self.is_checkbox and (is_dictionary or any((part() == MISSING).any() for part in states))
        if ((is_dictionary and arrow.can_hold_marks(self.type)) or spells_answers) and self.levels is not None:
            labels = self.levels if spells_answers else self._stated_levels()
            places = np.array([labels.index(text) for text in self.levels] or [0], np.int16)

            def codes(batch: int) -> np.ndarray:
                new_states = states[batch]().astype(np.int16)
                return np.where(new_states == OBSERVED, places.take(self.codes(batch), mode="clip"), -new_states)

            starred = any((part() == FILTERED).any() for part in states)
            recoded = self.as_categories(labels, codes, starred, is_dictionary and self.type.ordered)
            return replace(
                recoded,
                declared=self.declared,
                presumed=None if spells_answers else self.presumed,
                order=self.order,
                file_codes=self.file_codes,
            )
        textual = arrow.is_text(self.type)

        def chunk(batch: int) -> pa.Array:
            new_states = states[batch]()
            if not textual:
                return arrow.put(self.chunks[batch](), new_states != OBSERVED, None)
            blanked = arrow.put(self.chunks[batch](), new_states == MISSING, None)
            return arrow.cast(arrow.put(blanked, new_states == FILTERED, FILTERED_MARK), self.type)

        filtered_flags = None if textual else [partial(_is_filtered, part) for part in states]
        return self.with_chunks([partial(chunk, batch) for batch in self.batches], filtered=filtered_flags)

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
            indices = arrow.from_numpy(places, gaps=places < 0)
            return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=ordered, safe=False)

        arrow_type = pa.dictionary(pa.from_numpy_dtype(index_type), pa.string(), ordered)
        chunks = [partial(chunk, batch) for batch in self.batches]
        return Column(
            self.name, arrow_type, chunks, self.spool, derived=True, description=self.description, cuts=self.cuts
        )

    def picked(self, picks: Sequence[tuple[int, LazyArray]]) -> "Column":
        """A column with one batch for each pick. A pick is a batch's number and the indices of rows in it."""

        def chunk(batch: int, rows: LazyArray) -> pa.Array:
            return arrow.cast(arrow.take(self.chunks[batch](), rows()), self.type)

        def filtered(batch: int, rows: LazyArray) -> np.ndarray:
            return self.kinds(batch)[rows()] == cells.STAR

        filtered_flags = [partial(filtered, *pick) for pick in picks] if self.filtered else None
        return self.with_chunks(
            [partial(chunk, *pick) for pick in picks], filtered=filtered_flags, identity=self.identity
        )

    def scan(self, batch: int) -> Scan:
        if batch not in self.scans:
            filtered = self.filtered[batch]() if self.filtered else None
            self.scans[batch] = scan_chunk(self.chunks[batch](), self.markers, self.spool, filtered)
        return self.scans[batch]

    @lazy
    def _scanned_counts(self) -> np.ndarray:
        return sum((self.scan(batch).counts for batch in self.batches), np.zeros(cells.KINDS, np.int64))

    @lazy
    def _meaning_of_kind(self) -> np.ndarray:
        """The kind that each scanned kind counts as: itself, or a word if it is a literal mark or an unticked box."""
        kinds = np.arange(cells.KINDS, dtype=np.uint8)
        kinds[[cells.NA if mark == "NA" else cells.STAR for mark in self.literal_marks]] = cells.WORD
        if self.is_checkbox:
            kinds[cells.BLANK] = cells.WORD
        return kinds

    def _first_value(self, batch: int) -> str:
        kinds = self.scan(batch).kinds
        row = int((kinds() < cells.BLANK).argmax()) if kinds else 0
        is_simple = not pa.types.is_nested(self.type) and not pa.types.is_temporal(self.type)
        return levels.canonical(arrow.as_text(self.chunks[batch]().slice(row, 1))[0].as_py() or "") if is_simple else ""

    def _words_if_all(self, pattern: re.Pattern[str]) -> set[str]:
        """The distinct words if every one matches, else none."""
        words: set[str] = set()
        for batch in self.batches:
            scan = self.scan(batch)
            if scan.kinds and scan.counts[cells.WORD]:
                is_word = scan.kinds() == cells.WORD
                first = arrow.as_text(self.chunks[batch]().slice(int(is_word.argmax()), 1))[0].as_py()
                if not pattern.fullmatch(first.strip()):
                    return set()
                spellings, places = self._spellings(batch)
                words.update(spellings[place] for place in np.flatnonzero(np.bincount(places[is_word])))
        return words if all(map(pattern.fullmatch, words)) else set()

    def _spellings(self, batch: int) -> tuple[list[str], np.ndarray]:
        """A batch's distinct texts, ending with "" for null, and each cell's index among them."""
        chunk = self.chunks[batch]()
        distinct, places = arrow.encode(chunk if pa.types.is_dictionary(self.type) else arrow.as_text(chunk))
        return [levels.canonical(text or "") for text in arrow.as_text(distinct).to_pylist()] + [""], places

    def _stated_levels(self) -> list[str]:
        """The categories that a dictionary column lists, in its order, whether or not any cell has them."""
        stated = dict.fromkeys(text for batch in self.batches for text in self._spellings(batch)[0])
        gaps = {"", FILTERED_MARK, *self.markers.anywhere}.difference(self.literal_marks)
        return [text for text in stated if text not in gaps]

    @lazy
    def _distinct_numbers(self) -> np.ndarray | None:
        distinct = np.zeros(0)
        for batch in self.batches:
            distinct = _distinct(np.concatenate([distinct, self.numbers(batch)]))
            if len(distinct) > limits.LEVELS:
                return None
        return distinct

    @lazy
    def _place_of_level(self) -> dict[str, int]:
        return {text: place for place, text in enumerate(self.levels or [])}

    @property
    def _state_of_kind(self) -> np.ndarray:
        in_doubt = self.kind_counts[cells.NUMERIC_MARKER]
        return _STATE_IN_NUMBERS if in_doubt and self.verdict.holds_numbers else _STATE_IN_TEXT


# The state of each kind of cell. They differ only at NUMERIC_MARKER.
_STATE_IN_TEXT = np.array([OBSERVED, OBSERVED, OBSERVED, MISSING, MISSING, OBSERVED, FILTERED, MISSING], np.uint8)
_STATE_IN_NUMBERS = np.array([OBSERVED, OBSERVED, OBSERVED, MISSING, MISSING, MISSING, FILTERED, MISSING], np.uint8)


def _is_filtered(states: LazyArray) -> np.ndarray:
    return states() == FILTERED


def _distinct(numbers: np.ndarray) -> np.ndarray:
    ordered = np.sort(numbers[~np.isnan(numbers)])
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])] if len(ordered) else ordered

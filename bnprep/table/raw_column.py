"""What a column's cells hold, before it has a role. The role is decided from this."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.table import arrow, cells, checkboxes, levels, literal_marks
from bnprep.table.cells import FILTERED_MARK, OBSERVED, Markers
from bnprep.table.roles import Role, Verdict
from bnprep.table.scans import Chunk, LazyArray, Scan, scan_chunk
from bnprep.table.spool import Spool

_TRUTH = "true|false|True|False|TRUE|FALSE"


@dataclass(eq=False)
class RawColumn:
    name: str
    type: pa.DataType
    chunks: Sequence[Chunk]
    spool: Spool
    filtered: Sequence[LazyArray] | None = None  # flags for each batch, for types that cannot hold the `*` mark
    markers: Markers = Markers()
    declared: Role | None = None  # by the user
    presumed: Verdict | None = None  # from the table's layout or a fitted step, which know more than these cells do
    known_levels: Collection[str] = ()  # from a fitted step; they settle whether `NA` and `*` are values here
    scans: dict[int, Scan] = field(default_factory=dict)  # by batch, so far
    # A batch's scan from that of the column that this one was made from, which spares reading the cells again.
    inherit_scan: Callable[[int], Scan | None] | None = None

    def __len__(self) -> int:
        return int(self.kind_counts.sum())

    @property
    def batches(self) -> range:
        return range(len(self.chunks))

    def text(self, batch: int) -> pa.Array:
        return arrow.as_text(self.chunks[batch]())

    def words_may_hold(self, batch: int, characters: bytes) -> bool:
        """Whether a word may hold one of these bytes. A batch that is known to have no words needs no text."""
        scan = self.scans.get(batch)
        if scan and not scan.counts[cells.WORD]:
            return False
        return arrow.holds_any(scan.coded.spellings() if scan and scan.coded else self.text(batch), characters)

    def scan(self, batch: int) -> Scan:
        if batch not in self.scans:
            scan = self.inherit_scan(batch) if self.inherit_scan else None
            if scan is None:
                filtered = self.filtered[batch]() if self.filtered else None
                scan = scan_chunk(self.chunks[batch](), self.markers, self.spool, filtered, self.chunks[batch])
            self.scans[batch] = scan
        return self.scans[batch]

    def kinds(self, batch: int) -> np.ndarray:
        scan = self.scan(batch)
        return scan.by_kind(self._meaning_of_kind) if scan.kinds else np.zeros(scan.rows, np.uint8)

    def blanks(self, batch: int) -> np.ndarray:
        """Which cells are empty, whatever that means here."""
        scan = self.scan(batch)
        return scan.kinds() == cells.BLANK if scan.kinds else np.zeros(scan.rows, bool)

    def numbers(self, batch: int) -> np.ndarray:
        """Each cell's number, or NaN. Not to be written to."""
        return self.scan(batch).by_number(np.asarray)

    def all_numbers(self) -> np.ndarray:
        whole, start = np.empty(len(self)), 0
        for batch in self.batches:
            part = self.numbers(batch)
            whole[start : start + len(part)] = part
            start += len(part)
        return whole

    @cached_property
    def extremes(self) -> np.ndarray:
        """For each batch, its least and its greatest number, or NaN."""
        parts = (self.scan(batch).values() for batch in self.batches)
        return np.array([[end.reduce(part, initial=np.nan) for end in (np.fmin, np.fmax)] for part in parts])

    @cached_property
    def kind_counts(self) -> np.ndarray:
        return np.bincount(self._meaning_of_kind, self._scanned_counts, cells.KINDS).astype(np.int64)

    @property
    def has_blanks(self) -> bool:
        """Numbers that only pass through need not be scanned to tell."""
        is_unread = self.type == pa.string() and not self.scans
        if is_unread and not any(cells.may_have_blanks(chunk()) for chunk in self.chunks):
            return False
        return bool(self.kind_counts[cells.BLANK])

    @cached_property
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

    @cached_property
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

    @cached_property
    def is_boolean(self) -> bool:
        """Whether the values are true and false, as a type or as any tool spells them."""
        if self.type == pa.bool_():
            return True
        return not self.kind_counts[[cells.NUMBER, cells.PADDED]].any() and bool(self._words_if_all(_TRUTH))

    @cached_property
    def is_whole(self) -> bool:
        for batch in self.batches:
            numbers = self.scan(batch).values()
            if any((np.floor(part) < part).any() for part in (numbers[:64], numbers)):
                return False
        return True

    @cached_property
    def words(self) -> list[str] | None:
        """The observed categories when read as text, in order; None past the limit on levels."""
        observed: set[str] = set()
        for batch in self.batches:
            spellings, places = self._spellings(batch)
            if coded := self.scan(batch).coded:
                places, kinds = np.arange(len(spellings)), self._meaning_of_kind.take(coded.kinds())
            else:
                kinds = self.kinds(batch)
            used = np.zeros(len(spellings), bool)
            used[places[cells.STATE_IN_TEXT.take(kinds) == OBSERVED]] = True
            observed.update(spellings[place] for place in np.flatnonzero(used))
            if len(observed) > limits.LEVELS:
                return None
        if pa.types.is_dictionary(self.type) and self.type.ordered:
            return [text for text in self._stated_levels() if text in observed]
        return levels.in_order(observed)

    @cached_property
    def _scanned_counts(self) -> np.ndarray:
        return sum((self.scan(batch).counts for batch in self.batches), np.zeros(cells.KINDS, np.int64))

    @cached_property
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

    def _words_if_all(self, pattern: str) -> set[str]:
        """The distinct words if every one matches, else none."""
        words: set[str] = set()
        for batch in self.batches:
            scan = self.scan(batch)
            if scan.kinds and scan.counts[cells.WORD]:
                is_word = scan.kinds() == cells.WORD
                first = arrow.as_text(self.chunks[batch]().slice(int(is_word.argmax()), 1))[0].as_py()
                if not re.fullmatch(pattern, first.strip()):
                    return set()
                spellings, places = self._spellings(batch)
                words.update(spellings[place] for place in np.flatnonzero(np.bincount(places[is_word])))
        return words if all(re.fullmatch(pattern, word) for word in words) else set()

    def _spellings(self, batch: int) -> tuple[list[str], np.ndarray]:
        """A batch's distinct texts, ending with "" for null, and each cell's index among them."""
        if coded := self.scan(batch).coded:
            distinct, places = coded.spellings()[:-1], coded.places()
        else:
            chunk = self.chunks[batch]()
            distinct, places = arrow.encode(chunk if pa.types.is_dictionary(self.type) else arrow.as_text(chunk))
        return [levels.canonical(text or "") for text in arrow.as_text(distinct).to_pylist()] + [""], places

    def _stated_levels(self) -> list[str]:
        """The categories that a dictionary column lists, in its order, whether or not any cell has them."""
        stated = dict.fromkeys(text for batch in self.batches for text in self._spellings(batch)[0])
        gaps = {"", FILTERED_MARK, *self.markers.anywhere}.difference(self.literal_marks)
        return [text for text in stated if text not in gaps]

    @cached_property
    def _distinct_numbers(self) -> np.ndarray | None:
        distinct = np.zeros(0)
        for batch in self.batches:
            distinct = _distinct(np.concatenate([distinct, self.scan(batch).values()]))
            if len(distinct) > limits.LEVELS:
                return None
        return distinct


def _distinct(numbers: np.ndarray) -> np.ndarray:
    ordered = np.sort(numbers[~np.isnan(numbers)])
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])] if len(ordered) else ordered

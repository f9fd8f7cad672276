"""A column with its role: each cell's state and category, and the columns that can be made from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError, shown
from bnprep.table import arrow, cells, checkboxes, levels
from bnprep.table.cells import FILTERED, FILTERED_MARK, MISSING, OBSERVED, Markers
from bnprep.table.judging import judge
from bnprep.table.raw_column import RawColumn
from bnprep.table.roles import Role, Verdict
from bnprep.table.scans import Chunk, LazyArray, Scan

# Category codes count from 0, so gaps get negative ones: -1 for missing and -2 for filtered.
MISSING_CODE, FILTERED_CODE = -MISSING, -FILTERED


@dataclass(eq=False, kw_only=True)
class Column(RawColumn):
    order: Sequence[str] = ()  # of the categories, if the user stated it
    untyped: bool = False  # read from a text file, so its Arrow type says nothing
    derived: bool = False  # categories that a step made; all its chunks share one dictionary
    identity: object = field(default_factory=object)  # shared by copies of a column until a cell is changed
    description: str = ""  # the question or variable label that its file gave it
    cuts: Mapping[str, float] = field(default_factory=dict)  # where each bin ends exactly, since its label is rounded
    file_codes: Mapping[str, float] = field(default_factory=dict)  # by category, the number that its file labelled

    @cached_property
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

    def check(self) -> None:
        """Refuse a column whose role is in doubt."""
        if self.verdict.problem:
            raise DataError(self.verdict.problem)

    @cached_property
    def state_counts(self) -> list[int]:
        return np.bincount(self._state_of_kind, self.kind_counts).astype(int).tolist()

    def states(self, batch: int) -> np.ndarray:
        scan = self.scan(batch)
        if not scan.counts[cells.BLANK :].any():
            return np.zeros(scan.rows, np.uint8)
        return scan.by_kind(self._state_of_kind.take(self._meaning_of_kind))

    def codes(self, batch: int) -> np.ndarray:
        """Each cell's place in `levels`, or `MISSING_CODE` or `FILTERED_CODE`."""
        places: np.ndarray
        if self.is_checkbox:
            places = ~self.blanks(batch)
        elif self.verdict.holds_numbers and self._distinct_numbers is not None:
            places = self.scan(batch).by_number(self._distinct_numbers.searchsorted)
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
        if not self.scan(batch).counts[cells.BLANK :].any():
            return places
        states = self.states(batch)
        return places * (states == OBSERVED) - states  # several times quicker than `np.where`

    def all_states(self) -> np.ndarray:
        return np.concatenate([self.states(batch) for batch in self.batches])

    def all_codes(self) -> np.ndarray:
        return np.concatenate([self.codes(batch) for batch in self.batches])

    @property
    def is_constant(self) -> bool:
        values = self.distinct_numbers(1) if self.verdict.holds_numbers else self.levels
        return values is not None and len(values) == 1

    @cached_property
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

    def reread(self, markers: Markers) -> Column:
        """This column as a later command would read it from a pipe, if that command had these missing markers."""
        if markers == self.markers:
            return self
        respelled = self.markers != Markers() and self.state_counts[MISSING]
        column = self.with_states([partial(self.states, batch) for batch in self.batches]) if respelled else self
        return column.with_chunks(column.chunks, markers=markers)

    def with_role(self, role: Role) -> Column:
        return replace(self, declared=role)

    def with_presumed(self, verdict: Verdict) -> Column:
        return replace(self, presumed=verdict)

    def with_chunks(self, chunks: Sequence[Chunk], **changes: Any) -> Column:
        changes.setdefault("identity", object())
        changes.setdefault("inherit_scan", None)
        return replace(self, chunks=chunks, scans={}, **changes)

    def with_states(self, states: Sequence[LazyArray]) -> Column:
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

        def scan(batch: int) -> Scan | None:
            # Under --na '*', the mark would not be read back as filtered.
            is_known = batch in self.scans and FILTERED_MARK not in self.markers.anywhere
            return self.scans[batch].with_gaps(states[batch](), self.spool) if is_known else None

        filtered_flags = None if textual else [partial(_is_filtered, part) for part in states]
        chunks = [partial(chunk, batch) for batch in self.batches]
        return self.with_chunks(chunks, filtered=filtered_flags, inherit_scan=scan)

    def as_categories(
        self, labels: list[str], codes: Callable[[int], np.ndarray], starred: bool | None = None, ordered: bool = True
    ) -> Column:
        """A categorical column in this one's place, from each batch's codes.

        `starred` says whether any of the codes is `FILTERED_CODE`. By default, that is so if a cell here is filtered.
        """
        starred = bool(self.state_counts[FILTERED]) if starred is None else starred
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

    def picked(self, picks: Sequence[tuple[int, LazyArray]]) -> Column:
        """A column with one batch for each pick. A pick is a batch's number and the indices of rows in it."""

        def chunk(batch: int, rows: LazyArray) -> pa.Array:
            return arrow.cast(arrow.take(self.chunks[batch](), rows()), self.type)

        def filtered(batch: int, rows: LazyArray) -> np.ndarray:
            return self.kinds(batch)[rows()] == cells.STAR

        def scan(pick: int) -> Scan | None:
            batch, rows = picks[pick]
            return self.scans[batch].picked(rows, self.spool) if batch in self.scans else None

        filtered_flags = [partial(filtered, *pick) for pick in picks] if self.filtered else None
        return self.with_chunks(
            [partial(chunk, *pick) for pick in picks],
            filtered=filtered_flags,
            identity=self.identity,
            inherit_scan=scan,
        )

    @cached_property
    def _place_of_level(self) -> dict[str, int]:
        return {text: place for place, text in enumerate(self.levels or [])}

    @property
    def _state_of_kind(self) -> np.ndarray:
        in_doubt = self.kind_counts[cells.NUMERIC_MARKER]
        return cells.STATE_IN_NUMBERS if in_doubt and self.verdict.holds_numbers else cells.STATE_IN_TEXT


def _is_filtered(states: LazyArray) -> np.ndarray:
    return states() == FILTERED

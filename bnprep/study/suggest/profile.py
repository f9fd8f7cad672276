"""A column's values and their counts, which is all that most suggestions need."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bnprep.binning.marginal import value_starts
from bnprep.study.suggest import vocabulary
from bnprep.table import arrow, cells, levels
from bnprep.table.column import Column
from bnprep.table.identifiers import are_nearly_unique, are_personal
from bnprep.table.roles import VARIABLES

_KEPT = 500  # distinct numbers at each end of a tally; those between are pooled into as many again


class Tally(NamedTuple):
    """Distinct numbers, in order, and the rows that hold each."""

    values: np.ndarray
    counts: np.ndarray

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def is_whole(self) -> bool:
        return bool((self.values == np.floor(self.values)).all())

    def rows_of(self, value: float) -> int:
        return int(self.counts[self.values == value].sum())

    def where(self, kept: np.ndarray) -> Tally:
        return Tally(self.values[kept], self.counts[kept])

    def without(self, values: list[float]) -> Tally:
        return self.where(~np.isin(self.values, values)) if values else self

    def negated(self) -> Tally:
        return Tally(-self.values[::-1], self.counts[::-1])

    def quantile(self, share: float) -> float:
        return float(self.values[np.searchsorted(np.cumsum(self.counts), share * self.rows)])


@dataclass(eq=False)
class Profile:
    """Profiles are compared by identity, and serve as keys. `codes.find_codes` fills in the last two fields."""

    column: Column
    place: int  # among the selected columns
    numbers: Tally  # empty unless the answers are numbers
    words: dict[str, int]  # the rows of each label, or of each word among the numbers
    gap_words: list[str]  # the words that are no answer
    codes: list[float] = field(default_factory=list)  # the numbers that are no answer
    doubtful_codes: list[float] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_numeric(self) -> bool:
        return bool(len(self.numbers.values))

    @property
    def answers(self) -> Tally:
        return self.numbers.without(self.codes)

    @property
    def labels(self) -> list[str]:
        return [word for word in self.words if word not in self.gap_words]

    @property
    def skip_words(self) -> list[str]:
        """The gap words that say "not applicable" outright."""
        return [word for word in self.gap_words if vocabulary.means_not_applicable(word)]

    @property
    def is_private(self) -> bool:
        """Whether its values could single people out, and so may not be quoted."""
        if self.is_numeric:
            pooled = len(self.numbers.values) >= 3 * _KEPT
            return pooled or are_nearly_unique(self.numbers.values.tolist(), self.numbers.rows)
        return are_personal(self.name, self.labels) or are_nearly_unique(self.words, sum(self.words.values()))

    def holds(self, numbers: list[float], words: list[str]) -> np.ndarray:
        """For each row, whether its cell is one of these."""
        column = self.column
        found = np.isin(column.all_numbers(), numbers) if numbers else np.zeros(len(column), bool)
        if words and column.verdict.holds_numbers:
            found |= np.concatenate([arrow.is_in(arrow.trim(column.text(batch)), words) for batch in column.batches])
        elif words:
            found |= np.isin(
                column.all_codes(), [code for code, level in enumerate(column.levels or ()) if level in words]
            )
        return found


def profile(column: Column, place: int) -> Profile:
    """A column that is no variable, such as an identifier, gets an empty profile."""
    numbers, words = Tally(np.zeros(0), np.zeros(0, int)), dict[str, int]()
    if column.role not in VARIABLES:
        return Profile(column, place, numbers, words, [])
    if column.verdict.holds_numbers:
        words = _words_among_numbers(column) if column.verdict.problem else {}
        # A word with a digit, like `<5` or `12,5`, carries a value.
        strays = [word for word in words if not any(map(str.isdigit, word))]
        gaps = strays if len(strays) <= 5 else vocabulary.gap_words(strays)
        return Profile(column, place, _tally(column), words, gaps)
    if column.levels:
        codes = column.all_codes()
        words = dict(zip(column.levels, np.bincount(codes[codes >= 0], minlength=len(column.levels)).tolist()))
    unnumbered = {word: rows for word, rows in words.items() if levels.as_number(word) is None}
    # Among thousands of names or titles, one may well be "Unknown".
    gaps = vocabulary.gap_words(unnumbered) if len(unnumbered) <= 1000 else []
    if len(gaps) == len(unnumbered) and column.kind_counts[cells.NUMBER] and not column.kind_counts[cells.PADDED]:
        numbers, words = _tally(column), unnumbered
    return Profile(column, place, numbers, words, gaps)


def _tally(column: Column) -> Tally:
    numbers = column.all_numbers()
    ordered = np.sort(numbers[np.isfinite(numbers)])
    starts = value_starts(ordered)
    if len(starts) > 3 * _KEPT:
        middle = starts[_KEPT:-_KEPT]
        starts = np.concatenate([starts[:_KEPT], middle[:: len(middle) // _KEPT], starts[-_KEPT:]])
    return Tally(ordered[starts], np.diff(np.append(starts, len(ordered))))


def _words_among_numbers(column: Column) -> dict[str, int]:
    words: Counter[str] = Counter()
    for batch in column.batches:
        rows = np.flatnonzero(column.kinds(batch) == cells.WORD)
        words.update(arrow.trim(arrow.take(column.text(batch), rows)).to_pylist())
    return dict(sorted(words.items()))

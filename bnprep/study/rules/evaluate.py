"""Running parsed rules on one batch of rows, in three-valued logic."""

import operator
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from bnprep.study.rules.syntax import Among, Compare, Condition, HasState, Literal, Logic, Name, NumberTest, Span, Value
from bnprep.table import arrow, cells
from bnprep.table.cells import FILTERED, MISSING, OBSERVED
from bnprep.table.checkboxes import ANSWERS
from bnprep.table.column import Column
from bnprep.table.levels import as_number
from bnprep.table.table import Table

_OPERATORS = {
    "<": (operator.lt, "less"),
    "<=": (operator.le, "less_equal"),
    ">": (operator.gt, "greater"),
    ">=": (operator.ge, "greater_equal"),
    "==": (operator.eq, "equal"),
    "!=": (operator.ne, "not_equal"),
}


class BoundRule(NamedTuple):
    """A rule whose names have been matched to a table's columns."""

    state: int
    columns: list[str]
    test: list[Value] | Condition
    reads: dict[str, str]  # a condition's names as typed, and their columns


class Truth(NamedTuple):
    """Where a condition holds and where it fails; elsewhere it is unknown."""

    true: np.ndarray
    false: np.ndarray


def ordered_columns(rule: BoundRule) -> Iterator[str]:
    """The columns that a rule compares by size with a number."""
    tests = [rule.test]
    while tests:
        test = tests.pop()
        if isinstance(test, Logic):
            tests += test.parts
        elif isinstance(test, Compare):
            numeric = isinstance(test.other, Literal) and test.other.number is not None
            if numeric and test.operator not in ("==", "!="):
                yield rule.reads[test.column]
        elif not isinstance(test, HasState):
            values = test.values if isinstance(test, Among) else test
            if not all(isinstance(value, Literal) for value in values):
                yield from [rule.reads[test.column]] if isinstance(test, Among) else rule.columns


class Marking:
    """The cell states of one batch, as the rules change them in turn."""

    def __init__(self, table: Table, batch: int, labels: Mapping[str, Mapping[str, str]] | None = None) -> None:
        """Rules see the values as written, but may also call them by the `labels` that each column will get."""
        self.table, self.batch, self.labels = table, batch, labels or {}
        self.states: dict[str, np.ndarray] = {}
        self.changed: dict[str, np.ndarray] = {}

    def run(self, rule: BoundRule) -> np.ndarray:
        """Apply a rule; for each of its columns, count the cells matched and the observed ones among them."""
        holds = None if isinstance(rule.test, list) else self.truth(rule.test, rule.reads).true
        counts = np.zeros((len(rule.columns), 2), np.int64)
        for index, name in enumerate(rule.columns):
            states = self._states(name)
            matched = self._listed(name, rule.test) if isinstance(rule.test, list) else holds
            assert matched is not None
            if rule.state == MISSING:
                matched = matched & (states != FILTERED)
            if matched.any():
                counts[index] = np.count_nonzero(matched), np.count_nonzero(matched & (states == OBSERVED))
                self.states[name] = np.where(matched, np.uint8(rule.state), states)
                self.changed[name] = matched | self.changed.get(name, False)
        return counts

    def _states(self, name: str) -> np.ndarray:
        if name not in self.states:
            self.states[name] = self.table[name].states(self.batch)
        return self.states[name]

    def _numbers(self, column: Column) -> np.ndarray:
        """Each cell's number or, in a labelled column of SPSS or Stata, its code."""
        if not column.file_codes:
            return column.numbers(self.batch)
        of_level = [column.file_codes.get(level, np.nan) for level in column.levels or ()]
        places = column.codes(self.batch)
        return np.where(places < 0, np.nan, np.take(of_level or [np.nan], places, mode="clip"))

    def _listed(self, name: str, values: list[Value]) -> np.ndarray:
        """The cells that hold one of the values, except those that an earlier rule has marked."""
        column = self.table[name]
        matched = self._equal(column, [value for value in values if isinstance(value, Literal)])
        for value in values:
            if isinstance(value, Span):
                numbers = self._numbers(column)
                matched |= (value.low <= numbers) & (numbers <= value.high)
            elif isinstance(value, NumberTest):
                numbers = self._numbers(column)
                matched |= _OPERATORS[value.operator][0](numbers, value.number) & ~np.isnan(numbers)
        return matched & ~self.changed[name] if name in self.changed else matched

    def _equal(self, column: Column, literals: list[Literal]) -> np.ndarray:
        matched = np.zeros(self.table.batch_rows[self.batch], bool)
        words = {literal.text for literal in literals if literal.number is None}
        labels = self.labels.get(column.name, {})
        called = [value for value, label in labels.items() if label in words and label not in labels]
        literals = [*literals, *(Literal(value, as_number(value)) for value in called)]
        numbers = [literal.number for literal in literals if _by_value(literal, column)]
        texts = [literal.text for literal in literals if not _by_value(literal, column)]
        if numbers:
            matched |= np.isin(self._numbers(column), np.array(numbers))
            if column.kind_counts[cells.PADDED] and not column.verdict.holds_numbers:
                matched &= column.kinds(self.batch) != cells.PADDED
        if column.is_boolean:
            texts += [str(bool(number)) for number in numbers if number in (0, 1)]
        if texts:
            texts += [unicodedata.normalize("NFD", text) for text in texts]
            # Tools write true, TRUE or True, so a rule's Boolean matches all three.
            truths = [text for text in texts if text.lower() in ("true", "false")]
            texts += [case(text) for text in truths for case in (str.lower, str.upper, str.title)]
            matched |= arrow.is_in(arrow.trim(column.text(self.batch)), texts)
        if "" in texts:
            matched |= column.blanks(self.batch)
        if column.is_checkbox:
            matched |= np.isin(column.codes(self.batch), [place for place, word in enumerate(ANSWERS) if word in texts])
        return matched

    def truth(self, condition: Condition, reads: dict[str, str]) -> Truth:
        if isinstance(condition, Logic):
            true, false = self.truth(condition.parts[0], reads)
            for part in condition.parts[1:]:
                other = self.truth(part, reads)
                if condition.operator == "and":
                    true, false = true & other.true, false | other.false
                else:
                    true, false = true | other.true, false & other.false
            return Truth(false, true) if condition.operator == "not" else Truth(true, false)
        name = reads[condition.column]
        if isinstance(condition, HasState):
            states = self._states(name)
            if self.table[name].is_checkbox:
                # A rule sees the cells as they are written, so `is missing` finds the unticked ones.
                states = np.where(self.table[name].blanks(self.batch) & (states == OBSERVED), MISSING, states)
            holds = states == condition.state
            return Truth(holds, ~holds)
        known = self._states(name) == OBSERVED
        if isinstance(condition, Among):
            holds = self._listed(name, condition.values)
        else:
            holds, comparable = self._compare(self.table[name], condition, reads)
            known &= comparable
        return Truth(holds & known, ~holds & known)

    def _compare(self, column: Column, test: Compare, reads: dict[str, str]) -> tuple[np.ndarray, np.ndarray | bool]:
        by_number, by_text = _OPERATORS[test.operator]
        other, equality = test.other, test.operator in ("==", "!=")
        if isinstance(other, Name) and other.text in reads:
            partner = self.table[reads[other.text]]
            known = self._states(partner.name) == OBSERVED
            by_size = not equality or not (column.file_codes and partner.file_codes)
            if by_size and all(one.verdict.holds_numbers or one.file_codes for one in (column, partner)):
                return by_number(self._numbers(column), self._numbers(partner)), known
            texts = arrow.trim(column.text(self.batch)), arrow.trim(partner.text(self.batch))
            return arrow.flags(arrow.call(by_text, *texts)), known
        literal = other if isinstance(other, Literal) else Literal(other.text, None)
        if equality:
            return self._equal(column, [literal]) ^ (test.operator == "!="), True
        if literal.number is None:
            return arrow.flags(arrow.call(by_text, arrow.trim(column.text(self.batch)), literal.text)), True
        numbers = self._numbers(column)
        return by_number(numbers, literal.number), ~np.isnan(numbers)


def _by_value(literal: Literal, column: Column) -> bool:
    """`99` also matches `99.0`; a zero-padded or very long code matches only as written."""
    if literal.number is None or literal.text.lstrip("+-").isdecimal() and abs(literal.number) >= 2**53:
        return False
    padded = literal.text[0] == "0" and literal.text[1:2].isdecimal()
    return not padded or column.verdict.holds_numbers

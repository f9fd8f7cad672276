"""The numbers at which skip rules open or close a question, as an age of 18 does."""

import math
from collections import defaultdict
from collections.abc import Iterator

from bnprep.study.model import Study
from bnprep.study.rules.syntax import Among, Compare, Literal, Logic, NumberTest, Span, Value, parse_rule
from bnprep.table import names
from bnprep.table.cells import FILTERED, STATE_NAMES
from bnprep.table.table import Table


def gating_spans(study: Study, table: Table) -> dict[str, list[Span]]:
    """For each column, the ranges of its values that some rule treats differently from the rest.

    A rule counts only while one of its columns is in the table, with filtered cells.
    """
    spans: dict[str, list[Span]] = defaultdict(list)
    for rule in (parse_rule(text) for state, text in study.rules if state == STATE_NAMES[FILTERED]):
        marked = names.select(rule.columns, table.by_name, study.label, lambda gone: True)
        tests = list(_number_tests(rule.test))
        if tests and any(table[name].state_counts[FILTERED] for name in marked):
            for column, span in tests:
                for name in names.lookup(column, table.by_name):
                    spans[name].append(span)
    return dict(spans)


def _number_tests(test: object) -> Iterator[tuple[str, Span]]:
    if isinstance(test, Logic):
        for part in test.parts:
            yield from _number_tests(part)
    elif isinstance(test, Among):
        yield from ((test.column, span) for span in map(_as_span, test.values) if span)
    elif isinstance(test, Compare) and isinstance(test.other, Literal) and test.other.number is not None:
        yield test.column, _compared(test.operator, test.other.number)


def _as_span(value: Value) -> Span | None:
    if isinstance(value, NumberTest):
        return _compared(*value)
    if isinstance(value, Literal):
        return None if value.number is None else Span(value.number, value.number)
    return value


def _compared(operator: str, number: float) -> Span:
    """Whichever side of the comparison includes the number."""
    return Span(-math.inf if operator in ("<=", ">") else number, math.inf if operator in ("<", ">=") else number)

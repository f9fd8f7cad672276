"""Matching a rule's names to a table's columns, and refusing comparisons that could never be right."""

import re
from collections.abc import Callable, Collection

from bnprep.errors import UsageError, require, shown
from bnprep.study.rules.evaluate import BoundRule, ordered_columns
from bnprep.study.rules.syntax import Compare, Condition, Literal, Logic, Name, Value, names_in, parse_rule, parse_where
from bnprep.table import arrow, cells, names
from bnprep.table.cells import STATE_NAMES
from bnprep.table.roles import Role
from bnprep.table.table import Table

_ISO_DATE = r"^\s*\d{4}-\d\d(-\d\d|$)"


def bind(state: str, text: str, table: Table, selected: Collection[str]) -> BoundRule:
    rule, where = parse_rule(text), f"in the rule {shown(text)}"
    columns = [name for name in names.select(rule.columns, table.by_name, where) if name in selected]
    require(columns, f"{where}: --columns or --exclude leaves out all of its columns.")
    return _bound(STATE_NAMES.index(state), columns, rule.test, table, where)


def bind_if_present(
    state: str, text: str, table: Table, selected: Collection[str], is_gone: Callable[[str], bool]
) -> BoundRule | None:
    """For a study's rule, which is not at fault if its columns were excluded, or dropped by an earlier stage."""
    rule, where = parse_rule(text), f"in the rule {shown(text)}"
    columns = [name for name in names.select(rule.columns, table.by_name, where, is_gone) if name in selected]
    absent = [name.text for name in names_in(rule.test) if name.certain and not names.lookup(name.text, table.by_name)]
    if not columns or (absent and all(map(is_gone, absent))):
        return None
    return _bound(STATE_NAMES.index(state), columns, rule.test, table, where)


def bind_where(text: str, table: Table) -> BoundRule:
    """A row filter is a rule that marks no column."""
    return _bound(cells.OBSERVED, [], parse_where(text), table, f"in --where {shown(text)}")


def _bound(state: int, columns: list[str], test: list[Value] | Condition, table: Table, where: str) -> BoundRule:
    reads = {}
    for name in names_in(test):
        if name.certain or name.text in table.by_name:
            reads[name.text] = names.find(name.text, table.by_name, where)
    bound = BoundRule(state, columns, test, reads)
    compared = list(ordered_columns(bound))
    wordy = [name for name in compared if not _has_numbers(table, name)]
    # A pattern such as `q*` may match a few text columns harmlessly. In a condition, even one is a mistake.
    if wordy and (len(wordy) == len(compared) or not isinstance(test, list)):
        table[wordy[0]].check()
        raise UsageError(f"{where}: {shown(wordy[0])} holds no numbers to compare; list its values instead.")
    _check_text_order(test, bound, table, where)
    return bound


def _has_numbers(table: Table, name: str) -> bool:
    if table[name].file_codes or table[name].starts_numeric:
        return True
    counts = table[name].kind_counts
    return bool(counts[cells.NUMBER] or counts[cells.PADDED] or not counts[cells.WORD])


def _check_text_order(test: object, rule: BoundRule, table: Table, where: str) -> None:
    """Text has a useful order only when it is a date written year first."""
    if isinstance(test, Logic):
        for part in test.parts:
            _check_text_order(part, rule, table, where)
    if not isinstance(test, Compare) or test.operator in ("==", "!="):
        return
    if isinstance(test.other, Literal) and test.other.number is not None:
        return
    sides = [table[rule.reads[test.column]]]
    if isinstance(test.other, Name) and test.other.text in rule.reads:
        sides.append(table[rule.reads[test.other.text]])
        if all(side.verdict.holds_numbers or side.file_codes for side in sides):
            return
    elif not re.match(_ISO_DATE, test.other.text):
        hint = names.suggestion(test.other.text, table.by_name)
        raise UsageError(f"{where}: {shown(test.other.text)} is no number, column or YYYY-MM-DD date. {hint}")
    for side in sides:
        year_first = side.role == Role.DATE and arrow.matches(side.text(0), _ISO_DATE).any()
        require(
            year_first,
            f"{where}: {test.operator} needs numbers or YYYY-MM-DD dates, unlike {shown(side.name)}.",
        )

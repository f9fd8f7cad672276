"""Proposing rules for a raw table, each with its evidence."""

from typing import NamedTuple

import numpy as np

from bnprep.errors import counted, listed, shown
from bnprep.runtime import Runtime
from bnprep.study.rules.syntax import spell_name, spell_text
from bnprep.study.suggest import sentinels, skips
from bnprep.study.suggest.entries import Draft, Suggestion
from bnprep.study.suggest.sentinels import Spike
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.levels import spell_number
from bnprep.table.roles import Role
from bnprep.table.table import Table

_GATE_LEVELS = 100
_RARE_ZEROS, _CLEAR_OF_ZERO = 0.2, 0.15  # as shares of the rows, and of the median


class _Survey(NamedTuple):
    """A numeric column's suspect values."""

    codes: Spike | None = None
    zeros: Spike | None = None


class _Gate(NamedTuple):
    """A column whose value decides whether another column applies."""

    column: Column
    condition: str
    skip: skips.Skip
    closed_at_zero: bool


def suggest(table: Table, selected: list[Column], runtime: Runtime) -> Draft:
    """What the table's study file lacks. `text.py` spells the draft, or only its rules, as TOML."""
    return Draft([], _rules(table, selected, runtime))


def _rules(table: Table, columns: list[Column], runtime: Runtime) -> list[Suggestion]:
    """Rules for codes come first, so that a skip rule can then claim the coded cells that it explains."""
    surveys = dict(zip(columns, table.map_columns(_survey, columns, runtime)))
    targets = [column for column in columns if column.state_counts[cells.MISSING] or surveys[column].codes]
    gates = _find_gates(table, surveys, targets, runtime) if targets else []
    best: dict[Column, _Gate] = {}
    for gate in sorted(gates, key=lambda gate: (gate.skip.errors, len(gate.skip.closed))):
        best.setdefault(targets[gate.skip.target], gate)
    # A zero that switches other columns off means "none", which is a real value.
    real_zeros = {gate.column for gate in gates if gate.closed_at_zero}
    zeros = {column: survey.zeros for column, survey in surveys.items() if survey.zeros and column not in real_zeros}
    return [
        *(_code_rule(column, survey.codes) for column, survey in surveys.items() if survey.codes),
        *(rule for column in columns for rule in _word_rules(column)),
        *_zero_rules(zeros, table.rows),
        *_skip_rules({column: best[column] for column in targets if column in best}),
        *_na_rules([column for column in table.ambiguous_na(columns) if column not in best]),
    ]


def _survey(column: Column) -> _Survey:
    if column.role != Role.NUMERIC:
        return _Survey()
    numbers = column.all_numbers()
    ordered = np.sort(numbers[np.isfinite(numbers)])
    codes = sentinels.find_codes(ordered)
    return _Survey(codes, sentinels.find_zeros(ordered[~np.isin(ordered, list(codes.counts))] if codes else ordered))


def _coded(column: Column, survey: _Survey) -> np.ndarray | bool:
    return np.isin(column.all_numbers(), list(survey.codes.counts)) if survey.codes else False


def _find_gates(table: Table, surveys: dict[Column, _Survey], targets: list[Column], runtime: Runtime) -> list[_Gate]:
    gaps = np.empty((len(targets), table.rows), bool)
    for row, column in zip(gaps, targets):
        row[:] = (column.all_states() == cells.MISSING) | _coded(column, surveys[column])

    def gates_of(column: Column) -> list[_Gate]:
        values = None
        if column.role == Role.NUMERIC:
            numbers = column.all_numbers()
            known = np.isfinite(numbers) & np.logical_not(_coded(column, surveys[column]))
            codes = np.full(table.rows, -1)
            values, codes[known] = np.unique(numbers[known], return_inverse=True)
        elif column.role == Role.CATEGORICAL and len(column.levels or ()) <= _GATE_LEVELS and column.levels:
            codes = column.all_codes()
        else:
            return []
        gates = []
        # A few numbers may be a scale or mere codes, so they are tried both ways.
        for is_ordered in {values is not None, values is not None and len(values) > 10}:
            for skip in skips.find_skips(codes, is_ordered, gaps, len(surveys) * len(targets)):
                at_zero = values is not None and values[skip.closed].tolist() == [0]
                gates.append(_Gate(column, _condition(column, values, skip.closed), skip, at_zero))
        return [gate for gate in gates if targets[gate.skip.target] is not column]

    return [gate for gates in table.map_columns(gates_of, list(surveys), runtime) for gate in gates]


def _condition(gate: Column, values: np.ndarray | None, closed: np.ndarray) -> str:
    name, places = spell_name(gate.name), np.flatnonzero(closed)
    if values is not None and len(places) > 1 and places[-1] - places[0] == len(places) - 1:
        if closed[0]:
            return f"{name} {_threshold(values[places[-1]], values[places[-1] + 1], '<=', '<')}"
        if closed[-1]:
            return f"{name} {_threshold(values[places[0] - 1], values[places[0]], '>', '>=')}"
    spelled = [
        spell_text((gate.levels or [])[code]) if values is None else spell_number(values[code]) for code in places
    ]
    return f"{name} == {spelled[0]}" if len(spelled) == 1 else f"{name} in ({', '.join(spelled)})"


def _threshold(below: float, above: float, excluding_above: str, at_above: str) -> str:
    """The roundest number that separates two neighbouring values."""
    for digits in range(1, 18):
        for near in (below / 2 + above / 2, below, above):
            cut = float(f"{near:.{digits}g}")
            if below <= cut <= above:
                return f"{excluding_above if cut < above else at_above} {spell_number(cut)}"
    raise AssertionError("17 digits spell any double")


def _evidence(column: Column, spike: Spike) -> str:
    counts = ", ".join(f"{spell_number(code)} in {counted(count, 'row')}" for code, count in spike.counts.items())
    others = f"{spell_number(spike.low)} to {spell_number(spike.high)}"
    return f"{shown(column.name)} holds {counts}; its other values run from {others}."


def _code_rule(column: Column, spike: Spike) -> Suggestion:
    rule = f"{spell_name(column.name)}: {', '.join(map(spell_number, spike.counts))}"
    return Suggestion("missing", rule, [_evidence(column, spike)])


def _word_rules(column: Column) -> list[Suggestion]:
    """Words such as `refused` among numbers. One with a digit, like `<5` or `12,5`, carries a value."""
    if not column.verdict.problem:
        return []
    words: set[str] = set()
    for batch in column.batches:
        rows = np.flatnonzero(column.kinds(batch) == cells.WORD)
        words.update(arrow.trim(arrow.take(column.text(batch), rows)).to_pylist())
    without_digits = sorted(word for word in words if not any(map(str.isdigit, word)))
    rule = f"{spell_name(column.name)}: {', '.join(map(spell_text, without_digits))}"
    evidence = f"{shown(column.name)} is numeric apart from {listed(without_digits)}."
    return [Suggestion("missing", rule, [evidence])] if 0 < len(without_digits) <= 5 else []


def _zero_rules(zeros: dict[Column, Spike], rows: int) -> list[Suggestion]:
    clear = [
        column
        for column, spike in zeros.items()
        if spike.low > _CLEAR_OF_ZERO * spike.median and spike.counts[0] < _RARE_ZEROS * rows
    ]
    rules = []
    for column, spike in zeros.items():
        if spike.counts[0] > rows / 2:
            continue
        evidence = [_evidence(column, spike)]
        # Many zeros may mean "none", unless the table plainly uses zero as its code.
        confident = column in clear or len(clear) > 1
        if column not in clear:
            evidence.append(
                f"Zero could mean none here, but it is impossible in {listed(other.name for other in clear)}."
                if confident
                else "Zero probably means none here. Use this rule only if it means unknown."
            )
        rules.append(Suggestion("missing", f"{spell_name(column.name)}: 0", evidence, confident))
    return sorted(rules, key=lambda rule: not rule.confident)


def _skip_rules(gates: dict[Column, _Gate]) -> list[Suggestion]:
    groups: dict[str, list[tuple[Column, skips.Skip]]] = {}
    for column, gate in gates.items():
        # Where a few answers were given anyway, they are kept.
        guard = f" and {spell_name(column.name)} is missing" if gate.skip.gaps < gate.skip.rows else ""
        groups.setdefault(gate.condition + guard, []).append((column, gate.skip))
    return [
        Suggestion(
            "filtered",
            f"{', '.join(spell_name(column.name) for column, _ in members)}: if {condition}",
            [
                f"{shown(column.name)} has no value in {skip.gaps:,} of the {counted(skip.rows, 'row')} where "
                f"{gates[column].condition}, and in {counted(skip.other_gaps, 'other row')}."
                for column, skip in members
            ],
        )
        for condition, members in groups.items()
    ]


def _na_rules(columns: list[Column]) -> list[Suggestion]:
    evidence = [f"{shown(c.name)} holds NA in {counted(c.kind_counts[cells.NA], 'row')}." for c in columns]
    evidence.append("The table also has empty cells. Use this rule if NA means not applicable.")
    rule = f"{', '.join(spell_name(column.name) for column in columns)}: NA"
    return [Suggestion("filtered", rule, evidence, confident=False)] if columns else []

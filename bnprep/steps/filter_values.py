"""filter-values: mark cells as missing or filtered, by rule."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, listed, require, require_choice, shown
from bnprep.reports import Report
from bnprep.runtime import Runtime
from bnprep.steps import base, parsing
from bnprep.steps.base import Result, Selection
from bnprep.study.rules.binding import bind
from bnprep.study.rules.evaluate import BoundRule, Marking, ordered_columns
from bnprep.study.rules.syntax import parse_rule
from bnprep.table import names
from bnprep.table.cells import FILTERED, MISSING, STATE_NAMES
from bnprep.table.column import MISSING_CODE, Column, LazyArray
from bnprep.table.levels import MISSING_LEVEL
from bnprep.table.roles import FEW_VALUES, Role
from bnprep.table.table import Table


@dataclass(kw_only=True)
class Options(Selection):
    rules: Sequence[tuple[str, str]] = ()  # in order: "missing" or "filtered" with a rule, "rules" with a path
    suggest: bool = False
    indicators: bool = False
    on_missing: str = "keep"
    mean_prior: parsing.Numbers | None = None
    precision_prior: parsing.Numbers | None = None

    def __post_init__(self) -> None:
        require_choice("--on-missing", self.on_missing, ("keep", "drop", "state"))
        changes = self.rules or self.indicators or self.on_missing != "keep"
        require(
            not (self.suggest and changes),
            "--suggest changes nothing; run it without rules or other changes.",
        )
        self.rules = [rule for kind, text in self.rules for rule in _expanded(kind, text)]
        for _, text in self.rules:
            parse_rule(text)
        if self.mean_prior is not None:
            self.mean_prior = parsing.numbers(self.mean_prior, "--mean-prior", "MEAN,VARIANCE", 2)
            require(self.mean_prior[1] > 0, "--mean-prior needs a positive variance.")
        if self.precision_prior is not None:
            self.precision_prior = parsing.numbers(self.precision_prior, "--precision-prior", "SHAPE,SCALE", 2)
            require(min(self.precision_prior) > 0, "--precision-prior needs a positive shape and scale.")


def run(table: Table, options: Options, runtime: Runtime) -> Result:
    table, selected = base.prepare(table, options)
    if options.suggest:
        return _suggest(table, selected, runtime)
    fitted, marked = fit(table, selected, options, runtime)
    columns = [marked[column.name] for column in selected]

    def details() -> Report:
        from bnprep.steps.gap_report import describe_gaps

        base.inspect(marked, columns, runtime, strict=False)
        found = describe_gaps(marked, columns, options.mean_prior, options.precision_prior, runtime)
        return found | base.input_details(marked, Selection())

    return Result(_finish(fitted, marked), fitted, details)


def fit(table: Table, selected: list[Column], options: Options, runtime: Runtime) -> tuple[Report, Table]:
    """The fitted state, and the marked table that it was read from."""
    chosen = [column.name for column in selected]
    rules = [bind(state, text, table, set(chosen)) for state, text in options.rules]
    marked, counts = _mark(table, rules, (), runtime)
    columns = [marked[name] for name in chosen]
    # Numbers pass through as text, so unless there is a report to write they need not be read at all.
    named = {name for rule in rules for name in rule.columns}
    base.inspect(marked, (c for c in columns if c.name in named or not c.starts_numeric), runtime, strict=False)
    entries = [
        {"state": state, "rule": text, "columns": rule.columns, "reads": rule.reads} | _tally(rule, found)
        for (state, text), rule, found in zip(options.rules, rules, counts)
    ]
    for entry in entries:
        if not entry["matches"]:
            runtime.warn(f"the {entry['state']} rule {shown(entry['rule'])} matches nothing; check its spelling.")
    indicators: list[Report] = []
    taken = set(table.by_name)
    for column in columns if options.indicators else ():
        for state in (MISSING, FILTERED):
            if column.state_counts[state]:
                name = names.unused(f"{column.name}_{STATE_NAMES[state]}", taken)
                indicators.append({"name": name, "column": column.name, "state": STATE_NAMES[state]})
                taken.add(name)
    return {
        "rules": entries,
        "changed": [name for name in chosen if marked[name] is not table[name]],
        "indicators": indicators,
        "on_missing": {
            "action": options.on_missing,
            "columns": _needing_all_cells(columns, options, runtime),
        },
    }, marked


def apply(fitted: Report, table: Table, runtime: Runtime) -> tuple[Table, Report]:
    rules = [
        BoundRule(
            STATE_NAMES.index(entry["state"]),
            entry["columns"],
            parse_rule(entry["rule"]).test,
            entry["reads"],
        )
        for entry in fitted["rules"]
    ]
    base.needed(table, [name for rule in rules for name in (*rule.columns, *rule.reads.values())])
    marked, counts = _mark(table, rules, fitted["changed"], runtime)
    tallies = [{"rule": e["rule"]} | _tally(rule, found) for e, rule, found in zip(fitted["rules"], rules, counts)]
    return _finish(fitted, marked), {"rules": tallies}


def _expanded(kind: str, text: str) -> list[tuple[str, str]]:
    if kind != "rules":
        return [(kind, text)]
    from bnprep.study.file import read_rules

    return read_rules(os.fspath(text))


def _suggest(table: Table, selected: list[Column], runtime: Runtime) -> Result:
    from bnprep.study.file import format_suggestions
    from bnprep.study.suggest.draft import suggest_rules

    found = suggest_rules(table, selected, runtime)
    findings = {
        "suggestions": [suggestion._asdict() for suggestion in found],
        "columns": {column.name: dict(zip(STATE_NAMES, column.state_counts)) for column in selected},
    }
    text = format_suggestions(found)
    return Result(None, findings | {"rules_file": text}, text=text)


def _mark(
    table: Table, rules: list[BoundRule], respelled: Sequence[str], runtime: Runtime
) -> tuple[Table, list[np.ndarray]]:
    used = {name: table[name] for rule in rules for name in (*rule.columns, *rule.reads.values())}
    table.scan(used.values(), runtime)

    def mark(batch: int) -> tuple[list[np.ndarray], dict[str, LazyArray]]:
        marking = Marking(table, batch)
        counts = [marking.run(rule) for rule in rules]
        return counts, {name: table[name].spool.put(marking.states[name]) for name in marking.changed}

    counts, states = zip(*runtime.map(mark, table.batches))
    changed = [
        table[name].with_states([part.get(name) or partial(table[name].states, at) for at, part in enumerate(states)])
        for name in set(respelled).union(*states)
    ]
    marked = table.with_changed(changed)
    marked.scan(changed, runtime)
    for name in {name: None for rule in rules for name in ordered_columns(rule)}:
        marked[name].check()
    return marked, [np.sum(parts, axis=0) for parts in zip(*counts)]


def _tally(rule: BoundRule, counts: np.ndarray) -> Report:
    matches, overwritten = counts.sum(0).tolist()
    by_column = {name: int(found) for name, found in zip(rule.columns, counts[:, 0]) if found}
    return {"matches": matches, "overwritten": overwritten, "matches_by_column": by_column}


def _needing_all_cells(columns: list[Column], options: Options, runtime: Runtime) -> list[str]:
    """The columns that `--on-missing` acts on: those that a learner would use."""
    if options.on_missing == "keep":
        return []
    variables = [column for column in columns if column.role in (Role.NUMERIC, Role.CATEGORICAL)]
    if options.on_missing == "drop":
        return [column.name for column in variables]
    measurements = [c for c in variables if c.role == Role.NUMERIC and c.distinct_numbers(FEW_VALUES) is None]
    if left := [column.name for column in measurements if column.state_counts[MISSING]]:
        runtime.warn(f"{listed(left)} still have missing cells: a measurement has no states, so discretize first.")
    return [column.name for column in variables if column not in measurements]


def _finish(fitted: Report, table: Table) -> Table:
    """Add the indicators, then deal with the missing cells."""
    if taken := [entry["name"] for entry in fitted["indicators"] if entry["name"] in table.by_name]:
        raise DataError(f"the indicator {listed(taken)} would replace a column of the same name; rename that.")
    table = table.with_changed(_indicator(table, **entry) for entry in fitted["indicators"])
    action, columns = fitted["on_missing"]["action"], base.needed(table, fitted["on_missing"]["columns"])
    incomplete = [column for column in columns if column.state_counts[MISSING]]
    if action == "state":
        return table.with_changed(map(_with_missing_level, incomplete))
    if not incomplete:
        return table
    complete = (np.all([column.states(batch) != MISSING for column in incomplete], axis=0) for batch in table.batches)
    return table.where([incomplete[0].spool.put(np.flatnonzero(mask)) for mask in complete])


def _indicator(table: Table, name: str, column: str, state: str) -> Column:
    (source,) = base.needed(table, [column])

    def chunk(batch: int) -> pa.Array:
        return pa.array((source.states(batch) == STATE_NAMES.index(state)).view(np.int8))

    return Column(name, pa.int8(), [partial(chunk, batch) for batch in table.batches], source.spool)


def _with_missing_level(column: Column) -> Column:
    if column.levels is None:
        raise DataError(f"{shown(column.name)} has too many values to give missing a state; use --exclude.")
    labels = [*column.levels, names.unused(MISSING_LEVEL, column.levels)]

    def codes(batch: int) -> np.ndarray:
        found = column.codes(batch)
        return np.where(found == MISSING_CODE, len(labels) - 1, found)

    return column.as_categories(labels, codes, starred=bool(column.state_counts[FILTERED]))

from collections.abc import Mapping
from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa

from bnprep.commands.filter_values.marking import Marked, mark
from bnprep.commands.filter_values.options import Options
from bnprep.commands.filter_values.report import Fitted, Indicator, Summary
from bnprep.commands.step import Applied, Result, Transform, inspect, needed, prepare
from bnprep.errors import DataError, listed, shown
from bnprep.runtime import Stage
from bnprep.study.rules.binding import bind
from bnprep.study.rules.evaluate import BoundRule
from bnprep.study.rules.syntax import parse_rule
from bnprep.table import names
from bnprep.table.cells import FILTERED, MISSING, STATE_NAMES
from bnprep.table.column import MISSING_CODE, Column
from bnprep.table.levels import MISSING_LEVEL
from bnprep.table.roles import FEW_VALUES, VARIABLES, Role
from bnprep.table.table import Table


class FilterValues(Transform[Options, Fitted]):
    STAGE = Stage.MARKING
    marked: Marked | None = None  # `fit` has to mark the table, and `apply` need not do so again

    def run(self, table: Table, options: Options) -> Result:
        if not options.suggest:
            return super().run(table, options)
        from bnprep.commands.filter_values.suggestions import suggest

        findings = suggest(*prepare(table, options), self.runtime)
        return Result(None, findings, text=findings["rules_file"])

    def fit(self, table: Table, selected: list[Column], options: Options) -> Fitted:
        chosen = [column.name for column in selected]
        rules = [bind(state, text, table, set(chosen)) for state, text in options.all_rules]
        self.marked = mark(table, rules, (), self.runtime)
        columns = [self.marked.table[name] for name in chosen]
        # Numbers pass through as text, so unless there is a report to write they need not be read at all.
        named = {name for rule in rules for name in rule.columns}
        worth_reading = (column for column in columns if column.name in named or not column.starts_numeric)
        inspect(self.marked.table, worth_reading, self.runtime, strict=False)
        for (state, text), tally in zip(options.all_rules, self.marked.tallies):
            if not tally["matches"]:
                self.runtime.warn(f"the {state} rule {shown(text)} matches nothing; check its spelling.")
        return {
            "rules": [
                {"state": cast(Any, state), "rule": text, "columns": rule.columns, "reads": rule.reads, **tally}
                for (state, text), rule, tally in zip(options.all_rules, rules, self.marked.tallies)
            ],
            "changed": [column.name for column in columns if column is not table[column.name]],
            "indicators": _indicators(table, columns) if options.indicators else [],
            "on_missing": {"action": cast(Any, options.on_missing), "columns": self._to_complete(columns, options)},
        }

    def apply(self, fitted: Fitted, table: Table) -> Applied:
        if self.marked is None or self.marked.source is not table:
            rules = [
                BoundRule(
                    STATE_NAMES.index(entry["state"]), entry["columns"], parse_rule(entry["rule"]).test, entry["reads"]
                )
                for entry in fitted["rules"]
            ]
            needed(table, [name for rule in rules for name in (*rule.columns, *rule.reads.values())])
            needed(table, fitted["changed"])
            self.marked = mark(table, rules, fitted["changed"], self.runtime)
        tallies = zip(fitted["rules"], self.marked.tallies)
        summary: Summary = {"rules": [{"rule": entry["rule"], **tally} for entry, tally in tallies]}
        table = _with_indicators(self.marked.table, fitted["indicators"])
        incomplete = [c for c in needed(table, fitted["on_missing"]["columns"]) if c.state_counts[MISSING]]
        if fitted["on_missing"]["action"] == "state":
            added = {column.name: _missing_level(column) for column in incomplete}
            completed = (_with_level(column, added[column.name]) for column in incomplete)
            return Applied(table.with_changed(completed), summary, added_levels=added)
        return Applied(_complete_rows(table, incomplete), summary)

    def details(self, table: Table, selected: list[Column], options: Options) -> Mapping[str, Any]:
        from bnprep.commands.filter_values.gaps import describe_gaps

        assert self.marked is not None
        marked = self.marked.table
        columns = [marked[column.name] for column in selected]
        inspect(marked, columns, self.runtime, strict=False)
        gaps = describe_gaps(marked, columns, options.mean_prior, options.precision_prior, self.runtime)
        return {**gaps, **super().details(marked, columns, options)}

    def _to_complete(self, columns: list[Column], options: Options) -> list[str]:
        """The columns that `--on-missing` acts on: those that a learner would use."""
        if options.on_missing == "keep":
            return []
        variables = [column for column in columns if column.role in VARIABLES]
        if options.on_missing == "drop":
            return [column.name for column in variables]
        measurements = [c for c in variables if c.role == Role.NUMERIC and c.distinct_numbers(FEW_VALUES) is None]
        if left := [column.name for column in measurements if column.state_counts[MISSING]]:
            self.runtime.warn(
                f"{listed(left)} still have missing cells: a measurement has no states, so discretize first."
            )
        return [column.name for column in variables if column not in measurements]


STEP = FilterValues


def _indicators(table: Table, columns: list[Column]) -> list[Indicator]:
    indicators: list[Indicator] = []
    taken = set(table.by_name)
    for column in columns:
        for state in (MISSING, FILTERED):
            if column.state_counts[state]:
                name = names.unused(f"{column.name}_{STATE_NAMES[state]}", taken)
                indicators.append({"name": name, "column": column.name, "state": cast(Any, STATE_NAMES[state])})
                taken.add(name)
    return indicators


def _with_indicators(table: Table, indicators: list[Indicator]) -> Table:
    if taken := [entry["name"] for entry in indicators if entry["name"] in table.by_name]:
        raise DataError(f"the indicator {listed(taken)} would replace a column of the same name; rename that.")

    def chunk(source: Column, state: int, batch: int) -> pa.Array:
        return pa.array((source.states(batch) == state).view(np.int8))

    added = []
    for entry, source in zip(indicators, needed(table, [entry["column"] for entry in indicators])):
        chunks = [partial(chunk, source, STATE_NAMES.index(entry["state"]), batch) for batch in table.batches]
        added.append(Column(entry["name"], pa.int8(), chunks, source.spool))
    return table.with_changed(added)


def _complete_rows(table: Table, incomplete: list[Column]) -> Table:
    if not incomplete:
        return table
    complete = (np.all([column.states(batch) != MISSING for column in incomplete], axis=0) for batch in table.batches)
    return table.where([incomplete[0].spool.put(np.flatnonzero(mask)) for mask in complete])


def _missing_level(column: Column) -> str:
    if column.levels is None:
        raise DataError(f"{shown(column.name)} has too many values to give missing a state; use --exclude.")
    return names.unused(MISSING_LEVEL, column.levels)


def _with_level(column: Column, missing_level: str) -> Column:
    labels = [*(column.levels or ()), missing_level]

    def codes(batch: int) -> np.ndarray:
        own = column.codes(batch)
        return np.where(own == MISSING_CODE, len(labels) - 1, own)

    return column.as_categories(labels, codes, starred=bool(column.state_counts[FILTERED]))

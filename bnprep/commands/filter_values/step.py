from collections.abc import Mapping
from typing import Any, cast

from bnprep.commands.filter_values.completing import (
    complete_rows,
    find_indicators,
    level_for_missing,
    with_indicators,
    with_level,
)
from bnprep.commands.filter_values.marking import Marked, mark
from bnprep.commands.filter_values.options import Options
from bnprep.commands.filter_values.recoding import find_split, labels_any, recode, unseen_options
from bnprep.commands.selection import Finder, prepare
from bnprep.commands.step import Applied, Result, Strays, Transform, inspect, needed
from bnprep.errors import listed, shown
from bnprep.runtime import Stage
from bnprep.study.model import Meaning
from bnprep.study.rules.binding import bind, bind_if_present, bind_where
from bnprep.study.rules.evaluate import BoundRule
from bnprep.study.rules.syntax import parse_rule, parse_where
from bnprep.table.cells import MISSING, OBSERVED, STATE_NAMES
from bnprep.table.column import Column
from bnprep.table.roles import FEW_VALUES, VARIABLES, Role
from bnprep.table.table import Table
lazy from bnprep.commands.filter_values.gaps import describe_gaps
lazy from bnprep.commands.filter_values.report import Fitted, Split, Suggestions, Summary
lazy from bnprep.commands.filter_values.suggestions import suggest


class FilterValues(Transform[Options, "Fitted"]):
    STAGE = Stage.MARKING
    # `fit` has to mark and recode the table, and `apply` need not do so again.
    fitted_on: Table | None = None
    meanings: dict[str, Meaning]  # what the study says of each selected column
    marked: Marked
    recoded: Table

    def run(self, table: Table, options: Options) -> Result:
        if not options.suggest:
            return super().run(table, options)
        self._fit_marks(*prepare(table, options), options)
        findings = self.suggestions()
        return Result(None, findings, text=findings["rules_file"])

    def suggestions(self) -> Suggestions:
        """For the table that the rules have run on. What they marked is not suggested again."""

        marked = self.marked.table
        return suggest(marked, [marked[column.name] for column in self.selected], self.runtime, self.unmarked)

    def fit(self, table: Table, selected: list[Column], options: Options) -> Fitted:
        fitted = self._fit_marks(table, selected, options)
        if splits := self._fit_splits(selected):
            fitted["splits"] = splits
        self.fitted_on, self.recoded = table, recode(self.marked.table, fitted.get("labels", {}), splits)
        columns = self._recoded_columns(selected)
        # Numbers pass through as text, so unless there is a report to write they need not be read at all.
        named = {name for rule in fitted["rules"] for name in rule["columns"]}
        worth_reading = (c for c in columns if c.name in named or c.declared or not c.starts_numeric)
        inspect(self.recoded, worth_reading, self.runtime, strict=False, as_read=table)
        fitted["indicators"] = find_indicators(self.recoded, columns) if options.indicators else []
        fitted["on_missing"] = {"action": cast(Any, options.on_missing), "columns": self._to_complete(columns, options)}
        return fitted

    def apply(self, fitted: Fitted, table: Table) -> Applied:
        labels, splits = fitted.get("labels", {}), fitted.get("splits", [])
        if self.fitted_on is not table:
            rules, where = _stored_rules(fitted)
            read = [name for rule in (*rules, where) if rule for name in (*rule.columns, *rule.reads.values())]
            needed(table, dict.fromkeys([*read, *fitted["changed"], *labels, *(split["column"] for split in splits)]))
            self.marked = mark(table, rules, where, labels, fitted["changed"], self.runtime)
            self.recoded = recode(self.marked.table, labels, splits)
        marked, tallies = self.marked.table, zip(fitted["rules"], self.marked.tallies)
        summary: Summary = {"rules": [{"rule": entry["rule"], **tally} for entry, tally in tallies]}
        if "where" in fitted:
            summary["where"] = self.marked.removed

        def strays() -> dict[str, Strays]:
            by_name = {split["column"]: split for split in splits}
            return {
                name: Strays(unseen=unseen_options(marked[name], split, labels.get(name, {})), was_split=True)
                for name, split in by_name.items()
            }

        table = with_indicators(self.recoded, fitted["indicators"])
        incomplete = [c for c in needed(table, fitted["on_missing"]["columns"]) if c.state_counts[MISSING]]
        if fitted["on_missing"]["action"] == "state":
            added = {column.name: level_for_missing(column) for column in incomplete}
            completed = (with_level(column, added[column.name]) for column in incomplete)
            return Applied(table.with_changed(completed), summary, strays, added, self.recoded)
        return Applied(complete_rows(table, incomplete), summary, strays, described=self.recoded)

    def details(self, table: Table, selected: list[Column], options: Options) -> Mapping[str, Any]:

        columns = self._recoded_columns(selected)
        inspect(self.recoded, columns, self.runtime, strict=False, as_read=table)
        gaps = describe_gaps(self.recoded, columns, options.mean_prior, options.precision_prior, self.runtime)
        # A column that was split is gone, but new data will have it.
        every_column = self.marked.table.with_changed(self.recoded.columns)
        return {**gaps, **super().details(every_column, columns, options)}

    def _fit_marks(self, table: Table, selected: list[Column], options: Options) -> Fitted:
        """Run the rules and the row filter."""
        self.unmarked, self.selected = table, selected
        chosen, find = {column.name for column in selected}, Finder(table, options)
        self.meanings = {name: meaning for name, meaning in find.meanings().items() if name in chosen}
        labels = {name: dict(meaning.labels) for name, meaning in self.meanings.items() if meaning.labels}
        rules = []
        for number, (state, text) in enumerate(options.all_rules):
            if number >= len(options.stated.rules):
                rules.append((text, bind(state, text, table, chosen)))
            elif rule := bind_if_present(state, text, table, chosen, find.is_gone):
                rules.append((text, rule))
            elif len(chosen) == len(table.columns):
                self.runtime.warn(f"the {state} rule {shown(text)} is skipped, since the table lacks a column of it.")
        where = bind_where(options.condition, table) if options.condition else None
        self.marked = mark(table, [rule for _, rule in rules], where, labels, (), self.runtime)
        fitted: Fitted = {
            "rules": [
                {
                    "state": cast(Any, STATE_NAMES[rule.state]),
                    "rule": text,
                    "columns": rule.columns,
                    "reads": rule.reads,
                    **tally,
                }
                for (text, rule), tally in zip(rules, self.marked.tallies)
            ],
            "changed": self.marked.changed,
            "indicators": [],
            "on_missing": {"action": "keep", "columns": []},
        }
        for entry in (entry for entry in fitted["rules"] if not entry["matches"]):
            self.runtime.warn(f"the {entry['state']} rule {shown(entry['rule'])} matches nothing; check its spelling.")
        if where:
            fitted["where"] = {"condition": options.condition, "reads": where.reads, **self.marked.removed}
            if table.rows and not self.marked.table.rows:
                self.runtime.warn(f"--where {shown(options.condition)} keeps no row; check its spelling.")
            elif table.rows and not self.marked.removed["removed"]:
                self.runtime.warn(f"--where {shown(options.condition)} removes no row; check its spelling.")
        if labels:
            fitted["labels"] = labels
        return fitted

    def _fit_splits(self, selected: list[Column]) -> list[Split]:
        table, splits = self.marked.table, []
        taken = set(table.by_name)
        for name in (column.name for column in selected if column.name in self.meanings):
            meaning = self.meanings[name]
            if meaning.split:
                splits.append(find_split(table[name], meaning.split, meaning, taken))
                taken.update(splits[-1]["options"].values())
            elif meaning.labels and not labels_any(table[name], meaning.labels):
                self.runtime.warn(f"the labels of {shown(name)} fit none of its values; check their spelling.")
        return splits

    def _recoded_columns(self, selected: list[Column]) -> list[Column]:
        """The selected columns as they are now, with each multi-select's options in its place."""
        excluded = set(self.marked.table.by_name).difference(column.name for column in selected)
        return [column for column in self.recoded.columns if column.name not in excluded]

    def _to_complete(self, columns: list[Column], options: Options) -> list[str]:
        """The columns that `--on-missing` acts on: those that a learner would use."""
        if options.on_missing == "keep":
            return []
        variables = [column for column in columns if column.role in VARIABLES]
        if options.on_missing == "drop":
            return [column.name for column in variables]
        numeric = [column for column in variables if column.role == Role.NUMERIC]
        measurements = [
            column for column in numeric if column.name in self.meanings or column.distinct_numbers(FEW_VALUES) is None
        ]
        if left := [column.name for column in measurements if column.state_counts[MISSING]]:
            self.runtime.warn(
                f"{listed(left)} still have missing cells: a measurement has no states, so discretize first."
            )
        return [column.name for column in variables if column not in measurements]


STEP = FilterValues


def _stored_rules(fitted: Fitted) -> tuple[list[BoundRule], BoundRule | None]:
    """The rules and the row filter of a report."""
    rules = [
        BoundRule(STATE_NAMES.index(entry["state"]), entry["columns"], parse_rule(entry["rule"]).test, entry["reads"])
        for entry in fitted["rules"]
    ]
    where = fitted.get("where")
    return rules, BoundRule(OBSERVED, [], parse_where(where["condition"]), where["reads"]) if where else None

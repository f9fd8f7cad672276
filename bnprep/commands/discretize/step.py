from dataclasses import replace
from functools import partial

import numpy as np

from bnprep.binning.fitting import fit_bins
from bnprep.binning.plans import Said, make_plans
from bnprep.binning.summary import OWN_STATES, exact_cuts
from bnprep.binning.task import MANUAL, Plan, binned_codes
from bnprep.commands.design import weights_of
from bnprep.commands.discretize.options import Options
from bnprep.commands.selection import Finder, prepare
from bnprep.commands.step import Applied, Strays, Transform, inspect, needed, require_rows
from bnprep.errors import BnprepError, listed
from bnprep.runtime import Stage
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.roles import FEW_VALUES, Role
from bnprep.table.table import Table
lazy from bnprep.binning.report import Binning
lazy from bnprep.commands.discretize.report import Fitted
lazy from bnprep.study.rules.thresholds import gating_spans


class Discretize(Transform[Options, "Fitted"]):
    STAGE = Stage.BINNING

    def replaced(self, first_rows: Table, options: Options) -> list[str]:
        try:
            _, selected = prepare(first_rows, options)
        except BnprepError:
            return []  # the run itself will say what is wrong
        named = (names.lookup(name or "", first_rows.by_name) for name in (options.target, options.weights))
        not_binned = set().union(*named)
        # A column that is blank or constant so far may well be passed through.
        varied = [c for c in selected if c.role == Role.NUMERIC and c.distinct_numbers(FEW_VALUES) is None]
        return [column.name for column in varied if column.name not in not_binned]

    def fit(self, table: Table, selected: list[Column], options: Options) -> Fitted:
        require_rows(table)
        weights = weights_of(table, options)
        inspect(table, selected, self.runtime)
        target = table[names.find(options.target, table.by_name, "--target")] if options.target else None
        find = Finder(table, options)
        measurements = {name for name, meaning in find.meanings().items() if meaning.role == Role.NUMERIC}
        said = Said(find, bool(options.columns), measurements)
        variables = [column for column in selected if not weights or column is not weights.column]
        plans = make_plans(table, [column for column in variables if column is not target], options, said)
        if options.stated.rules:
            spans = gating_spans(options.stated, table)
            plans = {column: plan._replace(gating=spans.get(column.name, ())) for column, plan in plans.items()}
        binnings = fit_bins(table, variables, plans, target, options, self.runtime, weights.values if weights else None)
        made = {column: binnings[column]["bins"]["made"] for column in plans}
        fitted: Fitted = {
            "columns": {column.name: binnings[column] for column in plans if made[column] > 1},
            "constant": [column.name for column in plans if made[column] == 1],
            "empty": [column.name for column in plans if made[column] == 0],
            "passed_through": {column.name: str(column.role) for column in selected if column not in plans},
        }
        if weights:
            fitted["weights"] = {"column": weights.column.name, "kind": weights.kind}
        if numbered := [
            c.name
            for c in variables
            if c.role == Role.IDENTIFIER and c.verdict.holds_numbers and c.name and not c.declared and c not in plans
        ]:
            self.runtime.warn(
                f"passed through as identifiers: {listed(numbered)}; --numeric would bin them.", Stage.LEARNING
            )
        self._warn(fitted, {column.name: plan for column, plan in plans.items()})
        return fitted

    def apply(self, fitted: Fitted, table: Table) -> Applied:
        columns = [
            column if column.role == Role.NUMERIC else column.with_role(Role.NUMERIC)
            for column in needed(table, fitted["columns"])
        ]
        binned = table.map_columns(
            lambda column: _binned(column, fitted["columns"][column.name]), columns, self.runtime
        )

        def strays() -> dict[str, Strays]:
            counted = table.map_columns(lambda c: _strays(c, fitted["columns"][c.name]), columns, self.runtime)
            return dict(zip(fitted["columns"], counted))

        # A learner takes `*` as one more category, but would take a companion column for a variable.
        left = [table[name] for name in fitted["passed_through"] if name in table.by_name and table[name].filtered]
        starred = [
            column.as_categories(column.levels, column.codes, starred=True)
            for column in left
            if column.role == Role.CATEGORICAL and column.verdict.holds_numbers and column.levels
        ]
        return Applied(table.with_changed([*binned, *starred]), {}, strays)

    def _warn(self, fitted: Fitted, plans: dict[str, Plan]) -> None:
        binned = {name: entry for name, entry in fitted["columns"].items() if entry["method"] != OWN_STATES}
        notes = {
            "passed through, being constant": fitted["constant"],
            "passed through, having no observed value": fitted["empty"],
            "infinite values went into the outer bins of": [
                name for name, entry in binned.items() if entry["infinite"]
            ],
            "fewer bins than asked were possible for": [
                name for name, entry in binned.items() if entry["bins"]["made"] < (plans[name].bins or 0)
            ],
            "--cuts leaves an empty bin in": [
                name for name, entry in binned.items() if entry["method"] == MANUAL and 0 in entry["counts"]
            ],
            "cut at the median, since no cut predicts the target": [
                name
                for name, entry in binned.items()
                if plans[name].supervised and plans[name].method != entry["method"]
            ],
        }
        for note, columns in notes.items():
            if columns:
                self.runtime.warn(f"{note}: {listed(columns)}.")
        if not plans:
            self.runtime.warn("there is no numeric column to bin; see --numeric and --decimal.")


STEP = Discretize


def _binned(column: Column, entry: Binning) -> Column:
    column.check()
    labels, cuts = entry["labels"], np.array(entry["cuts"], float)
    if entry["method"] == OWN_STATES:
        # A new value becomes a state too, and each state is the bin that ends at its own value.
        labels = sorted([*labels, *column.unseen(labels)], key=float)
        cuts = np.array(labels[:-1], float)
    binned = column.as_categories(labels, partial(binned_codes, column, cuts))
    return replace(binned, cuts=exact_cuts(entry))


def _strays(column: Column, entry: Binning) -> Strays:
    if entry["method"] == OWN_STATES:
        return Strays(unseen=column.unseen(entry["labels"]))
    low, high = entry["range"] or (-np.inf, np.inf)
    strays = Strays()
    least, greatest = column.extremes.T
    for numbers in map(column.numbers, np.flatnonzero((least < low) | (greatest > high)).tolist()):
        numbers = numbers[np.isfinite(numbers)] if entry["infinite"] else numbers
        strays.below += int(np.count_nonzero(numbers < low))
        strays.above += int(np.count_nonzero(numbers > high))
    return strays

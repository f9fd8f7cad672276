"""discretize: turn measurements into ordered bins."""

from functools import partial

import numpy as np

from bnprep import limits
from bnprep.binning import marginal, summary
from bnprep.binning.labels import bin_labels
from bnprep.errors import DataError, listed, shown
from bnprep.reports import Report
from bnprep.runtime import Runtime
from bnprep.steps import base, bin_fitting
from bnprep.steps.base import Result
from bnprep.steps.bin_fitting import JOINT_METHODS, Sorted, binned_codes
from bnprep.steps.bin_plan import Options, Plan, make_plans
from bnprep.table import names
from bnprep.table.cells import FILTERED, MISSING, OBSERVED
from bnprep.table.column import Column
from bnprep.table.levels import spell_number
from bnprep.table.roles import Role
from bnprep.table.table import Table

__all__ = ["Options", "apply", "fit", "run"]


def run(table: Table, options: Options, runtime: Runtime) -> Result:
    table, selected = base.prepare(table, options)
    fitted = fit(table, selected, options, runtime)
    binned = [_binned(table[name], entry) for name, entry in fitted["columns"].items()]
    return Result(table.with_changed(binned), fitted, lambda: base.input_details(table, options))


def fit(table: Table, selected: list[Column], options: Options, runtime: Runtime) -> Report:
    base.require_rows(table)
    base.inspect(table, selected, runtime)
    target = table[names.find(options.target, table.by_name, "--target")] if options.target else None
    classes = _classes(target) if target is not None else None
    numeric = [column for column in selected if column.role == Role.NUMERIC and column is not target]
    plans = make_plans(table, numeric, options)

    def fit_alone(column: Column) -> Report | None:
        plan, values = plans[column], bin_fitting.sorted_values(column)
        states = bin_fitting.own_states(values, plan)
        if states is not None:
            return _entry(column, values, plan, marginal.between(states[:-1], states[1:]), options.labels, states)
        if plan.method in JOINT_METHODS:
            return None
        cuts = bin_fitting.marginal_cuts(column, values.finite, plan, options, classes)
        if not len(cuts):
            cuts, plan = marginal.quantile_cuts(values.finite, 2), plan._replace(method="quantile")
        return _entry(column, values, plan, cuts, options.labels)

    found = dict(zip(numeric, table.map_columns(fit_alone, numeric, runtime)))
    entries = {column: entry for column, entry in found.items() if entry}
    for method in JOINT_METHODS:
        if waiting := {
            column: plans[column] for column in numeric if not found[column] and plans[column].method == method
        }:
            entries |= _fit_jointly(table, selected, entries, waiting, options, runtime)
    idle = {column: entry["bins"]["made"] for column, entry in entries.items() if entry["bins"]["made"] < 2}
    fitted = {
        "columns": {column.name: entries[column] for column in numeric if column not in idle},
        "constant": [column.name for column, made in idle.items() if made],
        "empty": [column.name for column, made in idle.items() if not made],
        "passed_through": {column.name: str(column.role) for column in selected if column not in plans},
    }
    if numbered := [c.name for c in selected if c.role == Role.IDENTIFIER and c.verdict.holds_numbers and c.name]:
        runtime.warn(f"passed through as identifiers: {listed(numbered)}; --numeric would bin them.")
    _warn(fitted, {column.name: plan for column, plan in plans.items()}, runtime)
    return fitted


def apply(fitted: Report, table: Table, runtime: Runtime) -> tuple[Table, Report]:
    columns = [
        column if column.role == Role.NUMERIC else column.with_role(Role.NUMERIC)
        for column in base.needed(table, fitted["columns"])
    ]

    def replay(column: Column) -> tuple[Column, Report]:
        column.check()
        entry = fitted["columns"][column.name]
        _check_entry(entry)
        if entry["method"] == "states":
            unseen = column.unseen(entry["labels"])
            labels = sorted([*entry["labels"], *unseen], key=float)
            return _binned(column, entry | {"labels": labels}), {"unseen": unseen}
        low, high = entry["range"] or (-np.inf, np.inf)
        outside = np.zeros(2, int)
        for part in map(column.numbers, table.batches):
            part = part[np.isfinite(part)] if entry["infinite"] else part
            outside += np.count_nonzero(part < low), np.count_nonzero(part > high)
        return _binned(column, entry), dict(zip(("below", "above"), outside.tolist()))

    replayed = list(table.map_columns(replay, columns, runtime))
    return table.with_changed(column for column, _ in replayed), {"columns": {c.name: n for c, n in replayed}}


def _binned(column: Column, entry: Report) -> Column:
    # A state is the bin that ends at its own value.
    cuts = np.array(entry["labels"][:-1] if entry["method"] == "states" else entry["cuts"], float)
    return column.as_categories(
        entry["labels"], partial(binned_codes, column, cuts), bool(column.state_counts[FILTERED])
    )


def _check_entry(entry: Report) -> None:
    cuts, labels = np.array(entry["cuts"], float), entry["labels"]
    distinct = len(set(labels)) == len(labels) and all(isinstance(label, str) for label in labels)
    if not distinct or len(labels) != len(cuts) + 1 or np.isnan(cuts).any() or (np.diff(cuts) < 0).any():
        raise ValueError("its cuts and labels do not agree")


def _classes(target: Column) -> np.ndarray:
    target.check()
    is_measurement = target.role == Role.NUMERIC and not target.is_whole and target.distinct_numbers(10) is None
    if is_measurement or target.levels is None or not 1 < len(target.levels) <= limits.BINS:
        raise DataError(
            f"--target {shown(target.name)} must have 2 to {limits.BINS:,} classes; "
            "if it is a measurement, discretize it first."
        )
    return target.all_codes()


def _fit_jointly(
    table: Table,
    selected: list[Column],
    entries: dict[Column, Report],
    plans: dict[Column, Plan],
    options: Options,
    runtime: Runtime,
) -> dict[Column, Report]:
    context: dict[Column, np.ndarray | None] = {}
    for column in selected:
        if column in entries and entries[column]["bins"]["made"] > 1:
            entry = entries[column]
            context[column] = None if entry["method"] == "states" else np.array(entry["cuts"])
        elif column in plans or (column.role == Role.CATEGORICAL and 1 < len(column.levels or ()) <= limits.BINS):
            context[column] = None
    method = next(iter(plans.values())).method
    if len(context) < 2:
        runtime.warn(
            f"{method} needs a second column to learn from, so {listed(c.name for c in plans)} has quantile bins."
        )
        plans = {column: plan._replace(method="quantile") for column, plan in plans.items()}
        cuts = {
            column: bin_fitting.marginal_cuts(column, bin_fitting.sorted_values(column).finite, plan, options, None)
            for column, plan in plans.items()
        }
    elif method == "hartemink":
        cuts = bin_fitting.hartemink_cuts(table, context, plans, options, runtime)
    else:
        from bnprep.steps.bin_network import network_cuts

        cuts = network_cuts(table, context, plans, options, runtime)

    def describe(column: Column) -> Report:
        return _entry(column, bin_fitting.sorted_values(column), plans[column], cuts[column], options.labels)

    return dict(zip(plans, table.map_columns(describe, list(plans), runtime)))


def _entry(
    column: Column, values: Sorted, plan: Plan, cuts: np.ndarray, style: str, states: np.ndarray | None = None
) -> Report:
    finite = values.finite
    labels = bin_labels(finite, cuts, style) if states is None else [spell_number(state) for state in states]
    return {
        "method": plan.method if states is None else "states",
        "bins": {"asked": plan.bins or "auto", "made": len(labels)},
        "cuts": (np.nan_to_num(cuts) + 0.0).tolist(),
        "labels": labels,
        "counts": np.diff(marginal.bin_edges(values.observed, cuts)).tolist(),
        "r2": summary.r_squared(finite, cuts),
        "range": [float(finite[0]), float(finite[-1])] if len(finite) else None,
        "observed": column.state_counts[OBSERVED],
        "missing": column.state_counts[MISSING],
        "filtered": column.state_counts[FILTERED],
        "infinite": len(values.observed) - len(finite),
        "histogram": summary.histogram(finite),
    }


def _warn(fitted: Report, plans: dict[str, Plan], runtime: Runtime) -> None:
    binned = {name: entry for name, entry in fitted["columns"].items() if entry["method"] != "states"}
    notes = {
        "passed through, being constant": fitted["constant"],
        "passed through, having no observed value": fitted["empty"],
        "infinite values went into the outer bins of": [name for name, entry in binned.items() if entry["infinite"]],
        "fewer bins than asked were possible for": [
            name for name, entry in binned.items() if entry["bins"]["made"] < (plans[name].bins or 0)
        ],
        "--cuts leaves an empty bin in": [
            name for name, entry in binned.items() if entry["method"] == "manual" and 0 in entry["counts"]
        ],
        "cut at the median, since no cut predicts the target": [
            name for name, entry in binned.items() if plans[name].method == "mdlp" != entry["method"]
        ],
    }
    for note, columns in notes.items():
        if columns:
            runtime.warn(f"{note}: {listed(columns)}.")
    if not plans:
        runtime.warn("there is no numeric column to bin; see --numeric and --decimal.")

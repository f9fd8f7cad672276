"""Fitting each column's bins by its planned method."""

from importlib import import_module

import numpy as np

from bnprep import limits
from bnprep.binning import marginal
from bnprep.binning.methods import METHODS
from bnprep.binning.options import BinningOptions
from bnprep.binning.sample import on_a_grid
from bnprep.binning.summary import OWN_STATES, describe
from bnprep.binning.task import Cutter, Plan, Sorted, Task, sorted_values
from bnprep.binning.thresholds import with_thresholds
from bnprep.errors import listed
from bnprep.runtime import Runtime
from bnprep.table.column import Column
from bnprep.table.judging import could_be_codes
from bnprep.table.roles import Role
from bnprep.table.table import Table
lazy from bnprep.binning.report import Binning

_FALLBACK = "quantile"
_VALUES_WITHOUT_SPREAD = 3  # one number and the two infinities


def fit_bins(
    table: Table,
    selected: list[Column],
    plans: dict[Column, Plan],
    target: Column | None,
    options: BinningOptions,
    runtime: Runtime,
    weights: np.ndarray | None,
) -> dict[Column, Binning]:
    """The columns that can be cut alone go first, since the joint methods then learn from their bins."""

    def cutter_for(method: str, own: dict[Column, Plan], context: dict[Column, np.ndarray | None]) -> Cutter:
        module = import_module(f"bnprep.binning.methods.{method}")
        return module.cutter(Task(table, own, context, target, options, runtime, weights))

    def planned(method: str) -> dict[Column, Plan]:
        return {column: plan for column, plan in plans.items() if plan.method == method and column not in binnings}

    def fit_alone(column: Column) -> Binning | None:
        plan = plans[column]
        if plan.joint and column.distinct_numbers(max(plan.fixed_bins, _VALUES_WITHOUT_SPREAD)) is None:
            return None  # this spares sorting it
        values = sorted_values(column, weights)
        if plan.cuts is not None:
            return describe(column, values, plan, plan.cuts, options.labels)
        states = _own_states(values, plan)
        if states is not None:
            cuts = marginal.between(states[:-1], states[1:])
            # Values that the next command would read as a measurement get a bin each, with a bin's label.
            reads_as_states = len(states) < 2 or (could_be_codes(states) and not plan.stays_numeric)
            return describe(column, values, plan, cuts, options.labels, states if reads_as_states else None)
        if plan.joint:
            return None
        cuts = cutters[plan.method](column, values.sample)
        if not len(cuts):
            cuts, plan = marginal.quantile_cuts(values.sample, 2), plan._replace(method=_FALLBACK)
        return describe(column, values, plan, with_thresholds(cuts, plan, values.sample), options.labels)

    def fit_jointly(method: str, own: dict[Column, Plan]) -> dict[Column, Binning]:
        context = _context(selected, binnings, own)
        if len(context) < 2:
            runtime.warn(
                f"{method} needs a second column to learn from, so {listed(c.name for c in own)} has {_FALLBACK} bins."
            )
            method, own = _FALLBACK, {column: plan._replace(method=_FALLBACK) for column, plan in own.items()}
        cut = cutter_for(method, own, context)

        def finish(column: Column) -> Binning:
            values = sorted_values(column, weights)
            cuts = with_thresholds(cut(column, values.sample), own[column], values.sample)
            return describe(column, values, own[column], cuts, options.labels)

        return dict(zip(own, table.map_columns(finish, list(own), runtime)))

    weights = None if weights is None else on_a_grid(weights)
    binnings: dict[Column, Binning] = {}
    alone = [name for name, method in METHODS.items() if not method.joint and planned(name)]
    cutters = {name: cutter_for(name, planned(name), {}) for name in alone}
    for column, binning in zip(plans, table.map_columns(fit_alone, list(plans), runtime)):
        if binning is not None:
            binnings[column] = binning
    for name in METHODS:
        if waiting := planned(name):
            binnings |= fit_jointly(name, waiting)
    return binnings


def _own_states(values: Sorted, plan: Plan) -> np.ndarray | None:
    """The values of a column that has too few to be worth binning."""
    no_finite_spread = not len(values.finite) or values.finite[0] == values.finite[-1]
    return marginal.few_values(values.observed, _VALUES_WITHOUT_SPREAD if no_finite_spread else plan.fixed_bins)


def _context(
    selected: list[Column], binnings: dict[Column, Binning], waiting: dict[Column, Plan]
) -> dict[Column, np.ndarray | None]:
    context: dict[Column, np.ndarray | None] = {}
    for column in selected:
        if column in binnings and binnings[column]["bins"]["made"] > 1:
            binning = binnings[column]
            context[column] = None if binning["method"] == OWN_STATES else np.array(binning["cuts"])
        elif column in waiting or (column.role == Role.CATEGORICAL and 1 < len(column.levels or ()) <= limits.BINS):
            context[column] = None
    return context

"""Fitting each column's cuts by its planned method."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.binning import hartemink, marginal
from bnprep.binning.mdlp import mdlp_cuts
from bnprep.binning.r2 import r2_cuts
from bnprep.errors import DataError, shown
from bnprep.runtime import Runtime
from bnprep.steps.bin_plan import DEFAULT_BINS, Options, Plan
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.table import Table

JOINT_METHODS = ("hartemink", "network")


class Sorted(NamedTuple):
    observed: np.ndarray
    finite: np.ndarray


def sorted_values(column: Column) -> Sorted:
    numbers = column.all_numbers()
    numbers.sort()
    observed = numbers[: column.state_counts[OBSERVED]]
    return Sorted(observed, observed[np.searchsorted(observed, -np.inf, "right") : np.searchsorted(observed, np.inf)])


def own_states(values: Sorted, plan: Plan) -> np.ndarray | None:
    """The values of a column that has too few to be worth binning."""
    if plan.cuts is not None:
        return None
    no_finite_spread = not len(values.finite) or values.finite[0] == values.finite[-1]
    return marginal.few_values(values.observed, 3 if no_finite_spread else plan.bins or DEFAULT_BINS)


def marginal_cuts(
    column: Column, ordered: np.ndarray, plan: Plan, options: Options, classes: np.ndarray | None
) -> np.ndarray:
    """Cuts by any method that looks at one column at a time. Only `mdlp` may find none."""
    if plan.cuts is not None:
        return plan.cuts
    if plan.method == "r2":
        lowest = ordered[0] if ordered[0] or not plan.isolate_zero else 1
        if plan.log and lowest <= 0:
            raise DataError(
                f"{shown(column.name)} holds {ordered[0]:g}, which has no logarithm; leave it out of --log"
                f"{', or add --isolate-zero' if ordered[0] == 0 else ''}."
            )
        return r2_cuts(ordered, plan.bins, options.min_share, plan.log, plan.isolate_zero)
    if plan.method == "mdlp":
        assert classes is not None
        numbers = column.all_numbers()
        both = np.isfinite(numbers) & (classes >= 0)
        return mdlp_cuts(numbers[both], classes[both], plan.bins)
    cutter = marginal.interval_cuts if plan.method == "interval" else marginal.quantile_cuts
    return cutter(ordered, plan.bins or DEFAULT_BINS)


def binned_codes(column: Column, cuts: np.ndarray | None, batch: int) -> np.ndarray:
    """A batch's bins, or its categories if there are no cuts, with gaps as negative codes."""
    if cuts is None:
        return column.codes(batch)
    return column.with_gap_codes(marginal.assign(column.numbers(batch), cuts), batch)


def hartemink_cuts(
    table: Table,
    context: dict[Column, np.ndarray | None],
    plans: dict[Column, Plan],
    options: Options,
    runtime: Runtime,
) -> dict[Column, np.ndarray]:
    """`context` holds every column that counts, in the table's order, with its cuts if it has some already."""
    initial_bins = options.initial_bins or hartemink.default_initial_bins(table.rows_with_data(list(context)))
    targets = {column: plan.bins or DEFAULT_BINS for column, plan in plans.items()}

    def start(column: Column) -> np.ndarray:
        bins = targets[column]
        return hartemink.initial_cuts(
            sorted_values(column).finite, bins, max(initial_bins, bins), options.initial_method
        )

    cuts = context | dict(zip(plans, table.map_columns(start, list(plans), runtime)))
    sizes = [len(column.levels or ()) if found is None else len(found) + 1 for column, found in cuts.items()]
    if sum(sizes) > limits.HARTEMINK_STATES:
        raise DataError(
            f"hartemink would start from {sum(sizes):,} bins and categories in all, and the limit is "
            f"{limits.HARTEMINK_STATES:,}; lower --initial-bins, or choose fewer --columns."
        )

    def batches() -> Iterator[np.ndarray]:
        for batch in table.batches:
            yield np.array([binned_codes(column, found, batch) for column, found in cuts.items()])

    wanted = [targets.get(column, size) for column, size in zip(cuts, sizes)]
    places = hartemink.surviving_cuts(batches(), sizes, wanted, table.rows, runtime.map)
    return {
        column: found[at] for (column, found), at in zip(cuts.items(), places) if column in plans and found is not None
    }

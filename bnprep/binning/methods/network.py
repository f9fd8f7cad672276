"""`discretize --method network`: alternate between learning a network and re-cutting each variable."""

import math
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.binning import blanket, marginal
from bnprep.binning.methods.r2 import r2_cuts
from bnprep.binning.task import Cutter, Plan, Task, binned_codes, sorted_values
from bnprep.binning.valleys import valley_cuts
from bnprep.errors import DataError
from bnprep.network.constraints import build_constraints
from bnprep.network.dataset import Dataset, Variable, gap_codes
from bnprep.network.resampling import generator_for
from bnprep.network.search.loading import start_learner
from bnprep.runtime import Runtime
from bnprep.table.column import Column

_ROUNDS, _RESTARTS = 6, 3
_FINE_BINS, _MOST_BINS = 32, 8


class _Grid(NamedTuple):
    """The places where a variable may be cut."""

    cuts: np.ndarray
    cells: np.ndarray  # for each row, which of the fine bins between those cuts it is in
    start: np.ndarray  # the places of its first cuts, which also serve while it has no neighbours


def cutter(task: Task) -> Cutter:
    table, plans, context, weights = task.table, task.plans, task.context, task.weights
    options, runtime = task.options, task.runtime
    counted = slice(None) if weights is None else weights > 0
    row_weights = None if weights is None else weights[counted]

    def all_codes(column: Column, cuts: np.ndarray | None) -> np.ndarray:
        return np.concatenate([binned_codes(column, cuts, batch) for batch in table.batches])[counted]

    def make_grid(column: Column) -> _Grid:
        sample = sorted_values(column, weights).sample
        ordered, bins = sample.values, plans[column].bins
        start = valley_cuts(sample, sample.least_rows(options.min_share), bins or _MOST_BINS)
        if not len(start) or len(start) + 1 < (bins or 0):
            start = r2_cuts(sample, bins, options.min_share)
        fine = [
            start,
            marginal.quantile_cuts(sample, _FINE_BINS),
            marginal.interval_cuts(ordered, _FINE_BINS),
        ]
        edges = np.unique(np.searchsorted(ordered, np.concatenate(fine), side="right"))
        cuts = marginal.between(ordered[edges - 1], ordered[edges])
        return _Grid(
            cuts,
            all_codes(column, cuts),
            np.searchsorted(edges, np.searchsorted(ordered, start, side="right")),
        )

    if (
        len(context) > limits.LEARNING_VARIABLES
        or max(plan.bins or 0 for plan in plans.values()) > limits.LEARNING_LEVELS
    ):
        raise DataError(
            f"--method network takes up to {limits.LEARNING_VARIABLES:,} columns and {limits.LEARNING_LEVELS} bins."
        )
    grids = dict(zip(plans, table.map_columns(make_grid, list(plans), runtime)))
    places = {column: grid.start for column, grid in grids.items()}
    codes = {column: all_codes(column, cuts) for column, cuts in context.items() if column not in grids}
    codes = {column: own for column, own in codes.items() if own.max() < limits.LEARNING_LEVELS}
    codes |= {column: _grouped(grids[column].cells, start) for column, start in places.items()}
    columns = sorted(codes, key=lambda column: column.name)
    for _ in range(_ROUNDS):
        dag, settled = _learn([codes[column] for column in columns], row_weights, runtime), True
        for node, column in enumerate(columns):
            if column in grids:
                current = [codes[other] for other in columns]
                better = _recut(node, dag, current, grids[column], plans[column], options.min_share, row_weights)
                settled &= np.array_equal(better, places[column])
                places[column], codes[column] = better, _grouped(grids[column].cells, better)
        if settled:
            break
    return lambda column, sample: grids[column].cuts[places[column]]


def _grouped(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.where(cells < 0, cells, marginal.assign(cells, places))


def _learn(codes: list[np.ndarray], weights: np.ndarray | None, runtime: Runtime) -> np.ndarray:
    variables = [Variable(f"{node:06}", [""] * (int(one.max()) + 1), gap_codes(one)) for node, one in enumerate(codes)]
    data = Dataset.of(variables, weights)
    learner = start_learner(data, build_constraints(data), "order", "auto", runtime)
    return learner.learn(generator_for(runtime.seed), restarts=_RESTARTS)


def _recut(
    node: int,
    dag: np.ndarray,
    codes: list[np.ndarray],
    grid: _Grid,
    plan: Plan,
    min_share: float,
    weights: np.ndarray | None,
) -> np.ndarray:
    rows, size = len(grid.cells), len(grid.cuts) + 1
    states = np.array([int(one.max()) + 1 for one in codes], float)
    parents, children = np.flatnonzero(dag[:, node]), np.flatnonzero(dag[node])
    if not len(parents) and not len(children):
        return grid.start
    # What a variable shares with its parents is what it tells about them, as if they were one child.
    tables = [(np.zeros(rows, np.intp), blanket.configurations([codes[parent] for parent in parents], rows))]
    parameters_per_bin = states[parents].prod()
    for child in children:
        others = [parent for parent in np.flatnonzero(dag[:, child]) if parent != node]
        tables.append((blanket.configurations([codes[other] for other in others], rows), codes[child]))
        parameters_per_bin += states[others].prod() * (states[child] - 1)
    value = sum(blanket.interval_information(blanket.cell_counts(grid.cells, size, *pair, weights)) for pair in tables)
    sizes = np.bincount(np.maximum(grid.cells + 1, 0), weights, size + 1)[1:]
    least = math.ceil(min_share * sizes.sum())
    groupings = blanket.best_groupings(np.asarray(value), sizes, least, plan.bins or _MOST_BINS)
    if not groupings:
        return grid.start
    if plan.bins:
        return groupings[-1].starts - 1
    cost_per_bin = parameters_per_bin * math.log(rows if weights is None else weights.sum()) / 2 + math.log(size)
    return max(groupings, key=lambda grouping: grouping.value - cost_per_bin * len(grouping.starts)).starts - 1

"""The gain in score from each possible extra parent of a family."""

from collections.abc import Callable

import numpy as np

from bnprep.network.search.kernels.compiler import inlined
from bnprep.network.search.kernels.costs import add_costs
from bnprep.network.search.kernels.discrete import measure_discrete
from bnprep.network.search.kernels.gaussian import count_moments, measure_gaussian
from bnprep.network.search.kernels.state import IMPOSSIBLE, JOINING_BONUS, Family, Problem
from bnprep.network.search.kernels.tables import count_missing, count_node_lanes, count_observed, seen_as
from bnprep.network.search.kernels.vectors import fill

_LEAST_SHARE = 0.2  # of the child's rows, that a family of several parents must keep
_MOST_SCALE = 4.0

# The searches get `weigh_candidates` as an argument: see `entry.py`.
Weigh = Callable[[Problem, int, np.ndarray], None]


def weigh_candidates(problem: Problem, child: int, parents: np.ndarray) -> None:
    """Fill `problem.candidates`. Where a gain is `IMPOSSIBLE`, the other figures mean nothing."""
    candidates = problem.candidates
    fill(candidates.gain, IMPOSSIBLE)
    if len(parents) >= problem.settings.max_parents:
        return
    seen_parents = problem.counting.parents[: len(parents)]
    for position in range(len(parents)):
        seen_parents[position] = seen_as(problem.variables, parents[position], child)
    if not _has_room(problem, child, seen_parents):
        return
    for figures in (candidates.fit, candidates.cost, candidates.observed, candidates.missing):
        fill(figures, 0.0)
    if problem.variables.column[child]:
        family = measure_gaussian(problem, child, seen_parents)
    else:
        family = measure_discrete(problem, child, seen_parents)
    parents_cost = add_costs(problem, family)
    _fill_gains(problem, family, parents, parents_cost)


@inlined
def _has_room(problem: Problem, child: int, parents: np.ndarray) -> bool:
    """Whether the scratch space holds this family's tables for every candidate."""
    variables, n_lanes = problem.variables, len(problem.totals.lanes)
    n_cells, n_terms = variables.n_states[child], 2
    for parent in parents:
        n_cells *= variables.n_strata[parent]
        n_terms += variables.column[parent] > 0
    if variables.column[child]:
        per_group = (n_terms + 1) * problem.rows.values.shape[1] + count_node_lanes(variables) * count_moments(n_terms)
        return (n_cells + 1) * per_group <= len(problem.regression.lane_moments)
    return (n_cells + 2) * n_lanes <= len(problem.counting.table)


@inlined
def _fill_gains(problem: Problem, family: Family, parents: np.ndarray, parents_cost: float) -> None:
    """Set what each candidate costs against what it explains."""
    variables, candidates, coefficient = problem.variables, problem.candidates, problem.rules.coefficient
    child, n_parents = family.child, len(parents)
    n_cells, coefficient_sum = family.n_groups * variables.n_states[child], 0.0
    for parent in parents:
        coefficient_sum += coefficient[parent, child]
    child_observed = float(count_observed(variables, problem.totals.lanes, child))
    child_applies = child_observed + count_missing(variables, problem.totals.lanes, child)

    for candidate in range(len(candidates.gain)):
        seen = seen_as(variables, candidate, child)
        is_too_large = n_cells * variables.n_strata[seen] > problem.settings.max_cells
        if is_too_large or (variables.column[seen] and not variables.column[child]):
            continue
        candidates.fit[candidate] = candidates.fit[seen]
        candidates.cost[candidate] = candidates.cost[seen] * problem.rules.design_effect[child, candidate]
        # A family's cost is weighted by the mean coefficient of its arcs, so a new arc also reprices the others.
        mean = (coefficient_sum + coefficient[candidate, child]) / (n_parents + 1)
        repricing = (mean - coefficient_sum / n_parents) * parents_cost if n_parents else 0.0
        cost = mean * candidates.cost[candidate] + repricing
        # Missing cells hide evidence, which is scaled back up; filtered cells have none to hide.
        observed, missing, scale = candidates.observed[seen], candidates.missing[seen], 1.0
        if observed > 0.5:
            scale = min(child_applies / family.kept * (observed + missing) / observed, _MOST_SCALE)
        gain = scale * (candidates.fit[candidate] - cost)
        # A parent that would leave the others too few rows to be judged on is not worth adding.
        if observed < 0.5 or (n_parents > 0 and family.kept - missing < _LEAST_SHARE * child_observed):
            gain = min(gain, 0.0)
        candidates.gain[candidate] = gain + JOINING_BONUS * problem.rules.joined[child, candidate]
        candidates.scale[candidate] = scale
    candidates.gain[child] = IMPOSSIBLE
    for parent in parents:
        candidates.gain[parent] = IMPOSSIBLE

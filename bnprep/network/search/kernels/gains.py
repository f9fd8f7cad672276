"""The gain in score from each possible extra parent of a family."""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.costs import add_costs
from bnprep.network.search.kernels.discrete import measure_discrete
from bnprep.network.search.kernels.gaussian import measure_gaussian
from bnprep.network.search.kernels.lanes import count_words, list_with_lanes, number_lanes, seen_as
from bnprep.network.search.kernels.state import (
    IMPOSSIBLE,
    JOINING_BONUS,
    LANES,
    NOBODY,
    Family,
    Problem,
    count_moments,
    in_fours,
)
from bnprep.network.search.kernels.vectors import fill

_LEAST_SHARE = 0.2  # of the child's rows, that a family of several parents must keep
_MOST_SCALE = 4.0


@kernel
def weigh_candidates(problem: Problem, child: int, parents: np.ndarray, only: int) -> None:
    """Fill `problem.candidates` for every allowed one or, unless it is `NOBODY`, for `only` that one.

    Where a gain is `IMPOSSIBLE`, the other figures mean nothing.
    """
    variables, candidates = problem.variables, problem.candidates
    fill(candidates.gain, IMPOSSIBLE)
    if len(parents) >= problem.settings.max_parents:
        return
    seen_parents, n_cells = problem.counting.parents[: len(parents)], variables.n_states[child]
    for position in range(len(parents)):
        seen_parents[position] = seen_as(variables, parents[position], child)
        # A search may start from a family whose cells would overflow this number.
        n_cells = min(n_cells * variables.n_strata[seen_parents[position]], problem.settings.max_cells + 1)
    with_lanes = problem.counting.with_lanes[: list_with_lanes(problem, child)]
    nodes = candidates.nodes[: _list_candidates(problem, child, parents, with_lanes, only, n_cells)]
    if not len(nodes) or not _has_room(problem, child, seen_parents, with_lanes, n_cells):
        return
    if variables.column[child]:
        family = measure_gaussian(problem, child, seen_parents, nodes)
    else:
        family = measure_discrete(problem, child, seen_parents, with_lanes, nodes)
    _fill_gains(problem, family, parents, add_costs(problem, family))


@inlined
def _list_candidates(
    problem: Problem, child: int, parents: np.ndarray, with_lanes: np.ndarray, only: int, n_cells: int
) -> int:
    variables, nodes, n_kept = problem.variables, problem.candidates.nodes, 0
    for node in with_lanes:
        nodes[n_kept] = node
        candidate = seen_as(variables, node, child)
        is_possible = n_cells * variables.n_strata[candidate] <= problem.settings.max_cells
        is_possible &= variables.column[child] > 0 or variables.column[candidate] == 0
        is_possible &= node != child and (only == NOBODY or node == only)
        for parent in parents:
            is_possible &= node != parent
        n_kept += is_possible
    return n_kept


@inlined
def _has_room(problem: Problem, child: int, parents: np.ndarray, with_lanes: np.ndarray, n_cells: int) -> bool:
    """Whether the scratch space holds this family's tables for every candidate."""
    variables, n_terms = problem.variables, 2
    if not variables.column[child]:
        n_lines, n_lanes = 2 * (n_cells + 2 + variables.n_states[child]), len(problem.counting.lane_totals)
        # A search must not depend on its shortlist for room. Scoring must fit every family that was imposed.
        if not problem.settings.is_searching:
            n_lanes = count_words(number_lanes(problem, child, with_lanes)) * LANES
        return n_lines * n_lanes <= len(problem.counting.table)
    for parent in parents:
        n_terms += variables.column[parent] > 0
    products = (n_terms + 1) * in_fours(n_terms + problem.rows.values.shape[1])
    moments = problem.settings.n_node_lanes * in_fours(count_moments(n_terms))
    return (n_cells + 1) * (products + moments) <= len(problem.regression.lane_moments)


@inlined
def _fill_gains(problem: Problem, family: Family, parents: np.ndarray, parents_cost: float) -> None:
    """Set what each candidate costs against what it explains."""
    candidates, coefficient = problem.candidates, problem.rules.coefficient
    child, n_parents, coefficient_sum = family.child, len(parents), 0.0
    for parent in parents:
        coefficient_sum += coefficient[parent, child]
    child_observed, child_applies = problem.totals.observed[child], problem.totals.applies[child]

    for candidate in family.candidates:
        candidates.cost[candidate] *= problem.rules.design_effect[child, candidate]
        # A family's cost is weighted by the mean coefficient of its arcs, so a new arc also reprices the others.
        mean = (coefficient_sum + coefficient[candidate, child]) / (n_parents + 1)
        repricing = (mean - coefficient_sum / n_parents) * parents_cost if n_parents else 0.0
        cost = mean * candidates.cost[candidate] + repricing
        # Missing cells hide evidence, which is scaled back up; filtered cells have none to hide.
        observed, missing, scale = candidates.observed[candidate], candidates.missing[candidate], 1.0
        if observed > 0.5:
            scale = min(child_applies / family.kept * (observed + missing) / observed, _MOST_SCALE)
        gain = scale * (candidates.fit[candidate] - cost)
        # A parent that would leave the others too few rows to be judged on is not worth adding.
        if observed < 0.5 or (n_parents > 0 and family.kept - missing < _LEAST_SHARE * child_observed):
            gain = min(gain, 0.0)
        candidates.gain[candidate] = gain + JOINING_BONUS * problem.rules.joined[child, candidate]
        candidates.scale[candidate] = scale

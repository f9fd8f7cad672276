"""BDeu (Buntine 1991; Heckerman, Geiger and Chickering 1995), for discrete data.

Imaginary rows are spread evenly over a table. A cell or group with weight n and a imaginary rows has the term
ln Γ(a + n) - ln Γ(a), and the log marginal likelihood is the sum of the cells' terms less that of the groups'.
The cost is the maximum log-likelihood less that, so at a coefficient of 1 the score is BDeu itself.
"""

import math

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.state import Counting, Family, Problem, Variables
from bnprep.network.search.kernels.tables import (
    cell_counts,
    cell_total,
    count_observed,
    count_occupied,
    lane_of,
    sum_group,
)
from bnprep.network.search.scores import Margin


@kernel
def add_costs(problem: Problem, family: Family) -> float:
    imaginary_rows = problem.settings.imaginary_rows
    variables, counting, candidates = problem.variables, problem.counting, problem.candidates
    n_states, unit, n_unfiltered_groups = variables.n_states[family.child], problem.settings.unit, 1.0
    for parent in family.parents:
        n_unfiltered_groups *= variables.n_states[parent]
    group_prior = imaginary_rows / n_unfiltered_groups
    cell_prior = group_prior / n_states

    family_cost = 0.0
    for group in range(family.n_groups):
        if not count_occupied(counting, group, n_states):
            continue
        for state in range(n_states):
            counts = cell_counts(counting, group * n_states + state)
            if counts[0]:
                family_cost += _cost_term(counts[0] * unit, cell_prior)
                _add_split(variables, counts, unit, cell_prior, -1.0, candidates.cost)
        sum_group(counting, group, n_states)
        counts = counting.margin
        family_cost -= _cost_term(counts[0] * unit, group_prior)
        _add_split(variables, counts, unit, group_prior, 1.0, candidates.cost)
    for candidate in range(len(candidates.cost)):
        candidates.cost[candidate] += candidates.fit[candidate]
    return _less_cost_without_parents(family_cost, counting, family.n_groups, n_states, unit, imaginary_rows)


def empty_cost(margins: list[Margin], total_weight: float, n_nodes: int, imaginary_rows: float) -> float:
    cost = 0.0
    for counts, likelihood in margins:
        assert counts is not None
        cells = sum(_term(weight, imaginary_rows / len(counts)) for weight in counts.tolist())
        cost += likelihood + _term(counts.sum(), imaginary_rows) - cells
    return cost


@inlined
def _term(weight: float, prior: float) -> float:
    return math.lgamma(prior + weight) - math.lgamma(prior) if weight else 0.0


@kernel
def _cost_term(weight: float, prior: float) -> float:
    return weight * math.log(weight) - _term(weight, prior) if weight else 0.0


@kernel
def _add_split(
    variables: Variables, counts: np.ndarray, unit: float, prior: float, sign: float, costs: np.ndarray
) -> None:
    """Add `sign` times the change in the terms when each candidate splits these counts, where it is observed."""
    whole = _term(counts[0] * unit, prior)
    for candidate in range(len(costs)):
        n_states, rest = variables.n_states[candidate], count_observed(variables, counts, candidate)
        change = -whole if rest == counts[0] else -_term(rest * unit, prior)
        for code in range(1, n_states):
            count = counts[lane_of(variables, candidate, code)]
            change += _term(count * unit, prior / n_states)
            rest -= count
        costs[candidate] += sign * (change + _term(rest * unit, prior / n_states))


@inlined
def _less_cost_without_parents(
    cost: float, counting: Counting, n_groups: int, n_states: int, unit: float, imaginary_rows: float
) -> float:
    """Take off what the child would cost on the same rows with no parents."""
    total = 0.0
    for state in range(n_states):
        weight = 0.0
        for group in range(n_groups):
            weight += cell_total(counting, group * n_states + state) * unit
        cost -= _cost_term(weight, imaginary_rows / n_states)
        total += weight
    return cost + _cost_term(total, imaginary_rows)

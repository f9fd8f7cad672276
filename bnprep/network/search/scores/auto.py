"""The default score. Besides what its parameters cost, an arc is charged for the candidates that it was chosen from.

Among p nodes those are p - 1 partners in either direction, so the charge is ln 2(p - 1).

A measurement's parameters cost what BIC says. A category's table is judged by its BDe marginal likelihood (Heckerman,
Geiger and Chickering 1995), with imaginary rows spread as they would be if all variables were independent. So a
rare state costs little. That alone would let a large, nearly empty table fit any rows that happen to repeat, as they
do in a resample, so the size of a table has a price too.
"""

import math

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.gamma import log_gamma_ratio
from bnprep.network.search.kernels.state import Family, Problem, Variables
from bnprep.network.search.kernels.tables import (
    cell_counts,
    cell_total,
    count_observed,
    lane_of,
    prior_shares,
    seen_as,
)
from bnprep.network.search.kernels.vectors import fill
from bnprep.network.search.scores import Margin, bic
from bnprep.stats.information import prior_share

IMAGINARY_ROWS = 10.0
PRICE_OF_CELL = 0.6  # in nats; a little more than chance alone adds to the fit for each parameter
_LEAST_TEMPER, _FEW_ROWS = 0.55, 400
_ROUGH_COST = 2.5  # of a table in all, as a multiple of the price of its size
_NOBODY = -1


@kernel
def add_costs(problem: Problem, family: Family) -> float:
    variables, candidates, child = problem.variables, problem.candidates, family.child
    charge = math.log(2 * (len(candidates.gain) - 1))
    if variables.column[child]:
        parameters_cost = bic.add_costs(problem, family)
        for candidate in range(len(candidates.gain)):
            candidates.cost[candidate] += charge
        return parameters_cost + charge * len(family.parents)

    n_states, n_groups = variables.n_states[child], bic.charged_groups(variables, family)
    unit, total_weight = problem.settings.unit, problem.settings.total_weight
    likelihood, marginal = _table_scores(problem, family, _NOBODY, False, unit)
    temper = _temper(total_weight)
    size_cost = _size_cost(n_groups, n_states, total_weight)
    for node in range(len(candidates.gain)):
        candidate, design_effect = seen_as(variables, node, child), problem.rules.design_effect[child, node]
        fit = candidates.fit[candidate] / design_effect
        growth = _size_cost(n_groups * variables.n_states[candidate], n_states, total_weight) - size_cost
        # Most candidates cannot even pay this, and a search needs only a rough idea of what they lose.
        candidates.cost[candidate] = charge + _ROUGH_COST * growth
        if (fit > charge + growth or not problem.settings.is_searching) and node != child:
            without = marginal
            if design_effect > 1 or variables.n_codes[candidate] > variables.n_states[candidate]:
                without = _table_scores(problem, family, candidate, False, unit / design_effect)[1]
            gained = _table_scores(problem, family, candidate, True, unit / design_effect)[1] - without
            candidates.cost[candidate] = charge + growth + temper * max(fit - gained, 0.0)
    table_cost = max(likelihood - marginal - _cost_without_parents(problem, family), 0.0)
    return temper * table_cost + size_cost - _size_cost(1.0, n_states, total_weight) + charge * len(family.parents)


def empty_cost(margins: list[Margin], total_weight: float, n_nodes: int, imaginary_rows: float) -> float:
    cost = bic.empty_cost([margin for margin in margins if margin.counts is None], total_weight, n_nodes, 0)
    for counts, likelihood in margins:
        if counts is not None:
            priors = IMAGINARY_ROWS * prior_share(counts)
            cells = sum(_term(weight, prior) for weight, prior in zip(counts.tolist(), priors.tolist()))
            cost += likelihood - cells + _term(counts.sum(), IMAGINARY_ROWS)
    return cost


@kernel
def _table_scores(
    problem: Problem, family: Family, candidate: int, is_parent: bool, unit: float
) -> tuple[float, float]:
    """The log-likelihood and the score of the child's table, on the rows where the candidate is observed.

    The likelihood is worked out only for the family as it stands.
    """
    variables, counting = problem.variables, problem.counting
    child_shares = prior_shares(variables, family.child)
    n_states = variables.n_states[family.child]
    n_parts = variables.n_states[candidate] if is_parent else 1
    likelihood, score, part_weights = 0.0, 0.0, counting.part_weights[:n_parts]
    for group in range(family.n_groups):
        group_prior = 0.0
        for state in range(n_states):
            if not cell_total(counting, group * n_states + state):
                continue
            if not group_prior:
                group_prior = IMAGINARY_ROWS * _share_of_group(variables, family.parents, group)
                fill(part_weights, 0.0)
            counts = cell_counts(counting, group * n_states + state)
            rest = counts[0] if candidate == _NOBODY else count_observed(variables, counts, candidate)
            # Code 0 has no lane, so it comes last, as what the others leave.
            for code in range(n_parts - 1, -1, -1):
                count = counts[lane_of(variables, candidate, code)] if code else rest
                if count:
                    share = prior_shares(variables, candidate)[code] if is_parent else 1.0
                    score += _term(count * unit, group_prior * share * child_shares[state])
                    part_weights[code] += count * unit
                    rest -= count
            if candidate == _NOBODY:
                likelihood += _x_log_x(counts[0] * unit)
        for code in range(n_parts if group_prior else 0):
            share = prior_shares(variables, candidate)[code] if is_parent else 1.0
            score -= _term(part_weights[code], group_prior * share)
        if group_prior and candidate == _NOBODY:
            likelihood -= _x_log_x(part_weights[0])
    return likelihood, score


@inlined
def _temper(total_weight: float) -> float:
    """Real tables are more regular than the prior expects, so they pay only this share of what it charges.

    With few rows it charges little, and all of that is needed to keep noise out.
    """
    return _LEAST_TEMPER + (1 - _LEAST_TEMPER) * min(_FEW_ROWS / total_weight, 1.0)


@inlined
def _size_cost(n_groups: float, n_states: int, total_weight: float) -> float:
    """The price for each parameter, which fades once the cells outnumber the rows and have no more to fit."""
    return PRICE_OF_CELL * total_weight * math.log((total_weight + n_groups * n_states) / (total_weight + n_groups))


@kernel
def _cost_without_parents(problem: Problem, family: Family) -> float:
    """The likelihood less the score that the child would have on the family's rows."""
    n_states, cost, total = problem.variables.n_states[family.child], 0.0, 0.0
    for state in range(n_states):
        weight = 0.0
        for group in range(family.n_groups):
            weight += cell_total(problem.counting, group * n_states + state) * problem.settings.unit
        cost += _x_log_x(weight) - _term(weight, IMAGINARY_ROWS * prior_shares(problem.variables, family.child)[state])
        total += weight
    return cost - _x_log_x(total) + _term(total, IMAGINARY_ROWS)


@inlined
def _share_of_group(variables: Variables, parents: np.ndarray, group: int) -> float:
    share = 1.0
    for parent in parents:
        share *= prior_shares(variables, parent)[group % variables.n_strata[parent]]
        group //= variables.n_strata[parent]
    return share


@inlined
def _term(weight: float, prior: float) -> float:
    """A cell's part of the score, which is also what a whole group takes off it."""
    return log_gamma_ratio(prior, weight) if weight else 0.0


@inlined
def _x_log_x(weight: float) -> float:
    return weight * math.log(weight) if weight else 0.0

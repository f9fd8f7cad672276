"""BDeu (Buntine 1991; Heckerman, Geiger and Chickering 1995), for discrete data.

Imaginary rows are spread evenly over a table. A cell or group with weight n and a imaginary rows has the term
ln Γ(a + n) - ln Γ(a), and the log marginal likelihood is the sum of the cells' terms less that of the groups'.
The cost is the maximum log-likelihood less that, so at a coefficient of 1 the score is BDeu itself.
"""

import math

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.state import NOBODY, Family, Problem
from bnprep.network.search.kernels.terms import Lines, likelihood, list_terms, with_parents, without_parents


@kernel
def add_costs(problem: Problem, family: Family) -> float:
    n_groups, lines = 1.0, with_parents(problem, family)
    for parent in family.parents:
        n_groups *= problem.variables.n_states[parent]
    own = _cost(problem, family, lines, NOBODY, False, n_groups)
    for node in family.candidates:
        has_gaps = problem.candidates.observed[node] < family.kept
        without = _cost(problem, family, lines, node, False, n_groups) if has_gaps else own
        n_split = n_groups * problem.variables.n_states[node]
        problem.candidates.cost[node] = _cost(problem, family, lines, node, True, n_split) - without
    return own - _cost(problem, family, without_parents(problem, family), NOBODY, False, 1.0)


@kernel
def _cost(problem: Problem, family: Family, lines: Lines, candidate: int, splits: bool, n_groups: float) -> float:
    """Of the table that `list_terms` gives."""
    terms, unit, n_terms = problem.terms, problem.settings.unit, list_terms(problem, lines, candidate, splits)
    group_prior, cost = problem.settings.imaginary_rows / n_groups, likelihood(terms, n_terms) * unit
    cell_prior = group_prior / problem.variables.n_states[family.child]
    for term in range(n_terms):
        weight = terms.counts[term] * unit
        cost += -_term(weight, cell_prior) if terms.shares[term] > 0 else _term(weight, group_prior)
    return cost


@inlined
def _term(weight: float, prior: float) -> float:
    return math.lgamma(prior + weight) - math.lgamma(prior) if weight else 0.0

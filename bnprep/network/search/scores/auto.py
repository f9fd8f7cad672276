"""The default score. Besides what its parameters cost, an arc is charged the log odds against any one arc.

A measurement's parameters cost what BIC says. A category's table is judged by its BDe marginal likelihood (Heckerman,
Geiger and Chickering 1995), with imaginary rows spread as they would be if all variables were independent. So a
rare state costs little. That alone would let a large, nearly empty table fit any rows that happen to repeat, as they
do in a resample, so the size of a table has a price too.

A full table cannot afford a weak third or fourth parent. So a family may instead pay for the *additive* model: what
each parent would cost alone, plus the likelihood that is lost by having no interactions.
"""

import math
from typing import NamedTuple

import numpy as np

from bnprep.network.search.kernels.additive import additive_deficit, first_gain, keep_as_start
from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.gamma import log, log_gamma_ratio
from bnprep.network.search.kernels.listing import NOBODY, Listed, add_up, list_groups, list_table, margin_of, member_at
from bnprep.network.search.kernels.state import Family, Problem
from bnprep.network.search.kernels.tables import prior_shares, seen_as
from bnprep.network.search.scores import Margin, bic
from bnprep.stats.information import prior_share

IMAGINARY_ROWS = 10.0
# In nats for each parameter, while a table's cells are few beside the rows, and once they are a tenth as many.
# The second is a little more than chance alone adds to the fit.
_PRICE_OF_FEW, _PRICE_OF_MANY, _MANY = 0.3, 0.6, 0.1
_LEAST_TEMPER, _FEW_ROWS = 0.55, 400
_ROUGH_COST = 2.5  # of a table in all, as a multiple of the price of its size
_PAIR_COST = 4.0  # the same, for a small one
_LEAST_ROWS_FOR_A_GROUP = 5  # on average, under the additive model: a full table is still what gets fitted later
_MOST_ADDITIVE_GROUPS = 200  # or, given enough rows, faint effects would make every family large and slow
_VECTOR = 8  # numbers


class _Costs(NamedTuple):
    """What a category's parents cost, over having none."""

    overfit: float  # of the table in all: see `_overfit`
    table: float
    pairs: float  # of each parent's table with the child alone, added up
    deficit: float  # of the additive model; infinite where that is not on offer
    least: float  # the lesser of the table's cost and the additive model's, which is `pairs + deficit`


@kernel
def add_costs(problem: Problem, family: Family) -> float:
    variables, candidates, settings, child = problem.variables, problem.candidates, problem.settings, family.child
    charge = settings.arc_charge
    if variables.column[child] or not settings.is_final:
        # Naming one of p - 1 partners and a direction. For less, the networks of poor orders grow dense and slow.
        charge = max(charge, math.log(2 * (len(candidates.gain) - 1)))
    if variables.column[child]:
        parameters_cost = bic.add_costs(problem, family)
        for candidate in range(len(candidates.gain)):
            candidates.cost[candidate] += charge
        return parameters_cost + charge * len(family.parents)

    n_cells = family.n_groups * variables.n_states[child]
    if n_cells > settings.max_cells:
        return 0.0
    n_listed = list_groups(problem, family)
    listed = list_table(problem, family, n_listed, NOBODY, False, settings.unit)
    own = _costs(problem, family, listed)
    if own.deficit < math.inf:
        keep_as_start(problem, listed)
    for node in range(len(candidates.gain)):
        candidate = seen_as(variables, node, child)
        if node != child and n_cells * variables.n_strata[candidate] <= settings.max_cells:
            candidates.cost[candidate] = charge + _added_cost(problem, family, n_listed, own, node, charge)
    return own.least + charge * len(family.parents)


@inlined
def _added_cost(problem: Problem, family: Family, n_listed: int, own: _Costs, node: int, charge: float) -> float:
    """Of one more parent. Most cannot pay for themselves, and a search needs only a rough idea of what those lose."""
    variables, settings, child = problem.variables, problem.settings, family.child
    candidate, design_effect = seen_as(variables, node, child), problem.rules.design_effect[child, node]
    fit, unit = problem.candidates.fit[candidate] / design_effect, settings.unit / design_effect
    n_states, n_codes = variables.n_states[child], variables.n_states[candidate]
    n_groups = bic.charged_groups(variables, family)
    growth = _size_cost(problem, n_groups, n_groups * n_codes, n_states)
    coefficient = problem.rules.coefficient[node, child]
    budget = fit / coefficient - charge if settings.is_searching else math.inf
    cost = max(_ROUGH_COST * growth, budget + 1)
    may_be_table = budget > own.table + growth - own.least
    may_be_additive, least_pair_cost = len(family.parents) > 0 and _offers_additive(problem, n_groups * n_codes), 0.0
    if may_be_additive:
        least_pair_cost = _size_cost(problem, 1.0, n_codes, n_states)
        # The first round falls short where the candidate overlaps with the parents, so it gets twice its due.
        hope = 2 * first_gain(problem, n_states, candidate) * unit / coefficient - charge
        needed = own.pairs + own.deficit - own.least + _PAIR_COST * least_pair_cost
        may_be_additive = not settings.is_searching or (budget > least_pair_cost and hope > needed)
    if not (may_be_table or may_be_additive):
        return cost

    listing, own_overfit = problem.listing, own.overfit
    if design_effect > 1 or variables.n_codes[candidate] > n_codes:
        listed = list_table(problem, family, n_listed, candidate, False, unit)
        own = _costs(problem, family, listed) if may_be_additive else own
        own_overfit = _overfit(problem, child, listing.weights, listing.line_shares[: listed.n_lines])
    listed = list_table(problem, family, n_listed, candidate, True, unit)
    if may_be_table:
        overfit = _overfit(problem, child, listing.weights, listing.line_shares[: listed.n_lines])
        cost = own.table + growth + _temper(problem) * max(overfit - own_overfit, 0.0) - own.least
    if may_be_additive:
        useful = min(cost, budget) + own.least - own.pairs - least_pair_cost
        deficit = additive_deficit(problem, listed, own.deficit + fit, useful) if useful > 0 else math.inf
        if deficit < useful:
            pairs = own.pairs + _pair_cost(problem, child, listed, len(family.parents))
            cost = min(cost, max(pairs + deficit - own.least, 0.0))
    return cost


@kernel
def _costs(problem: Problem, family: Family, listed: Listed) -> _Costs:
    """Of the family's own parents."""
    child, listing, n_groups = family.child, problem.listing, bic.charged_groups(problem.variables, family)
    overfit = _overfit(problem, child, listing.weights, listing.line_shares[: listed.n_lines])
    table = _table_cost(problem, child, listed, overfit, n_groups)
    if not len(family.parents) or not _offers_additive(problem, n_groups):
        return _Costs(overfit, table, 0.0, math.inf, table)
    pairs = 0.0
    for position in range(len(family.parents)):
        pairs += _pair_cost(problem, child, listed, position)
    deficit = additive_deficit(problem, listed, math.inf, math.inf)
    return _Costs(overfit, table, pairs, deficit, min(table, pairs + deficit))


@kernel
def _pair_cost(problem: Problem, child: int, listed: Listed, position: int) -> float:
    """What one member would cost as the only parent."""
    member, margin = member_at(listed, position), margin_of(problem, listed, position, problem.listing.margin)
    add_up(problem.listing, listed, problem.listing.weights, position, margin)
    n_codes = problem.variables.n_states[member]
    for cell in range(n_codes * listed.n_states, len(margin)):
        if margin[cell]:  # a filtered stratum is charged for only if it occurs
            n_codes = problem.variables.n_strata[member]
    overfit = _overfit(problem, child, margin, prior_shares(problem.variables, member)[:n_codes])
    return _table_cost(problem, child, listed, overfit, n_codes)


@kernel
def _table_cost(problem: Problem, child: int, listed: Listed, overfit: float, n_groups: float) -> float:
    """Of a table with this overfit, over that of the child alone on the listed rows."""
    listing, n_states = problem.listing, listed.n_states
    for state in range(n_states):
        total = 0.0
        for line in range(listed.n_lines):
            total += listing.weights[np.uint64(line * n_states + state)]
        listing.state_totals[state] = total
    added = max(overfit - _overfit(problem, child, listing.state_totals, listing.whole), 0.0)
    return _temper(problem) * added + _size_cost(problem, 1.0, n_groups, n_states)


@kernel
def _overfit(problem: Problem, child: int, weights: np.ndarray, line_shares: np.ndarray) -> float:
    """A table's log-likelihood less its BDe score: the cells' terms, less those of the lines."""
    terms, priors, n_states = problem.listing.terms, problem.listing.term_partners, problem.variables.n_states[child]
    child_shares, n_lines = prior_shares(problem.variables, child), len(line_shares)
    n_terms = np.uint64(n_lines)
    for line in range(n_lines):
        prior, total = IMAGINARY_ROWS * line_shares[line], 0.0
        for state in range(n_states):
            weight = weights[np.uint64(line * n_states + state)]
            terms[n_terms], priors[n_terms] = weight, prior * child_shares[state]
            n_terms += np.uint64(weight > 0)
            total += weight
        terms[line], priors[line] = total, prior
    # Filling the last vector with empty cells spares the loop a slow remainder.
    end = np.int64(n_terms) + -np.int64(n_terms) % _VECTOR
    for term in range(np.int64(n_terms), end):
        terms[term], priors[term] = 0.0, 1.0
    for term in range(end):
        terms[term] = _term(terms[term], priors[term])
    overfit = 0.0
    for term in range(end):
        overfit += -terms[term] if term < n_lines else terms[term]
    return overfit


def empty_cost(margins: list[Margin], total_weight: float, n_nodes: int, imaginary_rows: float) -> float:
    cost = bic.empty_cost([margin for margin in margins if margin.counts is None], total_weight, n_nodes, 0)
    for counts, _ in margins:
        if counts is not None:
            priors = IMAGINARY_ROWS * prior_share(counts)
            cost += sum(map(_term, counts.tolist(), priors.tolist())) - _term(counts.sum(), IMAGINARY_ROWS)
    return cost


@inlined
def _offers_additive(problem: Problem, n_groups: float) -> bool:
    """Only in the final phase: it is slow to fit, and too even-handed between colliders and chains to steer by."""
    most_groups = min(problem.settings.total_weight / _LEAST_ROWS_FOR_A_GROUP, _MOST_ADDITIVE_GROUPS)
    return problem.settings.is_final and n_groups <= most_groups


@inlined
def _temper(problem: Problem) -> float:
    """Real tables are more regular than the prior expects, so they pay only this share of their overfit.

    With few rows that is little, and all of it is needed to keep noise out.
    """
    return _LEAST_TEMPER + (1 - _LEAST_TEMPER) * min(_FEW_ROWS / problem.settings.total_weight, 1.0)


@inlined
def _size_cost(problem: Problem, before: float, after: float, n_states: int) -> float:
    """The price of growing from so many groups to so many. It fades once the cells outnumber the rows."""
    rows = problem.settings.total_weight
    discount = (_PRICE_OF_MANY - _PRICE_OF_FEW) * _parameters_within(_MANY * rows, before, after, n_states)
    return _PRICE_OF_MANY * _parameters_within(rows, before, after, n_states) - discount


@inlined
def _parameters_within(room: float, before: float, after: float, n_states: int) -> float:
    """The parameters added, counting each for less as the cells outgrow `room`. Equivalent networks get equal sums."""
    return room * log((room + after * n_states) * (room + before) / ((room + after) * (room + before * n_states)))


@inlined
def _term(weight: float, prior: float) -> float:
    return weight * log(weight + 1e-300) - log_gamma_ratio(prior, weight)

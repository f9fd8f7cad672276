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

from bnprep.native.marks import inlined, kernel, summing
from bnprep.network.search.kernels.additive import additive_deficit, first_gain, start_evenly, start_from
from bnprep.network.search.kernels.fast_math import log_gamma_ratio, log_ratio
from bnprep.network.search.kernels.lanes import seen_as
from bnprep.network.search.kernels.listing import Listed, list_table
from bnprep.network.search.kernels.state import NOBODY, Family, Problem, Terms
from bnprep.network.search.kernels.terms import (
    drop_empty,
    likelihood,
    list_terms,
    signed,
    with_parents,
    without_parents,
)
from bnprep.network.search.scores import IMAGINARY_ROWS, bic

# In nats for each parameter, while a table's cells are few beside the rows, and once they are a tenth as many.
# The second is a little more than chance alone adds to the fit.
_PRICE_OF_FEW, _PRICE_OF_MANY, _MANY = 0.3, 0.6, 0.1
_LEAST_TEMPER, _FEW_ROWS = 0.55, 400
_ROUGH_COST = 2.5  # of a table in all, as a multiple of the price of its size
_PAIR_COST = 4.0  # the same, for a small one
_FIRST_GAINS = 2  # are hoped for in all: the first round falls short where a candidate overlaps with the parents
_LEAST_ROWS_FOR_A_GROUP = 5  # on average, under the additive model: a full table is still what gets fitted later
_MOST_ADDITIVE_GROUPS = 200  # or, given enough rows, faint effects would make every family large and slow


class _Costs(NamedTuple):
    """What a category's parents cost, over having none."""

    alone: float  # the overfit of the child with no parents
    evidence: float  # of its table with these
    table: float
    pairs: float  # of each parent's table with the child alone, added up
    deficit: float  # of the additive model; infinite where that is not on offer
    least: float  # the lesser of the table's cost and the additive model's, which is `pairs + deficit`


@kernel
def add_costs(problem: Problem, family: Family) -> float:
    variables, candidates, settings, child = problem.variables, problem.candidates, problem.settings, family.child
    charge = settings.arc_charge
    if variables.column[child] or not settings.offers_additive:
        # Naming one of p - 1 partners and a direction. For less, the networks of poor orders grow dense and slow.
        charge = max(charge, math.log(2 * (len(candidates.gain) - 1)))
    if variables.column[child]:
        parameters_cost = bic.add_costs(problem, family)
        for node in family.candidates:
            candidates.cost[node] += charge
        return parameters_cost + charge * len(family.parents)

    if settings.is_rough:
        _add_rough_costs(problem, family)
        return 0.0
    may_be_additive = len(family.parents) > 0 and _offers_additive(problem, bic.charged_groups(variables, family))
    if may_be_additive:
        start_evenly(problem, family)
    own = _costs(problem, family, NOBODY, settings.unit, may_be_additive)
    if may_be_additive:
        start_from(problem, family, problem.listing.expected)
    for node in family.candidates:
        candidates.cost[node] = charge + _added_cost(problem, family, own, node, charge)
    return own.least + charge * len(family.parents)


@kernel
def _add_rough_costs(problem: Problem, family: Family) -> None:
    """From the sizes of the tables, and what a first round of the additive fit would gain."""
    variables, candidates, child = problem.variables, problem.candidates, family.child
    n_states, n_groups = variables.n_states[child], bic.charged_groups(variables, family)
    list_table(problem, family, NOBODY, False)
    start_from(problem, family, problem.listing.weights)
    for node in family.candidates:
        candidate, design_effect = seen_as(variables, node, child), problem.rules.design_effect[child, node]
        n_codes = variables.n_states[candidate]
        as_table = _ROUGH_COST * _size_cost(problem, n_groups, n_groups * n_codes, n_states)
        hope = _FIRST_GAINS * first_gain(problem, n_states, candidate) * problem.settings.unit
        as_additive = (candidates.fit[node] - hope) / design_effect + _PAIR_COST * _size_cost(
            problem, 1.0, n_codes, n_states
        )
        candidates.cost[node] = min(as_table, as_additive)


@inlined
def _added_cost(problem: Problem, family: Family, own: _Costs, node: int, charge: float) -> float:
    """Of one more parent. Most cannot pay for themselves, and a search needs only a rough idea of what those lose."""
    variables, settings, child = problem.variables, problem.settings, family.child
    candidate, design_effect = seen_as(variables, node, child), problem.rules.design_effect[child, node]
    fit, unit = problem.candidates.fit[node] / design_effect, settings.unit / design_effect
    n_states, n_codes = variables.n_states[child], variables.n_states[candidate]
    n_groups = bic.charged_groups(variables, family)
    growth = _size_cost(problem, n_groups, n_groups * n_codes, n_states)  # of the table's size alone

    # 1. The most that it could pay and still gain. Unless a model may be that cheap, a guess at its cost will do.
    coefficient = problem.rules.coefficient[node, child]
    budget = fit / coefficient - charge if settings.is_searching else math.inf
    cost = max(_ROUGH_COST * growth, budget + 1)
    may_be_table = budget > own.table + growth - own.least
    may_be_additive, least_pair_cost = len(family.parents) > 0 and _offers_additive(problem, n_groups * n_codes), 0.0
    if may_be_additive:
        least_pair_cost = _size_cost(problem, 1.0, n_codes, n_states)
        hope = _FIRST_GAINS * first_gain(problem, n_states, candidate) * unit / coefficient - charge
        needed = own.pairs + own.deficit - own.least + _PAIR_COST * least_pair_cost
        may_be_additive = not settings.is_searching or (budget > least_pair_cost and hope > needed)
    if not (may_be_table or may_be_additive):
        return cost

    # 2. If it has gaps or a design effect, take the present parents' costs again, on its rows and at its weight.
    lines, own_evidence = with_parents(problem, family), own.evidence
    if design_effect > 1 or problem.candidates.observed[node] < family.kept:
        if may_be_additive:
            own = _costs(problem, family, candidate, unit, True)
            own_evidence = own.evidence
        else:
            own_evidence = _evidence(problem.terms, list_terms(problem, lines, candidate, splits=False), unit)

    # 3. Its cost in a full table.
    if may_be_table:
        evidence = _evidence(problem.terms, list_terms(problem, lines, candidate, splits=True), unit)
        cost = own.table + growth + _temper(problem) * max(fit - evidence + own_evidence, 0.0) - own.least

    # 4. And in the additive model, which is fitted only as long as its deficit could fall to what would be useful.
    useful = min(cost, budget) + own.least - own.pairs - least_pair_cost
    if may_be_additive and useful > 0:
        listed = list_table(problem, family, candidate, splits=True)
        pair = _pair_cost(problem, family, listed, len(family.parents), candidate, unit, own.alone)
        useful -= pair - least_pair_cost
        deficit = additive_deficit(problem, listed, unit, own.deficit + fit, useful) if useful > 0 else math.inf
        if deficit < useful:
            cost = min(cost, max(own.pairs + pair + deficit - own.least, 0.0))
    return cost


@kernel
def _costs(problem: Problem, family: Family, candidate: int, unit: float, may_be_additive: bool) -> _Costs:
    """Of the family's own parents, on the rows where the candidate is observed."""
    terms, n_states = problem.terms, problem.variables.n_states[family.child]
    alone = _overfit(terms, list_terms(problem, without_parents(problem, family), candidate, False), unit)
    n_terms = list_terms(problem, with_parents(problem, family), candidate, False)
    fit = likelihood(terms, n_terms) * unit
    evidence = _evidence(terms, n_terms, unit)
    overfit = fit - evidence
    table = _table_cost(problem, overfit - alone, bic.charged_groups(problem.variables, family), n_states)
    if not may_be_additive:
        return _Costs(alone, evidence, table, 0.0, math.inf, table)
    listed, pairs = list_table(problem, family, candidate, False), 0.0
    for position in range(len(family.parents)):
        pairs += _pair_cost(problem, family, listed, position, family.parents[position], unit, alone)
    deficit = additive_deficit(problem, listed, unit, math.inf, math.inf)
    return _Costs(alone, evidence, table, pairs, deficit, min(table, pairs + deficit))


@kernel
def _pair_cost(
    problem: Problem, family: Family, listed: Listed, position: int, member: int, unit: float, alone: float
) -> float:
    """What one member of the listed table would cost as the only parent."""
    variables, terms, listing = problem.variables, problem.terms, problem.listing
    n_states, n_codes, n_terms = variables.n_states[family.child], variables.n_states[member], 0
    margin = listing.margins[listing.margin_starts[position] : listing.margin_starts[position + 1]]
    for code in range(len(margin) // listed.width):
        share, total = variables.shares[member, code], 0.0
        for state in range(n_states):
            count = margin[code * listed.width + state]
            terms.counts[n_terms], terms.shares[n_terms] = count, share * variables.shares[family.child, state]
            n_terms, total = n_terms + 1, total + count
        terms.counts[n_terms], terms.shares[n_terms] = total, -share
        n_terms += 1
        if total:  # a filtered stratum is charged for only if it occurs
            n_codes = max(n_codes, code + 1)
    return _table_cost(problem, _overfit(terms, n_terms, unit) - alone, n_codes, n_states)


@inlined
def _table_cost(problem: Problem, added_overfit: float, n_groups: float, n_states: int) -> float:
    return _temper(problem) * max(added_overfit, 0.0) + _size_cost(problem, 1.0, n_groups, n_states)


@inlined
def _overfit(terms: Terms, n_terms: int, unit: float) -> float:
    """A table's log-likelihood less its evidence."""
    return likelihood(terms, n_terms) * unit - _evidence(terms, n_terms, unit)


@summing
def _evidence(terms: Terms, n_terms: int, unit: float) -> float:
    """A table's BDe score. This reorders the terms."""
    counts, shares, total = terms.counts, terms.shares, 0.0
    for term in range(drop_empty(terms, n_terms)):
        total += signed(log_gamma_ratio(IMAGINARY_ROWS * abs(shares[term]), counts[term] * unit), shares[term])
    return total


@inlined
def _offers_additive(problem: Problem, n_groups: float) -> bool:
    """Only in the final phase: it is slow to fit, and too even-handed between colliders and chains to steer by."""
    most_groups = min(problem.settings.total_weight / _LEAST_ROWS_FOR_A_GROUP, _MOST_ADDITIVE_GROUPS)
    return problem.settings.offers_additive and n_groups <= most_groups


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
    return room * log_ratio((room + after * n_states) * (room + before), (room + after) * (room + before * n_states))

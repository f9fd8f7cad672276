"""How much worse than its full table a child is fitted by a logistic regression on its parents, with no interactions.

The fit is by iterative proportional fitting (Deming and Stephan 1940): the expected cells are scaled to match the
table of the child with one parent after another. The *deficit* is the log-likelihood that the model then lacks.
"""

import math

import numpy as np

from bnprep.native.marks import inlined, kernel, summing
from bnprep.network.search.kernels.fast_math import log_ratio
from bnprep.network.search.kernels.lanes import lane_of
from bnprep.network.search.kernels.listing import Listed
from bnprep.network.search.kernels.state import Family, Listing, Problem, in_fours
from bnprep.network.search.kernels.terms import with_parents
from bnprep.network.search.kernels.vectors import add_fours, fill, multiply_four

_MOST_ROUNDS = 12
_SETTLED = 0.02  # nats gained in a round
_HOPE = 4.0  # the later rounds are not expected to gain more than this many times what the last one did
_TINY = 1e-200


@kernel
def additive_deficit(problem: Problem, listed: Listed, unit: float, at_start: float, useful: float) -> float:
    """The deficit, or infinity once it is plain that it will not fall to `useful`. A count weighs `unit`.

    `at_start` is the deficit of `listing.group_chances`, or infinity if that is not known.
    """
    listing, width, last = problem.listing, listed.width, listed.n_members - 1
    # The start allows for the parents already, so the first round matches only any candidate.
    position, deficit = last if listed.is_split else 0, at_start
    fill(listing.expected[: listed.n_lines * width], 0.0)
    fill(listing.expected_margins[: listing.margin_starts[last + 1]], 0.0)
    for line in range(listed.n_lines):
        start, margin = listing.line_group[line] * width, listing.line_margins[position, line]
        add_fours(listing.expected, line * width, listing.group_chances, start, width, listing.line_totals[line])
        add_fours(listing.expected_margins, margin, listing.expected, line * width, width, 1.0)
    for _ in range(_MOST_ROUNDS):
        for member in range(position, last + 1):
            _match(listing, listed, member)
        position, previous, deficit = 0, deficit, unit * _surprises(listing, listed.n_lines * width)
        if deficit - _HOPE * (previous - deficit) > useful:
            return math.inf
        if previous - deficit < _SETTLED:
            break
    return deficit


@kernel
def _match(listing: Listing, listed: Listed, position: int) -> None:
    """Scale the expected cells to the margin of one member, and then each line back to its total.

    That member's `expected_margins` must be up to date, and the next one's are left so.
    """
    width, expected, margins, starts = listed.width, listing.expected, listing.expected_margins, listing.margin_starts
    following = (position + 1) % listed.n_members
    own, next_ones, factors = listing.line_margins[position], listing.line_margins[following], listing.factors
    for cell in range(starts[position], starts[position + 1]):
        factors[np.uint64(cell)] = listing.margins[np.uint64(cell)] / (margins[np.uint64(cell)] + _TINY)
    fill(margins[starts[following] : starts[following + 1]], 0.0)
    for line in range(listed.n_lines):
        total = _TINY
        for four in range(0, width, 4):
            total += multiply_four(expected, line * width + four, factors, own[line] + four)
        add_fours(expected, line * width, expected, line * width, width, listing.line_totals[line] / total - 1)
        add_fours(margins, next_ones[line], expected, line * width, width, 1.0)


@summing
def _surprises(listing: Listing, n_cells: int) -> float:
    weights, expected, total = listing.weights, listing.expected, 0.0
    for cell in range(n_cells):
        total += _surprise(weights[cell], expected[cell])
    return total


@inlined
def _surprise(weight: float, expected: float) -> float:
    return weight * log_ratio(weight + _TINY, max(expected, 1e-30))


@kernel
def start_evenly(problem: Problem, family: Family) -> None:
    """Have fits start from the same shares of the child in every group."""
    n_states = problem.variables.n_states[family.child]
    width = in_fours(n_states)
    chances, shares = problem.listing.group_chances, problem.variables.shares[family.child]
    for place in range(family.n_occupied_groups):
        for state in range(width):
            chances[place * width + state] = shares[state] if state < n_states else 0.0


@kernel
def start_from(problem: Problem, family: Family, cells: np.ndarray) -> None:
    """Have fits with a candidate go on from these cells of the family's own table. This also fills `listing.pooled`."""
    listing, terms, n_states = problem.listing, problem.terms, problem.variables.n_states[family.child]
    lines, width, place = with_parents(problem, family), in_fours(n_states), 0
    for state in range(n_states):
        fill(listing.pooled[state, : family.n_lanes], 0.0)
    for line in range(lines.first, lines.end):
        if terms.line_shares[line] < 0:
            group_counts = problem.counting.table[terms.starts[line] :]
            for state in range(n_states):
                listing.group_chances[place * width + state] = chance = cells[place * width + state] / group_counts[0]
                pooled = listing.pooled[state]
                for lane in range(family.n_lanes):
                    pooled[lane] += chance * group_counts[lane]
            place += 1


@kernel
def first_gain(problem: Problem, n_states: int, candidate: int) -> float:
    """In counts, about what the first round would gain with this candidate. It needs no listing, so it is quick."""
    variables, listing, table, n_cells = problem.variables, problem.listing, problem.counting.table, 0
    weights, expected = listing.weights, listing.expected
    for state in range(n_states):
        start, pooled, rest = problem.terms.starts[state], listing.pooled[state], n_cells
        weights[rest], expected[rest], n_cells = table[start], pooled[0], n_cells + 1
        for code in range(1, variables.n_codes[candidate]):
            lane = lane_of(problem.counting, candidate, code)
            weights[n_cells], expected[n_cells] = table[start + lane], pooled[lane]
            weights[rest], expected[rest] = weights[rest] - weights[n_cells], expected[rest] - expected[n_cells]
            n_cells += code < variables.n_states[candidate]
    return _surprises(listing, n_cells)

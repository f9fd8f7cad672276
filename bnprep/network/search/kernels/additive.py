"""How much worse than its full table a child is fitted by a logistic regression on its parents, with no interactions.

The fit is by iterative proportional fitting (Deming and Stephan 1940): the expected cells are scaled to match the
table of the child with one parent after another. The *deficit* is the log-likelihood that the model then lacks.
"""

import math

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.gamma import log
from bnprep.network.search.kernels.listing import NOBODY, Listed, add_up, code_in_line, margin_of
from bnprep.network.search.kernels.state import Listing, Problem
from bnprep.network.search.kernels.tables import cell_counts, lane_of, sum_group
from bnprep.network.search.kernels.vectors import fill

_MOST_ROUNDS = 12
_SETTLED = 0.02  # nats gained in a round
_HOPE = 4.0  # the later rounds are not expected to gain more than this many times what the last one did
_TINY = 1e-200


@kernel
def additive_deficit(problem: Problem, listed: Listed, at_start: float, useful: float) -> float:
    """The deficit, or infinity once it is plain that it will not fall to `useful`.

    `at_start` is the deficit of `listing.group_chances`, or infinity if that is not known.
    """
    listing, n_states = problem.listing, listed.n_states
    for line in range(listed.n_lines):
        start, total = listing.line_group[line] * n_states, listing.line_totals[line]
        for state in range(n_states):
            listing.expected[np.uint64(line * n_states + state)] = (
                total * listing.group_chances[np.uint64(start + state)]
            )
    n_members, deficit = len(listed.parents) + (listed.candidate != NOBODY), at_start
    for number in range(_MOST_ROUNDS):
        # The start allows for the parents already, so the first round matches only the candidate.
        for position in range(n_members - 1 if listed.candidate != NOBODY and not number else 0, n_members):
            _match(problem, listed, position)
        previous, deficit = deficit, _deficit(listing, listed.n_lines * n_states)
        if deficit - _HOPE * (previous - deficit) > useful:
            return math.inf
        if previous - deficit < _SETTLED:
            break
    return deficit


@kernel
def keep_as_start(problem: Problem, listed: Listed) -> None:
    """After a fit of the family's own table: fits with a candidate go on from it. This also fills `listing.pooled`."""
    listing, counting, n_states = problem.listing, problem.counting, listed.n_states
    for state in range(n_states):
        fill(listing.pooled[0, state], 0.0)
        fill(listing.pooled[1, state], 0.0)
    for line in range(listed.n_lines):
        sum_group(counting, listing.groups[line], n_states)
        for state in range(n_states):
            cell, counts = line * n_states + state, cell_counts(counting, listing.groups[line] * n_states + state)
            listing.group_chances[cell] = chance = listing.expected[cell] / listing.line_totals[line]
            observed, expected, margin = listing.pooled[0, state], listing.pooled[1, state], counting.margin
            for lane in range(len(margin)):
                observed[lane] += counts[lane]
                expected[lane] += chance * margin[lane]


@kernel
def first_gain(problem: Problem, n_states: int, candidate: int) -> float:
    """In counts, about what the first round would gain with this candidate. It needs no listing, so it is quick."""
    variables, pooled, gain = problem.variables, problem.listing.pooled, 0.0
    for state in range(n_states):
        observed, expected = pooled[0, state, 0], pooled[1, state, 0]
        for code in range(1, variables.n_codes[candidate]):
            lane = lane_of(variables, candidate, code)
            observed, expected = observed - pooled[0, state, lane], expected - pooled[1, state, lane]
            if code < variables.n_states[candidate]:
                gain += _surprise(pooled[0, state, lane], pooled[1, state, lane])
        gain += _surprise(observed, expected)
    return gain


@inlined
def _surprise(weight: float, expected: float) -> float:
    return weight * log((weight + _TINY) / max(expected, 1e-30))


@kernel
def _match(problem: Problem, listed: Listed, position: int) -> None:
    """Scale the expected cells to the margin of one member, and then each line back to its total."""
    listing, n_states, expected = problem.listing, listed.n_states, problem.listing.expected
    factors = margin_of(problem, listed, position, listing.margin)
    expected_margin = margin_of(problem, listed, position, listing.expected_margin)
    add_up(listing, listed, listing.weights, position, factors)
    add_up(listing, listed, expected, position, expected_margin)
    for cell in range(len(factors)):
        factors[cell] /= expected_margin[cell] + _TINY
    for line in range(listed.n_lines):
        start, total = code_in_line(listing, listed, line, position) * n_states, _TINY
        for state in range(n_states):
            expected[np.uint64(line * n_states + state)] *= factors[np.uint64(start + state)]
            total += expected[np.uint64(line * n_states + state)]
        factor = listing.line_totals[line] / total
        for state in range(n_states):
            expected[np.uint64(line * n_states + state)] *= factor


@kernel
def _deficit(listing: Listing, n_cells: int) -> float:
    weights, expected, terms, total = listing.weights, listing.expected, listing.terms, 0.0
    for cell in range(n_cells):
        terms[cell] = _surprise(weights[cell], expected[cell])
    for cell in range(n_cells):
        total += terms[cell]
    return total

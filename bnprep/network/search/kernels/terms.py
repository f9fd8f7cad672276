"""A table of a discrete child as a list of *terms*: the counts of its cells, and of its groups, that are not 0.

Likelihoods and Bayesian scores are both a sum over the cells less the same sum over the groups. So a term comes with
a *share*, which is negative for a group. Its size is the part of all rows that independent variables would put there.
"""

from typing import NamedTuple

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel, summing
from bnprep.network.search.kernels.gamma import log
from bnprep.network.search.kernels.lanes import lane_of
from bnprep.network.search.kernels.state import NOBODY, Family, Problem, Terms

_VECTOR = 8  # numbers


class Lines(NamedTuple):
    """A stretch of `Terms.starts`."""

    first: int
    end: int


@inlined
def without_parents(problem: Problem, family: Family) -> Lines:
    """A line for each state of the child, and then one for all."""
    return Lines(0, problem.variables.n_states[family.child] + 1)


@inlined
def with_parents(problem: Problem, family: Family) -> Lines:
    """For each group with any rows, its cells with any and then the group itself."""
    return Lines(problem.variables.n_states[family.child] + 1, family.n_lines)


@kernel
def list_terms(problem: Problem, lines: Lines, candidate: int, splits: bool) -> int:
    """List the terms on the rows where the candidate is observed, with or without it as a parent. Return how many."""
    variables, table, terms = problem.variables, problem.counting.table, problem.terms
    starts, line_shares = terms.starts[lines.first : lines.end], terms.line_shares[lines.first : lines.end]
    rest, counts, shares, n_terms = terms.rest, terms.counts, terms.shares, np.uint64(0)
    for line in range(len(starts)):
        rest[line] = table[starts[line]]
    if candidate != NOBODY:
        n_states = variables.n_states[candidate]
        for code in range(n_states, variables.n_codes[candidate]):
            lane = np.uint64(lane_of(problem.counting, candidate, code))
            for line in range(len(starts)):
                rest[line] -= table[starts[line] + lane]
        for code in range(1, n_states if splits else 1):
            lane, share = np.uint64(lane_of(problem.counting, candidate, code)), variables.shares[candidate, code]
            for line in range(len(starts)):
                count = table[starts[line] + lane]
                rest[line] -= count
                counts[n_terms], shares[n_terms] = count, line_shares[line] * share
                n_terms += np.uint64(count != 0)
    # Code 0 has no lane, and gets what the others leave.
    share = variables.shares[candidate, 0] if splits else 1.0
    for line in range(len(starts)):
        counts[n_terms], shares[n_terms] = rest[line], line_shares[line] * share
        n_terms += np.uint64(rest[line] != 0)
    return padded(terms, np.int64(n_terms))  # type: ignore[arg-type]


@inlined
def padded(terms: Terms, n_terms: int) -> int:
    """Fill the last vector with empty terms, which spares the loops over them a slow remainder."""
    for term in range(n_terms, n_terms + _VECTOR):
        terms.counts[np.uint64(term)], terms.shares[np.uint64(term)] = 0.0, 1.0
    return n_terms + -n_terms % _VECTOR


@summing
def likelihood(terms: Terms, n_terms: int) -> float:
    """In counts."""
    counts, shares, total = terms.counts, terms.shares, 0.0
    for term in range(n_terms):
        total += signed(counts[term] * log(counts[term] + 1e-300), shares[term])
    return total


@inlined
def signed(value: float, share: float) -> float:
    return value if share > 0 else -value

"""A table of a discrete child as a list of *terms*: the counts of its cells, and of its groups.

Likelihoods and Bayesian scores are both a sum over the cells less the same sum over the groups. So a term comes with
a *share*, which is negative for a group. Its size is the part of all rows that independent variables would put there.
"""

from typing import NamedTuple

import numpy as np

from bnprep.native.marks import inlined, kernel, summing
from bnprep.network.search.kernels.fast_math import log
from bnprep.network.search.kernels.lanes import lane_of, seen_as
from bnprep.network.search.kernels.state import LANES, LINES_AT_ONCE, NOBODY, Family, Problem, Terms
from bnprep.network.search.kernels.vectors import add_eight, set_eight, turn_word


class Lines(NamedTuple):
    """A stretch of `Terms.starts`, with its padding."""

    first: int
    end: int
    stride: int  # of `Terms.by_lane`


@inlined
def without_parents(problem: Problem, family: Family) -> Lines:
    """A line for each state of the child, and then one for all."""
    return Lines(0, _with_padding(problem.variables.n_states[family.child] + 1), family.n_lines)


@inlined
def with_parents(problem: Problem, family: Family) -> Lines:
    """For each group with any rows, its cells with any and then the group itself."""
    return Lines(without_parents(problem, family).end, family.n_lines, family.n_lines)


@inlined
def pad_lines(terms: Terms, n_lines: int, empty_start: int) -> int:
    for line in range(n_lines, n_lines + LINES_AT_ONCE):
        terms.starts[np.uint64(line)], terms.line_shares[np.uint64(line)] = empty_start, 1.0
    return _with_padding(n_lines)


@kernel
def turn_lines(problem: Problem, family: Family) -> None:
    """Fill `terms.by_lane`, for lane 0 and the lanes of the family's candidates."""
    variables, counting, terms = problem.variables, problem.counting, problem.terms
    first = seen_as(variables, family.candidates[0], family.child)
    last = seen_as(variables, family.candidates[len(family.candidates) - 1], family.child)
    first_lane, end_lane = lane_of(counting, first, 1), lane_of(counting, last, variables.n_codes[last])
    for lane in range(0, end_lane, LANES):
        if lane == 0 or lane + LANES > first_lane:
            words = counting.table[lane:]
            for line in range(0, family.n_lines, LINES_AT_ONCE):
                turn_word(terms.by_lane, lane * family.n_lines + line, family.n_lines, words, terms.starts, line)


@kernel
def list_terms(problem: Problem, lines: Lines, candidate: int, splits: bool) -> int:
    """List the terms on the rows where the candidate is observed, with or without it as a parent. Return how many."""
    variables, terms, length = problem.variables, problem.terms, lines.end - lines.first
    counts, shares, by_lane, line_shares = terms.counts, terms.shares, terms.by_lane, terms.line_shares
    # The first terms are code 0's. It has no lane, so they start with everything and give up what the others have.
    share = variables.shares[candidate, 0] if splits else 1.0
    for line in range(0, length, LINES_AT_ONCE):
        set_eight(counts, line, by_lane, lines.first + line, 1.0)
        set_eight(shares, line, line_shares, lines.first + line, share)
    if candidate == NOBODY:
        return length
    n_states = variables.n_states[candidate]
    for code in range(1 if splits else n_states, variables.n_codes[candidate]):
        start = lane_of(problem.counting, candidate, code) * lines.stride + lines.first
        for line in range(0, length, LINES_AT_ONCE):
            add_eight(counts, line, by_lane, start + line, -1.0)
        for line in range(0, length if code < n_states else 0, LINES_AT_ONCE):
            set_eight(counts, code * length + line, by_lane, start + line, 1.0)
            set_eight(shares, code * length + line, line_shares, lines.first + line, variables.shares[candidate, code])
    return length * (n_states if splits else 1)


@kernel
def drop_empty(terms: Terms, n_terms: int) -> int:
    """Worth doing before a costly sum. Return how many terms are left, with their padding."""
    counts, shares, n_kept = terms.counts, terms.shares, np.uint64(0)
    for term in range(n_terms):
        count = counts[term]
        counts[n_kept], shares[n_kept] = count, shares[term]
        n_kept += np.uint64(count > 0)
    for term in range(LINES_AT_ONCE):
        counts[n_kept + np.uint64(term)], shares[n_kept + np.uint64(term)] = 0.0, 1.0
    return _with_padding(np.int64(n_kept))  # type: ignore[arg-type]


@inlined
def _with_padding(length: int) -> int:
    return (length + LINES_AT_ONCE - 1) & -LINES_AT_ONCE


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

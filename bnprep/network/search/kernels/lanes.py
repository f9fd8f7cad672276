"""Giving a family's candidates their lanes, and setting each row's bits."""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.state import LANES, ROWS_AT_ONCE, Counting, Problem, Variables
from bnprep.network.search.kernels.vectors import fill, set_lanes


@inlined
def list_allowed(problem: Problem, child: int, nodes: np.ndarray) -> int:
    """Fill `nodes` with those that may be parents of the child, and return their number."""
    allowed, n_nodes = problem.rules.allowed, 0
    for node in range(len(allowed)):
        nodes[n_nodes] = node
        n_nodes += allowed[node, child]
    return n_nodes


@kernel
def number_lanes(problem: Problem, child: int, nodes: np.ndarray) -> int:
    """Fill `counting.first_lane` and `counting.lane_totals` for these candidates, and return the number of lanes."""
    variables, counting, n_lanes = problem.variables, problem.counting, 1
    counting.lane_totals[0] = problem.settings.total_count
    for node in nodes:
        candidate = seen_as(variables, node, child)
        counting.first_lane[candidate] = n_lanes
        for code in range(1, variables.n_codes[candidate]):
            counting.lane_totals[n_lanes] = problem.totals.by_code[candidate, code]
            n_lanes += 1
    fill(counting.lane_totals[n_lanes : n_lanes + LANES], 0)
    return n_lanes


@kernel
def set_bits(problem: Problem, child: int, nodes: np.ndarray, n_lanes: int, words: np.ndarray) -> None:
    """Fill each row's first `words`, once these candidates have their lanes."""
    variables, counting, n_rows = problem.variables, problem.counting, problem.settings.n_rows
    for word in range(count_words(n_lanes)):
        fill(words[word, :n_rows], word == 0)
    for node in nodes:
        candidate = seen_as(variables, node, child)
        first, end = counting.first_lane[candidate], lane_of(counting, candidate, variables.n_codes[candidate])
        for word in range(first // LANES, count_words(end) if end > first else 0):
            bits, codes, shift = words[word], problem.rows.codes[candidate], first - 1 - word * LANES
            for row in range(0, n_rows, ROWS_AT_ONCE):
                set_lanes(bits, row, codes, row, shift)


@inlined
def count_words(n_lanes: int) -> int:
    return (n_lanes + LANES - 1) // LANES


@inlined
def lane_of(counting: Counting, candidate: int, code: int) -> int:
    """Code 0 has no lane."""
    return counting.first_lane[candidate] + code - 1


@inlined
def seen_as(variables: Variables, node: int, child: int) -> int:
    """The variable that a node is as a parent of this child: to a category, a measurement is its twin."""
    return node if variables.column[child] else variables.binned[node]

"""Giving a family's candidates their lanes, and setting each row's bits."""

import numpy as np

from bnprep.native.hashing import scramble
from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.state import LANES, ROWS_AT_ONCE, Counting, Problem, Variables
from bnprep.network.search.kernels.vectors import fill, move_bits


@inlined
def list_with_lanes(problem: Problem, child: int) -> int:
    """Fill `counting.with_lanes` with the nodes that may be parents of the child, and return their number."""
    allowed, nodes, n_allowed, n_listed = problem.rules.allowed, problem.counting.with_lanes, 0, 0
    for node in range(len(allowed)):
        n_allowed += allowed[node, child]
    # If all others may, the child is listed too. Then the rows' bits serve every such child.
    lists_all = n_allowed == len(allowed) - 1
    for node in range(len(allowed)):
        nodes[n_listed] = node
        n_listed += lists_all or allowed[node, child]
    return n_listed


@inlined
def key_of_lanes(variables: Variables, child: int, nodes: np.ndarray) -> np.uint64:
    key = np.uint64(1)
    for node in nodes:
        key = scramble(key + np.uint64(seen_as(variables, node, child)))
    return key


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
def set_bits(problem: Problem, child: int, nodes: np.ndarray, n_lanes: int) -> None:
    """Fill `counting.bits`, once these candidates have their lanes."""
    variables, counting, n_rows = problem.variables, problem.counting, problem.settings.n_rows
    key = key_of_lanes(variables, child, nodes)
    if key == counting.bits_key[0]:
        return
    counting.bits_key[0] = key
    for word in range(count_words(n_lanes)):
        fill(counting.bits[word, :n_rows], word == 0)
    for node in nodes:
        candidate = seen_as(variables, node, child)
        lane, bit = counting.first_lane[candidate], variables.first_bit[candidate]
        left = variables.n_codes[candidate] - 1
        while left:
            # A stretch ends where a word does, on either side.
            length = min(left, LANES - lane % LANES, LANES - bit % LANES)
            source, target = counting.all_bits[bit // LANES], counting.bits[lane // LANES]
            for row in range(0, n_rows, ROWS_AT_ONCE):
                move_bits(target, row, source, row, lane % LANES, bit % LANES, (1 << length) - 1)
            lane, bit, left = lane + length, bit + length, left - length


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

"""Counting a discrete family, with as few passes over the rows as may be.

A pass merges the rows that agree on the child and its parents, missing ones included, into *lines* of counts by lane.
The lines are kept, since a search often asks next about some of those parents, and that needs only the lines. So a
pass also takes in, as further *members*, a few nodes that it may be asked about later.
"""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.cells import add_line, assign_cells
from bnprep.network.search.kernels.lanes import key_of_lanes, seen_as, set_bits
from bnprep.network.search.kernels.state import LANES, NOBODY, WORDS_AT_ONCE, Merging, Problem
from bnprep.network.search.kernels.vectors import copy, count_large, count_small, fill

_LINES, _COUNTERS = range(2)  # in `Merging.used`
# More members are taken as long as adding up their lines costs little beside a pass over the rows.
_ROWS_FOR_A_LINE, _MOST_LINES = 20, 1000
_VOTING_ROWS = 64
_USUAL_COUNTERS = 1 << 21  # past this, the lines of all children are forgotten


@kernel
def count_table(problem: Problem, child: int, parents: np.ndarray, nodes: np.ndarray, n_lanes: int) -> int:
    """Fill the cells' lines in `counting.table`, and return the number of cells. The `nodes` have lanes."""
    variables, merging, table = problem.variables, problem.merging, problem.counting.table
    lanes_key = key_of_lanes(variables, child, nodes)
    is_merged = merging.n_lines[child] > 0 and merging.lanes_key[child] == lanes_key
    for parent in parents:
        is_merged &= merging.members[child, parent]
        merging.n_asked[child, parent] += 1
    keeps_missing = is_merged or _has_room_for_missing(problem, child, parents, n_lanes)
    if not is_merged:
        n_kept = variables.n_codes if keeps_missing else variables.n_strata
        members = merging.listed[: _choose_members(problem, child, parents, nodes if keeps_missing else nodes[:0])]
        _merge_rows(problem, child, members, nodes, n_lanes, n_kept)
        merging.lanes_key[child] = lanes_key

    examples = merging.examples[merging.first_line[child] :][: merging.n_lines[child]]
    for position in range(-1, len(parents)):  # the child first
        member = child if position < 0 else parents[position]
        codes, line_codes = problem.rows.codes[member], merging.line_codes[member]
        for line in range(len(examples)):
            line_codes[line] = codes[examples[line]]
    cell_of_line = problem.counting.cell_of_row[: len(examples)]
    counters = merging.counters[merging.first_counter[child] :]
    n_cells = assign_cells(variables, merging.line_codes, child, parents, variables.n_strata, cell_of_line)
    fill(table[: (n_cells + 1) * n_lanes], 0)
    for line in range(len(examples)):
        add_line(table, cell_of_line[line], counters, line, n_lanes, 1)
    if not keeps_missing:
        merging.n_lines[child] = 0
    return n_cells


@kernel
def _choose_members(problem: Problem, child: int, parents: np.ndarray, nodes: np.ndarray) -> int:
    """List the parents and, while the lines stay few, the nodes that have most often been parents. Return how many.

    A family's counts are the same whichever nodes are chosen.
    """
    variables, merging = problem.variables, problem.merging
    is_member, n_asked, n_members = merging.members[child], merging.n_asked[child], len(parents)
    # A survey counts each family once, so more members would only slow it.
    room = 0.0 if problem.settings.is_rough else min(problem.settings.n_rows / _ROWS_FOR_A_LINE, _MOST_LINES)
    room /= variables.n_states[child]
    fill(is_member, False)
    for position in range(len(parents)):
        merging.listed[position], is_member[parents[position]] = parents[position], True
        room /= variables.n_codes[parents[position]]
    while n_members < len(merging.listed):
        best, most_asked = NOBODY, 0
        for node in nodes:
            variable = seen_as(variables, node, child)
            if n_asked[variable] > most_asked and not is_member[variable] and variables.n_codes[variable] <= room:
                best, most_asked = variable, n_asked[variable]
        if best == NOBODY:
            break
        merging.listed[n_members], is_member[best] = best, True
        n_members, room = n_members + 1, room / variables.n_codes[best]
    return n_members


@inlined
def _has_room_for_missing(problem: Problem, child: int, parents: np.ndarray, n_lanes: int) -> bool:
    """If not, the rows with a missing parent share one line, and the lines serve no other family."""
    n_cells = 1.0 * problem.variables.n_states[child]
    for parent in parents:
        n_cells *= problem.variables.n_codes[parent]
    n_counters = (min(n_cells, problem.settings.n_rows) + 2) * n_lanes
    return n_cells < len(problem.merging.line_of_cell) and n_counters <= len(problem.merging.counters)


@inlined
def forget_lines(merging: Merging) -> None:
    fill(merging.n_lines, 0)
    fill(merging.used, 0)


@kernel
def _merge_rows(
    problem: Problem, child: int, members: np.ndarray, nodes: np.ndarray, n_lanes: int, n_kept: np.ndarray
) -> None:
    merging, counting = problem.merging, problem.counting
    n_lines, n_listed = _list_rows(problem, child, members, n_kept)
    if merging.used[_COUNTERS] + n_lines * n_lanes > _USUAL_COUNTERS:
        forget_lines(merging)
    merging.first_line[child], merging.first_counter[child] = merging.used[_LINES], merging.used[_COUNTERS]
    merging.n_lines[child] = n_lines
    examples, counters = merging.examples[merging.used[_LINES] :], merging.counters[merging.used[_COUNTERS] :]
    merging.used[_LINES] += n_lines
    merging.used[_COUNTERS] += n_lines * n_lanes
    copy(examples[:n_lines], merging.first_rows)

    set_bits(problem, child, nodes, n_lanes)
    counts, rows, lines = problem.rows.counts, merging.listed_rows[:n_listed], merging.listed_lines
    for word in range(0, n_lanes // LANES, WORDS_AT_ONCE):
        bits = counting.bits[word : min(word + WORDS_AT_ONCE, n_lanes // LANES)]
        # Sums that fit in 16 bits take half the work.
        if problem.settings.total_count < 1 << 16:
            count_small(counters[word * LANES :], merging.sums, bits, counts, rows, lines, (n_lines, n_lanes))
        else:
            count_large(counters[word * LANES :], merging.sums, bits, counts, rows, lines, (n_lines, n_lanes))
    copy(counters[:n_lanes], counting.lane_totals)
    for line in range(1, n_lines):
        add_line(counters, 0, counters, line, n_lanes, -1)


@kernel
def _list_rows(problem: Problem, child: int, members: np.ndarray, n_kept: np.ndarray) -> tuple[int, int]:
    """Give a line to each cell that has rows, and list the rows with their lines. Return the number of each.

    Line 0 is a full one. Its rows are not listed, as its counts are what the others leave of the totals.
    """
    merging, cell_of_row = problem.merging, problem.counting.cell_of_row[: problem.settings.n_rows]
    if not len(cell_of_row):
        return 0, 0
    n_cells = assign_cells(problem.variables, problem.rows.codes, child, members, n_kept, cell_of_row) + 1
    line_of_cell, first_rows = merging.line_of_cell, merging.first_rows
    fill(line_of_cell[:n_cells], NOBODY)
    first_rows[0] = _row_of_a_full_cell(cell_of_row)
    line_of_cell[cell_of_row[first_rows[0]]] = 0
    n_lines, n_listed = 1, np.uint64(0)
    for row in range(len(cell_of_row)):
        cell = np.uint32(cell_of_row[row])
        line = line_of_cell[cell]
        if line == NOBODY:
            line_of_cell[cell] = line = np.int32(n_lines)
            first_rows[np.uint64(n_lines)] = row
            n_lines += 1
        merging.listed_rows[n_listed], merging.listed_lines[n_listed] = row, line
        n_listed += np.uint64(line != 0)
    return n_lines, np.int64(n_listed)  # type: ignore[return-value]


@inlined
def _row_of_a_full_cell(cell_of_row: np.ndarray) -> int:
    """By Boyer and Moore's majority vote among a few rows. It finds any cell that has most of those."""
    leader, lead = 0, 0
    for row in range(0, len(cell_of_row), 1 + len(cell_of_row) // _VOTING_ROWS):
        leader = leader if lead else row
        lead += 1 if cell_of_row[row] == cell_of_row[leader] else -1
    return leader

"""Counting a discrete family, with as few passes over the rows as may be.

A pass merges the rows that agree on the child and its parents, missing ones included, into *lines* of counts by lane.
The lines are kept, since a search often asks next about some of those parents, and that needs only the lines. So a
pass also takes in, as further *members*, a few nodes that it may be asked about later.
"""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.cells import add_line, assign_cells
from bnprep.network.search.kernels.lanes import key_of_lanes, seen_as, set_bits
from bnprep.network.search.kernels.state import LANES, NOBODY, QUEUES, WORDS_AT_ONCE, Merging, Problem
from bnprep.network.search.kernels.vectors import copy, count_rows, fill

_LINES, _COUNTERS = range(2)  # in `Merging.used`
# More members are taken as long as adding up their lines costs little beside a pass over the rows.
_ROWS_FOR_A_LINE, _MOST_LINES = 20, 1000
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
        members = merging.listed[: _choose_members(problem, child, parents, nodes)]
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
    return n_cells * QUEUES < len(problem.merging.ends) and n_counters <= len(problem.merging.counters)


@inlined
def forget_lines(merging: Merging) -> None:
    fill(merging.n_lines, 0)
    fill(merging.used, 0)


@kernel
def _merge_rows(
    problem: Problem, child: int, members: np.ndarray, nodes: np.ndarray, n_lanes: int, n_kept: np.ndarray
) -> None:
    merging, counting = problem.merging, problem.counting
    n_lines = _sort_rows(problem, child, members, n_kept)
    if merging.used[_COUNTERS] + n_lines * n_lanes > _USUAL_COUNTERS:
        forget_lines(merging)
    merging.first_line[child], merging.first_counter[child] = merging.used[_LINES], merging.used[_COUNTERS]
    merging.n_lines[child] = n_lines
    examples, counters, ends = (
        merging.examples[merging.used[_LINES] :],
        merging.counters[merging.used[_COUNTERS] :],
        merging.line_ends,
    )
    merging.used[_LINES] += n_lines
    merging.used[_COUNTERS] += n_lines * n_lanes

    # The fullest line is not counted, as it is what the others leave of the totals.
    fullest = 0
    for line in range(n_lines):
        examples[line] = merging.sorted_rows[ends[line]]
        if ends[line + 1] - ends[line] > ends[fullest + 1] - ends[fullest]:
            fullest = line
    set_bits(problem, child, nodes, n_lanes)
    for word in range(0, n_lanes // LANES, WORDS_AT_ONCE):
        bits = counting.bits[word : min(word + WORDS_AT_ONCE, n_lanes // LANES)]
        for line in range(n_lines):
            rows = merging.sorted_rows[ends[line] : ends[line + (line != fullest)]]
            start = line * n_lanes + word * LANES
            count_rows(counters, start, bits, problem.rows.counts, rows, problem.settings.total_count)
    copy(counters[fullest * n_lanes : (fullest + 1) * n_lanes], counting.lane_totals)
    for line in range(n_lines):
        if line != fullest:
            add_line(counters, fullest, counters, line, n_lanes, -1)


@inlined
def _sort_rows(problem: Problem, child: int, members: np.ndarray, n_kept: np.ndarray) -> int:
    """Fill `sorted_rows` and `line_ends` by a counting sort, and return the number of lines."""
    variables, merging = problem.variables, problem.merging
    cell_of_row, sorted_rows = problem.counting.cell_of_row[: problem.settings.n_rows], merging.sorted_rows
    n_cells = assign_cells(variables, problem.rows.codes, child, members, n_kept, cell_of_row) + 1
    ends, line_ends, n_lines, n_sorted = merging.ends[: n_cells * QUEUES], merging.line_ends, 0, 0
    fill(ends, 0)
    for row in range(len(cell_of_row)):
        cell_of_row[row] = cell_of_row[row] * QUEUES + (row & (QUEUES - 1))
    for row in range(len(cell_of_row)):
        ends[np.uint32(cell_of_row[row])] += 1
    for cell in range(n_cells):
        for queue in range(cell * QUEUES, (cell + 1) * QUEUES):
            ends[np.uint64(queue)], n_sorted = n_sorted, n_sorted + ends[np.uint64(queue)]
        line_ends[n_lines + 1] = n_sorted
        n_lines += n_sorted > line_ends[n_lines]
    for row in range(len(cell_of_row)):
        own_queue = np.uint32(cell_of_row[row])
        place = ends[own_queue]
        ends[own_queue], sorted_rows[place] = place + 1, row
    return n_lines

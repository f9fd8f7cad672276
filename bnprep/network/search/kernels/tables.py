"""A family's table of counts: which cell each row falls in, counting them, and reading the result."""

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel, view
from bnprep.network.search.kernels.state import LANES, Counting, Problem, Variables
from bnprep.network.search.kernels.vectors import add_where_set, copy, fill

_OUTSIDE = 1 << 24  # more than any table's cells
_SAMPLED_ROWS = 48


@kernel
def assign_cells(
    variables: Variables, codes: np.ndarray, child: int, parents: np.ndarray, cell_of_row: np.ndarray
) -> int:
    """Fill `cell_of_row` and return the number of cells. The child's state varies fastest, then the first parent's.

    A row is left out if the child has a gap or a parent is missing. A filtered parent is one more stratum.
    """
    n_cells = 1
    fill(cell_of_row, 0)
    for position in range(-1, len(parents)):
        member = child if position < 0 else parents[position]
        limit = np.uint8(variables.n_states[child] if position < 0 else variables.n_strata[member])
        if variables.n_codes[member] > 1:
            column, stride = codes[member], np.int32(n_cells)
            for row in range(len(cell_of_row)):
                cell_of_row[row] += np.int32(column[row] * stride) if column[row] < limit else np.int32(_OUTSIDE)
        n_cells *= int(limit)
    for row in range(len(cell_of_row)):
        cell_of_row[row] = min(cell_of_row[row], np.int32(n_cells))
    return n_cells


@kernel
def count_table(problem: Problem, child: int, parents: np.ndarray) -> int:
    """Fill `counting.table` and `counting.kept`, and return the number of cells.

    Each row adds its count to all its lanes in its cell, so one pass counts the table of every candidate.
    """
    rows, counting, lane_totals = problem.rows, problem.counting, problem.totals.lanes
    n_lanes, table, picked_rows = len(lane_totals), counting.table, counting.picked_rows
    cell_of_row = counting.cell_of_row[: problem.settings.n_rows]
    n_cells = assign_cells(problem.variables, rows.codes, child, parents, cell_of_row)
    fill(table[: (n_cells + 1) * n_lanes], 0)

    # 1. Count the rows outside the fullest cell. Listing them first spares the loop a branch that is hard to predict.
    fullest, n_picked = _guess_fullest(cell_of_row, table, n_lanes), np.uint64(0)
    for row in range(len(cell_of_row)):
        picked_rows[n_picked] = row
        n_picked += np.uint64(cell_of_row[row] != fullest)
    for position in range(np.int64(n_picked)):
        picked = picked_rows[position]
        start, count, bits = cell_of_row[picked] * n_lanes, rows.counts[picked], rows.bits[picked]
        for word in range(len(bits)):
            add_where_set(table, start + word * LANES, bits[word], count)

    # 2. The fullest cell is what the others leave of the totals.
    rest = cell_counts(counting, fullest)
    copy(rest, lane_totals)
    for cell in range(n_cells + 1):
        if cell != fullest and cell_total(counting, cell):
            counts = cell_counts(counting, cell)
            for lane in range(n_lanes):
                rest[lane] -= counts[lane]

    left_out = cell_counts(counting, n_cells)
    for lane in range(n_lanes):
        counting.kept[lane] = lane_totals[lane] - left_out[lane]
    return n_cells


@inlined
def _guess_fullest(cell_of_row: np.ndarray, table: np.ndarray, n_lanes: int) -> int:
    """From a sample of rows; a wrong guess only costs time. The table is all zeros before and after."""
    fullest, stride = 0, 1 + len(cell_of_row) // _SAMPLED_ROWS
    for row in range(0, len(cell_of_row), stride):
        table[cell_of_row[row] * n_lanes] += 1
        if table[cell_of_row[row] * n_lanes] > table[fullest * n_lanes]:
            fullest = cell_of_row[row]
    for row in range(0, len(cell_of_row), stride):
        table[cell_of_row[row] * n_lanes] = 0
    return fullest


@view
def cell_counts(counting: Counting, cell: int) -> np.ndarray:
    """One cell's counts by lane. Lane 0 has the whole cell's."""
    n_lanes = len(counting.margin)
    return counting.table[cell * n_lanes : (cell + 1) * n_lanes]


@inlined
def cell_total(counting: Counting, cell: int) -> int:
    return counting.table[np.uint64(cell * len(counting.margin))]


@inlined
def sum_group(counting: Counting, group: int, n_states: int) -> None:
    """Fill `counting.margin` with a group's counts by lane, summed over the child's states."""
    margin = counting.margin
    copy(margin, cell_counts(counting, group * n_states))
    for state in range(1, n_states):
        counts = cell_counts(counting, group * n_states + state)
        for lane in range(len(margin) if counts[0] else 0):
            margin[lane] += counts[lane]


@inlined
def count_occupied(counting: Counting, group: int, n_states: int) -> int:
    """How many of a group's cells have any rows."""
    occupied = 0
    for cell in range(group * n_states, (group + 1) * n_states):
        occupied += cell_total(counting, cell) > 0
    return occupied


@inlined
def lane_of(variables: Variables, variable: int, code: int) -> int:
    """Code 0 has no lane."""
    return variables.first_lane[variable] + code - 1


@view
def prior_shares(variables: Variables, variable: int) -> np.ndarray:
    """By code."""
    return variables.shares[variables.first_lane[variable] + variable - 1 :]


@inlined
def count_node_lanes(variables: Variables) -> int:
    """The lanes before those of the twins."""
    last_node = len(variables.binned) - 1
    return variables.first_lane[last_node] + variables.n_codes[last_node] - 1


@inlined
def seen_as(variables: Variables, node: int, child: int) -> int:
    """The variable that a node is as a parent of this child: to a category, a measurement is its twin."""
    return node if variables.column[child] else variables.binned[node]


@inlined
def count_observed(variables: Variables, counts: np.ndarray, variable: int) -> int:
    """Of some counts by lane, the part where a variable has no gap."""
    observed = np.int64(counts[0])
    for code in range(variables.n_states[variable], variables.n_codes[variable]):
        observed -= counts[lane_of(variables, variable, code)]
    return observed  # type: ignore[return-value]


@inlined
def count_missing(variables: Variables, counts: np.ndarray, variable: int) -> int:
    """Of some counts by lane, the part where a variable is missing."""
    code = variables.n_strata[variable]
    return counts[lane_of(variables, variable, code)] if code < variables.n_codes[variable] else 0


@inlined
def has_filtered_parent(variables: Variables, parents: np.ndarray, group: int) -> bool:
    for parent in parents:
        if group % variables.n_strata[parent] == variables.n_states[parent]:
            return True
        group //= variables.n_strata[parent]
    return False

"""A family's table of counts: which cell each row falls in."""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.state import LANES, Variables
from bnprep.network.search.kernels.vectors import add_word, fill

_OUTSIDE = 1 << 24  # more than any table's cells


@kernel
def assign_cells(
    variables: Variables,
    codes: np.ndarray,
    child: int,
    parents: np.ndarray,
    n_kept: np.ndarray,
    cell_of_row: np.ndarray,
) -> int:
    """Fill `cell_of_row` and return the number of cells. The child's state varies fastest, then the first parent's.

    A row is left out if the child has a gap, or a parent's code is not among its first `n_kept`.
    """
    n_cells = 1
    fill(cell_of_row, 0)
    for position in range(-1, len(parents)):  # the child first
        member = child if position < 0 else parents[position]
        limit = np.uint8(variables.n_states[child] if position < 0 else n_kept[member])
        column, stride = codes[member], np.int32(n_cells)
        if limit == variables.n_codes[member]:
            for row in range(len(cell_of_row) if limit > 1 else 0):
                cell_of_row[row] += np.int32(column[row] * stride)
        else:
            for row in range(len(cell_of_row)):
                cell_of_row[row] += np.int32(column[row] * stride) if column[row] < limit else np.int32(_OUTSIDE)
        n_cells *= int(limit)
    for row in range(len(cell_of_row)):
        cell_of_row[row] = min(cell_of_row[row], np.int32(n_cells))
    return n_cells


@inlined
def add_line(target: np.ndarray, line: int, source: np.ndarray, source_line: int, n_lanes: int, factor: int) -> None:
    for lane in range(0, n_lanes, LANES):
        add_word(target, line * n_lanes + lane, source, source_line * n_lanes + lane, factor)


@inlined
def has_filtered_parent(variables: Variables, parents: np.ndarray, group: int) -> bool:
    for parent in parents:
        if group % variables.n_strata[parent] == variables.n_states[parent]:
            return True
        group //= variables.n_strata[parent]
    return False

"""Which cell of a family's table each row falls in."""

import numpy as np

from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.state import Variables

_OUTSIDE = 1 << 24


@kernel
def assign_cells(
    variables: Variables, codes: np.ndarray, child: int, parents: np.ndarray, size: int, cell: np.ndarray
) -> int:
    """Fill `cell` and return the number of cells; a row that does not count gets one past the last.

    A row counts unless the child has a gap or a parent is missing. A filtered parent is one more stratum.
    """
    cells = 1
    for row in range(len(cell)):
        cell[row] = 0
    for at in range(-1, size):
        variable = child if at < 0 else parents[at]
        limit = np.uint8(variables.states[child] if at < 0 else variables.strata[variable])
        if variables.codes[variable] > 1:
            column, stride = codes[variable], np.int32(cells)
            for row in range(len(cell)):
                cell[row] += np.int32(column[row] * stride) if column[row] < limit else np.int32(_OUTSIDE)
        cells *= int(limit)
    for row in range(len(cell)):
        cell[row] = min(cell[row], np.int32(cells))
    return cells


@kernel
def has_filtered_parent(variables: Variables, parents: np.ndarray, size: int, group: int) -> bool:
    for at in range(size):
        strata = variables.strata[parents[at]]
        if group % strata == variables.states[parents[at]]:
            return True
        group //= strata
    return False

"""Laying a data set out for the kernels; `kernels/state.py` describes the layout."""

from typing import NamedTuple

import numpy as np

from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.network.search.kernels.state import LANES, Rows, Variables

_LEAST_VARIANCE = 1e-10


class Encoded(NamedTuple):
    variables: Variables
    rows: Rows
    distinct_row: np.ndarray | None  # for each row of the data, where it went


def encode(data: Dataset) -> Encoded:
    count, continuous = len(data.variables), data.continuous
    firsts, distinct_row = (slice(None), None) if continuous.any() else _distinct_rows(data)
    codes = np.array([variable.codes[firsts] for variable in data.variables])
    states = data.states
    strata, widths = states.copy(), states.copy()
    for at in range(count):
        sizes = np.bincount(codes[at], minlength=256)
        present = [gap for gap in (GAP_FILTERED, GAP_MISSING) if sizes[gap]]
        commonest = int(np.argmax(sizes[: states[at]]))
        order = [commonest, *(level for level in range(states[at]) if level != commonest), *present]
        recode = np.zeros(256, np.uint8)
        recode[order] = range(len(order))
        codes[at] = recode.take(codes[at])
        strata[at], widths[at] = states[at] + bool(sizes[GAP_FILTERED]), len(order)
    lane = 1 + np.cumsum(widths - 1) - (widths - 1)
    bits = np.zeros((-(-(1 + (widths - 1).sum()) // LANES), codes.shape[1]), np.uint16)
    bits[0] = 1
    for at in range(count):
        lanes = np.arange(lane[at] - 1, lane[at] + widths[at] - 1)
        for word in set((lanes[1:] // LANES).tolist()):
            bit = np.where(lanes // LANES == word, 1 << lanes % LANES, 0).astype(np.uint16)
            bit[0] = 0
            bits[word] |= bit.take(codes[at])

    column = np.cumsum(continuous) * continuous
    values = np.ones((codes.shape[1] if continuous.any() else 1, 1 + continuous.sum()))
    floor = np.zeros(count)
    for at in np.flatnonzero(continuous).tolist():
        values[:, column[at]], floor[at], _ = standardize(data.variables[at])
    variables = Variables(*(array.astype(np.int64) for array in (states, strata, widths, lane, column)), floor)  # type: ignore[call-arg]
    return Encoded(variables, Rows(codes, np.ascontiguousarray(bits.T), values, np.zeros(0, np.int32)), distinct_row)


def standardize(variable: Variable) -> tuple[np.ndarray, float, float]:
    """Values with mean 0 and variance 1, the variance that their rounding alone would give, and their scale."""
    assert variable.values is not None
    observed = variable.codes == 0
    values = variable.values[observed]
    values = values - values[0]
    reach = np.abs(values).max() or 1.0
    values /= reach
    values -= values.mean()
    spread = values.std() or 1.0
    values /= spread
    steps = np.diff(np.sort(values))
    step = steps[steps > 0].min(initial=1.0)
    result = np.zeros(len(observed))
    result[observed] = values
    return result, max(step**2 / 12, _LEAST_VARIANCE), float(reach * spread)


def _distinct_rows(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    keys, room = np.zeros(data.rows, np.int64), 1
    for variable, states in zip(data.variables, data.states.tolist()):
        if room * (states + 2) >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            room = len(distinct)
        keys *= states + 2
        keys += variable.codes + np.uint8(2)  # the gap codes wrap round to 0 and 1
        room *= states + 2
    _, firsts, distinct_row = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, distinct_row

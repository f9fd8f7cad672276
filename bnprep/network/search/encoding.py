"""Laying a data set out for the kernels; `kernels/state.py` describes the layout."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnprep.network.combinations import combinations
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.network.search.kernels.state import Rows, Variables
from bnprep.stats.information import prior_share

_LEAST_VARIANCE = 1e-10


class Encoded(NamedTuple):
    variables: Variables
    rows: Rows
    distinct_row: np.ndarray | None  # for each row of the data, its row in `rows`; None if none were merged


def encode(data: Dataset) -> Encoded:
    """Equal rows of discrete data become one row, whose count the learner fills in."""
    twins = {} if data.kind != "mixed" else {node: one.binned for node, one in enumerate(data.variables) if one.binned}
    n_nodes = len(data.variables)
    binned = np.arange(n_nodes)
    binned[list(twins)] = n_nodes + np.arange(len(twins))
    data = replace(data, variables=[*data.variables, *twins.values()])
    continuous, n_states = data.continuous, data.states
    codes, distinct_row = np.array([variable.codes for variable in data.variables]), None
    if not continuous.any():
        distinct_row, examples = combinations(codes, range(len(codes)), np.arange(data.rows))
        codes = codes.take(examples, 1)
    assert n_states.max(initial=0) + 2 < 256  # kernels hold a number of codes in a byte
    n_strata, n_codes = n_states.copy(), n_states.copy()
    weights = data.weights if distinct_row is None else np.bincount(distinct_row, data.weights)
    shares = np.ones((len(codes), n_states.max(initial=0) + 2))
    for node in range(len(codes)):
        codes[node], gaps = _recode(codes[node], n_states[node])
        n_strata[node] += GAP_FILTERED in gaps
        n_codes[node] += len(gaps)
        shares[node, : n_states[node]] = prior_share(np.bincount(codes[node], weights, 256)[: n_states[node]])

    column = np.cumsum(continuous) * continuous
    values = np.ones((codes.shape[1] if continuous.any() else 1, 1 + continuous.sum()))
    least_variance = np.zeros(len(codes))
    for node in np.flatnonzero(continuous).tolist():
        values[:, column[node]], least_variance[node], _ = standardize(data.variables[node])
    first_bit = np.cumsum(n_codes - 1) - (n_codes - 1)
    variables = Variables(n_states, n_strata, n_codes, first_bit, column, least_variance, shares, binned)
    rows = Rows(codes, values, counts=np.zeros(0, np.int32))
    return Encoded(variables, rows, distinct_row)


def _recode(codes: np.ndarray, n_states: int) -> tuple[np.ndarray, list[int]]:
    """Number the commonest state first and the gaps last. Also return the kinds of gap that occur."""
    frequency = np.bincount(codes, minlength=256)
    gaps = [gap for gap in (GAP_FILTERED, GAP_MISSING) if frequency[gap]]
    commonest = int(np.argmax(frequency[:n_states]))
    old_codes = [commonest, *(state for state in range(n_states) if state != commonest), *gaps]
    new_code = np.zeros(256, np.uint8)
    new_code[old_codes] = range(len(old_codes))
    return new_code.take(codes), gaps


def standardize(variable: Variable) -> tuple[np.ndarray, float, float]:
    """Values with mean 0 and variance 1, the variance that their rounding alone would give, and their scale."""
    assert variable.values is not None
    observed = variable.codes == 0
    values = variable.values[observed]
    # Shifting and shrinking first keeps huge values from overflowing or swamping their differences.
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
    return result, max(step**2 / 12, variable.least_variance, _LEAST_VARIANCE), float(reach * spread)

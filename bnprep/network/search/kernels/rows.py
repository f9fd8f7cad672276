"""Taking in a replicate: its rows that have any weight, and their totals."""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.merging import forget_lines
from bnprep.network.search.kernels.state import LANES, Problem, Rows
from bnprep.network.search.kernels.vectors import add_scaled, fill


@kernel
def take_rows(data: Rows, problem: Problem) -> None:
    """Fill `problem.rows` and `problem.totals`."""
    variables, rows, totals = problem.variables, problem.rows, problem.totals
    forget_lines(problem.merging)
    problem.counting.bits_key[0] = 0
    picked, n_picked = problem.counting.cell_of_row, 0
    for row in range(len(data.counts)):
        picked[n_picked] = row
        n_picked += data.counts[row] != 0
    picked = picked[:n_picked]
    _pick(rows.counts, data.counts, picked)
    counts = rows.counts[: len(picked)]
    for variable in range(len(data.codes)):
        if variables.n_codes[variable] > 1:
            _pick(rows.codes[variable], data.codes[variable], picked)
        for code in range(1, variables.n_codes[variable]):
            totals.by_code[variable, code] = _count_code(rows.codes[variable], counts, np.uint8(code))
            bit = variables.first_bit[variable] + code - 1
            _mark_code(
                problem.counting.all_bits[bit // LANES, :n_picked], bit % LANES, rows.codes[variable], np.uint8(code)
            )
        totals.observed[variable] = totals.applies[variable] = problem.settings.total_count
        for code in range(variables.n_states[variable], variables.n_codes[variable]):
            gaps = totals.by_code[variable, code]
            totals.observed[variable] -= gaps
            totals.applies[variable] -= gaps if code < variables.n_strata[variable] else 0
    if data.values.shape[1] > 1:
        _take_values(data, problem, picked)


@inlined
def _take_values(data: Rows, problem: Problem, picked: np.ndarray) -> None:
    products, n_columns = problem.totals.products, data.values.shape[1]
    for column in range(n_columns):
        fill(products[column], 0.0)
    for row in range(len(picked)):
        values, weight = data.values[picked[row]], problem.rows.counts[row] * problem.settings.unit
        for column in range(n_columns):
            problem.rows.values[row, column] = values[column]
            add_scaled(products[column, : column + 1], values, weight * values[column])
    for column in range(n_columns):
        for other in range(column):
            products[other, column] = products[column, other]


@inlined
def _count_code(codes: np.ndarray, counts: np.ndarray, code: np.uint8) -> np.int32:
    total = np.int32(0)
    for row in range(len(counts)):
        total = np.int32(total + counts[row] * (codes[row] == code))
    return total


@inlined
def _mark_code(words: np.ndarray, bit: int, codes: np.ndarray, code: np.uint8) -> None:
    """Bits are marked in order, so the first one clears its word."""
    if bit == 0:
        fill(words, 0)
    mark = np.uint16(1 << bit)
    for row in range(len(words)):
        words[row] |= mark if codes[row] == code else np.uint16(0)


@inlined
def _pick(target: np.ndarray, source: np.ndarray, picked: np.ndarray) -> None:
    for row in range(len(picked)):
        target[row] = source[np.uint32(picked[row])]

"""A continuous child: a regression for each configuration of its discrete parents, from sums of products.

The terms of a regression are the constant, the continuous parents and, last, the child.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from bnprep.network.search.kernels.cells import assign_cells
from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.state import FAMILY, FIT, KEPT, LANES, MISSED, SEEN, Problem
from bnprep.network.search.kernels.vectors import add_scaled

# The rows of `small`. Moments are a lower triangle, row by row, and then the number of distinct rows.
_TERMS, _ROW, _GROUP, _REST, _POOLED, _FACTOR, _PART_FACTOR, _SOLVED = range(8)
SMALL_ROWS = 8


@kernel
def block_size(terms: int, columns: int, lanes: int) -> int:
    """The room that one group takes: each term's products with every column, then moments by lane."""
    return (terms + 1) * columns + lanes * (terms * (terms + 1) // 2 + 1)


@kernel
def sum_products(problem: Problem, child: int, parents: np.ndarray, size: int) -> tuple[int, int]:
    """Fill a block of `moments` for each group; return the numbers of groups and of terms."""
    variables, rows, tables = problem.variables, problem.rows, problem.tables
    moments, term_columns, columns = tables.moments, tables.small[_TERMS], rows.values.shape[1]
    term_columns[0], terms = 0, 1
    for at in range(size + 1):
        term_columns[terms] = variables.column[parents[at] if at < size else child]
        terms += term_columns[terms] > 0
    block = block_size(terms, columns, len(tables.lane_totals))
    crossed, triangle = (terms + 1) * columns, terms * (terms + 1) // 2
    # In a table with no categories and no gaps, the sums over all rows already hold everything.
    cell = tables.cell[: problem.settings.rows if variables.lane[-1] + variables.codes[-1] > 2 else 0]
    groups = assign_cells(variables, rows.codes, child, parents, size, cell)
    for at in range((groups + 1) * block):
        moments[at] = 0
    moments[crossed + triangle] = problem.settings.rows - len(cell)
    products = tables.small[_ROW]
    products[triangle] = 1
    for row in range(len(cell)):
        values, weight, start = rows.values[row], rows.counts[row] * problem.settings.unit, cell[row] * block
        if cell[row]:
            for term in range(terms + 1):
                target = moments[start + term * columns : start + (term + 1) * columns]
                if term < terms:
                    add_scaled(target, values, weight * values[int(term_columns[term])])
                else:
                    add_squares(target, values, weight)
        if cell[row] == groups:
            continue
        at = 0
        for first in range(terms):
            scaled = weight * values[int(term_columns[first])]
            for second in range(first + 1):
                products[at] = scaled * values[int(term_columns[second])]
                at += 1
        for word in range(rows.bits.shape[1]):
            bits = np.int64(rows.bits[row, word])
            while bits:
                at = start + crossed + (word * LANES + trailing_zeros(bits)) * (triangle + 1)
                bits &= bits - 1
                add_scaled(moments[at : at + triangle + 1], products, 1.0)
    # The first group's products are what the others, and the rows left out, leave of the totals.
    for term in range(terms + 1):
        target = moments[term * columns : (term + 1) * columns]
        add_scaled(target, tables.gram[int(term_columns[term]) if term < terms else columns], 1.0)
        for group in range(1, groups + 1):
            add_scaled(target, moments[group * block + term * columns :], -1.0)
    return groups, terms


@kernel
def measure_group(problem: Problem, child: int, terms: int, number: int) -> bool:
    """Add one group's evidence about each candidate, on the rows where that is observed. False if it is empty."""
    variables, small, sums = problem.variables, problem.tables.small, problem.tables.sums
    columns, triangle = problem.rows.values.shape[1], terms * (terms + 1) // 2
    room = block_size(terms, columns, len(problem.tables.lane_totals))
    block = problem.tables.moments[number * room : (number + 1) * room]
    by_lane, width = block[(terms + 1) * columns :], triangle + 1
    if not by_lane[triangle]:
        return False
    group, rest, pooled = small[_GROUP, :width], small[_REST, :width], small[_POOLED, :width]
    at = 0
    for first in range(terms):
        for second in range(first + 1):
            group[at] = block[first * columns + int(small[_TERMS, second])]
            at += 1
    group[triangle] = by_lane[triangle]
    floor, unit, tiny = variables.floor[child], problem.settings.unit, 1e-11 * problem.settings.total
    sums[FAMILY, KEPT] += group[0] / unit
    group_fit = _regress(group, terms, tiny, floor, small[_FACTOR])
    solved = small[_SOLVED]
    _partial(block, columns, terms, small[_FACTOR], 0, columns, solved)
    for candidate in range(len(variables.states)):
        lane, states, column = (
            variables.lane[candidate] - 1,
            variables.states[candidate],
            variables.column[candidate],
        )
        seen, factor, fit = group, small[_FACTOR], group_fit
        if variables.codes[candidate] > 1:
            seen = rest
            _copy(rest, group)
        for code in range(states, variables.codes[candidate]):
            add_scaled(rest, by_lane[(lane + code) * width :], -1.0)
            if code == variables.strata[candidate]:
                sums[MISSED, candidate] += by_lane[(lane + code) * width] / unit
        sums[SEEN, candidate] += seen[0] / unit
        if column and _is_enough(seen, terms + 1):
            if seen[triangle] < group[triangle]:
                factor = small[_PART_FACTOR]
                fit = _regress(seen, terms, tiny, floor, factor)
                _partial(block, columns, terms, factor, column, column + 1, solved)
            shared, spread = solved[(terms - 1) * columns + column], solved[terms * columns + column]
            if spread > tiny:
                residual = factor[triangle - 1] - shared * shared / spread
                sums[FIT, candidate] += _likelihood(seen[0], residual, factor[triangle] + 1, floor) - fit
        elif not column:
            # A category too small for a regression is left out both with and without the candidate.
            for at in range(width):
                pooled[at] = 0
            for code in range(states - 1, -1, -1):
                part = by_lane[(lane + code) * width : (lane + code + 1) * width] if code else rest
                if _is_enough(part, terms):
                    sums[FIT, candidate] += _regress(part, terms, tiny, floor, small[_PART_FACTOR])
                    add_scaled(pooled, part, 1.0)
                if code:
                    add_scaled(rest, part, -1.0)
            if pooled[triangle]:
                sums[FIT, candidate] -= _regress(pooled, terms, tiny, floor, small[_PART_FACTOR])
    return True


@kernel
def _is_enough(moments: np.ndarray, terms: int) -> bool:
    """Copies of a few rows, as a resample makes, would fit perfectly whatever their weight."""
    return min(moments[0], moments[len(moments) - 1]) > terms + 0.5


@kernel
def _regress(moments: np.ndarray, terms: int, tiny: float, floor: float, factor: np.ndarray) -> float:
    """The log-likelihood, by Cholesky factors with inverted diagonal; a redundant term's column is zero.

    `factor` ends with the residual sum of squares and the rank.
    """
    rank, start = 0, 0
    for first in range(terms):
        other = 0
        for second in range(first + 1):
            value = moments[start + second]
            for inner in range(second):
                value -= factor[start + inner] * factor[other + inner]
            if second < first:
                factor[start + second] = value * factor[other + second]
            elif first == terms - 1:
                factor[start + second] = value
            else:
                factor[start + second] = 1 / math.sqrt(value) if value > tiny else 0.0
                rank += value > tiny
            other += second + 1
        start += first + 1
    factor[start] = rank
    return _likelihood(moments[0], factor[start - 1], rank, floor)


@kernel
def _partial(
    block: np.ndarray, columns: int, terms: int, factor: np.ndarray, first: int, end: int, out: np.ndarray
) -> None:
    """Take the parents out of some columns: of their products with the child, and of their sums of squares.

    Those end up in the last two rows of `out`, which is laid out like the start of `block`.
    """
    spread, start = out[terms * columns + first : terms * columns + end], 0
    _copy(spread, block[terms * columns + first :])
    for term in range(terms):
        solved = out[term * columns + first : term * columns + end]
        _copy(solved, block[term * columns + first :])
        for inner in range(term):
            add_scaled(solved, out[inner * columns + first :], -factor[start + inner])
        inverse = factor[start + term]
        for at in range(len(solved) if term < terms - 1 else 0):
            solved[at] *= inverse
            spread[at] -= solved[at] * solved[at]
        start += term + 1


@kernel
def _likelihood(weight: float, residual: float, rank: float, floor: float) -> float:
    residual = max(residual, 0.0)
    variance = max(residual / max(weight - rank, 1.0), floor)
    return -0.5 * (weight * math.log(2 * math.pi * variance) + residual / variance)


@kernel
def add_squares(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    for at in range(len(target)):
        target[at] += factor * source[at] * source[at]


@kernel
def _copy(target: np.ndarray, source: np.ndarray) -> None:
    for at in range(len(target)):
        target[at] = source[at]

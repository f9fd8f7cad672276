"""The log-likelihood that each candidate adds to a continuous child: one regression in each group.

The *terms* of a regression are the constant, the continuous parents and, last, the child. The *moments* of some
rows are the weighted sums of the terms' products, as a lower triangle row by row, followed by the number of rows.
So the first moment is the rows' weight. A *factor* is the Cholesky factor of that triangle, laid out like it.
"""

import math
from typing import NamedTuple

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.cells import assign_cells, has_filtered_parent
from bnprep.network.search.kernels.lanes import count_words, lane_of, number_lanes, set_bits
from bnprep.network.search.kernels.state import LANES, Family, Problem, count_moments, in_fours
from bnprep.network.search.kernels.vectors import add_fours, add_scaled, copy, fill, lowest_set_bit

_NEGLIGIBLE = 1e-11  # a variance that is only rounding error


class _Model(NamedTuple):
    """What all the regressions of one family share."""

    n_terms: int
    n_columns: int  # the terms and the continuous candidates, padded to a multiple of four
    n_lanes: int
    negligible: float  # a sum of squares that is only rounding error
    least_variance: float


class _Fit(NamedTuple):
    likelihood: float
    residual: float  # the sum of squares
    rank: int


@kernel
def measure_gaussian(problem: Problem, child: int, parents: np.ndarray, nodes: np.ndarray) -> Family:
    """Sum the family's products, and fill the `fit`, `observed` and `missing` of these candidates."""
    variables, columns, candidates = problem.variables, problem.regression.columns, problem.candidates
    columns[0], n_terms, n_lanes = 0, 1, number_lanes(problem, child, nodes)
    # With no categories and no gaps, the totals hold everything, and no row is visited.
    needs_rows = n_lanes > 1 or variables.n_codes[child] > 1
    for parent in parents:
        columns[n_terms] = variables.column[parent]
        n_terms += variables.column[parent] > 0
        needs_rows |= variables.n_codes[parent] > 1
    columns[n_terms] = variables.column[child]
    n_columns = n_terms = n_terms + 1
    for node in nodes:
        columns[n_columns] = variables.column[node]
        n_columns += variables.column[node] > 0
        candidates.fit[node] = candidates.observed[node] = candidates.missing[node] = 0.0

    fill(columns[n_columns : in_fours(n_columns)], 0)
    if needs_rows:
        set_bits(problem, child, nodes, n_lanes, problem.regression.bits)
    negligible = _NEGLIGIBLE * problem.settings.total_weight
    model = _Model(n_terms, in_fours(n_columns), n_lanes, negligible, variables.least_variance[child])
    n_groups = _sum_products(problem, model, child, parents, problem.settings.n_rows if needs_rows else 0)
    per_group, n_filtered, kept = n_lanes * in_fours(count_moments(n_terms)), 0, 0.0
    for group in range(n_groups):
        lane_moments = problem.regression.lane_moments[group * per_group :]
        if lane_moments[count_moments(n_terms) - 1]:
            kept += _measure_group(problem, model, nodes, group, lane_moments)
            n_filtered += has_filtered_parent(variables, parents, group)
    return Family(child, parents, nodes, n_lanes, n_groups, 0, n_filtered, 0, kept)


@kernel
def _sum_products(problem: Problem, model: _Model, child: int, parents: np.ndarray, n_visited: int) -> int:
    """Fill `products`, `squares` and `lane_moments`, and return the number of groups."""
    rows, regression, counting = problem.rows, problem.regression, problem.counting
    products, squares, lane_moments = regression.products, regression.squares, regression.lane_moments
    n_terms, n_columns, n_lanes, n_moments = model.n_terms, model.n_columns, model.n_lanes, count_moments(model.n_terms)
    columns, values, row_moments = regression.columns[:n_columns], regression.row_values, regression.row_moments

    group_of_row = counting.cell_of_row[:n_visited]
    n_groups = assign_cells(problem.variables, rows.codes, child, parents, problem.variables.n_strata, group_of_row)
    fill(products[: (n_groups + 1) * n_terms * n_columns], 0.0)
    fill(squares[: (n_groups + 1) * n_columns], 0.0)
    stride, row_squares = in_fours(n_moments), regression.partial_squares
    fill(lane_moments[: n_groups * n_lanes * stride], 0.0)
    fill(row_moments[:stride], 0.0)
    lane_moments[n_moments - 1] = problem.settings.n_rows - n_visited

    row_moments[n_moments - 1] = 1
    for row in range(n_visited):
        group, weight, all_values = group_of_row[row], rows.counts[row] * problem.settings.unit, rows.values[row]
        for column in range(n_columns if group else n_terms):
            values[column] = value = all_values[np.uint64(columns[column])]
            row_squares[column] = value * value
        # 1. The products with every column, for the continuous candidates. Step 3 finds group 0's more cheaply.
        if group:
            for term in range(n_terms):
                add_fours(products, (group * n_terms + term) * n_columns, values, 0, n_columns, weight * values[term])
            add_fours(squares, group * n_columns, row_squares, 0, n_columns, weight)
        if group == n_groups:
            continue
        # 2. The moments by lane, for the discrete candidates and for gaps.
        moment = 0
        for first in range(n_terms):
            weighted = weight * values[first]
            for second in range(first + 1):
                row_moments[np.uint64(moment)] = weighted * values[second]
                moment += 1
        for word in range(count_words(n_lanes)):
            bits = np.int64(regression.bits[word, row])
            while bits:
                lane = word * LANES + lowest_set_bit(bits)
                bits &= bits - 1
                add_fours(lane_moments, (group * n_lanes + lane) * stride, row_moments, 0, stride, 1.0)

    # 3. Group 0's products are what the other groups, and the rows left out, leave of the totals.
    for term in range(n_terms):
        totals, own = problem.totals.products[columns[term]], products[term * n_columns :]
        for column in range(n_columns):
            own[column] = totals[np.uint64(columns[column])]
    for column in range(n_columns):
        squares[column] = problem.totals.products[np.uint64(columns[column]), np.uint64(columns[column])]
    for group in range(1, n_groups + 1 if n_visited else 0):
        add_scaled(products[: n_terms * n_columns], products[group * n_terms * n_columns :], -1.0)
        add_scaled(squares[:n_columns], squares[group * n_columns :], -1.0)
    return n_groups


@kernel
def _measure_group(problem: Problem, model: _Model, nodes: np.ndarray, group: int, lane_moments: np.ndarray) -> float:
    """Add one group's evidence about each candidate, on the rows where that is observed. Return the group's count."""
    variables, regression, candidates = problem.variables, problem.regression, problem.candidates
    n_terms, n_columns, unit = model.n_terms, model.n_columns, problem.settings.unit
    n_moments = count_moments(n_terms)
    stride = in_fours(n_moments)
    products = regression.products[group * n_terms * n_columns :]
    squares = regression.squares[group * n_columns :][:n_columns]
    partial_products, partial_squares = regression.partial_products, regression.partial_squares
    whole, rest = regression.group_moments[:n_moments], regression.rest_moments[:n_moments]
    pooled, part_factor = regression.pooled_moments[:n_moments], regression.part_factor

    # 1. Regress the child, and every other column, on the parents.
    moment = 0
    for first in range(n_terms):
        for second in range(first + 1):
            whole[moment] = products[first * n_columns + second]
            moment += 1
    whole[moment] = lane_moments[moment]
    whole_fit = _regress(whole, model, regression.group_factor)
    _regress_out(products, squares, n_terms, regression.group_factor, 0, n_columns, partial_products, partial_squares)

    column = n_terms - 1
    for candidate in nodes:
        # 2. Take out the rows where the candidate has a gap.
        n_states, is_continuous, observed = variables.n_states[candidate], variables.column[candidate] > 0, whole
        column += is_continuous
        if variables.n_codes[candidate] > 1:
            observed = rest
            copy(rest, whole)
        for code in range(n_states, variables.n_codes[candidate]):
            gap = lane_moments[lane_of(problem.counting, candidate, code) * stride :][:n_moments]
            add_scaled(rest, gap, -1.0)
            if code == variables.n_strata[candidate]:
                candidates.missing[candidate] += gap[0] / unit
        candidates.observed[candidate] += observed[0] / unit

        # 3. A continuous candidate adds a slope, which explains the part of the residual that the two share.
        if is_continuous and _is_enough(observed, n_terms + 1):
            without = whole_fit
            if observed[n_moments - 1] < whole[n_moments - 1]:
                without = _regress(observed, model, part_factor)
                end = column + 1
                _regress_out(products, squares, n_terms, part_factor, column, end, partial_products, partial_squares)
            shared, spread = partial_products[n_terms - 1, column], partial_squares[column]
            if spread > model.negligible:
                residual = without.residual - shared * shared / spread
                likelihood = _likelihood(observed[0], residual, without.rank + 1, model.least_variance)
                candidates.fit[candidate] += likelihood - without.likelihood

        # 4. A discrete candidate gives each of its categories a regression. One that is too small for that is
        #    left out both with and without the candidate. Code 0 comes last, as what the others leave.
        elif not is_continuous:
            fill(pooled, 0.0)
            for code in range(n_states - 1, -1, -1):
                part = lane_moments[lane_of(problem.counting, candidate, code) * stride :][:n_moments] if code else rest
                if _is_enough(part, n_terms):
                    candidates.fit[candidate] += _regress(part, model, part_factor).likelihood
                    add_scaled(pooled, part, 1.0)
                if code:
                    add_scaled(rest, part, -1.0)
            if pooled[n_moments - 1]:
                candidates.fit[candidate] -= _regress(pooled, model, part_factor).likelihood
    return whole[0] / unit


@inlined
def _is_enough(moments: np.ndarray, n_terms: int) -> bool:
    """Both in weight and in rows: copies of a few rows, as a resample makes, would fit perfectly."""
    return min(moments[0], moments[len(moments) - 1]) > n_terms + 0.5


@kernel
def _regress(moments: np.ndarray, model: _Model, factor: np.ndarray) -> _Fit:
    """Regress the last term on the others, and fill `factor`.

    The diagonal is stored inverted, and as 0 for a term that the earlier ones already explain, which drops that term.
    """
    rank, residual, first_start = 0, 0.0, 0
    for first in range(model.n_terms):
        second_start = 0
        for second in range(first + 1):
            value = moments[first_start + second]
            for inner in range(second):
                value -= factor[first_start + inner] * factor[second_start + inner]
            if second < first:
                factor[first_start + second] = value * factor[second_start + second]
            elif first == model.n_terms - 1:
                residual = value
            else:
                factor[first_start + second] = 1 / math.sqrt(value) if value > model.negligible else 0.0
                rank += value > model.negligible
            second_start += second + 1
        first_start += first + 1
    return _Fit(_likelihood(moments[0], residual, rank, model.least_variance), residual, rank)


@kernel
def _regress_out(
    products: np.ndarray,
    squares: np.ndarray,
    n_terms: int,
    factor: np.ndarray,
    first_column: int,
    end_column: int,
    partial_products: np.ndarray,
    partial_squares: np.ndarray,
) -> None:
    """Take the parents out of a range of columns, by forward substitution. The last two arguments get the result."""
    spread, start = partial_squares[first_column:end_column], 0
    copy(spread, squares[first_column:])
    for term in range(n_terms):
        solved = partial_products[term, first_column:end_column]
        copy(solved, products[term * len(squares) + first_column :])
        for inner in range(term):
            add_scaled(solved, partial_products[inner, first_column:], -factor[start + inner])
        if term < n_terms - 1:
            inverse = factor[start + term]
            for column in range(len(solved)):
                solved[column] *= inverse
                spread[column] -= solved[column] * solved[column]
        start += term + 1


@inlined
def _likelihood(weight: float, residual: float, rank: int, least_variance: float) -> float:
    """The Gaussian log-likelihood at the unbiased variance."""
    residual = max(residual, 0.0)
    variance = max(residual / max(weight - rank, 1.0), least_variance)
    return -0.5 * (weight * math.log(2 * math.pi * variance) + residual / variance)

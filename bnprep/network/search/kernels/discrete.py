"""A discrete child: one pass over the rows counts the tables of every candidate parent at once."""

import math

import numpy as np

from bnprep.network.search.kernels.cells import assign_cells, has_filtered_parent
from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.state import (
    BDEU,
    COST,
    FAMILY,
    FIT,
    KEPT,
    LANES,
    MISSED,
    OWN_COST,
    SEEN,
    Problem,
    Tables,
    Variables,
)
from bnprep.network.search.kernels.vectors import add_where_set

_GLANCE = 48


@kernel
def measure_discrete(problem: Problem, child: int, parents: np.ndarray, size: int, cells: int) -> int:
    """Fill `sums`; return how many occupied parent configurations have a filtered parent."""
    variables, tables = problem.variables, problem.tables
    lanes, states = len(tables.lane_totals), variables.states[child]
    margin = tables.counts[(cells + 1) * lanes : (cells + 2) * lanes]
    for lane in range(lanes):
        tables.lane_terms[lane] = 0
    nominal, starred = 1.0, 0
    for at in range(size):
        nominal *= variables.states[parents[at]]
    for group in range(cells // states):
        occupied = 0
        for state in range(states):
            occupied += tables.counts[(group * states + state) * lanes] > 0
        if not occupied:
            continue
        starred += has_filtered_parent(variables, parents, size, group)
        for lane in range(lanes):
            margin[lane] = 0
        for state in range(states + 1):
            start = (group * states + state) * lanes
            row = tables.counts[start : start + lanes] if state < states else margin
            if not row[0]:
                continue
            sign = 1.0 if state < states else -1.0
            if occupied > 1:
                _add_likelihood(variables, row, sign, tables)
            if problem.settings.score == BDEU:
                prior = 1 / nominal / (states if state < states else 1)
                _add_evidence(variables, row, sign, prior, problem.settings.unit, tables.sums)
            if state < states:
                for lane in range(lanes):
                    margin[lane] += row[lane]
    _finish(problem, tables.counts[cells * lanes : (cells + 1) * lanes])
    if problem.settings.score == BDEU:
        _evidence_to_cost(problem, child, cells)
    return starred


@kernel
def count_table(problem: Problem, child: int, parents: np.ndarray, size: int) -> int:
    rows, tables = problem.rows, problem.tables
    lanes, counts, picked = len(tables.lane_totals), tables.counts, tables.picked
    cell = tables.cell[: problem.settings.rows]
    cells = assign_cells(problem.variables, rows.codes, child, parents, size, cell)
    for at in range((cells + 1) * lanes):
        counts[at] = 0
    # The fullest cell is not counted: it is what the others leave of the totals.
    fullest, stride = 0, 1 + len(cell) // _GLANCE
    for row in range(0, len(cell), stride):
        counts[cell[row] * lanes] += 1
        if counts[cell[row] * lanes] > counts[fullest * lanes]:
            fullest = cell[row]
    for row in range(0, len(cell), stride):
        counts[cell[row] * lanes] = 0
    found = np.uint64(0)
    for row in range(len(cell)):
        picked[found] = row
        found += np.uint64(cell[row] != fullest)
    for at in range(np.int64(found)):
        chosen = picked[at]
        start, weight, bits = cell[chosen] * lanes, rows.counts[chosen], rows.bits[chosen]
        for word in range(len(bits)):
            add_where_set(counts, start + word * LANES, bits[word], weight)
    rest = counts[fullest * lanes : (fullest + 1) * lanes]
    for lane in range(lanes):
        rest[lane] = tables.lane_totals[lane]
    for other in range(cells + 1):
        counted = counts[other * lanes : (other + 1) * lanes]
        if other != fullest and counted[0]:
            for lane in range(lanes):
                rest[lane] -= counted[lane]
    return cells


@kernel
def _x_log_x(count: int, table: np.ndarray) -> float:
    return table[np.uint32(count)] if count < len(table) else count * math.log(count)


@kernel
def _observed(variables: Variables, row: np.ndarray, candidate: int) -> int:
    total = np.int64(row[0])
    for code in range(variables.states[candidate], variables.codes[candidate]):
        total -= row[variables.lane[candidate] + code - 1]
    return total  # type: ignore[return-value]


@kernel
def _add_likelihood(variables: Variables, row: np.ndarray, sign: float, tables: Tables) -> None:
    """Both with and without a candidate, only the rows where it is observed are used.

    The lanes' own terms are kept by lane, and given to their candidates once the table is done.
    """
    table, running, fit, total = tables.x_log_x, tables.running, tables.sums[FIT], 0
    for lane in range(len(row)):
        running[lane] = total
        total += row[lane]
        tables.lane_terms[lane] += sign * _x_log_x(row[lane], table)
    running[len(row)] = total
    for candidate in range(len(fit)):
        first = np.uint64(variables.lane[candidate])
        gaps = first + np.uint64(variables.states[candidate] - 1)
        end = first + np.uint64(variables.codes[candidate] - 1)
        rest, observed = row[0] - running[end] + running[first], row[0] - running[end] + running[gaps]
        fit[candidate] += sign * (_x_log_x(rest, table) - _x_log_x(observed, table))


@kernel
def _evidence(count: float, prior: float) -> float:
    return math.lgamma(prior + count) - math.lgamma(prior) if count else 0.0


@kernel
def _add_evidence(
    variables: Variables, row: np.ndarray, sign: float, prior: float, unit: float, sums: np.ndarray
) -> None:
    whole = _evidence(row[0] * unit, prior)
    sums[FAMILY, OWN_COST] += sign * (row[0] * unit * math.log(row[0] * unit) - whole)
    for candidate in range(len(variables.states)):
        states, rest = variables.states[candidate], _observed(variables, row, candidate)
        change = -whole if rest == row[0] else -_evidence(rest * unit, prior)
        for at in range(variables.lane[candidate], variables.lane[candidate] + states - 1):
            change += _evidence(row[at] * unit, prior / states)
            rest -= row[at]
        sums[COST, candidate] += sign * (change + _evidence(rest * unit, prior / states))


@kernel
def _evidence_to_cost(problem: Problem, child: int, cells: int) -> None:
    """BDeu's cost is the Occam factor: the maximum likelihood less the marginal likelihood."""
    sums, lanes, states = (
        problem.tables.sums,
        len(problem.tables.lane_totals),
        problem.variables.states[child],
    )
    for candidate in range(sums.shape[1]):
        sums[COST, candidate] = sums[FIT, candidate] - sums[COST, candidate]
    # What the child would cost with no parents is not its parents' cost.
    total = 0.0
    for state in range(states):
        count = 0.0
        for cell in range(state, cells, states):
            count += problem.tables.counts[cell * lanes] * problem.settings.unit
        if count:
            sums[FAMILY, OWN_COST] -= count * math.log(count) - _evidence(count, 1 / states)
        total += count
    if total:
        sums[FAMILY, OWN_COST] += total * math.log(total) - _evidence(total, 1.0)


@kernel
def _finish(problem: Problem, left_out: np.ndarray) -> None:
    variables, tables, sums = problem.variables, problem.tables, problem.tables.sums
    for lane in range(len(left_out)):
        left_out[lane] = tables.lane_totals[lane] - left_out[lane]
    kept = left_out
    sums[FAMILY, KEPT] = kept[0]
    for candidate in range(len(variables.states)):
        lane = variables.lane[candidate] - 1
        for code in range(1, variables.states[candidate]):
            sums[FIT, candidate] += tables.lane_terms[lane + code]
        sums[FIT, candidate] *= problem.settings.unit
        sums[SEEN, candidate] = _observed(variables, kept, candidate)
        if variables.codes[candidate] > variables.strata[candidate]:
            sums[MISSED, candidate] = kept[lane + variables.strata[candidate]]

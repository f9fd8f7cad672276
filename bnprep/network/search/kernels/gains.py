"""The gain in score from each possible extra parent of a family, computed once and remembered."""

import math
from collections.abc import Callable

import numpy as np

from bnprep.network.search.kernels.cells import has_filtered_parent
from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.discrete import count_table, measure_discrete
from bnprep.network.search.kernels.gaussian import block_size, measure_group, sum_products
from bnprep.network.search.kernels.state import (
    BDEU,
    COST,
    FAMILY,
    FIT,
    IMPOSSIBLE,
    KEPT,
    MDL,
    MISSED,
    OWN_COST,
    SEEN,
    Memory,
    Problem,
)

_LEAST_SHARE = 0.2  # of the child's rows, that a family of several parents must keep
_MOST_SCALE = 4.0


@kernel
def recall(memory: Memory, key: np.uint64) -> int:
    """The slot that holds a family's gains or, if none does, minus one less its place in the table."""
    mask = np.uint64(len(memory.keys) - 1)
    place = key & mask
    while memory.keys[place]:
        if memory.keys[place] == key:
            return memory.slots[place]
        place = (place + np.uint64(1)) & mask
    return -1 - np.int64(place)  # type: ignore[return-value]


@kernel
def forget(memory: Memory) -> None:
    for place in range(len(memory.keys)):
        memory.keys[place] = 0
    memory.used[0] = 0


Learn = Callable[[Problem, Memory, np.uint64, int, np.ndarray, int], int]


def learn(problem: Problem, memory: Memory, key: np.uint64, child: int, parents: np.ndarray, size: int) -> int:
    """Compute the gains of a family that `recall` lacks, and return their slot, which is good until the next call."""
    if memory.used[0] == len(memory.gains):
        forget(memory)
    slot, place = memory.used[0], -1 - recall(memory, key)
    memory.used[0] += 1
    memory.keys[place], memory.slots[place] = key, slot
    gains, ranked = memory.gains[slot], memory.ranked[slot]
    for candidate in range(len(gains)):
        gains[candidate] = IMPOSSIBLE
    if size < problem.settings.max_parents and _has_room(problem, child, parents, size):
        sums = problem.tables.sums
        for kind in range(sums.shape[0]):
            for candidate in range(sums.shape[1]):
                sums[kind, candidate] = 0
        if problem.variables.column[child]:
            groups, terms = sum_products(problem, child, parents, size)
            starred = 0
            for group in range(groups):
                if measure_group(problem, child, terms, group):
                    starred += has_filtered_parent(problem.variables, parents, size, group)
        else:
            cells = count_table(problem, child, parents, size)
            starred = measure_discrete(problem, child, parents, size, cells)
        _net_gains(problem, child, parents, size, starred, gains)
    count = 0
    for candidate in range(len(gains)):
        if gains[candidate] > problem.settings.tolerance and problem.rules.allowed[candidate, child]:
            at = count
            while at and gains[ranked[at - 1]] < gains[candidate] - problem.settings.tolerance:
                ranked[at] = ranked[at - 1]
                at -= 1
            ranked[at] = candidate
            count += 1
    ranked[count] = -1
    return slot


@kernel
def _has_room(problem: Problem, child: int, parents: np.ndarray, size: int) -> bool:
    """Whether the scratch space holds this family's tables for every candidate."""
    variables, tables = problem.variables, problem.tables
    cells, terms, lanes = variables.states[child], 2, len(tables.lane_totals)
    for at in range(size):
        cells *= variables.strata[parents[at]]
        terms += variables.column[parents[at]] > 0
    if variables.column[child]:
        return (cells + 1) * block_size(terms, problem.rows.values.shape[1], lanes) <= len(tables.moments)
    return (cells + 2) * lanes <= len(tables.counts)


@kernel
def _net_gains(problem: Problem, child: int, parents: np.ndarray, size: int, starred: int, gains: np.ndarray) -> None:
    """Set what each candidate costs against what it explains."""
    variables, settings, sums = problem.variables, problem.settings, problem.tables.sums
    count, continuous = len(gains), variables.column[child] > 0
    groups, cells, slopes, coefficients = 1.0, variables.states[child], 0, 0.0
    for at in range(size):
        groups *= variables.states[parents[at]]
        cells *= variables.strata[parents[at]]
        slopes += variables.column[parents[at]] > 0
        coefficients += problem.rules.coefficient[parents[at], child]
    groups += starred
    per_parameter = max(math.log(settings.total), 0.0) / 2
    alone = 2 if continuous else variables.states[child] - 1
    own_cost = sums[FAMILY, OWN_COST] if settings.score == BDEU else (groups * (alone + slopes) - alone) * per_parameter
    naming = 0.0
    if settings.score == MDL:
        own_cost += math.lgamma(count + 1.0) - math.lgamma(size + 1.0) - math.lgamma(count - size + 1.0)
        naming = math.log((count - size) / (size + 1))
    child_rows, child_missed = _child_rows(problem, child)
    kept = sums[FAMILY, KEPT]

    for candidate in range(count):
        is_slope = variables.column[candidate] > 0
        seen, missed = sums[SEEN, candidate], sums[MISSED, candidate]
        if cells * variables.strata[candidate] > settings.max_cells or (is_slope and not continuous):
            continue
        if settings.score != BDEU:
            added = groups if is_slope else groups * (variables.states[candidate] - 1) * (alone + slopes)
            sums[COST, candidate] = added * per_parameter + naming
        # A family's cost is weighted by the mean coefficient of its arcs.
        mean = (coefficients + problem.rules.coefficient[candidate, child]) / (size + 1)
        cost = mean * sums[COST, candidate] + ((mean - coefficients / size) * own_cost if size else 0.0)
        # Missing cells hide evidence, which is scaled back up; filtered cells have none to hide.
        scale = 1.0
        if seen > 0.5:
            scale = min((child_rows + child_missed) / kept * (seen + missed) / seen, _MOST_SCALE)
        gains[candidate] = scale * (sums[FIT, candidate] - cost)
        # A parent that would leave the others too few rows to be judged on is not worth adding.
        if seen < 0.5 or (size > 0 and kept - missed < _LEAST_SHARE * child_rows):
            gains[candidate] = min(gains[candidate], 0.0)
        sums[FIT, candidate] *= scale
        sums[COST, candidate] *= scale
    gains[child] = IMPOSSIBLE
    for at in range(size):
        gains[parents[at]] = IMPOSSIBLE


@kernel
def _child_rows(problem: Problem, child: int) -> tuple[float, float]:
    """The counts where the child is observed, and where it is missing."""
    variables, totals = problem.variables, problem.tables.lane_totals
    observed, missed = float(totals[0]), 0.0
    for code in range(variables.states[child], variables.codes[child]):
        observed -= totals[variables.lane[child] + code - 1]
        if code == variables.strata[child]:
            missed = totals[variables.lane[child] + code - 1]
    return observed, missed

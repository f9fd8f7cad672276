"""The log-likelihood that each candidate adds to a discrete child.

A table's log-likelihood is the sum of n ln n over its cells, less the same sum over its groups. A candidate splits
every cell and group by its own states. Both with and without it, only the rows where it is observed are used.
"""

import math

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.state import Counting, Family, Problem, Variables
from bnprep.network.search.kernels.tables import (
    cell_counts,
    count_missing,
    count_observed,
    count_occupied,
    count_table,
    has_filtered_parent,
    lane_of,
    sum_group,
)
from bnprep.network.search.kernels.vectors import fill


@kernel
def measure_discrete(problem: Problem, child: int, parents: np.ndarray) -> Family:
    """Count the family, and fill the candidates' `fit`, `observed` and `missing`, which start at zero."""
    variables, counting, candidates = problem.variables, problem.counting, problem.candidates
    n_states = variables.n_states[child]
    n_groups, n_filtered_groups = count_table(problem, child, parents) // n_states, 0
    fill(counting.lane_terms, 0.0)
    for group in range(n_groups):
        occupied = count_occupied(counting, group, n_states)
        if occupied:
            n_filtered_groups += has_filtered_parent(variables, parents, group)
        # Where the child has one state only, no candidate has anything to explain.
        if occupied > 1:
            for state in range(n_states):
                counts = cell_counts(counting, group * n_states + state)
                if counts[0]:
                    _add_split(variables, counting, counts, 1.0, candidates.fit)
            sum_group(counting, group, n_states)
            _add_split(variables, counting, counting.margin, -1.0, candidates.fit)

    for candidate in range(len(candidates.fit)):
        for code in range(1, variables.n_states[candidate]):
            candidates.fit[candidate] += counting.lane_terms[lane_of(variables, candidate, code)]
        candidates.fit[candidate] *= problem.settings.unit
        candidates.observed[candidate] = count_observed(variables, counting.kept, candidate)
        candidates.missing[candidate] = count_missing(variables, counting.kept, candidate)
    return Family(child, parents, n_groups, n_filtered_groups, float(counting.kept[0]))


@inlined
def _add_split(variables: Variables, counting: Counting, counts: np.ndarray, sign: float, fit: np.ndarray) -> None:
    """Add `sign` times the change in the sum of n ln n when each candidate splits these counts.

    The terms of the states that have a lane go to `lane_terms`, to be handed to their candidates once at the end.
    """
    known, running_sums, total = counting.x_log_x, counting.running_sums, 0
    for lane in range(len(counts)):
        running_sums[lane] = total
        total += counts[lane]
        counting.lane_terms[lane] += sign * _x_log_x(counts[lane], known)
    running_sums[len(counts)] = total
    for candidate in range(len(fit)):
        # Unsigned indices spare numba its check for negative ones.
        first_lane = np.uint64(variables.first_lane[candidate])
        first_gap_lane = first_lane + np.uint64(variables.n_states[candidate] - 1)
        end_lane = first_lane + np.uint64(variables.n_codes[candidate] - 1)
        in_first_state = counts[0] - running_sums[end_lane] + running_sums[first_lane]
        observed = counts[0] - running_sums[end_lane] + running_sums[first_gap_lane]
        fit[candidate] += sign * (_x_log_x(in_first_state, known) - _x_log_x(observed, known))


@inlined
def _x_log_x(count: int, known: np.ndarray) -> float:
    return known[np.uint32(count)] if count < len(known) else count * math.log(count)

"""One table of a discrete child, taken out of the counts as a list of the groups that have any rows."""

from typing import NamedTuple

import numpy as np

from bnprep.native.marks import kernel
from bnprep.network.search.kernels.lanes import lane_of
from bnprep.network.search.kernels.state import NOBODY, Family, Problem, in_fours
from bnprep.network.search.kernels.vectors import add_fours, fill


class Listed(NamedTuple):
    """The table that `problem.listing` holds. Its *members* are the family's parents and then any candidate."""

    n_lines: int
    width: int  # the child's states, with their padding
    n_members: int
    is_split: bool  # by a candidate


@kernel
def list_table(problem: Problem, family: Family, candidate: int, splits: bool) -> Listed:
    """The table on the rows where the candidate is observed, with or without the candidate as a parent."""
    variables, listing, table = problem.variables, problem.listing, problem.counting.table
    n_states, n_lanes = variables.n_states[family.child], family.n_lanes
    width = in_fours(n_states)
    n_parents, weights, starts = len(family.parents), listing.weights, listing.margin_starts
    n_codes, first_gap, end_code, first_lane = 1, 0, 0, 0
    if candidate != NOBODY:
        first_gap, end_code = variables.n_states[candidate], variables.n_codes[candidate]
        n_codes, first_lane = first_gap if splits else 1, lane_of(problem.counting, candidate, 0)
    starts[0] = 0
    for position in range(n_parents):
        starts[position + 1] = starts[position] + variables.n_strata[family.parents[position]] * width
    starts[n_parents + 1] = starts[n_parents] + n_codes * width
    fill(weights[: family.n_occupied_groups * n_codes * width], 0.0)

    n_lines, line_starts = 0, listing.line_margins[n_parents]
    for place in range(family.n_occupied_groups):
        # Code 0 has no lane, so its line starts with everything, and gives up what the other codes have.
        first_cell, rest, rest_total = listing.groups[place] * n_states * n_lanes, n_lines, 0
        for state in range(n_states):
            cell = first_cell + state * n_lanes
            count = table[np.uint64(cell)]
            for code in range(first_gap, end_code):
                count -= table[np.uint64(cell + first_lane + code)]
            weights[np.uint64(rest * width + state)] = count
            rest_total += count
        n_lines += 1
        for code in range(1, n_codes):
            total, at = 0, np.uint64(n_lines)
            for state in range(n_states):
                count = table[np.uint64(first_cell + state * n_lanes + first_lane + code)]
                weights[np.uint64(n_lines * width + state)] = count
                weights[np.uint64(rest * width + state)] -= count
                total += count
            listing.line_group[at], listing.line_totals[at] = place, total
            line_starts[at] = starts[n_parents] + code * width
            n_lines, rest_total = n_lines + (total > 0), rest_total - total
        listing.line_group[rest], listing.line_totals[rest], line_starts[rest] = place, rest_total, starts[n_parents]

    listed = Listed(n_lines, width, n_parents + splits, splits)
    for position in range(n_parents):
        line_starts, start = listing.line_margins[position], starts[position]
        for line in range(n_lines):
            line_starts[line] = (
                start + width * listing.group_codes[np.uint64(listing.line_group[line] * n_parents + position)]
            )
    fill(listing.margins[: starts[listed.n_members]], 0.0)
    for line in range(n_lines):
        for position in range(listed.n_members):
            add_fours(listing.margins, listing.line_margins[position, line], weights, line * width, width, 1.0)
    return listed

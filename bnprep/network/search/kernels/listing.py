"""One table of a discrete child, taken out of the counts as a list of the groups that have any rows."""

from typing import NamedTuple

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel, view
from bnprep.network.search.kernels.state import Family, Listing, Problem
from bnprep.network.search.kernels.tables import cell_counts, cell_total, count_observed, lane_of, prior_shares
from bnprep.network.search.kernels.vectors import fill

NOBODY = -1


class Listed(NamedTuple):
    """The table that `problem.listing` holds. Its *members* are the family's parents and then any candidate."""

    n_lines: int
    n_states: int
    parents: np.ndarray
    candidate: int  # the one that splits the groups, or `NOBODY`


@kernel
def list_groups(problem: Problem, family: Family) -> int:
    """Note the groups that have any rows, and return their number. Fits start from the shares of the child."""
    variables, listing, n_parents = problem.variables, problem.listing, len(family.parents)
    n_states, n_listed = variables.n_states[family.child], 0
    for group in range(family.n_groups):
        total = 0
        for state in range(n_states):
            total += cell_total(problem.counting, group * n_states + state)
            listing.group_chances[n_listed * n_states + state] = prior_shares(variables, family.child)[state]
        if not total:
            continue
        share, rest = 1.0, np.uint32(group)
        for position, parent in enumerate(family.parents):
            n_strata = np.uint32(variables.n_strata[parent])
            listing.group_codes[n_listed * n_parents + position] = code = rest % n_strata
            share *= prior_shares(variables, parent)[code]
            rest //= n_strata
        listing.groups[n_listed], listing.group_shares[n_listed] = group, share
        n_listed += 1
    return n_listed


@kernel
def list_table(problem: Problem, family: Family, n_groups: int, candidate: int, splits: bool, unit: float) -> Listed:
    """The table on the rows where the candidate is observed, with or without the candidate as a parent."""
    variables, listing, table = problem.variables, problem.listing, problem.counting.table
    n_states, n_lanes, n_lines = variables.n_states[family.child], len(problem.counting.margin), 0
    n_codes, first_lane = variables.n_states[candidate] if splits else 1, lane_of(variables, candidate, 1)
    has_gaps = candidate != NOBODY and variables.n_codes[candidate] > variables.n_states[candidate]
    weights, shares = listing.weights, prior_shares(variables, candidate if splits else family.child)
    for place in range(n_groups):
        first_cell = listing.groups[place] * n_states
        # Code 0 has no lane, so its line starts with everything, and gives up what the other codes have.
        rest = n_lines * n_states
        for state in range(n_states):
            whole = table[np.uint64((first_cell + state) * n_lanes)]
            if has_gaps:
                whole = count_observed(variables, cell_counts(problem.counting, first_cell + state), candidate)
            weights[np.uint64(rest + state)] = whole
        n_lines += 1
        for code in range(1, n_codes):
            total = 0
            for state in range(n_states):
                count = table[np.uint64((first_cell + state) * n_lanes + first_lane + code - 1)]
                weights[np.uint64(n_lines * n_states + state)] = count * unit
                weights[np.uint64(rest + state)] -= count
                total += count
            _describe_line(listing, n_lines, place, code, shares[code], total * unit)
            n_lines += total > 0
        rest_total = 0.0
        for state in range(n_states):
            weights[np.uint64(rest + state)] *= unit
            rest_total += weights[np.uint64(rest + state)]
        _describe_line(listing, rest // n_states, place, 0, shares[0] if splits else 1.0, rest_total)
    return Listed(n_lines, n_states, family.parents, candidate if splits else NOBODY)


@inlined
def _describe_line(listing: Listing, line: int, place: int, code: int, share: float, total: float) -> None:
    at = np.uint64(line)
    listing.line_group[at], listing.line_code[at] = place, code
    listing.line_shares[at], listing.line_totals[at] = listing.group_shares[place] * share, total


@inlined
def member_at(listed: Listed, position: int) -> int:
    return listed.parents[position] if position < len(listed.parents) else listed.candidate


@inlined
def code_in_line(listing: Listing, listed: Listed, line: int, position: int) -> int:
    """Of the member at that position."""
    n_parents = len(listed.parents)
    if position == n_parents:
        return listing.line_code[np.uint64(line)]
    return listing.group_codes[np.uint64(listing.line_group[np.uint64(line)] * n_parents + position)]


@kernel
def add_up(listing: Listing, listed: Listed, cells: np.ndarray, position: int, margin: np.ndarray) -> None:
    """Fill `margin`, which is codes by states, with the cells' sums by the code of one member."""
    n_states = listed.n_states
    fill(margin, 0.0)
    for line in range(listed.n_lines):
        start = code_in_line(listing, listed, line, position) * n_states
        for state in range(n_states):
            margin[np.uint64(start + state)] += cells[np.uint64(line * n_states + state)]


@view
def margin_of(problem: Problem, listed: Listed, position: int, room: np.ndarray) -> np.ndarray:
    """As much of `room` as that member's margin takes."""
    return room[: problem.variables.n_strata[member_at(listed, position)] * listed.n_states]

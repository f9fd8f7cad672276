"""The log-likelihood that each candidate adds to a discrete child.

A table's log-likelihood is the sum of n ln n over its cells, less the same sum over its groups. A candidate splits
every cell and group by its own states. Both with and without it, only the rows where it is observed are used.
"""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.cells import add_line
from bnprep.network.search.kernels.lanes import count_words, lane_of, number_lanes, seen_as
from bnprep.network.search.kernels.merging import count_table
from bnprep.network.search.kernels.state import LANES, NOBODY, Family, Problem
from bnprep.network.search.kernels.terms import likelihood, list_terms, pad_lines, turn_lines, with_parents
from bnprep.network.search.kernels.vectors import fill


@kernel
def measure_discrete(
    problem: Problem, child: int, parents: np.ndarray, allowed: np.ndarray, nodes: np.ndarray
) -> Family:
    """Count the family, and fill the `fit`, `observed` and `missing` of these candidates."""
    variables, counting, candidates, terms = problem.variables, problem.counting, problem.candidates, problem.terms
    n_lanes = count_words(number_lanes(problem, child, allowed)) * LANES
    family = _list_lines(
        problem, child, parents, nodes, n_lanes, count_table(problem, child, parents, allowed, n_lanes)
    )
    turn_lines(problem, family)
    lines, all_kept = with_parents(problem, family), counting.table[terms.starts[variables.n_states[child]] :]
    on_all_rows = likelihood(terms, list_terms(problem, lines, NOBODY, False))
    for node in nodes:
        candidate, observed, missing = seen_as(variables, node, child), all_kept[0], 0
        for code in range(variables.n_states[candidate], variables.n_codes[candidate]):
            gaps = all_kept[lane_of(counting, candidate, code)]
            observed -= gaps
            missing = gaps if code == variables.n_strata[candidate] else missing
        candidates.observed[node], candidates.missing[node] = observed, missing
        without = on_all_rows
        if observed < all_kept[0]:
            without = likelihood(terms, list_terms(problem, lines, candidate, False))
        gained = likelihood(terms, list_terms(problem, lines, candidate, True)) - without
        candidates.fit[node] = gained * problem.settings.unit
    return family


@inlined
def _list_lines(
    problem: Problem, child: int, parents: np.ndarray, nodes: np.ndarray, n_lanes: int, n_cells: int
) -> Family:
    """Add the cells up by state and by group, in further lines of the table, and list the lines that have rows."""
    variables, table, terms, listing = problem.variables, problem.counting.table, problem.terms, problem.listing
    n_states, child_shares = variables.n_states[child], variables.shares[child]
    first_sum, n_occupied, n_filtered = n_cells + 1, 0, 0
    # The line of the rows that were left out is emptied, to serve as padding.
    fill(table[n_cells * n_lanes : (first_sum + n_states + 1) * n_lanes], 0)
    n_lines = pad_lines(terms, n_states + 1, n_cells * n_lanes)
    for group in range(n_cells // n_states):
        total = 0
        for cell in range(group * n_states, (group + 1) * n_states):
            total += table[np.uint64(cell * n_lanes)]
        if not total:
            continue
        share, rest, is_filtered = 1.0, np.uint32(group), False
        for position in range(len(parents)):
            parent = parents[position]
            n_strata = np.uint32(variables.n_strata[parent])
            listing.group_codes[n_occupied * len(parents) + position] = code = rest % n_strata
            share *= variables.shares[parent, code]
            is_filtered |= code == variables.n_states[parent]
            rest //= n_strata
        own_sum = first_sum + n_states + 1 + n_occupied
        fill(table[own_sum * n_lanes : (own_sum + 1) * n_lanes], 0)
        for state in range(n_states):
            cell = group * n_states + state
            if table[np.uint64(cell * n_lanes)]:
                add_line(table, own_sum, table, cell, n_lanes, 1)
                add_line(table, first_sum + state, table, cell, n_lanes, 1)
                terms.starts[n_lines], terms.line_shares[n_lines] = cell * n_lanes, share * child_shares[state]
                n_lines += 1
        terms.starts[n_lines], terms.line_shares[n_lines] = own_sum * n_lanes, -share
        listing.groups[n_occupied] = group
        n_lines, n_occupied, n_filtered = n_lines + 1, n_occupied + 1, n_filtered + is_filtered
    for state in range(n_states):
        add_line(table, first_sum + n_states, table, first_sum + state, n_lanes, 1)
        terms.starts[state], terms.line_shares[state] = (first_sum + state) * n_lanes, child_shares[state]
    terms.starts[n_states], terms.line_shares[n_states] = (first_sum + n_states) * n_lanes, -1.0
    n_lines = pad_lines(terms, n_lines, n_cells * n_lanes)
    kept = float(table[terms.starts[n_states]])
    return Family(child, parents, nodes, n_lanes, n_cells // n_states, n_occupied, n_filtered, n_lines, kept)

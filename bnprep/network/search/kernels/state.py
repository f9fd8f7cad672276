"""The arrays that kernels work on, each with its type and shape. `workspace.py` allocates them.

A variable's *codes* are its observed states, the commonest first, then filtered and missing if it has them.
A continuous variable has a single observed state. While it is a candidate, each code but the first has a
*lane*: one bit in a row, and one counter in a table. Lane 0 is set in every row, so the first code's count is what the
others leave.

A *family* is a child and its parents, and a *candidate* is a variable that might become one more parent.
A *group* is one configuration of the discrete parents, and a *cell* is a group together with a state of the child.
The *variables* are the nodes, followed by any binned *twins* of measurements, which only categories have as parents.
A *line* is the counts of some set of rows, such as a cell or a group.
A *count* is a weight in whole units (`Settings.unit`), so that tables add and subtract exactly.
"""

from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.native.marks import inlined

LANES = 16  # in one word of a row's bits
ROWS_AT_ONCE = 32  # have their bits moved together, so arrays of rows are padded to a multiple of that
WORDS_AT_ONCE = 6  # are counted in one pass over the rows
LINES_AT_ONCE = 8  # have their terms listed together, so lists of lines are padded to a multiple of that
IMPOSSIBLE = -1e300  # the gain from a parent that cannot be added
JOINING_BONUS = 1e6  # for an edge that is required in either direction
NOBODY = -1
TABU_PATIENCE = 20  # arc moves past the best network
TAKE_ROWS, SCORE, SURVEY, ORDER, ARC_MOVES = range(5)  # the jobs that `entry.run` does


class Variables(NamedTuple):
    n_states: np.ndarray  # int64 (variables): observed states
    n_strata: np.ndarray  # int64 (variables): those, plus filtered: a parent's codes in the rows that count
    n_codes: np.ndarray  # int64 (variables): those, plus missing
    first_bit: np.ndarray  # int64 (variables): the bit of its code 1 in `Counting.all_bits`
    column: np.ndarray  # int64 (variables): the column in `Rows.values`; 0 for a discrete variable
    least_variance: np.ndarray  # float64 (variables): what the rounding of a continuous variable alone would give
    shares: np.ndarray  # float64 (variables, codes): each state's `prior_share`, and 1 for a gap
    binned: np.ndarray  # int64 (nodes): the node's twin, or the node itself if it has none


class Rows(NamedTuple):
    codes: np.ndarray  # uint8 (variables, rows)
    values: np.ndarray  # float64 (rows, columns): standardised, with 0 in gaps; column 0 is all ones
    counts: np.ndarray  # int32 (rows)


class Totals(NamedTuple):
    """Weighted sums over all rows."""

    by_code: np.ndarray  # int32 (variables, codes): the count of each code but the first
    observed: np.ndarray  # float64 (variables): the count of the rows where it has no gap
    applies: np.ndarray  # float64 (variables): the count of those where it is not filtered
    products: np.ndarray  # float64 (columns, columns)


class Settings(NamedTuple):
    """All that differs from job to job, apart from what is in the arrays."""

    job: int
    restarts: int  # of `ORDER`
    patience: int  # of the arc moves, which also finish `ORDER`
    score: int  # its position in `SCORES`
    n_rows: int  # those with any weight, which are the first in `Problem.rows`
    n_node_lanes: int  # if every node were a candidate, and no twin
    total_count: int  # of those rows
    unit: float  # the weight of one count
    total_weight: float
    max_parents: int
    max_cells: int
    is_searching: bool  # if so, a gain that is surely negative need not be exact
    is_rough: bool  # if so, no gain need be exact, as long as the promising candidates come first
    offers_additive: bool  # only in a search's last phase, and only under `auto`
    arc_charge: float  # what `auto` charges for any arc
    imaginary_rows: float  # BDeu's
    tolerance: float  # gains this close are equal


class Rules(NamedTuple):
    allowed: np.ndarray  # bool (from, to)
    required: np.ndarray  # bool (from, to)
    before: np.ndarray  # bool (from, to): the first may never descend from the second; transitively closed
    coefficient: np.ndarray  # float64 (from, to): what the arc's cost is multiplied by
    design_effect: np.ndarray  # float64 (node, node): how many rows are worth an independent one, for that pair
    joined: np.ndarray  # bool (node, node): an arc is required, in either direction


class Counting(NamedTuple):
    """Scratch space for counting one family."""

    parents: np.ndarray  # int64 (most parents + 1): the parents as the child sees them, twins included
    with_lanes: np.ndarray  # int64 (nodes): room to list those that have lanes
    first_lane: np.ndarray  # int64 (variables): the lane of a candidate's code 1
    lane_totals: np.ndarray  # int32 (lanes): the count of all rows in each lane
    all_bits: np.ndarray  # uint16 (words, rows): a bit for each code but the first, of every variable
    bits: np.ndarray  # uint16 (words, rows): those of the candidates, moved to their lanes
    bits_key: np.ndarray  # uint64 (1): a hash of the variables that those lanes belong to, or 0
    cell_of_row: np.ndarray  # int32 (rows): one past the last cell for a row that is left out
    table: np.ndarray  # int32 (lines, lanes), flat: a line for each cell, one for the rows left out, and then sums


class Merging(NamedTuple):
    """For each discrete child, the family that was last counted from the rows: see `merging.py`."""

    n_asked: np.ndarray  # int64 (child, variable): how often it has been a parent, in this replicate or earlier ones
    listed: np.ndarray  # int64 (most parents + 1): room to list one child's members
    members: np.ndarray  # bool (child, variable): that family's parents, and any others that its lines tell apart
    first_line: np.ndarray  # int64 (nodes): where its lines start in `examples`
    first_counter: np.ndarray  # int64 (nodes): and in `counters`
    n_lines: np.ndarray  # int64 (nodes): 0 if there is no such family
    lanes_key: np.ndarray  # uint64 (nodes): a hash of the variables that had lanes
    used: np.ndarray  # int64 (2): the lines, and the counters, that are in use
    examples: np.ndarray  # uint32 (lines): one of the rows in each line
    counters: np.ndarray  # int32 (lines, lanes), flat
    line_of_cell: np.ndarray  # int32 (cells + 1): in the present pass; `NOBODY` until the cell has a row
    first_rows: np.ndarray  # uint32 (lines): the `examples` of that pass, until it is known where they go
    listed_rows: np.ndarray  # uint32 (rows): those that it counts
    listed_lines: np.ndarray  # uint32 (rows): and their lines
    sums: np.ndarray  # int32 (lines, lanes), flat: room for the counts of a few words at a time
    line_codes: np.ndarray  # uint8 (variables, rows): room for the codes of one family's `examples`


class Terms(NamedTuple):
    """Scratch space for scores that are a sum over a table's cells, less a sum over its groups: see `terms.py`."""

    starts: np.ndarray  # uint32 (lines): where each line with any rows starts in `Counting.table`
    line_shares: np.ndarray  # float64 (lines): the product of its members' `Variables.shares`; negative for a group
    by_lane: np.ndarray  # int32 (lanes, lines), flat: those lines' counts, turned so that each lane's are together
    counts: np.ndarray  # float64 (terms): the count of each term
    shares: np.ndarray  # float64 (terms): and its signed share


class Listing(NamedTuple):
    """Scratch space for the additive model of one table, as a list of *lines*: its groups that have any rows.

    `listing.py` lists the family's own table, or that table split by one candidate. `additive.py` fits the model.
    The child's states are padded with empty ones to a multiple of four.
    """

    groups: np.ndarray  # int64 (lines): the family's own groups that have any rows
    group_codes: np.ndarray  # uint8 (lines, parents), flat: for each of those, its parents' codes
    group_chances: np.ndarray  # float64 (lines, states), flat: and where a fit of the child's distribution starts
    line_group: np.ndarray  # uint32 (lines): each line's place in those three arrays
    line_margins: np.ndarray  # uint32 (members, lines): where each line is added up in `margins`
    line_totals: np.ndarray  # float64 (lines): the count of each
    weights: np.ndarray  # float64 (lines, states), flat: the count of each cell
    expected: np.ndarray  # float64 (lines, states), flat: the same, as the additive model has it
    margin_starts: np.ndarray  # int64 (members + 1): where each member's margin starts in the next three arrays
    margins: np.ndarray  # float64 (all members' codes, states), flat: `weights`, added up by one member's codes
    expected_margins: np.ndarray  # float64, likewise: `expected`, added up
    factors: np.ndarray  # float64, likewise: what would bring those to `margins`
    pooled: np.ndarray  # float64 (states, lanes): what `group_chances` expect of the counts in all groups


class Regression(NamedTuple):
    """Scratch space for a continuous child. `gaussian.py` says what terms, moments and factors are."""

    columns: np.ndarray  # int64 (terms + columns): those of `Rows.values` in use: the terms', then the candidates'
    row_values: np.ndarray  # float64 (terms + columns): one row's values in those
    products: np.ndarray  # float64 (groups + 1, terms, columns), flat: weighted sums of a term times a column
    squares: np.ndarray  # float64 (groups + 1, columns), flat: weighted sums of squares
    lane_moments: np.ndarray  # float64 (groups, lanes, moments), flat: of the rows that set each lane
    row_moments: np.ndarray  # float64 (moments): of one row
    group_moments: np.ndarray  # float64 (moments): of one group
    rest_moments: np.ndarray  # float64 (moments): of that group, less the lanes taken out so far
    pooled_moments: np.ndarray  # float64 (moments): of a candidate's categories that are large enough
    group_factor: np.ndarray  # float64 (moments): the factor of `group_moments`
    part_factor: np.ndarray  # float64 (moments): the factor of some part of the group
    partial_products: np.ndarray  # float64 (terms, columns): `products`, with the earlier terms regressed out
    partial_squares: np.ndarray  # float64 (columns): `squares`, with the parents regressed out


class Candidates(NamedTuple):
    """What `gains.weigh_candidates` finds out about each candidate. Every array but the first is float64 (nodes)."""

    nodes: np.ndarray  # int64 (nodes): room to list the candidates
    fit: np.ndarray  # the log-likelihood that it adds, on the rows where it is observed
    cost: np.ndarray  # what the score charges for it
    observed: np.ndarray  # the count of the family's rows where it is observed
    missing: np.ndarray  # the count of those where it is missing
    scale: np.ndarray  # what makes up for the rows lost to missing cells
    gain: np.ndarray  # the scaled fit less the scaled and weighted cost, or `IMPOSSIBLE`


class Problem(NamedTuple):
    settings: Settings  # first, so that the rest is packed only once
    variables: Variables
    rows: Rows
    totals: Totals
    rules: Rules
    counting: Counting
    merging: Merging
    terms: Terms
    listing: Listing
    regression: Regression
    candidates: Candidates


class Family(NamedTuple):
    """A family that has just been counted, as a score sees it."""

    child: int
    parents: np.ndarray  # int64 (parents): as the child sees them
    candidates: np.ndarray  # int64 (candidates): as nodes
    n_lanes: int  # those that were counted
    n_groups: int  # empty ones and those with a filtered parent included
    n_occupied_groups: int  # of a discrete child
    n_filtered_groups: int  # those that have a filtered parent and are not empty
    n_lines: int  # of a discrete child, in `Terms.starts`
    kept: float  # the count of the rows where the child is observed and no parent is missing


class Memory(NamedTuple):
    """A hash table from a family to its candidates' gains. A family's key is the XOR of its members' keys."""

    member_keys: np.ndarray  # uint64 (child, member): random; the diagonal is for the child itself
    bucket_keys: np.ndarray  # uint64 (buckets): a family's key, or 0 in a free bucket
    bucket_slots: np.ndarray  # int32 (buckets): that family's row in the next two arrays
    gains: np.ndarray  # float64 (slots, nodes)
    ranked: np.ndarray  # int16 (slots, nodes): the candidates that gain, best first, and then -1
    n_used: np.ndarray  # int64 (1): the slots in use
    single_keys: np.ndarray  # uint64 (buckets): the key of a family with one candidate that was weighed alone
    single_gains: np.ndarray  # float64 (buckets): its gain
    trail_keys: np.ndarray  # uint64 (changes): the families that one refit has passed through
    trail_gains: np.ndarray  # float64 (changes): what it had gained at each


# A node's parents in the order search. `watched` has the bit (`refit.bit`) of every node that could change
# them by moving past the child. Only the first `size` of `parents` count.
PARENT_SET = np.dtype([("size", np.int64), ("watched", np.int64), ("parents", np.int64, limits.PARENTS + 1)])


class Ordering(NamedTuple):
    """The state of the order search."""

    best_order: np.ndarray  # int64 (nodes)
    turns: np.ndarray  # int64 (nodes): the nodes, as they take turns to move in this sweep
    place: np.ndarray  # int64 (nodes): twice each node's position, so that an odd place lies between two nodes
    current: np.ndarray  # PARENT_SET (nodes): under the order as it stands
    trial: np.ndarray  # PARENT_SET (nodes): as they would be after the move that is being tried
    at_best_place: np.ndarray  # PARENT_SET (1): the moving node's, at the best place so far
    random: np.ndarray  # uint64 (1): the state of the generator


class Climbing(NamedTuple):
    """The state of the search by arc moves."""

    toggle_gain: np.ndarray  # float64 (from, to): from adding that arc or, in a climb, deleting it if it is there
    allowed_arcs: np.ndarray  # int64 (arcs, 2): from and to, as `Search.order` ranks them
    ancestors: np.ndarray  # int64 (words, node): a bit for the node itself, and for all that arcs and tiers put first
    tier_ancestors: np.ndarray  # int64 (words, node): the same, by tiers alone
    lone_gain: np.ndarray  # float64 (from, to): after a survey, the gain from that arc in an empty network
    n_gains: np.ndarray  # uint8 (from, to): how often a move of that arc has gained
    visited: np.ndarray  # uint64 (steps): a hash of the network after each step


class Search(NamedTuple):
    arcs: np.ndarray  # bool (from, to): the network as it stands; the start goes in and the result comes out
    best_arcs: np.ndarray  # bool (from, to)
    order: np.ndarray  # int64 (nodes): the order as it stands, which also settles ties between arc moves
    most_complete: np.ndarray  # int64 (nodes): the nodes, those with the fewest gaps first
    parents: np.ndarray  # int64 (most parents + 1): room to list one node's parents
    scored: np.ndarray  # float64 (3): after `SCORE`, what the arcs add to the score, the likelihood and the cost
    stop: np.ndarray  # bool (1): another thread may set it
    ordering: Ordering
    climbing: Climbing


class Workspace(NamedTuple):
    """All that one thread's jobs read and write."""

    problem: Problem
    data: Rows  # every row, with its count in the replicate that `TAKE_ROWS` is to take
    memory: Memory
    search: Search


@inlined
def in_fours(length: int) -> int:
    """Rounded up, as the lines of many arrays are."""
    return (length + 3) & -4


@inlined
def count_moments(n_terms: int) -> int:
    """See `gaussian.py`."""
    return n_terms * (n_terms + 1) // 2 + 1

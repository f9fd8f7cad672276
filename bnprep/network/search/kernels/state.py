"""The arrays that kernels work on, in groups.

A variable's codes are its observed states, the commonest first, then filtered and missing if it has them.
A continuous variable has a single observed state. Each code but the first has a *lane*: one bit in a row,
and one counter in a table. Lane 0 is set in every row, so the first code's count is what the others leave.
"""

from typing import NamedTuple

import numpy as np

LANES = 16  # in one word of a row's bits
BIC, BDEU, MDL = range(3)
SCORE_ONLY, ORDER, ARC_MOVES = range(3)
IMPOSSIBLE = -1e300  # the gain from a parent that cannot be added


class Variables(NamedTuple):
    states: np.ndarray  # observed states
    strata: np.ndarray  # those, plus filtered: the codes that a parent may have in a row that counts
    codes: np.ndarray  # those, plus missing
    lane: np.ndarray  # of code 1
    column: np.ndarray  # in `values`, whose column 0 is all ones; 0 for a discrete variable
    floor: np.ndarray  # the least variance that a continuous variable is credited with


class Rows(NamedTuple):
    codes: np.ndarray  # variables by rows
    bits: np.ndarray  # rows by words
    values: np.ndarray  # rows by columns, standardised, with 0 in gaps
    counts: np.ndarray  # weights as whole numbers, so that tables add and subtract exactly


class Settings(NamedTuple):
    score: int
    rows: int  # those with any weight
    unit: float  # the weight of one count
    total: float  # the weight of all rows
    max_parents: int
    max_cells: int
    tolerance: float  # gains this close are equal


class Rules(NamedTuple):
    """Each matrix is from by to."""

    allowed: np.ndarray
    required: np.ndarray
    before: np.ndarray  # the first may never descend from the second; transitively closed
    coefficient: np.ndarray


class Tables(NamedTuple):
    """Scratch space for one family's pass over the rows."""

    cell: np.ndarray  # of each row
    picked: np.ndarray
    counts: np.ndarray  # cells by lanes
    lane_totals: np.ndarray
    lane_terms: np.ndarray
    running: np.ndarray  # sums along the lanes
    x_log_x: np.ndarray
    gram: np.ndarray  # the values' weighted products, and then their squares
    moments: np.ndarray
    small: np.ndarray  # a few matrices the size of a regression
    sums: np.ndarray  # what a pass finds for each candidate parent: see the rows below


# The likelihood that a candidate adds, what it costs, and the counts where it is observed and missing.
FIT, COST, SEEN, MISSED, FAMILY = range(5)
# The last row is about the family as it stands: what its parents cost, and the counts that it keeps.
OWN_COST, KEPT = range(2)


class Memory(NamedTuple):
    """A hash table from a child and its parents to the gain of each further parent."""

    arc_keys: np.ndarray  # to by from; the diagonal stands for the child itself
    keys: np.ndarray
    slots: np.ndarray
    gains: np.ndarray
    ranked: np.ndarray  # the allowed candidates that gain, best first, ending in -1
    used: np.ndarray  # one number


class Search(NamedTuple):
    arcs: np.ndarray  # from by to: the start, and then the result
    parents: np.ndarray  # the family being scored
    order: np.ndarray  # also settles ties between arc moves
    best_order: np.ndarray
    turn: np.ndarray
    place: np.ndarray
    families: np.ndarray  # of each node; then as they would be after a move; then one spare
    most_complete: np.ndarray  # the nodes, those with the fewest gaps first
    toggles: np.ndarray  # from by to: the gain from adding or deleting that arc
    ancestors: np.ndarray
    best_arcs: np.ndarray
    visited: np.ndarray
    random: np.ndarray  # one number
    stop: np.ndarray  # one flag, which another thread may set


class Problem(NamedTuple):
    variables: Variables
    rows: Rows
    settings: Settings
    rules: Rules
    tables: Tables

"""The rows that gaps are checked on, and what they say about one pair of variables. See `gap_arcs.py`."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from bnprep import limits
from bnprep.network.combinations import combinations
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.stats.information import total_entropy
from bnprep.stats.lost_rows import Association, Parts, plain_and_corrected

LEAST_ROWS = 20  # both complete and not
MOST_LEFT = 0.9  # of an association, if the gaps are to explain it
_MOST_ROWS = 50_000  # an even sample of a longer table
_MOST_INDICATORS = 12  # for one variable; rarer categories go with the commonest
_MOST_STRATIFYING = 2  # variables; more would leave too few rows in a stratum to weigh by
_TREND_SPREAD = 3.0  # more than an indicator has, so that the regression prefers the trend


class GapRows:
    """`data` has its measurements as normal scores, each with a binned twin."""

    def __init__(self, data: Dataset) -> None:
        rows = slice(None, None, math.ceil(data.rows / _MOST_ROWS))
        self._data, self._weights = data, data.row_weights[rows] * rows.step
        self.codes = np.array([variable.codes[rows] for variable in data.variables])
        self.states = np.array([_with_gaps_drawn((one.binned or one).codes[rows]) for one in data.variables])
        self._columns = cache(lambda node: _as_columns(data.variables[node], rows))

    def strata(self, nodes: Sequence[int], rows: np.ndarray) -> np.ndarray:
        return combinations(self.states, nodes, rows).of_row

    def rough_evidence(self, source: int, target: int, given: Sequence[int]) -> float:
        """The log-likelihood that an arc adds between bins, less what chance would."""
        usable = np.flatnonzero((self.codes[source] < GAP_FILTERED) & (self.codes[target] < GAP_FILTERED))
        cell_of_row, rows = combinations(self.states, [source, target, *given], usable)
        cells = self.strata(given, rows), self.states[source][rows], self.states[target][rows]
        shape = [int(own.max(initial=0)) + 1 for own in cells]
        if math.prod(shape) > limits.TABLE_CELLS:
            return 0.0
        counts = np.zeros(shape)
        counts[cells] = np.bincount(cell_of_row)
        freedom = (counts.any(1).sum(1) - 1) @ (counts.any(2).sum(1) - 1)
        return float(total_entropy(counts.sum(1)).sum() - total_entropy(counts.reshape(-1, shape[2])).sum() - freedom)

    def associations(
        self, members: list[int], given: Sequence[int], blank: list[int], pickers: list[int]
    ) -> tuple[Association, Association] | None:
        """Of the first two members, plain and corrected. None if the rows are too few, or it hardly changes."""
        source, target, codes = members[0], members[1], self.codes
        usable = (codes[source] != GAP_FILTERED) & (codes[target] != GAP_FILTERED) & (self._weights > 0)
        usable &= codes[[node for node in members if node not in blank]].max(0, initial=0) != GAP_MISSING
        complete = codes[blank].max(0) != GAP_MISSING
        if min(np.count_nonzero(usable & complete), np.count_nonzero(usable & ~complete)) < LEAST_ROWS:
            return None

        rows, sizes, weights = self._merged(members, np.flatnonzero(usable))
        blocks = [self._columns(node).take(rows, 1) for node in members]
        owner = np.repeat(members, [len(block) for block in blocks])
        beside = [block for node, block in zip(members, blocks) if node not in (*blank, pickers[0])]
        if self._data.variables[pickers[0]].levels and beside:
            blocks.append(_trend(self.strata(pickers[:1], rows), np.vstack(beside), sizes))
            owner = np.append(owner, -1)
        parts = Parts(owner == source, owner == target, *((owner[:, None] == own).any(1) for own in (given, blank)))
        strata, effects = self.strata(pickers[:_MOST_STRATIFYING], rows), self._data.design_effects
        weights /= 1 if effects is None else effects[source, target]
        return plain_and_corrected(np.vstack(blocks).T, parts, complete[rows], strata, weights, MOST_LEFT)

    def _merged(self, members: list[int], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One of each set of rows that agree on the members, with the set's size and its weight."""
        if not all(self._data.variables[node].levels for node in members):
            return rows, np.ones(len(rows)), self._weights[rows]
        sets, examples = combinations(self.codes, members, rows)
        return examples, np.bincount(sets), np.bincount(sets, self._weights[rows])


def _trend(categories: np.ndarray, beside: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """For each row, its category's place on the line that the other columns' means lie closest to.

    A category with no complete row is taken to carry on that trend, as the top bin of a measurement would.
    """
    sizes = np.bincount(categories, repeats)
    sums = np.array([np.bincount(categories, column) for column in beside * repeats])
    means = sums / sizes - sums.sum(1, keepdims=True) / sizes.sum()
    places = np.linalg.svd(means * np.sqrt(sizes), full_matrices=False)[2][0] / np.sqrt(sizes / sizes.sum())
    return _TREND_SPREAD * places[None, categories]


def _with_gaps_drawn(codes: np.ndarray) -> np.ndarray:
    """States from 0, with filtered as one. A missing cell gets a random one: being blank together tells nothing."""
    missing = codes == GAP_MISSING
    states = np.where(codes == GAP_FILTERED, 0, codes + 1).astype(np.uint8)
    if missing.any() and not missing.all():
        states[missing] = np.random.default_rng(0).choice(states[~missing], missing.sum())
    return states


def _as_columns(variable: Variable, rows: slice) -> np.ndarray:
    """Columns by rows: any values, and an indicator for each code but the commonest."""
    codes = variable.codes[rows]
    counts = np.bincount(codes, minlength=256)[:GAP_MISSING]
    marked = np.argsort(-counts, kind="stable")[1 : np.count_nonzero(counts)][:_MOST_INDICATORS]
    values = [] if variable.values is None or variable.levels is not None else [variable.values[rows]]
    return np.array([*values, *(codes == code for code in marked)] or [np.zeros(len(codes))], np.float32)

"""Arcs that only the gaps make.

If `a` is blank according to its child `y`, the rows that have `a` are picked by `y`. In them `a` is related to
every other parent of `y`, as patients in a hospital show diseases together that strike independently.
A *picker* is a variable that predicts another's gaps.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.stats import gaps
from bnprep.stats.information import total_entropy
from bnprep.stats.selection import Association, Parts, plain_and_corrected

_MOST_INDICATORS = 12  # for one variable; rarer categories go with the commonest
_MOST_STRATIFYING = 2  # variables; more would leave too few rows in a stratum to weigh by
_TREND_SPREAD = 3.0  # more than an indicator has, so that the regression prefers the trend
_LEAST_ROWS = 20  # both complete and not
_MOST_ROWS = 50_000  # an even sample of a longer table
_MOST_LEFT = 0.9  # of an association, if the gaps are to explain it
_LEAST_EVIDENCE = 4.0  # in nats: about the least that any score charges for an arc


class GapArc(NamedTuple):
    source: int
    target: int
    blank: list[int]  # the variables whose gaps make it
    according_to: list[int]


class GapCheck:
    """`data` has its measurements as normal scores, each with a binned twin."""

    def __init__(self, data: Dataset) -> None:
        rows = slice(None, None, math.ceil(data.rows / _MOST_ROWS))
        self._data, self._weights = data, data.row_weights[rows] * rows.step
        self._codes = [variable.codes[rows] for variable in data.variables]
        self._states = [_with_gaps_drawn((one.binned or one).codes[rows]) for one in data.variables]
        self._columns = cache(lambda node: _as_columns(data.variables[node], rows))
        self._checked: set[tuple[int, ...]] = set()
        self._information: dict[int, float] = {}  # in nats, that their predictors hold about each variable's gaps
        self.predictors = self._find_predictors()  # of the variables whose gaps have any

    def explained(self, dag: np.ndarray) -> Iterator[GapArc]:
        """The arcs that show in the complete rows, but not once the lost ones are allowed for."""
        joined = dag | dag.T
        for pair in np.argwhere(dag).tolist():
            # A false arc shields the collider that makes it, so a common child may be taken for a parent.
            shared = np.flatnonzero(joined[pair].all(0)).tolist()
            parents = [set(np.flatnonzero(dag[:, node]).tolist()).difference(pair) for node in pair]
            # A neighbour with many gaps is a poor parent, so a complete one may take over its false arc.
            behind = [
                node
                for node in np.flatnonzero(joined[pair].any(0)).tolist()
                if node not in pair and node in self.predictors and self.predictors[node][0] in parents[0] | parents[1]
            ][:1]
            pickers = {other for node in pair + behind for other in self.predictors.get(node, ())}
            givens = {tuple(sorted(own.difference(suspects))) for own in parents for suspects in (shared, pickers)}
            found = (self._explanation(pair[0], pair[1], given, behind, joined) for given in sorted(givens))
            if explanation := next(filter(None, found), None):
                yield explanation

    def _explanation(
        self, source: int, target: int, given: tuple[int, ...], behind: list[int], joined: np.ndarray
    ) -> GapArc | None:
        family = [source, target, *given]
        is_stand_in = not any(node in self.predictors for node in family)
        family += behind if is_stand_in else []
        blank = [node for node in family if node in self.predictors]
        best_first = chain.from_iterable(zip_longest(*(self.predictors[node] for node in blank)))
        pickers = [node for node in dict.fromkeys(best_first) if node is not None and node not in blank]
        outside = [node for node in pickers if node not in family]
        key = (*sorted(family[:2]), *family[2:])
        # Picking rows by one of a pair cannot relate the two.
        if not outside or pickers[0] in (source, target) or key in self._checked:
            return None
        self._checked.add(key)
        # Nor can picking them by a variable that is far from either.
        is_beside = joined[np.ix_(outside, [source, target])]
        if not (is_beside | joined[outside] @ joined[:, [source, target]]).all(1).any():
            return None
        # Picking cannot put more dependence into the rows than it has on them.
        if self._rough_evidence(source, target, given) > sum(self._information[node] for node in blank) / 2:
            return None
        found = self._associations(family + outside, given, blank, pickers)
        is_plain_case = len(outside) == 1 and bool(is_beside.any() if is_stand_in else is_beside.all())
        return GapArc(source, target, blank, outside) if found and _is_explained(*found, is_plain_case) else None

    def _associations(
        self, members: list[int], given: tuple[int, ...], blank: list[int], pickers: list[int]
    ) -> tuple[Association, Association] | None:
        """Of the first two members, plain and corrected. None if the rows are too few, or it hardly changes."""
        source, target, codes = members[0], members[1], self._codes
        usable = (codes[source] != GAP_FILTERED) & (codes[target] != GAP_FILTERED) & (self._weights > 0)
        usable &= np.all([codes[node] != GAP_MISSING for node in members if node not in blank], axis=0)
        complete = np.all([codes[node] != GAP_MISSING for node in blank], axis=0)
        if min(np.count_nonzero(usable & complete), np.count_nonzero(usable & ~complete)) < _LEAST_ROWS:
            return None

        rows, sizes, weights = self._merged(members, np.flatnonzero(usable))
        blocks = [self._columns(node).take(rows, 1) for node in members]
        owner = np.repeat(members, [len(block) for block in blocks])
        beside = [block for node, block in zip(members, blocks) if node not in (*blank, pickers[0])]
        if self._data.variables[pickers[0]].levels and beside:
            blocks.append(_trend(self._strata(pickers[:1], rows), np.vstack(beside), sizes))
            owner = np.append(owner, -1)
        parts = Parts(owner == source, owner == target, *((owner[:, None] == own).any(1) for own in (given, blank)))
        strata, effects = self._strata(pickers[:_MOST_STRATIFYING], rows), self._data.design_effects
        weights /= 1 if effects is None else effects[source, target]
        return plain_and_corrected(np.vstack(blocks).T, parts, complete[rows], strata, weights, _MOST_LEFT)

    def _merged(self, members: list[int], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One of each set of rows that agree on the members, with the set's size and its weight."""
        is_discrete = all(self._data.variables[node].levels for node in members)
        sets = (
            _combinations([self._codes[node].take(rows) for node in members]) if is_discrete else np.arange(len(rows))
        )
        examples = np.empty(sets.max() + 1, int)
        examples[sets] = rows
        return examples, np.bincount(sets), np.bincount(sets, self._weights[rows])

    def _find_predictors(self) -> dict[int, list[int]]:
        gappy = [node for node, codes in enumerate(self._codes) if (codes == GAP_MISSING).sum() >= _LEAST_ROWS]
        if not gappy:
            return {}
        codes = np.array([self._codes[node] for node in gappy])
        found = gaps.predictors(codes == GAP_MISSING, codes != GAP_FILTERED, self._states, gappy, map)
        return {node: self._needed(node, [other for other, _ in own]) for node, own in zip(gappy, found) if own}

    def _needed(self, node: int, best_first: list[int]) -> list[int]:
        """Without the predictors that tell no more than the better ones, as their mere neighbours do."""
        applies = np.flatnonzero(self._codes[node] != GAP_FILTERED)
        missing, needed = self._codes[node][applies] == GAP_MISSING, best_first[:1]

        def cost(predictors: list[int]) -> float:
            strata = self._strata(predictors, applies)
            counts = np.bincount(2 * strata + missing, minlength=2 * strata.max() + 2).reshape(-1, 2)
            return float(total_entropy(counts).sum() + counts.all(1).sum() * math.log(len(missing)) / 2)

        for other in best_first[1:]:
            needed += [other] * (cost([*needed, other]) < cost(needed) - _LEAST_EVIDENCE)
        self._information[node] = cost([]) - cost(needed)
        return needed

    def _rough_evidence(self, source: int, target: int, given: tuple[int, ...]) -> float:
        """The log-likelihood that the arc adds between bins, less what chance would."""
        rows = np.flatnonzero((self._codes[source] < GAP_FILTERED) & (self._codes[target] < GAP_FILTERED))
        groups, first, second = self._strata(given, rows), self._states[source][rows], self._states[target][rows]
        shape = [int(own.max(initial=0)) + 1 for own in (groups, first, second)]
        if math.prod(shape) > limits.TABLE_CELLS:
            return 0.0
        counts = np.bincount(np.ravel_multi_index((groups, first, second), shape), minlength=math.prod(shape))
        counts = counts.reshape(shape)
        freedom = (counts.any(1).sum(1) - 1) @ (counts.any(2).sum(1) - 1)
        return float(total_entropy(counts.sum(1)).sum() - total_entropy(counts.reshape(-1, shape[2])).sum() - freedom)

    def _strata(self, nodes: Sequence[int], rows: np.ndarray) -> np.ndarray:
        return _combinations([self._states[node].take(rows) for node in nodes] or [np.zeros(len(rows), np.uint8)])


def _combinations(columns: list[np.ndarray]) -> np.ndarray:
    """Each row's combination of codes, numbered from 0."""
    keys, n_keys = np.zeros(len(columns[0]), np.int64), 1
    for position, column in enumerate(columns):
        codes = column + np.uint8(2)  # the gap codes wrap round to 0 and 1
        n_codes = int(codes.max(initial=0)) + 1
        keys *= n_codes
        keys += codes
        n_keys *= n_codes
        if n_keys > len(keys) or position == len(columns) - 1:
            numbers = np.cumsum(np.bincount(keys, minlength=1) > 0)
            keys, n_keys = (numbers - 1).take(keys), int(numbers[-1])
    return keys


def _is_explained(plain: Association, corrected: Association, is_plain_case: bool) -> bool:
    """Whether most of the association goes. A borderline arc is left to the replicates.

    Where some kind of row is never complete, the correction is too uncertain to show that. In the plain case, of one
    picker that is joined to both, it is enough that some goes and the rest could be chance.
    """
    if plain.evidence <= _LEAST_EVIDENCE:
        return False
    share_left = corrected.correlation / plain.correlation
    is_precise = corrected.variance < (plain.correlation / 2) ** 2
    could_be_chance = share_left < _MOST_LEFT and corrected.evidence < _LEAST_EVIDENCE
    return (abs(share_left) < 1 / 3 and is_precise) or (is_plain_case and could_be_chance)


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

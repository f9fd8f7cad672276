"""Arcs that only the gaps make.

If `a` is blank according to its child `y`, the rows that have `a` are picked by `y`. In them `a` is related to
every other parent of `y`, as patients in a hospital show diseases together that strike independently.

A *picker* is a variable that predicts another's gaps. For each arc of a trial network, this asks whether a picker is
placed to make it. If so, `gap_rows.py` works out the pair's association had no row been lost, and the arc is put
down to the gaps if little of that is left.
"""

import math
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset
from bnprep.network.gap_rows import LEAST_ROWS, MOST_LEFT, GapRows
from bnprep.stats import gaps
from bnprep.stats.information import total_entropy
from bnprep.stats.lost_rows import Association

_LEAST_EVIDENCE = 4.0  # in nats: about the least that any score charges for an arc


class GapArc(NamedTuple):
    source: int
    target: int
    blank: list[int]  # the variables whose gaps make it
    according_to: list[int]


class GapCheck:
    def __init__(self, data: Dataset) -> None:
        self._rows = GapRows(data)
        self._checked: set[tuple[int, ...]] = set()
        self._information: dict[int, float] = {}  # in nats, that their pickers hold about each variable's gaps
        self.pickers = self._find_pickers()  # the best first, for the variables whose gaps have any

    def explained(self, dag: np.ndarray) -> Iterator[GapArc]:
        """The arcs that show in the complete rows, but not once the lost ones are allowed for."""
        joined = dag | dag.T
        for pair in np.argwhere(dag).tolist():
            parents = [set(np.flatnonzero(dag[:, node]).tolist()).difference(pair) for node in pair]
            # A neighbour with many gaps is a poor parent, so a complete one may have taken over its false arc.
            replaced = [
                node
                for node in np.flatnonzero(joined[pair].any(0)).tolist()
                if node not in pair and node in self.pickers and self.pickers[node][0] in parents[0] | parents[1]
            ][:1]
            # A false arc shields the collider that makes it, so a common child or a picker may be taken for a parent.
            common = np.flatnonzero(joined[pair].all(0)).tolist()
            pickers = {other for node in pair + replaced for other in self.pickers.get(node, ())}
            conditions = {tuple(sorted(own.difference(doubtful))) for own in parents for doubtful in (common, pickers)}
            found = (self._explanation(pair[0], pair[1], given, replaced, joined) for given in sorted(conditions))
            if explanation := next(filter(None, found), None):
                yield explanation

    def _explanation(
        self, source: int, target: int, given: tuple[int, ...], replaced: list[int], joined: np.ndarray
    ) -> GapArc | None:
        family = [source, target, *given]
        is_complete = not any(node in self.pickers for node in family)
        family += replaced if is_complete else []
        blank = [node for node in family if node in self.pickers]
        best_first = chain.from_iterable(zip_longest(*(self.pickers[node] for node in blank)))
        pickers = [node for node in dict.fromkeys(best_first) if node is not None and node not in blank]
        outside = [node for node in pickers if node not in family]
        key = (*sorted(family[:2]), *family[2:])
        # Picking rows by one of a pair cannot relate the two.
        if not outside or pickers[0] in (source, target) or key in self._checked:
            return None
        self._checked.add(key)
        # Nor can picking them by a variable that is far from either.
        is_beside = joined[outside][:, [source, target]]
        is_within_two_steps = is_beside | joined[outside] @ joined[:, [source, target]]
        if not is_within_two_steps.all(1).any():
            return None
        # Picking cannot put more dependence into the rows than it has on them.
        if self._rows.rough_evidence(source, target, given) > sum(self._information[node] for node in blank) / 2:
            return None
        found = self._rows.associations(family + outside, given, blank, pickers)
        is_plain_case = len(outside) == 1 and bool(is_beside.any() if is_complete else is_beside.all())
        return GapArc(source, target, blank, outside) if found and _is_explained(*found, is_plain_case) else None

    def _find_pickers(self) -> dict[int, list[int]]:
        gappy = [node for node, codes in enumerate(self._rows.codes) if (codes == GAP_MISSING).sum() >= LEAST_ROWS]
        if not gappy:
            return {}
        codes = self._rows.codes[gappy]
        found = gaps.predictors(codes == GAP_MISSING, codes != GAP_FILTERED, list(self._rows.states), gappy, map)
        return {node: self._needed(node, [other for other, _ in own]) for node, own in zip(gappy, found) if own}

    def _needed(self, node: int, best_first: list[int]) -> list[int]:
        """Without the pickers that tell no more than the better ones, as their mere neighbours do."""
        applies = np.flatnonzero(self._rows.codes[node] != GAP_FILTERED)
        missing, needed = self._rows.codes[node][applies] == GAP_MISSING, best_first[:1]

        def cost(pickers: list[int]) -> float:
            strata = self._rows.strata(pickers, applies)
            counts = np.bincount(2 * strata + missing, minlength=2 * strata.max() + 2).reshape(-1, 2)
            return float(total_entropy(counts).sum() + counts.all(1).sum() * math.log(len(missing)) / 2)

        for other in best_first[1:]:
            needed += [other] * (cost([*needed, other]) < cost(needed) - _LEAST_EVIDENCE)
        self._information[node] = cost([]) - cost(needed)
        return needed


def _is_explained(plain: Association, corrected: Association, is_plain_case: bool) -> bool:
    """Whether most of the association goes. A borderline arc is left to the replicates.

    Where some kind of row is never complete, the correction is too uncertain to show that. In the plain case, of one
    picker that is joined to both, it is enough that some goes and the rest could be chance.
    """
    if plain.evidence <= _LEAST_EVIDENCE:
        return False
    share_left = corrected.correlation / plain.correlation
    is_precise = corrected.variance < (plain.correlation / 2) ** 2
    could_be_chance = share_left < MOST_LEFT and corrected.evidence < _LEAST_EVIDENCE
    return (abs(share_left) < 1 / 3 and is_precise) or (is_plain_case and could_be_chance)

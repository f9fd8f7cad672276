"""Naming the difference in each pair of variables that either network joins."""

from typing import get_args

import numpy as np

from bnprep.commands.compare.report import Compared
from bnprep.commands.compare.sides import Side
from bnprep.network import graph
from bnprep.stats.replicates import Support, p_value
from bnprep.views.blocks import Change

_FALSE_ALARMS = 0.1  # shared among the questions on which two samples could disagree
_IN_DOUBT = 0.1  # they could if the mean of their two shares is at least this far from both 0 and 1
_LEAST_QUESTIONS = 10  # a pair that looks settled in both samples was open to doubt too
_AGAINST_FACTS = 0.05  # for each arc, when one side is known and the other is only being scored
_TURNED = 0.25  # a direction that moves this far is worth pointing out


def edges_of(side: Side) -> np.ndarray:
    """The equivalence class. A list with a cycle has none, and stands as it is."""
    return side.arcs if side.has_cycle else graph.equivalence_class(side.arcs)


def compare_arcs(before: Side, after: Side, edges: tuple[np.ndarray, np.ndarray]) -> tuple[list[Compared], float]:
    """The pairs, changes first; and the p-value that a change had to be below.

    Both sides have the same names, and `edges` holds their equivalence classes.
    """
    sides = before, after
    in_before, in_after = before.arcs | before.arcs.T, after.arcs | after.arcs.T
    is_directed = [own != own.T for own in edges]
    # The pairs that point opposite ways, in a way that data could tell apart.
    opposed = after.arcs & before.arcs.T & (is_directed[0] | is_directed[1])
    opposed &= (before.strengths.direction != 0.5) & (after.strengths.direction != 0.5)
    level = _level(before, after, in_before != in_after, opposed)

    def judged(change: Change, first: Support, second: Support) -> tuple[Change, float]:
        """A change is real only if the support crosses a half, and by more than chance."""
        low, high = (second, first) if change == "lost" else (first, second)
        chance = p_value(first, second) if low.share <= 0.5 < high.share else 1.0
        return change if chance < level else "unsure", chance

    arcs: list[Compared] = []
    for arc in map(tuple, np.argwhere(after.arcs | (before.arcs & ~in_after)).tolist()):
        strengths = [float(side.strengths.strength[arc]) for side in sides]
        directions = [float(side.strengths.direction[arc]) for side in sides]
        change: Change = "same"
        chance = None
        if in_before[arc] != in_after[arc]:
            supports = (Support(strength, side.replicates) for strength, side in zip(strengths, sides))
            change, chance = judged("gained" if in_after[arc] else "lost", *supports)
        elif opposed[arc]:
            voters = (strength * side.replicates for strength, side in zip(strengths, sides))
            change, chance = judged("reversed", *map(Support, directions, voters))
        elif is_directed[0][arc] != is_directed[1][arc] and abs(directions[0] - directions[1]) >= _TURNED:
            # A direction of a half may be a firm edge or a split vote, so this can never be told from noise.
            change = "unsure"
        arcs.append(
            {
                "from": after.names[arc[0]],
                "to": after.names[arc[1]],
                "before": strengths[0],
                "after": strengths[1],
                "change": change,
                "directions": directions,
                "compelled": bool(is_directed[bool(in_after[arc])][arc]),
                "p_value": chance,
            }
        )
    order = get_args(Change)
    arcs.sort(key=lambda one: (order.index(one["change"]), -abs(one["after"] - one["before"]), -one["after"]))
    return arcs, level


def _level(before: Side, after: Side, in_one_only: np.ndarray, opposed: np.ndarray) -> float:
    """Bonferroni's, over the questions that are open: is this pair joined, and which way does that one point?"""
    if not (before.replicates and after.replicates):
        return _AGAINST_FACTS
    mean = (before.strengths.strength + after.strengths.strength) / 2
    in_doubt = (np.minimum(mean, 1 - mean) >= _IN_DOUBT) | in_one_only
    questions = int(in_doubt.sum()) // 2 + int(opposed.sum())
    return _FALSE_ALARMS / max(_LEAST_QUESTIONS, questions)

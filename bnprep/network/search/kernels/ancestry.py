"""Which nodes lead to which, as sets of bits. Tiers count as arcs here, so breaking one is a cycle too."""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.state import Climbing
from bnprep.network.search.kernels.vectors import copy_matrix


@inlined
def leads_to(ancestors: np.ndarray, first: int, second: int) -> bool:
    return ancestors[first >> 6, second] >> (first & 63) & 1 != 0


@kernel
def note_tiers(climbing: Climbing, before: np.ndarray) -> None:
    for first in range(len(before)):
        words, bit = climbing.tier_ancestors[first >> 6], first & 63
        for second in range(len(before)):
            words[second] = (words[second] if bit else 0) | (before[first, second] or first == second) << bit


@kernel
def find_ancestors(climbing: Climbing, arcs: np.ndarray, allowed_arcs: np.ndarray) -> None:
    copy_matrix(climbing.ancestors, climbing.tier_ancestors)
    for number in range(len(allowed_arcs)):
        source, target = allowed_arcs[number, 0], allowed_arcs[number, 1]
        if arcs[source, target]:
            pass_on_ancestors(climbing.ancestors, source, target)


@kernel
def pass_on_ancestors(ancestors: np.ndarray, source: int, target: int) -> None:
    """After a new arc, the target and its descendants inherit the source's ancestors."""
    with_target, bit = ancestors[target >> 6], 1 << (target & 63)
    for word in range(len(ancestors)):
        words, inherited = ancestors[word], ancestors[word, source]
        for node in range(len(words) if inherited & ~words[target] else 0):
            words[node] |= inherited if with_target[node] & bit else 0

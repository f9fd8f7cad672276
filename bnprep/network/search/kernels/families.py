"""One node's parents under a node order, kept up to date as the order changes."""

import numpy as np

from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.gains import Learn, recall
from bnprep.network.search.kernels.state import COST, FIT, IMPOSSIBLE, Memory, Problem, Search

# A family is a row of whole numbers: its size, the nodes whose places bear on it, and then its parents.
SIZE, WATCHED, PARENTS = range(3)


@kernel
def bit(node: int) -> int:
    """Past 64 nodes the bits are shared, which only costs a needless look now and then."""
    return 1 << (node & 63)


@kernel
def refit(learn: Learn, problem: Problem, memory: Memory, place: np.ndarray, family: np.ndarray, child: int) -> float:
    """Drop the parents that now come later; then add, drop or exchange parents while that gains. Return the gain."""
    arc_keys, tolerance, parents = memory.arc_keys[child], problem.settings.tolerance, family[PARENTS:]
    key, size, gained, watched = arc_keys[child], family[SIZE], 0.0, 0
    doubted = size
    for at in range(size):
        key ^= arc_keys[parents[at]]
        if place[parents[at]] > place[child]:
            doubted = at
    # `doubted` runs down the parents, leaving out one at a time; at `size` it leaves out none.
    for _ in range(4 * len(parents) * len(parents)):
        left_out, smaller = parents[doubted] if doubted < size else -1, key
        if left_out >= 0:
            parents[doubted], parents[size - 1] = parents[size - 1], left_out
            smaller ^= arc_keys[left_out]
        slot = recall(memory, smaller)
        if slot < 0:
            slot = learn(problem, memory, smaller, child, parents, size - (left_out >= 0))
        best, gain, loss, must_go, must_stay = -1, 0.0, 0.0, False, False
        if left_out >= 0:
            must_go, loss = place[left_out] > place[child], memory.gains[slot, left_out]
            must_stay = problem.rules.required[left_out, child]
            loss = loss if loss > IMPOSSIBLE else 0.0
        for candidate in memory.ranked[slot]:
            if candidate < 0:
                break
            watched |= bit(candidate)
            if place[candidate] < place[child]:
                best, gain = candidate, memory.gains[slot, candidate]
                break
        if must_go or (gain > loss + tolerance and not must_stay):
            gained, key, size = gained + gain - loss, smaller, size - (left_out >= 0)
            if best >= 0:
                parents[size], key, size = best, key ^ arc_keys[best], size + 1
            doubted = size
        else:
            if left_out >= 0:
                parents[size - 1], parents[doubted] = parents[doubted], left_out
            doubted -= 1
            if doubted < 0:
                break
    for at in range(size):
        watched |= bit(parents[at])
    family[SIZE], family[WATCHED] = size, watched
    return gained


@kernel
def copy_family(target: np.ndarray, source: np.ndarray) -> None:
    for at in range(PARENTS + source[SIZE]):
        target[at] = source[at]


@kernel
def score_arcs(learn: Learn, problem: Problem, memory: Memory, search: Search) -> tuple[float, float, float]:
    """What the arcs add to the empty network's score; on a fresh memory, also to its likelihood and cost."""
    score, fit, cost = 0.0, 0.0, 0.0
    for child in range(len(search.arcs)):
        key, size = memory.arc_keys[child, child], 0
        for parent in search.most_complete:
            if search.arcs[parent, child]:
                slot = recall(memory, key)
                if slot < 0:
                    slot = learn(problem, memory, key, child, search.parents, size)
                search.parents[size], key, size = parent, key ^ memory.arc_keys[child, parent], size + 1
                if memory.gains[slot, parent] > IMPOSSIBLE:
                    score += memory.gains[slot, parent]
                    fit += problem.tables.sums[FIT, parent]
                    cost += problem.tables.sums[COST, parent]
    return score, fit, cost

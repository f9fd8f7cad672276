"""Search over node orders: each node takes its parents from those before it, and moves to its best place."""

import math

import numpy as np

from bnprep.network.kernels.compiler import kernel
from bnprep.network.kernels.gains import Learn, recall
from bnprep.network.kernels.state import IMPOSSIBLE, Memory, Problem, Search

_MOST_SWEEPS = 30


@kernel
def search_orders(learn: Learn, problem: Problem, memory: Memory, search: Search, restarts: int) -> None:
    """Improve `search.order`; each restart shakes the best order so far. Leaves the network in `search.arcs`."""
    count, best = len(search.order), IMPOSSIBLE
    for restart in range(restarts + 1):
        if restart:
            _shake(problem.rules.before, search)
        score = _settle(learn, problem, memory, search)
        # Taking an equal score lets the search drift across equivalent networks.
        better = score > best - problem.settings.tolerance
        best = max(best, score)
        for at in range(count):
            if better:
                search.best_order[at] = search.order[at]
            search.order[at] = search.best_order[at]
    _number_places(search)
    for child in range(count):
        for parent in range(count):
            search.arcs[parent, child] = False
        for at in range(_choose_parents(learn, problem, memory, search.place, search.parents, child)[2]):
            search.arcs[search.parents[at], child] = True


@kernel
def _settle(learn: Learn, problem: Problem, memory: Memory, search: Search) -> float:
    count, total = len(search.order), 0.0
    _number_places(search)
    for node in range(count):
        family = _choose_parents(learn, problem, memory, search.place, search.parents, node)
        search.scores[node], search.watched[node], _ = family
        total += search.scores[node]
    for _ in range(_MOST_SWEEPS):
        for at in range(count):
            other = _below(search.random, at + 1)
            search.turn[at] = search.turn[other]
            search.turn[other] = at
        gained = 0.0
        for at in range(count):
            if search.stop[0]:
                return total
            gained += _move_to_best_place(learn, problem, memory, search, search.turn[at])
        total += gained
        if gained <= count * problem.settings.tolerance:
            break
    return total


@kernel
def _move_to_best_place(learn: Learn, problem: Problem, memory: Memory, search: Search, node: int) -> float:
    order, place, scores, before = search.order, search.place, search.scores, problem.rules.before
    count, home = len(order), search.place[node] // 2
    watched = search.watched
    best_gain, best_at, best_family, ties = 0.0, home, (scores[node], watched[node]), 1
    for step in (-1, 1):
        others, at, own = 0.0, home + step, (scores[node], watched[node])
        while 0 <= at < count and not (before[order[at], node] or before[node, order[at]]):
            # Places are even numbers, so an odd one lies between two nodes.
            place[node] = 2 * at + step
            passed = order[at]
            theirs = scores[passed], watched[passed]
            if theirs[1] & _bit(node):
                theirs = _choose_parents(learn, problem, memory, place, search.parents, passed)[:2]
            if own[1] & _bit(passed):
                own = _choose_parents(learn, problem, memory, place, search.parents, node)[:2]
            scores[count + passed], watched[count + passed] = theirs
            others += theirs[0] - scores[passed]
            gain = others + own[0] - scores[node]
            if gain > best_gain - problem.settings.tolerance:
                ties = 1 if gain > best_gain + problem.settings.tolerance else ties + 1
                if not _below(search.random, ties):
                    best_gain, best_at, best_family = gain, at, own
            at += step
    step = 1 if best_at > home else -1
    for at in range(home, best_at, step):
        order[at] = order[at + step]
        scores[order[at]], watched[order[at]] = scores[count + order[at]], watched[count + order[at]]
    order[best_at] = node
    scores[node], watched[node] = best_family
    _number_places(search)
    return best_gain


@kernel
def _choose_parents(
    learn: Learn, problem: Problem, memory: Memory, place: np.ndarray, parents: np.ndarray, child: int
) -> tuple[float, int, int]:
    """Grow a family greedily from the earlier nodes, dropping or exchanging parents that others have outdone.

    Returns its score, the nodes whose places it depended on, and its size.
    """
    arc_keys, tolerance = memory.arc_keys[child], problem.settings.tolerance
    key, size, score, watched = arc_keys[child], 0, 0.0, 0
    if problem.rules.required[child, child]:
        for parent in range(len(place)):
            if problem.rules.required[parent, child] and parent != child:
                parents[size], key, size = parent, key ^ arc_keys[parent], size + 1
    fixed, doubted = size, size
    # `doubted` runs down the parents, leaving out one at a time; at `size` it leaves out none.
    for _ in range(4 * len(parents) * len(parents)):
        left_out = parents[doubted] if doubted < size else -1
        smaller = key
        if left_out >= 0:
            parents[doubted], parents[size - 1] = parents[size - 1], left_out
            smaller ^= arc_keys[left_out]
        slot = recall(memory, smaller)
        if slot < 0:
            slot = learn(problem, memory, smaller, child, parents, size - (left_out >= 0))
        loss = memory.gains[slot, left_out] if left_out >= 0 else 0.0
        best = -1
        for candidate in memory.ranked[slot]:
            if candidate < 0:
                break
            watched |= _bit(candidate)
            if place[candidate] < place[child]:
                best = candidate
                break
        gain = memory.gains[slot, best] if best >= 0 else 0.0
        if gain > loss + tolerance and loss > IMPOSSIBLE:
            score, key, size = score + gain - loss, smaller, size - (left_out >= 0)
            if best >= 0:
                parents[size], key, size = best, key ^ arc_keys[best], size + 1
            doubted = size
        else:
            if left_out >= 0:
                parents[size - 1], parents[doubted] = parents[doubted], left_out
            doubted -= 1
            if doubted < fixed:
                break
    return score, watched, size


@kernel
def _bit(node: int) -> int:
    return 1 << (node & 63)


@kernel
def _shake(before: np.ndarray, search: Search) -> None:
    """Send a few nodes to random places, as far as the constraints let them go."""
    order, count = search.order, len(search.order)
    for _ in range(2 + int(2 * math.log(count))):
        at, goal = _below(search.random, count), _below(search.random, count)
        step = 1 if goal > at else -1
        while at != goal and not (before[order[at], order[at + step]] or before[order[at + step], order[at]]):
            order[at], order[at + step] = order[at + step], order[at]
            at += step


@kernel
def _number_places(search: Search) -> None:
    for at in range(len(search.order)):
        search.place[search.order[at]] = 2 * at


@kernel
def _below(state: np.ndarray, limit: int) -> int:
    """A random whole number under `limit`, from the high bits of a linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]

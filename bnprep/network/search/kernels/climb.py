"""Search by arc moves: add, delete or reverse the arc that gains most, never returning to a network."""

import numpy as np

from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.gains import Learn, recall
from bnprep.network.search.kernels.state import IMPOSSIBLE, Memory, Problem, Rules, Search

_ADD, _DELETE, _REVERSE = range(3)


@kernel
def climb(learn: Learn, problem: Problem, memory: Memory, search: Search, patience: int) -> None:
    """Improve `search.arcs`. With no patience this is hill climbing; with some, tabu search."""
    arcs, tolerance = search.arcs, problem.settings.tolerance
    _find_ancestors(problem.rules, search)
    copy_arcs(search.best_arcs, arcs)
    for child in range(len(arcs)):
        _rescore(learn, problem, memory, search, child)
    search.visited[0] = 0
    score, best, stalled = 0.0, 0.0, 0
    for step in range(1, len(search.visited)):
        least = 0.0 if stalled >= patience else IMPOSSIBLE / 2
        move, source, target, gain = _best_move(problem.rules, memory.arc_keys, search, step, least, tolerance)
        if move < 0 or search.stop[0]:
            break
        search.visited[step] = search.visited[step - 1] ^ _move_key(memory.arc_keys, move, source, target)
        arcs[source, target], arcs[target, source] = move == _ADD, move == _REVERSE
        if move == _ADD:
            _link(search.ancestors, source, target)
        else:
            _find_ancestors(problem.rules, search)
        _rescore(learn, problem, memory, search, target)
        if move == _REVERSE:
            _rescore(learn, problem, memory, search, source)
        score += gain
        stalled += 1
        if score > best + tolerance:
            best, stalled = score, 0
            copy_arcs(search.best_arcs, arcs)
    copy_arcs(arcs, search.best_arcs)


@kernel
def _best_move(
    rules: Rules, arc_keys: np.ndarray, search: Search, steps: int, least: float, tolerance: float
) -> tuple[int, int, int, float]:
    arcs, toggles, order = search.arcs, search.toggles, search.order
    best = (-1, 0, 0, least)
    for first in range(len(order)):
        source = order[first]
        for second in range(len(order)):
            target = order[second]
            if toggles[source, target] < best[3] - tolerance and not arcs[source, target]:
                continue
            for move in range(_DELETE, _REVERSE + 1) if arcs[source, target] else range(_ADD, _ADD + 1):
                gain = toggles[source, target] + (toggles[target, source] if move == _REVERSE else 0.0)
                # Among equal gains, additions come before deletions, and those before reversals.
                if gain <= best[3] + (-tolerance if move < best[0] else tolerance):
                    continue
                key = search.visited[steps - 1] ^ _move_key(arc_keys, move, source, target)
                legal = _is_legal(rules, search, move, source, target)
                for step in range(steps if legal else 0):
                    legal &= search.visited[step] != key
                if legal:
                    best = (move, source, target, gain)
    return best


@kernel
def _move_key(arc_keys: np.ndarray, move: int, source: int, target: int) -> np.uint64:
    return arc_keys[target, source] ^ arc_keys[source, target] if move == _REVERSE else arc_keys[target, source]


@kernel
def _is_legal(rules: Rules, search: Search, move: int, source: int, target: int) -> bool:
    if move == _ADD:
        return not search.ancestors[source, target]
    if move == _REVERSE:
        for other in range(len(search.arcs)):
            leads_in = (search.arcs[other, target] and other != source) or rules.before[other, target]
            if leads_in and search.ancestors[other, source]:
                return False
    return True


@kernel
def _rescore(learn: Learn, problem: Problem, memory: Memory, search: Search, child: int) -> None:
    """Deleting a parent loses just what adding it back would gain, so both are judged on the same rows."""
    parents, arc_keys = search.parents, memory.arc_keys[child]
    key, size = arc_keys[child], 0
    for parent in range(len(search.arcs)):
        if search.arcs[parent, child]:
            parents[size], key, size = parent, key ^ arc_keys[parent], size + 1
    for doubted in range(size, -1, -1):
        smaller, left_out = key, parents[doubted]
        if doubted < size:
            parents[doubted], parents[size - 1] = parents[size - 1], left_out
            smaller ^= arc_keys[left_out]
        slot = recall(memory, smaller)
        if slot < 0:
            slot = learn(problem, memory, smaller, child, parents, size - (doubted < size))
        gains = memory.gains[slot]
        if doubted == size:
            for other in range(len(gains)):
                search.toggles[other, child] = gains[other] if problem.rules.allowed[other, child] else IMPOSSIBLE
        elif not problem.rules.required[left_out, child] and gains[left_out] > IMPOSSIBLE:
            search.toggles[left_out, child] = -gains[left_out]


@kernel
def _find_ancestors(rules: Rules, search: Search) -> None:
    """`ancestors[a, b]`: b is a, or comes before it by arcs and tiers. A tier violation is then just a cycle."""
    count = len(search.arcs)
    for node in range(count):
        for other in range(count):
            search.ancestors[node, other] = rules.before[other, node] or other == node
    for source in range(count):
        for target in range(count):
            if search.arcs[source, target] and not search.ancestors[target, source]:
                _link(search.ancestors, source, target)


@kernel
def _link(ancestors: np.ndarray, source: int, target: int) -> None:
    inherited = ancestors[source]
    for node in range(len(ancestors)):
        if ancestors[node, target] and not ancestors[node, source]:
            own = ancestors[node]
            for other in range(len(own)):
                own[other] |= inherited[other]


@kernel
def copy_arcs(target: np.ndarray, source: np.ndarray) -> None:
    for row in range(len(target)):
        for place in range(len(target)):
            target[row, place] = source[row, place]

"""Search by arc moves: add, delete or reverse the arc that gains most, never returning to a network."""

from typing import NamedTuple

import numpy as np

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.gains import Weigh
from bnprep.network.search.kernels.memory import family_key, look_up
from bnprep.network.search.kernels.network_score import total_gain
from bnprep.network.search.kernels.state import IMPOSSIBLE, Climbing, Memory, Problem, Search
from bnprep.network.search.kernels.vectors import copy_matrix

_NO_MOVE, _ADD, _DELETE, _REVERSE = range(4)


class _Move(NamedTuple):
    kind: int
    source: int
    target: int
    gain: float


@kernel
def climb(weigh: Weigh, problem: Problem, memory: Memory, search: Search, patience: int) -> None:
    """Improve `search.arcs`, going on for `patience` moves past the best network: hill climbing if 0, else tabu."""
    arcs, climbing, before, tolerance = search.arcs, search.climbing, problem.rules.before, problem.settings.tolerance
    _find_ancestors(arcs, before, climbing.ancestors)
    copy_matrix(search.best_arcs, arcs)
    for child in range(len(arcs)):
        _update_toggle_gains(weigh, problem, memory, search, child)
    climbing.visited[0] = 0
    score, best_score, moves_since_best, best_total = 0.0, 0.0, 0, 0.0
    for step in range(1, len(climbing.visited)):
        # While patience lasts, the best move is made even if it loses.
        least_gain = 0.0 if moves_since_best >= patience else IMPOSSIBLE / 2
        move = _best_move(arcs, search.order, before, climbing, memory.member_keys, step, least_gain, tolerance)
        kind, source, target, gain = move
        if kind == _NO_MOVE or search.stop[0]:
            break
        if gain <= tolerance and not moves_since_best:
            best_total = total_gain(weigh, problem, memory, search)
        climbing.visited[step] = climbing.visited[step - 1] ^ _move_key(memory.member_keys, kind, source, target)
        arcs[source, target], arcs[target, source] = kind == _ADD, kind == _REVERSE
        if kind == _ADD:
            _pass_on_ancestors(climbing.ancestors, source, target)
        else:
            _find_ancestors(arcs, before, climbing.ancestors)
        _update_toggle_gains(weigh, problem, memory, search, target)
        if kind == _REVERSE:
            _update_toggle_gains(weigh, problem, memory, search, source)
        score += gain
        moves_since_best += 1
        if score > best_score + tolerance and moves_since_best > 1:
            # Gains on differing rows, or rough ones, need not add up along a detour, so its end is scored afresh.
            score = best_score + total_gain(weigh, problem, memory, search) - best_total
        if score > best_score + tolerance:
            best_score, moves_since_best = score, 0
            copy_matrix(search.best_arcs, arcs)
    copy_matrix(arcs, search.best_arcs)


@kernel
def _best_move(
    arcs: np.ndarray,
    order: np.ndarray,
    before: np.ndarray,
    climbing: Climbing,
    member_keys: np.ndarray,
    n_visited: int,
    least_gain: float,
    tolerance: float,
) -> _Move:
    """The legal move to a new network that gains most, if any gains more than `least_gain`."""
    toggle_gain, visited = climbing.toggle_gain, climbing.visited
    best = _Move(_NO_MOVE, 0, 0, least_gain)
    for first in range(len(order)):
        source = order[first]
        for second in range(len(order)):
            target = order[second]
            if toggle_gain[source, target] < best.gain - tolerance and not arcs[source, target]:
                continue
            for kind in range(_DELETE, _REVERSE + 1) if arcs[source, target] else range(_ADD, _ADD + 1):
                gain = toggle_gain[source, target] + (toggle_gain[target, source] if kind == _REVERSE else 0.0)
                # Among equal gains, additions come before deletions, and those before reversals.
                if gain <= best.gain + (-tolerance if kind < best.kind else tolerance):
                    continue
                if _makes_cycle(arcs, before, climbing.ancestors, kind, source, target):
                    continue
                key, is_new = visited[n_visited - 1] ^ _move_key(member_keys, kind, source, target), True
                for step in range(n_visited):
                    is_new &= visited[step] != key
                if is_new:
                    best = _Move(kind, source, target, gain)
    return best


@inlined
def _move_key(member_keys: np.ndarray, kind: int, source: int, target: int) -> np.uint64:
    """A network's hash is the XOR of the keys of the arcs in which it differs from the start."""
    key = member_keys[target, source]
    return key ^ member_keys[source, target] if kind == _REVERSE else key


@inlined
def _makes_cycle(
    arcs: np.ndarray, before: np.ndarray, ancestors: np.ndarray, kind: int, source: int, target: int
) -> bool:
    """Tiers count as arcs here, so breaking one is a cycle too."""
    if kind == _ADD:
        return ancestors[source, target]
    if kind == _REVERSE:
        for other in range(len(arcs)):
            leads_to_target = (arcs[other, target] and other != source) or before[other, target]
            if leads_to_target and ancestors[other, source]:
                return True
    return False


@kernel
def _update_toggle_gains(weigh: Weigh, problem: Problem, memory: Memory, search: Search, child: int) -> None:
    """For every arc into a child whose parents have changed."""
    parents, toggle_gain, size = search.parents, search.climbing.toggle_gain, 0
    for parent in range(len(search.arcs)):
        if search.arcs[parent, child]:
            parents[size], size = parent, size + 1
    key = family_key(memory, child, parents[:size])
    slot = look_up(weigh, problem, memory, key, child, parents[:size])
    for other in range(len(search.arcs)):
        toggle_gain[other, child] = memory.gains[slot, other] if problem.rules.allowed[other, child] else IMPOSSIBLE

    # Deleting a parent loses just what adding it back would gain, so both are judged on the same rows.
    for position in range(size - 1, -1, -1):
        left_out = parents[position]
        parents[position], parents[size - 1] = parents[size - 1], left_out
        slot = look_up(weigh, problem, memory, key ^ memory.member_keys[child, left_out], child, parents[: size - 1])
        if not problem.rules.required[left_out, child] and memory.gains[slot, left_out] > IMPOSSIBLE:
            toggle_gain[left_out, child] = -memory.gains[slot, left_out]


@kernel
def _find_ancestors(arcs: np.ndarray, before: np.ndarray, ancestors: np.ndarray) -> None:
    for node in range(len(arcs)):
        for other in range(len(arcs)):
            ancestors[node, other] = before[other, node] or other == node
    for source in range(len(arcs)):
        for target in range(len(arcs)):
            if arcs[source, target] and not ancestors[target, source]:
                _pass_on_ancestors(ancestors, source, target)


@kernel
def _pass_on_ancestors(ancestors: np.ndarray, source: int, target: int) -> None:
    """After a new arc, the target and its descendants inherit the source's ancestors."""
    inherited = ancestors[source]
    for node in range(len(ancestors)):
        if ancestors[node, target] and not ancestors[node, source]:
            own = ancestors[node]
            for other in range(len(own)):
                own[other] |= inherited[other]

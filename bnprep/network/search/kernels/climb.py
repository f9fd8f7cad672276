"""Search by arc moves: add, delete or reverse the arc that gains most, never returning to a network."""

from typing import NamedTuple

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.ancestry import find_ancestors, leads_to, note_tiers, pass_on_ancestors
from bnprep.network.search.kernels.gains import weigh_candidates
from bnprep.network.search.kernels.memory import family_key, gain_from, look_up
from bnprep.network.search.kernels.network_score import list_parents, total_gain
from bnprep.network.search.kernels.state import IMPOSSIBLE, NOBODY, Climbing, Memory, Problem, Search
from bnprep.network.search.kernels.vectors import copy, copy_matrix, fill

_NO_MOVE, _ADD, _DELETE, _REVERSE = range(4)
_MOST_GAINS = 4  # from moves of one arc: with gaps, moves can gain all the way round a circle


class _Move(NamedTuple):
    kind: int
    source: int
    target: int
    gain: float


@kernel
def climb(problem: Problem, memory: Memory, search: Search, patience: int) -> None:
    """Improve `search.arcs`, going on for `patience` moves past the best network: hill climbing if 0, else tabu."""
    arcs, climbing, before, tolerance = search.arcs, search.climbing, problem.rules.before, problem.settings.tolerance
    allowed_arcs = climbing.allowed_arcs[
        : _list_allowed_arcs(problem.rules.allowed, search.order, climbing.allowed_arcs)
    ]
    note_tiers(climbing, before)
    find_ancestors(climbing, arcs, allowed_arcs)
    copy_matrix(search.best_arcs, arcs)
    for child in range(len(arcs)):
        fill(climbing.n_gains[child], 0)
        _update_toggle_gains(problem, memory, search, child)
    climbing.visited[0] = 0
    score, best_score, moves_since_best, best_total = 0.0, 0.0, 0, 0.0
    for step in range(1, len(climbing.visited)):
        # While patience lasts, the best move is made even if it loses.
        least_gain = 0.0 if moves_since_best >= patience else IMPOSSIBLE / 2
        move = _best_move(arcs, allowed_arcs, before, climbing, memory.member_keys, step, least_gain, tolerance)
        kind, source, target, gain = move
        if kind == _NO_MOVE or search.stop[0]:
            break
        if gain <= tolerance and not moves_since_best:
            best_total = total_gain(problem, memory, search)
        climbing.visited[step] = climbing.visited[step - 1] ^ _move_key(memory.member_keys, kind, source, target)
        arcs[source, target], arcs[target, source] = kind == _ADD, kind == _REVERSE
        if kind == _ADD:
            pass_on_ancestors(climbing.ancestors, source, target)
        else:
            find_ancestors(climbing, arcs, allowed_arcs)
        _update_toggle_gains(problem, memory, search, target)
        if kind == _REVERSE:
            _update_toggle_gains(problem, memory, search, source)
        climbing.n_gains[source, target] += gain > tolerance
        score += gain
        moves_since_best += 1
        if score > best_score + tolerance and moves_since_best > 1:
            # Gains on differing rows, or rough ones, need not add up along a detour, so its end is scored afresh.
            score = best_score + total_gain(problem, memory, search) - best_total
        if score > best_score + tolerance:
            best_score, moves_since_best = score, 0
            copy_matrix(search.best_arcs, arcs)
    copy_matrix(arcs, search.best_arcs)


@kernel
def _list_allowed_arcs(allowed: np.ndarray, order: np.ndarray, listed: np.ndarray) -> int:
    n_listed = 0
    for source in order:
        for target in order:
            listed[n_listed, 0], listed[n_listed, 1] = source, target
            n_listed += allowed[source, target]
    return n_listed


@kernel
def _best_move(
    arcs: np.ndarray,
    allowed_arcs: np.ndarray,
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
    for number in range(len(allowed_arcs)):
        source, target = allowed_arcs[number, 0], allowed_arcs[number, 1]
        if toggle_gain[source, target] < best.gain - tolerance and not arcs[source, target]:
            continue
        for kind in range(_DELETE, _REVERSE + 1) if arcs[source, target] else range(_ADD, _ADD + 1):
            gain = toggle_gain[source, target] + (toggle_gain[target, source] if kind == _REVERSE else 0.0)
            # Among equal gains, additions come before deletions, and those before reversals.
            if gain <= best.gain + (-tolerance if kind < best.kind else tolerance):
                continue
            if climbing.n_gains[source, target] == _MOST_GAINS:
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
    if kind == _ADD:
        return leads_to(ancestors, target, source)
    if kind == _REVERSE:
        for other in range(len(arcs)):
            leads_to_target = (arcs[other, target] and other != source) or before[other, target]
            if leads_to_target and leads_to(ancestors, source, other):
                return True
    return False


@kernel
def survey(problem: Problem, search: Search) -> None:
    """Put in `toggle_gain` what each arc would add to `search.arcs`, and in `lone_gain` what it would alone."""
    for child in range(len(search.arcs)):
        parents = search.parents[: list_parents(search, child)]
        weigh_candidates(problem, child, parents, NOBODY)
        copy(search.climbing.toggle_gain[:, child], problem.candidates.gain)
        if len(parents):
            weigh_candidates(problem, child, parents[:0], NOBODY)
        copy(search.climbing.lone_gain[:, child], problem.candidates.gain)


@kernel
def _update_toggle_gains(problem: Problem, memory: Memory, search: Search, child: int) -> None:
    """For every arc into a child whose parents have changed."""
    parents, size = search.parents, list_parents(search, child)
    slot = look_up(problem, memory, family_key(memory, child, parents[:size]), child, parents[:size])
    copy(search.climbing.toggle_gain[:, child], memory.gains[slot])

    # Deleting a parent loses just what adding it back would gain, so both are judged on the same rows.
    for position in range(size - 1, -1, -1):
        left_out = parents[position]
        parents[position], parents[size - 1] = parents[size - 1], left_out
        if not problem.rules.required[left_out, child]:
            loss = gain_from(problem, memory, child, parents[: size - 1], left_out)
            search.climbing.toggle_gain[left_out, child] = -loss if loss > IMPOSSIBLE else IMPOSSIBLE

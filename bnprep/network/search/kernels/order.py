"""Search over node orders: each node takes its parents from those before it, and moves to its best place."""

import math

import numpy as np

from bnprep.network.search.kernels.climb import copy_arcs
from bnprep.network.search.kernels.compiler import kernel
from bnprep.network.search.kernels.families import PARENTS, SIZE, WATCHED, bit, copy_family, refit, score_arcs
from bnprep.network.search.kernels.gains import Learn
from bnprep.network.search.kernels.state import IMPOSSIBLE, Memory, Problem, Search

_MOST_SWEEPS = 30


@kernel
def search_orders(learn: Learn, problem: Problem, memory: Memory, search: Search, restarts: int) -> None:
    """Improve `search.order`; each restart shakes the best order so far. Leaves the network in `search.arcs`."""
    count, best, tolerance = len(search.order), IMPOSSIBLE, problem.settings.tolerance
    for restart in range(restarts + 1):
        if restart:
            _shake(problem.rules.before, search)
        _number_places(search)
        for child in range(count):
            family, size = search.families[child], 0
            for parent in range(count):
                if problem.rules.required[parent, child]:
                    family[PARENTS + size], size = parent, size + 1
            family[SIZE] = size
            refit(learn, problem, memory, search.place, family, child)
        previous = IMPOSSIBLE
        for _ in range(_MOST_SWEEPS):
            for at in range(count):
                other = _below(search.random, at + 1)
                search.turn[at] = search.turn[other]
                search.turn[other] = at
            gained = 0.0
            for node in search.turn:
                if search.stop[0]:
                    return
                gained += _move_to_best_place(learn, problem, memory, search, node)
            # With gaps, gains are judged on differing rows and need not add up, so the score has the last word.
            _write_arcs(search)
            score = score_arcs(learn, problem, memory, search)[0]
            # Taking an equal score lets the search drift across equivalent networks.
            if score > best - tolerance:
                best = score
                copy_arcs(search.best_arcs, search.arcs)
                for at in range(count):
                    search.best_order[at] = search.order[at]
            if min(gained, score - previous) <= count * tolerance:
                break
            previous = score
        for at in range(count):
            search.order[at] = search.best_order[at]
    copy_arcs(search.arcs, search.best_arcs)


@kernel
def _move_to_best_place(learn: Learn, problem: Problem, memory: Memory, search: Search, node: int) -> float:
    order, place, families, before = search.order, search.place, search.families, problem.rules.before
    count, home = len(order), search.place[node] // 2
    own, own_best = families[count + node], families[2 * count]
    best_gain, best_at, ties = 0.0, home, 1
    for step in (-1, 1):
        gain, at = 0.0, home + step
        copy_family(own, families[node])
        while 0 <= at < count and not (before[order[at], node] or before[node, order[at]]):
            # Places are even numbers, so an odd one lies between two nodes.
            place[node], passed = 2 * at + step, order[at]
            if families[passed, WATCHED] & bit(node):
                copy_family(families[count + passed], families[passed])
                gain += refit(learn, problem, memory, place, families[count + passed], passed)
            if own[WATCHED] & bit(passed):
                gain += refit(learn, problem, memory, place, own, node)
            if gain > best_gain - problem.settings.tolerance:
                ties = 1 if gain > best_gain + problem.settings.tolerance else ties + 1
                if not _below(search.random, ties):
                    best_gain, best_at = gain, at
                    copy_family(own_best, own)
            at += step
    step = 1 if best_at > home else -1
    for at in range(home, best_at, step):
        order[at] = passed = order[at + step]
        if families[passed, WATCHED] & bit(node):
            copy_family(families[passed], families[count + passed])
    order[best_at] = node
    if best_at != home:
        copy_family(families[node], own_best)
    _number_places(search)
    return best_gain


@kernel
def _write_arcs(search: Search) -> None:
    for child in range(len(search.arcs)):
        for parent in range(len(search.arcs)):
            search.arcs[parent, child] = False
        for at in range(search.families[child, SIZE]):
            search.arcs[search.families[child, PARENTS + at], child] = True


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

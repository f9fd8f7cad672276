"""Search over node orders: each node takes its parents from those before it, and moves to its best place.

After BOSS (Andrews et al. 2023). The steps have the same numbers as in `docs/search.md`.
"""

import math

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.network_score import total_gain
from bnprep.network.search.kernels.refit import bit, copy_parent_set, refit
from bnprep.network.search.kernels.state import IMPOSSIBLE, Memory, Problem, Search
from bnprep.network.search.kernels.vectors import copy, copy_matrix, fill

_MOST_SWEEPS = 30
_MOST_LOSS = 50.0  # nats; a node that has lost more on its way seldom makes that up further on


@kernel
def search_orders(problem: Problem, memory: Memory, search: Search, restarts: int) -> None:
    """Improve `search.order`, and leave the best network in `search.arcs`."""
    ordering, tolerance = search.ordering, problem.settings.tolerance
    n_nodes, best_score = len(search.order), IMPOSSIBLE
    for restart in range(restarts + 1):
        # 1. Start from the given order or, on a restart, from the best so far with a few nodes displaced.
        if restart:
            _shake(search.order, problem.rules.before, ordering.random)
        _number_places(search.order, ordering.place)

        # 2. Give each node its best parents among those before it.
        _choose_all_parents(problem, memory, search)

        previous_score = IMPOSSIBLE
        for _ in range(_MOST_SWEEPS):
            # 3. Sweep: move each node, in random turn, to the place where the network gains most.
            _draw_permutation(ordering.turns, ordering.random)
            gained = 0.0
            for node in ordering.turns:
                if search.stop[0]:
                    return
                gained += _move_to_best_place(problem, memory, search, node)

            # 4. Score the network and keep the best. With gaps, the moves were judged on differing rows, so their
            #    gains need not add up to the score. Keeping an equal one lets the search drift across equivalent ones.
            _write_arcs(ordering.current, search.arcs)
            score = total_gain(problem, memory, search)
            if score > best_score - tolerance:
                best_score = score
                copy_matrix(search.best_arcs, search.arcs)
                copy(ordering.best_order, search.order)

            # 5. Sweep again, unless this sweep gained nothing.
            if min(gained, score - previous_score) <= n_nodes * tolerance:
                break
            previous_score = score
        copy(search.order, ordering.best_order)
    copy_matrix(search.arcs, search.best_arcs)


@kernel
def _choose_all_parents(problem: Problem, memory: Memory, search: Search) -> None:
    for child in range(len(search.order)):
        chosen, size = search.ordering.current[child], 0
        for parent in range(len(search.order)):
            if problem.rules.required[parent, child]:
                chosen["parents"][size], size = parent, size + 1
        chosen["size"] = size
        refit(problem, memory, search.ordering.place, chosen, child)


@kernel
def _move_to_best_place(problem: Problem, memory: Memory, search: Search, node: int) -> float:
    """Return what the move gains."""
    order, ordering, tolerance = search.order, search.ordering, problem.settings.tolerance
    place, current, trial = ordering.place, ordering.current, ordering.trial
    home = place[node] // 2
    best_gain, best_position, n_ties = 0.0, home, 1
    for step in (-1, 1):
        # 3a. Slide the node to the left, and then to the right, as far as the constraints and its loss allow.
        gain, position = 0.0, home + step
        copy_parent_set(trial[node], current[node])
        while 0 <= position < len(order) and _may_pass(problem.rules.before, node, order[position]):
            # 3b. Passing a node can change only the parents of those two, and only if one watches the other.
            place[node], passed = 2 * position + step, order[position]
            if current[passed]["watched"] & bit(node):
                copy_parent_set(trial[passed], current[passed])
                gain += refit(problem, memory, place, trial[passed], passed)
            if trial[node]["watched"] & bit(passed):
                gain += refit(problem, memory, place, trial[node], node)
            # 3c. Note the best place. Equally good ones each get the same chance.
            if gain > best_gain - tolerance:
                n_ties = 1 if gain > best_gain + tolerance else n_ties + 1
                if _random_below(ordering.random, n_ties) == 0:
                    best_gain, best_position = gain, position
                    copy_parent_set(ordering.at_best_place[0], trial[node])
            if gain < best_gain - _MOST_LOSS:
                break
            position += step

    # 3d. Go there, and adopt the trial parents of the nodes on the way.
    step = 1 if best_position > home else -1
    for position in range(home, best_position, step):
        order[position] = passed = order[position + step]
        if current[passed]["watched"] & bit(node):
            copy_parent_set(current[passed], trial[passed])
    order[best_position] = node
    if best_position != home:
        copy_parent_set(current[node], ordering.at_best_place[0])
    _number_places(order, place)
    return best_gain


@inlined
def _may_pass(before: np.ndarray, node: int, other: int) -> bool:
    return not (before[node, other] or before[other, node])


@kernel
def _write_arcs(parent_sets: np.ndarray, arcs: np.ndarray) -> None:
    for parent in range(len(arcs)):
        fill(arcs[parent], False)
    for child in range(len(arcs)):
        for position in range(parent_sets[child]["size"]):
            arcs[parent_sets[child]["parents"][position], child] = True


@kernel
def _shake(order: np.ndarray, before: np.ndarray, random: np.ndarray) -> None:
    """Send a few nodes to random places, as far as the constraints let them go."""
    for _ in range(2 + int(2 * math.log(len(order)))):
        position, goal = _random_below(random, len(order)), _random_below(random, len(order))
        step = 1 if goal > position else -1
        while position != goal and _may_pass(before, order[position], order[position + step]):
            order[position], order[position + step] = order[position + step], order[position]
            position += step


@kernel
def _number_places(order: np.ndarray, place: np.ndarray) -> None:
    for position in range(len(order)):
        place[order[position]] = 2 * position


@kernel
def _draw_permutation(nodes: np.ndarray, random: np.ndarray) -> None:
    """Fill `nodes` with 0, 1, ... in random order, by Fisher and Yates's shuffle."""
    for node in range(len(nodes)):
        position = _random_below(random, node + 1)
        nodes[node] = nodes[position]
        nodes[position] = node


@kernel
def _random_below(state: np.ndarray, limit: int) -> int:
    """A random whole number under `limit`, from the high bits of a linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]

"""One node's parents under a node order, kept up to date as the order changes."""

from typing import Any

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.memory import family_key, look_up
from bnprep.network.search.kernels.state import IMPOSSIBLE, NOBODY, Memory, Problem
from bnprep.network.search.kernels.vectors import copy

ParentSet = Any  # one element of an array of `state.PARENT_SET`; writing to it writes to the array


@inlined
def bit(node: int) -> int:
    """A node's bit in `watched`. Past 64 nodes the bits are shared, which only costs a needless refit now and then."""
    return 1 << (node & 63)


@kernel
def refit(problem: Problem, memory: Memory, place: np.ndarray, chosen: ParentSet, child: int) -> float:
    """Bring the child's `chosen` parents up to date with `place`, and return the gain.

    Each round leaves out the parent at position `doubted`, or nobody if that is `size`, and asks who would best
    fill the gap. So one loop adds, drops and exchanges parents. It ends when no position brings a change.
    """
    member_keys, tolerance = memory.member_keys[child], problem.settings.tolerance
    parents, size = chosen["parents"][:], chosen["size"]
    key, gained, watched = family_key(memory, child, parents[:size]), 0.0, 0
    # A parent that now comes after the child is doubted first. One move can displace only one.
    doubted = size
    for position in range(size):
        if place[parents[position]] > place[child]:
            doubted = position

    n_changes = 0
    while n_changes < len(memory.trail_keys):
        # 1. Move the doubted parent to the end of the list, and look up the family without it.
        left_out, others_key, n_others = NOBODY, key, size
        if doubted < size:
            left_out, n_others = parents[doubted], size - 1
            parents[doubted], parents[n_others] = parents[n_others], left_out
            others_key ^= member_keys[left_out]
        slot = look_up(problem, memory, others_key, child, parents[:n_others])

        # 2. Dropping it loses what adding it back would gain.
        loss, must_go, must_stay = 0.0, False, False
        if left_out != NOBODY:
            must_go, must_stay = place[left_out] > place[child], problem.rules.required[left_out, child]
            loss = memory.gains[slot, left_out] if memory.gains[slot, left_out] > IMPOSSIBLE else 0.0

        # 3. Find the best candidate that comes before the child. Better ones that come after it are watched.
        best, gain = NOBODY, 0.0
        for candidate in memory.ranked[slot]:
            if candidate < 0:
                break
            watched |= bit(candidate)
            if place[candidate] < place[child]:
                best, gain = candidate, memory.gains[slot, candidate]
                break

        # 4. Make the change and doubt everyone afresh, or put the parent back and doubt the next.
        if must_go or (gain > loss + tolerance and not must_stay):
            memory.trail_keys[n_changes], memory.trail_gains[n_changes] = key, gained
            n_changes += 1
            gained, key, size = gained + gain - loss, others_key, n_others
            if best != NOBODY:
                parents[size], key, size = best, key ^ member_keys[best], size + 1
            doubted = size
            # With gaps, exchanges are judged on differing rows, and can go round in a circle that gains nothing.
            earlier = _place_in_trail(memory.trail_keys[:n_changes], key)
            if earlier >= 0:
                gained = memory.trail_gains[earlier]
                break
        else:
            if left_out != NOBODY:
                parents[n_others], parents[doubted] = parents[doubted], left_out
            doubted -= 1
            if doubted < 0:
                break

    for position in range(size):
        watched |= bit(parents[position])
    chosen["size"], chosen["watched"] = size, watched
    return gained


@inlined
def _place_in_trail(trail_keys: np.ndarray, key: np.uint64) -> int:
    for place in range(len(trail_keys)):
        if trail_keys[place] == key:
            return place
    return -1


@inlined
def copy_parent_set(target: ParentSet, source: ParentSet) -> None:
    target["size"], target["watched"] = source["size"], source["watched"]
    copy(target["parents"][: source["size"]], source["parents"][:])

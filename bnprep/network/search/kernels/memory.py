"""Remembering each family's gains, so that a search weighs no family twice."""

import numpy as np

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.gains import weigh_candidates
from bnprep.network.search.kernels.state import NOBODY, Memory, Problem
from bnprep.network.search.kernels.vectors import copy, fill


@inlined
def look_up(problem: Problem, memory: Memory, key: np.uint64, child: int, parents: np.ndarray) -> int:
    """The slot of the family with this key, which is weighed first if it is new. Good until the next call."""
    bucket = _find_bucket(memory.bucket_keys, key)
    if memory.bucket_keys[bucket]:
        return memory.bucket_slots[bucket]
    weigh_candidates(problem, child, parents, NOBODY)
    return _remember(memory, key, problem.candidates.gain, problem.settings.tolerance)


@kernel
def gain_from(problem: Problem, memory: Memory, child: int, parents: np.ndarray, candidate: int) -> float:
    """Of one candidate. Unless the whole family is remembered, it is weighed alone, which is quicker."""
    key = family_key(memory, child, parents)
    bucket = _find_bucket(memory.bucket_keys, key)
    if memory.bucket_keys[bucket]:
        return memory.gains[memory.bucket_slots[bucket], candidate]
    # The shift tells a candidate from a parent.
    key ^= memory.member_keys[child, candidate] >> np.uint64(1)
    bucket = key & np.uint64(len(memory.single_keys) - 1)
    if memory.single_keys[bucket] != key:
        weigh_candidates(problem, child, parents, candidate)
        memory.single_keys[bucket], memory.single_gains[bucket] = key, problem.candidates.gain[candidate]
    return memory.single_gains[bucket]


@inlined
def family_key(memory: Memory, child: int, parents: np.ndarray) -> np.uint64:
    """To add or drop a parent later, XOR the key with that parent's."""
    key = memory.member_keys[child, child]
    for parent in parents:
        key ^= memory.member_keys[child, parent]
    return key


@inlined
def forget(memory: Memory) -> None:
    fill(memory.bucket_keys, 0)
    fill(memory.single_keys, 0)
    memory.n_used[0] = 0


@inlined
def _find_bucket(bucket_keys: np.ndarray, key: np.uint64) -> np.uint64:
    """The bucket that has the key or, failing that, the free one where it belongs. Their number is a power of two."""
    last = np.uint64(len(bucket_keys) - 1)
    bucket = key & last
    while bucket_keys[bucket] and bucket_keys[bucket] != key:
        bucket = (bucket + np.uint64(1)) & last
    return bucket


@kernel
def _remember(memory: Memory, key: np.uint64, gains: np.ndarray, tolerance: float) -> int:
    """Store a new family's gains and rank its candidates. A full memory starts afresh."""
    if memory.n_used[0] == len(memory.gains):
        forget(memory)
    slot, bucket = memory.n_used[0], _find_bucket(memory.bucket_keys, key)
    memory.n_used[0] += 1
    memory.bucket_keys[bucket], memory.bucket_slots[bucket] = key, slot
    copy(memory.gains[slot], gains)

    # An insertion sort: few candidates gain, and those with equal gains stay in the order of their names.
    ranked, n_ranked = memory.ranked[slot], 0
    for candidate in range(len(gains)):
        if gains[candidate] > tolerance:
            rank = n_ranked
            while rank and gains[ranked[rank - 1]] < gains[candidate] - tolerance:
                ranked[rank] = ranked[rank - 1]
                rank -= 1
            ranked[rank] = candidate
            n_ranked += 1
    ranked[n_ranked] = -1
    return slot

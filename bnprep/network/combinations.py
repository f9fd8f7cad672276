"""Which rows agree on some variables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnprep.native.calling import compiled_when_called

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Combinations(NamedTuple):
    of_row: np.ndarray  # numbered from 0 as they first appear
    examples: np.ndarray  # the first row with each


def combinations(codes: np.ndarray, members: Sequence[int], rows: np.ndarray) -> Combinations:
    """Of the `members` in these `rows` of the codes, which are variables by rows."""
    found = Combinations(np.empty(len(rows), np.int64), np.empty(len(rows), np.int64))
    keys, buckets = np.ones(len(rows), np.uint64), np.full(2 << len(rows).bit_length(), -1, np.int32)
    count = _number(codes, np.array(members, np.int64), np.ascontiguousarray(rows), keys, buckets, found)
    return Combinations(found.of_row, found.examples[: int(count)])


@compiled_when_called
def _number(
    codes: np.ndarray, members: np.ndarray, rows: np.ndarray, keys: np.ndarray, buckets: np.ndarray, found: Combinations
) -> float:
    """Each row's codes are hashed to 64 bits, and looked up among the earlier rows'. Return how many differ."""
    for member in members:
        own = codes[member]
        for place in range(len(rows)):
            key = (keys[place] + own[np.uint64(rows[place])]) * _SCRAMBLE
            keys[place] = key ^ key >> np.uint64(32)
    count, last = 0, np.uint64(len(buckets) - 1)
    for place in range(len(rows)):
        bucket = keys[place] & last
        while buckets[bucket] >= 0 and keys[buckets[bucket]] != keys[place]:
            bucket = bucket + np.uint64(1) & last
        if buckets[bucket] < 0:
            buckets[bucket], found.of_row[place], found.examples[count] = place, count, rows[place]
            count += 1
        found.of_row[place] = found.of_row[buckets[bucket]]
    return float(count)

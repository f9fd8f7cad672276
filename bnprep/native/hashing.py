"""Hashing, for kernels."""

import numpy as np

from bnprep.native.marks import inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


@inlined
def scramble(key: np.uint64) -> np.uint64:
    """To hash a list of small numbers, add each in turn and scramble the sum."""
    key *= _GOLDEN
    return key ^ key >> np.uint64(32)

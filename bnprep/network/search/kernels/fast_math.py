"""The special functions that Bayesian scores spend their time in.

`math.log` and `math.lgamma` are calls, which take one number at a time. These are plain arithmetic with no branch,
so a loop over them is compiled to vector instructions.
"""

import math

import numpy as np

from bnprep.native.marks import inlined

_SHIFT = 4.0  # from here on, Stirling's series is good to a hundred-millionth
_LN_2 = math.log(2)
_HALF_POWER = 1 << 51  # in the bits of a double, whose exponent starts at bit 52


@inlined
def log(x: float) -> float:
    return log_ratio(x, 1.0)


@inlined
def log_ratio(above: float, below: float) -> float:
    """ln(above / below), good to 2e-13. Taking out a power of 2 leaves a ratio near 1, for the series of atanh."""
    bits = np.float64(above).view(np.int64)
    power = (bits - np.float64(below).view(np.int64) + _HALF_POWER) >> 52
    near = np.int64(bits - (power << 52)).view(np.float64)
    z = (near - below) / (near + below)
    s = z * z
    # Grouped in pairs, the terms can be worked out side by side (Estrin's scheme).
    square = s * s
    low, high = (
        2 + s * (2 / 3) + square * (2 / 5 + s * (2 / 7)),
        2 / 9 + s * (2 / 11) + square * (2 / 13 + s * (2 / 15)),
    )
    series = low + square * square * high
    return float(np.int32(power) * _LN_2 + z * series)


@inlined
def log_gamma_ratio(start: float, steps: float) -> float:
    """ln Γ(start + steps) - ln Γ(start)."""
    end = start + steps
    return _stirling(end + _SHIFT) - _stirling(start + _SHIFT) + log_ratio(_rising(start), _rising(end))


@inlined
def _rising(x: float) -> float:
    """Γ(x + _SHIFT) / Γ(x)."""
    return x * (x + 1) * ((x + 2) * (x + 3))


@inlined
def _stirling(x: float) -> float:
    """ln Γ(x), less a constant."""
    inverse = 1 / x
    square = inverse * inverse
    series = 1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680)))
    return (x - 0.5) * log(x) - x + inverse * series

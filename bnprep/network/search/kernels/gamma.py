"""The one special function that Bayesian scores spend their time in."""

import math

from bnprep.network.search.kernels.compiler import inlined

_SHIFT = 6.0  # from here on, Stirling's series is good to a billionth


@inlined
def log_gamma_ratio(start: float, steps: float) -> float:
    """ln Γ(start + steps) - ln Γ(start), several times faster than by `math.lgamma`."""
    if steps <= 2 * _SHIFT and steps == math.floor(steps):
        product = 1.0
        for step in range(int(steps)):
            product *= start + step
        return math.log(product)
    end = start + steps
    return _stirling(end + _SHIFT) - _stirling(start + _SHIFT) + math.log(_rising(start) / _rising(end))


@inlined
def _rising(x: float) -> float:
    """Γ(x + _SHIFT) / Γ(x)."""
    return x * (x + 1) * (x + 2) * ((x + 3) * (x + 4) * (x + 5))


@inlined
def _stirling(x: float) -> float:
    """ln Γ(x), less a constant."""
    inverse = 1 / x
    square = inverse * inverse
    return (x - 0.5) * math.log(x) - x + inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))

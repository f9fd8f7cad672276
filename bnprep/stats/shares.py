"""Whether a share differs between two samples: by how much, and whether chance could explain it."""

import math
from typing import NamedTuple

import numpy as np


class Part(NamedTuple):
    """So many of so many. Neither need be whole, since clustered rows count for less than one each."""

    some: float
    total: float

    @property
    def share(self) -> float:
        return min(1.0, self.some / self.total)

    def deflated(self, design_effect: float) -> Part:
        return Part(self.some / design_effect, self.total / design_effect)


def effect_size(first: Part, second: Part) -> float:
    """Cohen's h, from 0 to π. On this scale, 50% to 60% is as far as 5% to 10%, or none to 1%."""
    return 2 * abs(math.asin(math.sqrt(first.share)) - math.asin(math.sqrt(second.share)))


def log_p_value(first: Part, second: Part) -> float:
    """Of Fisher's exact test, as twice the smaller tail. It is written out since scipy.stats is slow to import."""
    low, high = sorted((first, second), key=lambda part: part.share)
    a, b, c, d = high.some, max(0, high.total - high.some), low.some, max(0, low.total - low.some)
    log_table = _log_choose(a, b) + _log_choose(c, d) - _log_choose(a + c, b + d)
    # Each more extreme table moves one more case across. Those over 10 standard deviations on add nothing.
    moved = np.arange(min(b, c, 50 + 10 * math.sqrt(min(a, d)), 1e6))
    ratios = (b - moved) / (a + moved + 1) * (c - moved) / (d + moved + 1)
    return min(0.0, math.log(2) + log_table + math.log1p(np.cumprod(ratios).sum()))


def _log_choose(taken: float, left: float) -> float:
    return math.lgamma(taken + left + 1) - math.lgamma(taken + 1) - math.lgamma(left + 1)

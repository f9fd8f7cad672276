"""Whether two samples differ in how often their bootstrap replicates agree on something.

Take the evidence for it to be normal with a variance of 1 from sample to sample. Replicates scatter about their own
sample in the same way, so the share that agree is Φ(evidence) (Efron and Tibshirani 1998, "The problem of regions").
"""

import math
from statistics import NormalDist
from typing import NamedTuple


class Support(NamedTuple):
    share: float
    replicates: float  # with none, the share is a known fact: 0 or 1, or a half for neither

    @property
    def evidence(self) -> float:
        """Half a replicate on each side keeps it finite. A fact says only on which side of 0 the truth lies."""
        return NormalDist().inv_cdf((self.share * self.replicates + 0.5) / (self.replicates + 1))


def p_value(first: Support, second: Support) -> float:
    """For shares on opposite sides of a half. It is one-sided against a fact, and otherwise two-sided."""
    samples = bool(first.replicates) + bool(second.replicates)
    if not samples:
        return 0.0
    return samples * NormalDist().cdf(-abs(first.evidence - second.evidence) / math.sqrt(samples))

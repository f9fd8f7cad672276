"""How prior probabilities of arcs enter a score, and the elbow of a coefficient curve."""

import numpy as np

from bnprep.network.search.scores import SCORES

TILT = 0.1  # the share of its support that an arc does not pass on to its reverse


def arc_coefficients(probability: np.ndarray, score: str) -> np.ndarray:
    """A structural coefficient for each arc: high for a pair never seen, low for one always seen."""
    support = probability + (1 - TILT) * probability.T
    unseen, certain = SCORES[score].prior_range
    return unseen + (certain - unseen) * support


def elbow(structure: np.ndarray, data: np.ndarray) -> int:
    """The point furthest below the chord of the curve, with both lengths scaled to 0..1. Ties go to the last."""
    scaled = [(bits - bits.min()) / (np.ptp(bits) or 1) for bits in (structure, data)]
    total = np.round(scaled[0] + scaled[1], 9)
    return len(total) - 1 - int(np.argmin(total[::-1]))

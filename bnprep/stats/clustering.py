"""How alike the rows of a cluster are."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Clustering(NamedTuple):
    others: float = 0.0  # how many other cases share a typical row's cluster
    likeness: float = 0.0  # the correlation within clusters


def clustering(
    scores: Iterable[np.ndarray], clusters: np.ndarray, weights: np.ndarray, own_weights: np.ndarray
) -> Clustering:
    """Pooled over the scores, such as an indicator for each category. `own_weights` pair each row with itself."""
    # For each row, the weight of all its pairs with the other cases in its cluster.
    paired = weights * np.bincount(clusters, weights)[clusters] - own_weights
    if paired.sum() <= 1e-9 * own_weights.sum():
        return Clustering()
    shared = spread = 0.0
    for score in scores:
        centred = score - np.average(score, weights=weights)
        shared += np.square(np.bincount(clusters, weights * centred)).sum() - own_weights @ centred**2
        spread += paired @ centred**2
    return Clustering(float(paired.sum() / own_weights.sum()), float(np.clip(shared / spread, 0, 1)) if spread else 0.0)

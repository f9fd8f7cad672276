"""How much less clustered rows say about each pair of variables than independent rows would.

If two variables are unrelated, the evidence for an arc is inflated by about 1 + (m - 1) ρ₁ ρ₂ (a first-order
correction, after Rao and Scott), where m is the size of a typical row's cluster and ρ says how alike a variable is
within clusters. So a pair of traits of the mother counts once for each mother, and a pair that varies from birth to
birth counts once for each birth.
"""

from collections.abc import Iterator

import numpy as np

from bnprep.network.dataset import GAP_FILTERED, Dataset, Variable
from bnprep.stats.clustering import Clustering, clustering
from bnprep.stats.correlation import ranks


def design_effects(data: Dataset, clusters: np.ndarray) -> np.ndarray:
    weights = data.row_weights
    # A count stands for several cases in the one cluster, while a sampling weight stands for one.
    own_weights = weights if data.are_counts else weights**2
    others, likeness = np.array([_clustering(one, clusters, weights, own_weights) for one in data.variables]).T
    return 1 + np.minimum.outer(others, others) * np.outer(likeness, likeness)


def _clustering(variable: Variable, clusters: np.ndarray, weights: np.ndarray, own_weights: np.ndarray) -> Clustering:
    observed = (variable.codes < GAP_FILTERED) & (weights > 0)
    return clustering(_scores(variable, observed), clusters[observed], weights[observed], own_weights[observed])


def _scores(variable: Variable, rows: np.ndarray) -> Iterator[np.ndarray]:
    """An indicator for each category, or a measurement's ranks."""
    if variable.levels is not None:
        yield from (variable.codes[rows] == state for state in range(len(variable.levels)))
    elif variable.values is not None:
        yield ranks(variable.values[rows])

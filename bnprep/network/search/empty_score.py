"""The score of the network with no arcs, to which the kernels' gains are added."""

import math

import numpy as np

from bnprep.network.dataset import Dataset
from bnprep.network.search.encoding import standardize
from bnprep.stats.information import total_entropy


def score_empty(data: Dataset, score: str) -> tuple[float, float]:
    """The likelihood and the cost of the network with no arcs."""
    weights = np.ones(data.rows) if data.weights is None else data.weights
    per_parameter = max(math.log(weights.sum()), 0) / 2
    likelihood = cost = 0.0
    for variable in data.variables:
        counts = np.bincount(variable.codes, weights, 256)[: len(variable.levels or [""])]
        total = counts.sum()
        if not total:
            continue
        if variable.levels is None:
            values, floor, scale = standardize(variable)
            scatter = (weights * values**2).sum() - (weights * values).sum() ** 2 / total
            variance = max(scatter / max(total - 1, 1), floor)
            likelihood -= (total * math.log(2 * math.pi * variance) + scatter / variance) / 2 + total * math.log(scale)
            cost += 2 * per_parameter
            continue
        fit = -float(total_entropy(counts))
        likelihood += fit
        if score == "bde":
            prior = 1 / len(counts)
            cost += fit + math.lgamma(1 + total) - sum(math.lgamma(prior + n) - math.lgamma(prior) for n in counts)
        else:
            cost += (len(counts) - 1) * per_parameter
    count = len(data.variables)
    return float(likelihood), float(cost + (count * math.log(count) if score == "mdl" else 0))

"""The score of the network with no arcs, to which the kernels' gains are added."""

import math

import numpy as np

from bnprep.network.dataset import Dataset, Variable
from bnprep.network.search.encoding import standardize
from bnprep.network.search.scores import Margin, formula_of
from bnprep.stats.information import total_entropy


def score_empty(data: Dataset, score: str, imaginary_rows: float) -> tuple[float, float]:
    """The likelihood and the cost of the network with no arcs."""
    weights = data.row_weights
    margins, likelihood = [], 0.0
    for variable in data.variables:
        counts = np.bincount(variable.codes, weights, 256)[: len(variable.levels or [""])]
        if not counts.sum():
            continue
        if variable.levels is None:
            margins.append(Margin(None, _gaussian_likelihood(variable, weights, counts.sum())))
        else:
            margins.append(Margin(counts, -float(total_entropy(counts))))
        likelihood += margins[-1].likelihood
    cost = formula_of(score).empty_cost(margins, float(weights.sum()), len(data.variables), imaginary_rows)
    return float(likelihood), float(cost)


def _gaussian_likelihood(variable: Variable, weights: np.ndarray, observed_weight: float) -> float:
    values, least_variance, scale = standardize(variable)
    scatter = (weights * values**2).sum() - (weights * values).sum() ** 2 / observed_weight
    variance = max(scatter / max(observed_weight - 1, 1), least_variance)
    standardized = -(observed_weight * math.log(2 * math.pi * variance) + scatter / variance) / 2
    return standardized - observed_weight * math.log(scale)

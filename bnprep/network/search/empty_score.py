"""The score of the network with no arcs, to which the kernels' gains are added."""

import math

import numpy as np

from bnprep.network.dataset import Dataset, Variable
from bnprep.network.search.encoding import standardize
from bnprep.network.search.scores import IMAGINARY_ROWS
from bnprep.stats.information import prior_share, total_entropy


def score_empty(data: Dataset, score: str, imaginary_rows: float) -> tuple[float, float]:
    """The likelihood and the cost of the network with no arcs. `scores/` explains each cost."""
    weights, n_nodes = data.row_weights, len(data.variables)
    price_of_parameter = max(math.log(weights.sum()), 0.0) / 2
    likelihood, cost = 0.0, n_nodes * math.log(n_nodes) if score == "mdl" else 0.0
    for variable in data.variables:
        counts = np.bincount(variable.codes, weights, 256)[: len(variable.levels or [""])]
        if not counts.sum():
            continue
        if variable.levels is None:
            likelihood += _gaussian_likelihood(variable, weights, counts.sum())
            cost += 2 * price_of_parameter
            continue
        likelihood += (fit := -total_entropy(counts))
        if score == "auto":
            cost += fit - _evidence(counts, IMAGINARY_ROWS * prior_share(counts))
        elif score == "bde":
            cost += fit - _evidence(counts, np.full(len(counts), imaginary_rows / len(counts)))
        else:
            cost += (len(counts) - 1) * price_of_parameter
    return float(likelihood), float(cost)


def _evidence(counts: np.ndarray, imaginary: np.ndarray) -> float:
    """The log marginal likelihood of the counts, under a Dirichlet prior."""
    cells = sum(map(math.lgamma, imaginary + counts)) - sum(map(math.lgamma, imaginary))
    return cells - math.lgamma(imaginary.sum() + counts.sum()) + math.lgamma(imaginary.sum())


def _gaussian_likelihood(variable: Variable, weights: np.ndarray, observed_weight: float) -> float:
    values, least_variance, scale = standardize(variable)
    scatter = (weights * values**2).sum() - (weights * values).sum() ** 2 / observed_weight
    variance = max(scatter / max(observed_weight - 1, 1), least_variance)
    standardized = -(observed_weight * math.log(2 * math.pi * variance) + scatter / variance) / 2
    return standardized - observed_weight * math.log(scale)

"""Measures of predictions for rows that were held out."""

import numpy as np

_MOST_BARS = 100


def standard_error(values: np.ndarray, weights: np.ndarray, units: np.ndarray | None) -> float:
    """Of the weighted mean. Rows of one unit were sampled together; with no units, the weights count cases."""
    deviations, total = values - np.average(values, weights=weights), weights.sum()
    if units is None:
        squares, count = weights @ deviations**2, total
    else:
        squares, count = np.square(np.bincount(units, weights * deviations)).sum(), len(np.unique(units))
    return float(np.sqrt(squares * count / max(count - 1, 1)) / total)


def ordered_pairs(scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Of the pairs of a positive and a negative row, the weight that the scores put in order, and the whole weight.

    A tie counts half. The ratio is the area under the ROC curve.
    """
    ranks = np.unique(scores.round(10), return_inverse=True)[1]
    positives, negatives = np.bincount(ranks, weights * is_positive), np.bincount(ranks, weights * ~is_positive)
    return float(positives @ (negatives.cumsum() - negatives / 2)), float(positives.sum() * negatives.sum())


def log_density(fitted: np.ndarray, weights: np.ndarray, new: np.ndarray) -> np.ndarray:
    """At new values, of a histogram with heavy tails that hold one row each."""
    values, places = np.unique(fitted, return_inverse=True)
    if len(values) < 2:
        return np.zeros(len(new))
    running = np.concatenate([[0], np.bincount(places, weights).cumsum()])
    middles = values[:-1] / 2 + values[1:] / 2
    edges = np.concatenate([[2 * values[0] - middles[0]], middles, [2 * values[-1] - middles[-1]]])
    n_bars = min(round(2 * running[-1] ** (1 / 3)), _MOST_BARS)
    # The bars are cut at quantiles, which lie closer towards the ends, where the density falls fastest.
    shares = (1 - np.cos(np.linspace(0, np.pi, n_bars + 1)[1:-1])) / 2
    kept = np.unique([0, *np.searchsorted(running, shares * running[-1]), len(values)])
    edges, widths = edges[kept], np.maximum(np.diff(edges[kept]), np.finfo(float).tiny)
    bars = np.clip(np.searchsorted(edges, new) - 1, 0, len(widths) - 1)
    beyond = np.maximum(edges[0] - new, new - edges[-1])
    inside = np.log(np.diff(running[kept]))[bars] - np.log(widths)[bars]
    outside = np.log(widths)[bars] - 2 * np.log(widths[bars] + np.abs(beyond))
    return np.where(beyond > 0, outside, inside) - np.log(running[-1] + 2)

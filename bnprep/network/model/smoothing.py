"""From a table of counts, with an axis for each parent and then the variable's own, to probabilities."""

from typing import NamedTuple

import numpy as np

_ROUNDS = 5
_STRENGTHS = 4.0 ** np.arange(7)  # imaginary rows for each configuration of the parents


class Prior(NamedTuple):
    rows: float  # imaginary ones, for each configuration of the parents
    shares: np.ndarray | float  # how they are spread over the states


def smoothed(counts: np.ndarray, prior: Prior | None = None) -> np.ndarray:
    """With no prior given, one imaginary row is spread evenly."""
    rows, shares = prior or (1.0, 1 / counts.shape[-1])
    return (counts + rows * shares) / (counts.sum(-1, keepdims=True) + rows)


def additive_prior(counts: np.ndarray) -> Prior | None:
    """Imaginary rows that follow a logistic regression on the parents, as many as make the counts likeliest.

    With several parents most configurations have few rows or none, and would otherwise be left to chance.
    """
    from scipy.special import gammaln

    if counts.ndim < 3:
        return None
    parents, totals = range(counts.ndim - 1), counts.sum(-1, keepdims=True)
    overall = smoothed(counts.sum(tuple(parents)))
    shares = np.broadcast_to(overall, counts.shape).copy()
    others = [tuple(other for other in parents if other != parent) for parent in parents]
    margins = [counts.sum(axes, keepdims=True) for axes in others]
    factors = [np.ones(margin.shape) for margin in margins]
    # Iterative proportional fitting. One row added to both sides keeps a rare state's factor near 1.
    for _ in range(_ROUNDS):
        for axes, margin, factor in zip(others, margins, factors):
            step = (margin + 1) / ((totals * shares).sum(axes, keepdims=True) + factor)
            factor *= step
            shares *= step
            shares /= shares.sum(-1, keepdims=True)
    seen, rows = counts > 0, _STRENGTHS[:, None]
    cells = gammaln(rows * shares[seen] + counts[seen]) - gammaln(rows * shares[seen])
    groups = gammaln(rows + totals[totals > 0]) - gammaln(rows)
    return Prior(float(_STRENGTHS[np.argmax(cells.sum(1) - groups.sum(1))]), shares)

"""What a report says about a binned column."""

from typing import Any

import numpy as np

from bnprep.binning.marginal import bin_edges

_BARS = 24


def standardized(ordered: np.ndarray) -> np.ndarray:
    """Centred and within [-1, 1], so that squares neither overflow nor cancel."""
    middle = ordered[len(ordered) // 2]
    return (ordered - middle) / (max(ordered[-1] - middle, middle - ordered[0]) or 1)


def r_squared(ordered: np.ndarray, cuts: np.ndarray) -> float | None:
    """The share of the variance that the bins' means keep."""
    if not len(ordered) or ordered[0] == ordered[-1]:
        return None
    values = standardized(ordered)
    edges = bin_edges(ordered, cuts)
    counts = np.diff(edges)
    sums = np.add.reduceat(values, edges[:-1][counts > 0])
    centre = sums.sum() ** 2 / len(values)
    total = np.einsum("i,i", values, values) - centre
    return float(np.clip(((sums**2 / counts[counts > 0]).sum() - centre) / total, 0, 1))


def histogram(ordered: np.ndarray) -> dict[str, Any] | None:
    if not len(ordered) or ordered[0] == ordered[-1]:
        return None
    low, high = float(ordered[0]), float(ordered[-1])
    bars, span = _BARS, high - low
    if span < 10 * _BARS and (ordered[:: 1 + len(ordered) // 1000] % 1 == 0).all():
        # Bars that hold unequal numbers of whole values would show a false comb.
        width = np.ceil((span + 1) / _BARS)
        bars = int(np.ceil((span + 1) / width))
        low, high = low - 0.5, low - 0.5 + bars * width
    shares = np.linspace(0, 1, bars + 1)
    edges = low * (1 - shares) + high * shares
    return {"edges": edges.tolist(), "counts": np.diff(bin_edges(ordered, edges[1:-1])).tolist()}

"""Entropy and mutual information from counts, in nats."""

from collections.abc import Callable
from functools import partial

import numpy as np


def x_log_x(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.where(counts > 0, counts, 1), dtype=float)


def x_log_x_up_to(most: float, weighted: bool) -> Callable[[np.ndarray], np.ndarray]:
    """`x_log_x`, as a table to look up where the counts are plain rows. It means nothing past `most`."""
    return x_log_x if weighted else partial(x_log_x(np.arange(int(most) + 1)).take, mode="clip")


def total_entropy(counts: np.ndarray, axis: int | tuple[int, ...] | None = -1) -> np.ndarray:
    """The entropy times the number of rows."""
    return x_log_x(counts.sum(axis)) - x_log_x(counts).sum(axis)


def joint_counts(
    first: np.ndarray, second: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """A contingency table of two columns of codes, over the rows where neither is negative."""
    # The codes of gaps, -2 and -1, are counted in two extra rows and columns, which are then cut off.
    width = shape[1] + 2
    flat_index = np.multiply(first, width, dtype=np.intp)
    flat_index += second
    flat_index += 2 * width + 2
    return np.bincount(flat_index, weights, (shape[0] + 2) * width).reshape(-1, width)[2:, 2:]


def normalized_mutual_information(table: np.ndarray) -> float:
    """Mutual information over the mean of the two entropies: 1 for a recoding, 0 for independence."""
    entropies = total_entropy(table.sum(0)) + total_entropy(table.sum(1))
    shared = entropies - total_entropy(table, None)
    return float(np.clip(2 * shared / entropies, 0, 1).round(12)) if entropies > 1e-9 else 0.0


def prior_share(counts: np.ndarray) -> np.ndarray:
    """The states' shares, drawn a tenth of the way towards equal ones so that none is zero."""
    return 0.9 * counts / (counts.sum() or 1) + 0.1 / len(counts)

"""Entropy and mutual information from counts, in nats."""

from collections.abc import Callable
from functools import partial

import numpy as np

_ROWS_AT_ONCE = 2048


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


def all_joint_counts(
    left: np.ndarray, left_sizes: np.ndarray, right: np.ndarray, right_sizes: np.ndarray
) -> np.ndarray:
    """The `joint_counts` of each row of `left` with each row of `right`, as the blocks of one matrix."""

    def indicators(codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        levels = np.concatenate([np.arange(size, dtype=codes.dtype) for size in sizes])
        return (codes.repeat(sizes, axis=0) == levels[:, None]).astype(np.float32)

    counts = np.zeros((left_sizes.sum(), right_sizes.sum()))
    for start in range(0, left.shape[1], _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        first = indicators(left[:, rows], left_sizes)
        counts += first @ (first if left is right else indicators(right[:, rows], right_sizes)).T
    return counts


def normalized_mutual_information(table: np.ndarray) -> float:
    """Mutual information over the mean of the two entropies: 1 for a recoding, 0 for independence."""
    return float(_normalized(total_entropy(table.sum(0)) + total_entropy(table.sum(1)), total_entropy(table, None)))


def all_normalized_information(counts: np.ndarray, left_sizes: np.ndarray, right_sizes: np.ndarray) -> np.ndarray:
    """For each block of `all_joint_counts`."""
    down = partial(np.add.reduceat, indices=left_sizes.cumsum() - left_sizes, axis=0)
    across = partial(np.add.reduceat, indices=right_sizes.cumsum() - right_sizes, axis=1)
    of_left, of_right = across(counts), down(counts)
    whole = x_log_x(down(of_left))
    entropies = 2 * whole - down(x_log_x(of_left)) - across(x_log_x(of_right))
    return _normalized(entropies, whole - across(down(x_log_x(counts))))


def _normalized(entropies: np.ndarray, joint: np.ndarray) -> np.ndarray:
    return (2 * (entropies - joint) / np.maximum(entropies, 1e-9)).clip(0, 1).round(12) * (entropies > 1e-9)


def prior_share(counts: np.ndarray) -> np.ndarray:
    """The states' shares, drawn a tenth of the way towards equal ones so that none is zero."""
    return 0.9 * counts / (counts.sum() or 1) + 0.1 / len(counts)

"""The joint counts of every two columns' states, while states are being merged.

States are numbered through all the columns. The counts between the states of one column mean nothing.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np

from bnprep.stats.information import joint_counts

_SMALL_CELLS = 1 << 24
_ROWS_A_CELL = 2  # in the table of a typical pair; with more, counting again and again would be slow


class PairCounts(Protocol):
    def between(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """`some` by `others`."""

    def merge(self, kept: int, gone: int, others: np.ndarray, counts: np.ndarray) -> None:
        """`counts` are those of the merged state with `others`, which are all the states that are left."""


def count_pairs(
    batches: Iterable[np.ndarray], sizes: Sequence[int], rows: int, weights: np.ndarray | None, map_: Callable
) -> PairCounts:
    """A batch is columns by rows, with negative codes in the gaps."""
    cells = sum(sizes) ** 2
    if cells > _SMALL_CELLS and rows <= _ROWS_A_CELL * cells / len(sizes) ** 2:
        return _Recounted(np.hstack(list(batches)), sizes, weights)
    return _Stored(batches, sizes, rows, weights, map_)


class _Stored:
    """In one symmetric matrix, whose size does not depend on the rows."""

    def __init__(
        self, batches: Iterable[np.ndarray], sizes: Sequence[int], rows: int, weights: np.ndarray | None, map_: Callable
    ) -> None:
        starts = np.cumsum([0, *sizes])
        self.counts = counts = np.zeros(
            (starts[-1], starts[-1]), np.min_scalar_type(rows) if weights is None else float
        )
        self.sum_type = np.intp if weights is None else float
        done = 0
        for codes in batches:
            own = None if weights is None else weights[done : done + codes.shape[1]]
            done += codes.shape[1]

            def count(first: int, codes: np.ndarray = codes, own: np.ndarray | None = own) -> None:
                start, end = starts[first], starts[first + 1]
                later = range(first + 1, len(sizes))
                tables = [joint_counts(codes[first], codes[one], (sizes[first], sizes[one]), own) for one in later]
                block = np.hstack(tables).astype(counts.dtype)
                counts[start:end, end:] += block
                counts[end:, start:end] += block.T

            list(map_(count, range(len(sizes) - 1)))

    def between(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.counts.take(some, axis=0).take(others, axis=1).astype(self.sum_type)

    def merge(self, kept: int, gone: int, others: np.ndarray, counts: np.ndarray) -> None:
        self.counts[kept][others] = self.counts[:, kept][others] = counts.astype(self.counts.dtype)


class _Recounted:
    """From the rows each time. For a wide, short table the matrix would be gigabytes, and mostly zeros."""

    def __init__(self, codes: np.ndarray, sizes: Sequence[int], weights: np.ndarray | None) -> None:
        starts = np.cumsum([0, *sizes])
        self.gap, self.weights, self.owner = starts[-1], weights, np.repeat(np.arange(len(sizes)), sizes)
        self.states = np.ascontiguousarray(np.where(codes < 0, self.gap, codes + starts[:-1, None]).T)
        self.rows_of = [np.flatnonzero(own == state) for own, size in zip(codes, sizes) for state in range(size)]

    def between(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.array([self._with_all(state).take(others) for state in some.tolist()])

    def merge(self, kept: int, gone: int, others: np.ndarray, counts: np.ndarray) -> None:
        self.states[self.rows_of[gone], self.owner[gone]] = kept
        self.rows_of[kept] = np.concatenate([self.rows_of[kept], self.rows_of[gone]])
        self.rows_of[gone] = np.zeros(0, int)

    def _with_all(self, state: int) -> np.ndarray:
        rows = self.rows_of[state]
        weights = None if self.weights is None else self.weights[rows].repeat(self.states.shape[1])
        return np.bincount(self.states[rows].ravel(), weights, self.gap + 1)

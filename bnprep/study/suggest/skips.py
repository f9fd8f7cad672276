"""Finding skip rules: a column is a gap just when another, the gate, has certain values."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_PROBES = 5
_PURITY = 0.97  # of the rows where the gate is closed, the share that must be gaps
_COVERAGE = 0.3  # of the gaps, the share that the gate must explain
_ELSEWHERE = 0.35  # of the other rows, the share that may be gaps
_SURPRISE = 8.0  # in nats, beyond the cost of the search


class Skip(NamedTuple):
    target: int
    closed: np.ndarray  # for each of the gate's values, whether it skips the target
    rows: int
    gaps: int  # among those rows
    other_gaps: int

    @property
    def errors(self) -> int:
        return self.rows - self.gaps + self.other_gaps


def find_skips(gate: np.ndarray, is_ordered: bool, gaps: np.ndarray, searched: int) -> Iterator[Skip]:
    """`gate` holds codes, negative for its own gaps; `gaps` has a row for each possible target."""
    known = gate >= 0
    sizes = np.bincount(gate[known])
    if len(sizes) < 2:
        return
    for target in _worth_testing(gate, sizes, is_ordered, gaps):
        gap_counts = np.bincount(gate[known & gaps[target]], minlength=len(sizes))
        closed = _closed_end(gap_counts, sizes) if is_ordered else (gap_counts >= _PURITY * sizes) & (sizes > 1)
        rows, explained = int(sizes[closed].sum()), int(gap_counts[closed].sum())
        others, other_gaps = int(sizes.sum()) - rows, int(gap_counts.sum()) - explained
        if not explained or not others or explained < _PURITY * rows:
            continue
        cost = math.log(searched) + (math.log(2 * len(sizes)) if is_ordered else closed.sum() * math.log(len(sizes)))
        surprise = _log_choose(rows + others, explained + other_gaps)
        surprise -= _log_choose(rows, explained) + _log_choose(others, other_gaps)
        if (
            explained >= _COVERAGE * gap_counts.sum()
            and other_gaps <= _ELSEWHERE * others
            and surprise > cost + _SURPRISE
        ):
            yield Skip(int(target), closed, rows, explained, int(gaps[target].sum()) - explained)


def _worth_testing(gate: np.ndarray, sizes: np.ndarray, is_ordered: bool, gaps: np.ndarray) -> np.ndarray:
    """The targets that are gaps in the first few rows of one of the gate's levels or ends. Few pairs pass."""
    order = np.argsort(gate, kind="stable")[len(gate) - sizes.sum() :]
    if is_ordered:
        probes = [order[:_PROBES], order[-_PROBES:]]
    else:
        probes = [rows[:_PROBES] for rows in np.split(order, np.cumsum(sizes)[:-1])]
    return np.flatnonzero(np.any([gaps[:, rows].sum(1) >= max(len(rows) - 1, 2) for rows in probes], axis=0))


def _closed_end(gap_counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The run of values, from either end, with the most gaps and next to nothing else."""
    worth = gap_counts - 10 * (sizes - gap_counts)
    low, high = np.cumsum(worth), np.cumsum(worth[::-1])
    places = np.arange(len(sizes))
    return places <= np.argmax(low) if low.max() >= high.max() else places[::-1] <= np.argmax(high)


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)

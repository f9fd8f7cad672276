"""Which gaps occur together, and which columns predict them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from bnprep.stats.information import total_entropy, x_log_x

_PREDICTORS = 3
_BLOCK_STATES = 1024


def commonest_patterns(states: Iterable[np.ndarray], rows: int, count: int) -> list[tuple[int, int]]:
    """For each of the commonest combinations of cell states, its first row and its number of rows."""
    # Each state of each column gets a random 64-bit number, so the sum along a row is a hash of its pattern.
    keys, generator = np.zeros(rows, np.uint64), np.random.default_rng(0)
    for column in states:
        keys += generator.integers(2**64, size=3, dtype=np.uint64).take(column)
    distinct, counts = np.unique(keys, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:count]
    return [(int(np.argmax(keys == distinct[pattern])), int(counts[pattern])) for pattern in commonest]


def predictors(
    missing: np.ndarray,
    applicable: np.ndarray,
    codes: Sequence[np.ndarray],
    own: Sequence[int],
    map_: Callable,
) -> list[list[tuple[int, float]]]:
    """For each row of `missing`, the columns of `codes` that best explain it, and the share that they explain.

    A column counts only if it gains more than BIC's penalty plus the cost of picking it out of all the columns.
    `missing` and `applicable` are flags of shape (targets, rows). `own` is each target's own index in `codes`.
    """
    missing, applicable = missing.astype(np.float32), applicable.astype(np.float32)
    totals = np.stack([missing.sum(1), (applicable - missing).sum(1)], axis=1).astype(float)
    entropy, rows = total_entropy(totals), totals.sum(1)
    partly = ~applicable.all(1)

    def block_gains(block: Sequence[np.ndarray]) -> np.ndarray:
        sizes = [int(column.max()) + 1 for column in block]
        one_hot = np.vstack([column == np.arange(size)[:, None] for column, size in zip(block, sizes)])
        members = one_hot.astype(np.float32).T
        gaps = (missing @ members).astype(float)
        counts = np.tile(one_hot.sum(1).astype(float), (len(missing), 1))
        counts[partly] = applicable[partly] @ members
        starts = np.cumsum([0, *sizes[:-1]])
        entropy_left = np.add.reduceat(x_log_x(counts) - x_log_x(gaps) - x_log_x(counts - gaps), starts, axis=1)
        freedom = np.add.reduceat(counts > 0, starts, axis=1, dtype=int) - 1
        gain = entropy[:, None] - entropy_left
        return np.where(gain > freedom * np.log(rows)[:, None] / 2 + np.log(len(codes) * len(missing)), gain, 0)

    step = max(1, _BLOCK_STATES * len(codes) // sum(int(column.max()) + 1 for column in codes))
    gains = np.hstack(list(map_(block_gains, [codes[start : start + step] for start in range(0, len(codes), step)])))
    gains[np.arange(len(own)), own] = 0
    best = np.argsort(-gains.round(6), axis=1, kind="stable")[:, :_PREDICTORS]
    return [
        [(int(column), round(float(row[column] / target_entropy), 6)) for column in places if row[column] > 1e-6]
        for row, places, target_entropy in zip(gains, best, entropy)
    ]

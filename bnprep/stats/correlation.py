"""Pairwise-complete correlation. A gap is NaN."""

import numpy as np

BLOCK_ROWS = 8192
_ROUNDING = 1e-4  # a bound on the relative error of a single-precision sum of BLOCK_ROWS products


def pearson(first: np.ndarray, second: np.ndarray) -> tuple[float, int]:
    """The correlation over the rows where both are observed, and how many those are."""
    both = np.isfinite(first) & np.isfinite(second)
    overlap = int(np.count_nonzero(both))
    deviations = []
    for values in (first[both], second[both]):
        if not overlap or values.min() == values.max():
            return 0.0, overlap
        values = values - values[0]
        values /= np.abs(values).max()
        deviations.append(values - values.mean())
    x, y = deviations
    value = np.einsum("i,i", x, y) / np.sqrt(np.einsum("i,i", x, x) * np.einsum("i,i", y, y))
    # Rounded so that the last bits never decide a comparison with the threshold.
    return round(float(np.clip(value, -1, 1)), 14), overlap


def spearman(first: np.ndarray, second: np.ndarray) -> tuple[float, int]:
    both = ~(np.isnan(first) | np.isnan(second))
    return pearson(ranks(first[both]), ranks(second[both]))


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 0, averaged over ties; gaps stay gaps."""
    present = np.flatnonzero(~np.isnan(values))
    order = present[np.argsort(values[present])]
    ordered = values[order]
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    result = np.full(len(values), np.nan)
    if len(order):
        result[order] = np.repeat((edges[:-1] + edges[1:] - 1) / 2, np.diff(edges))
    return result


def block_sums(left: np.ndarray, right: np.ndarray | None) -> np.ndarray:
    """The sums that give the correlation of each row of `left` with each row of `right`, or else of `left` again.

    A row is a variable. The shape is (6, len(left), len(right)): the count, Σx, Σy, Σx², Σy² and Σxy, over the cells
    observed in both. The sums of several batches can be added together.
    """
    x, x_seen = _zeroed(left)
    y, y_seen = (x, x_seen) if right is None else _zeroed(right)
    sums = np.empty((6, len(x), len(y)), x.dtype)
    sums[0] = x_seen @ y_seen.T
    sums[1], sums[3] = x @ y_seen.T, (x * x) @ y_seen.T
    if right is None:
        sums[2], sums[4] = sums[1].T, sums[3].T
    else:
        sums[2], sums[4] = x_seen @ y.T, x_seen @ (y * y).T
    sums[5] = x @ y.T
    return sums


def correlation_range(sums: np.ndarray, rows_lost: tuple[np.ndarray, np.ndarray] | None) -> tuple[np.ndarray, ...]:
    """Bounds on each |r| from `block_sums`; pairs near the threshold are then settled one by one.

    For ranks taken over whole columns, `rows_lost` is how many of each side's rows the pair does not share.
    Ranking again without those rows moves no rank by more than their number. |r| is the cosine of the angle
    between the two centred columns, so this limits how far each column can turn, and so how far |r| can move.
    """
    count, x, y, xx, yy, xy = sums
    with np.errstate(all="ignore"):
        x_spread, y_spread = xx - x * x / count, yy - y * y / count
        size = np.abs(xy - x * y / count) / np.sqrt(x_spread * y_spread)
        doubt = _ROUNDING * (xx / x_spread + yy / y_spread)
        low, high = size - doubt, size + doubt
        if rows_lost is not None:
            turns = (
                np.minimum(lost / 2 / np.sqrt(spread / count), 1)
                for lost, spread in zip(rows_lost, (x_spread, y_spread))
            )
            slack = sum(map(np.arcsin, turns))
            low = np.cos(np.minimum(np.arccos(np.clip(low, 0, 1)) + slack, np.pi / 2)) - _ROUNDING
            high = np.cos(np.maximum(np.arccos(np.clip(high, 0, 1)) - slack, 0)) + _ROUNDING
    unknown = ~((x_spread > 0) & (y_spread > 0) & np.isfinite(low + high))
    constant = (xx == 0) | (yy == 0)
    return np.where(unknown, 0, low), np.where(unknown, ~constant, high)


def _zeroed(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values with 0 in the gaps, and 1 or 0 for whether each is observed. If all are, one row stands for all."""
    seen = ~np.isnan(values)
    if seen.all():
        return values, np.ones_like(values[:1])
    # Each of these gives 0 for NaN. Together they are several times quicker than `np.where`.
    return np.fmax(values, 0) + np.fmin(values, 0), seen.astype(values.dtype)

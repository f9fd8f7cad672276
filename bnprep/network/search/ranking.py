"""Measurements as their ranks alone show them, so that no unit, skew or outlier matters.

As a child, or beside other measurements, one is its normal scores. As the parent of a category, it is a few bins.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from bnprep.network.dataset import Dataset, Variable

_ROWS_FOR_ANOTHER_BIN = (300, 2_000, 10_000)  # from 2 bins to 5
_ROUNDING = 1e-9  # a rank that falls on a cut goes below it, whatever the last bits say
_SPIKE = 0.5  # where one value has more than this share, normal scores would be nothing like normal
_LEAST_ROWS_TO_HALVE = 60
_MOST_LEAST_VARIANCE = 0.5


def by_ranks(data: Dataset) -> Dataset:
    weights = data.row_weights
    return replace(data, variables=[one if one.levels is not None else _ranked(one, weights) for one in data.variables])


def _ranked(variable: Variable, weights: np.ndarray) -> Variable:
    assert variable.values is not None
    observed = variable.codes == 0
    _, value_of_row = np.unique(variable.values[observed], return_inverse=True)
    # A trace of weight gives a rank even to a value that only rows with none have.
    weight_of_value = np.bincount(value_of_row, weights[observed]) + 1e-9
    total = float(weight_of_value.sum())
    shares = weight_of_value / total

    def as_bins(bin_of_value: np.ndarray) -> Variable:
        bins, renumbered = np.unique(bin_of_value, return_inverse=True)
        codes = variable.codes.copy()
        codes[observed] = renumbered[value_of_row]
        return Variable(variable.name, [str(number) for number in range(len(bins))], codes)

    if shares.max() > _SPIKE:
        return as_bins(_around_spike(shares, total))
    scores, values = _normal_scores(shares), np.zeros(len(observed))
    values[observed] = scores[value_of_row]
    # Ties hide part of the variance. Without a floor above that, a small group of equal values would seem exact.
    hidden = max(0.0, 1 - float(shares @ scores**2))
    n_bins = 2 + sum(total >= rows for rows in _ROWS_FOR_ANOTHER_BIN)
    return variable._replace(
        values=values,
        least_variance=min(2 * hidden, _MOST_LEAST_VARIANCE),
        binned=as_bins(np.floor(n_bins * _mid_ranks(shares) - _ROUNDING).clip(0)),
    )


def _normal_scores(shares: np.ndarray) -> np.ndarray:
    """For each value in order, the mean of a standard normal over that value's share of the distribution."""
    bounds = _normal_quantiles(np.clip(np.concatenate([[0], np.cumsum(shares[:-1]), [1]]), 0, 1))
    density = np.exp(-(bounds**2) / 2) / np.sqrt(2 * np.pi)
    # For a tiny share the difference is all rounding error, and the middle is as good as the mean.
    middles = _normal_quantiles(np.clip(_mid_ranks(shares), 1e-9, 1 - 1e-9))
    return np.where(shares > 1e-7, -np.diff(density) / shares, middles)


def _normal_quantiles(chances: np.ndarray) -> np.ndarray:
    """From a fine table, since importing scipy's would take longer than most searches do."""
    with np.errstate(divide="ignore"):
        log_tails = np.log(np.minimum(chances, 1 - chances))
    return np.copysign(np.interp(log_tails, *_normal_table()), chances - 0.5)


@cache
def _normal_table() -> tuple[np.ndarray, np.ndarray]:
    """The logs of some tails' chances, and where those tails start."""
    starts = np.linspace(9, 0, 1 << 15)
    return np.log(np.fromiter(map(math.erfc, (starts / math.sqrt(2)).tolist()), float) / 2), starts


def _around_spike(shares: np.ndarray, total: float) -> np.ndarray:
    """The commonest value has a bin of its own. Each side of it has one, or two if it has the rows."""
    spike = int(np.argmax(shares))
    bins = np.full(len(shares), 2.0)
    for side, first_bin in ((slice(spike), 0), (slice(spike + 1, None), 3)):
        share = shares[side].sum()
        bins[side] = first_bin + (_mid_ranks(shares[side]) > share / 2) * (share * total >= _LEAST_ROWS_TO_HALVE)
    return bins


def _mid_ranks(shares: np.ndarray) -> np.ndarray:
    return np.cumsum(shares) - shares / 2

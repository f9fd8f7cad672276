"""A prior for a large probability table, which follows a logistic regression on the parents."""

import math

import numpy as np

from bnprep.native.calling import compiled_when_called
from bnprep.native.marks import kernel
from bnprep.network.model.smoothing import Prior, smoothed

_ROUNDS = 5
_STRENGTHS = tuple(4.0**power for power in range(7))  # imaginary rows for each configuration of the parents


def additive_prior(counts: np.ndarray) -> Prior | None:
    """Imaginary rows that follow the regression, as many as make the counts likeliest.

    With several parents most configurations have few rows or none, and would otherwise be left to chance.
    """
    if counts.ndim < 3:
        return None
    rows = np.ascontiguousarray(counts.reshape(-1, counts.shape[-1]), float)
    shares, sizes = np.tile(smoothed(rows.sum(0)), (len(rows), 1)), np.array(counts.shape[:-1], np.int64)
    strength = _fit(rows, rows.sum(1), sizes, shares, np.ones((len(sizes) + 2, sizes.max(), counts.shape[-1])))
    return Prior(strength, shares.reshape(counts.shape))


@compiled_when_called
def _fit(counts: np.ndarray, totals: np.ndarray, sizes: np.ndarray, shares: np.ndarray, ones: np.ndarray) -> float:
    """Fit `shares`, by iterative proportional fitting, and return their strength. Tables have a row a configuration."""
    factors, observed, expected = ones[2:], ones[0], ones[1]
    for _ in range(_ROUNDS):
        run = len(counts)
        for parent, size in enumerate(sizes):
            run //= size
            _match_margin(counts, totals, size, run, shares, factors[parent], observed, expected)
    best, most = _STRENGTHS[0], -math.inf
    for strength in _STRENGTHS:
        likelihood = _log_likelihood(counts, totals, shares, strength)
        if likelihood > most:
            best, most = strength, likelihood
    return best


@kernel
def _match_margin(
    counts: np.ndarray,
    totals: np.ndarray,
    size: int,
    run: int,
    shares: np.ndarray,
    factor: np.ndarray,
    observed: np.ndarray,
    expected: np.ndarray,
) -> None:
    """For one parent, which has `size` levels and keeps each for `run` rows. The last three are levels by states."""
    rows, states = counts.shape
    # One row added to both sides keeps a rare state's factor near 1.
    for level in range(size):
        for state in range(states):
            observed[level, state], expected[level, state] = 1.0, factor[level, state]
    for row in range(rows):
        if totals[row]:
            level = row // run % size
            for state in range(states):
                observed[level, state] += counts[row, state]
                expected[level, state] += totals[row] * shares[row, state]
    step = observed
    for level in range(size):
        for state in range(states):
            step[level, state] /= expected[level, state]
            factor[level, state] *= step[level, state]
    for row in range(rows):
        level, total = row // run % size, 0.0
        for state in range(states):
            shares[row, state] *= step[level, state]
            total += shares[row, state]
        for state in range(states):
            shares[row, state] /= total


@kernel
def _log_likelihood(counts: np.ndarray, totals: np.ndarray, shares: np.ndarray, strength: float) -> float:
    """Of the counts, if each row's probabilities are a draw from a Dirichlet distribution."""
    likelihood = 0.0
    for row in range(len(counts)):
        if totals[row]:
            likelihood -= math.lgamma(strength + totals[row]) - math.lgamma(strength)
            for state in range(counts.shape[1]):
                if counts[row, state]:
                    imaginary = strength * shares[row, state]
                    likelihood += math.lgamma(imaginary + counts[row, state]) - math.lgamma(imaginary)
    return likelihood

"""A replicate is a vector of row weights, drawn from a generator of its own."""

from typing import NamedTuple

import numpy as np


class Sampling(NamedTuple):
    """How a table's rows stand for independent cases."""

    rows: int
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None  # each row's, numbered from 0
    are_counts: bool = False  # each weight is a number of cases, as whole weights always are

    @property
    def counts(self) -> np.ndarray | None:
        is_counted = self.weights is not None and (self.are_counts or (np.rint(self.weights) == self.weights).all())
        return self.weights if is_counted else None


def generator_for(seed: int, *purpose: int) -> np.random.Generator:
    return np.random.default_rng([seed, len(purpose), *purpose])


def draw_weights(scheme: str, generator: np.random.Generator, sampling: Sampling, sigma: float = 0.0) -> np.ndarray:
    """Clusters are drawn whole, and counted cases one by one. Other weights multiply what is drawn for their row."""
    weights, clusters = 1.0 if sampling.weights is None else sampling.weights, sampling.clusters
    while True:
        if clusters is not None:
            drawn = _for_each(scheme, generator, int(clusters.max()) + 1, sigma)[clusters] * weights
        elif (counts := sampling.counts) is not None:
            drawn = _for_counts(scheme, generator, counts, sigma)
        else:
            drawn = _for_each(scheme, generator, sampling.rows, sigma) * weights
        if drawn.any():  # a table of two or three rows can draw nothing at all
            return drawn


def _for_each(scheme: str, generator: np.random.Generator, size: int, sigma: float) -> np.ndarray:
    if scheme == "classic":
        return np.bincount(generator.integers(size, size=size), minlength=size).astype(float)
    if scheme == "perturb":
        return np.clip(generator.normal(1, sigma, size), 0, 2)
    drawn = generator.standard_exponential(size)
    return drawn * (size / drawn.sum())


def _for_counts(scheme: str, generator: np.random.Generator, counts: np.ndarray, sigma: float) -> np.ndarray:
    """The sum of what each of a row's cases would draw."""
    total = counts.sum()
    if scheme == "classic":
        return generator.multinomial(round(total), counts / total).astype(float)
    if scheme == "perturb":
        # The mean of several factors varies less than one, which its limits keep to a deviation of 1.
        spread = np.where(counts > 1, min(sigma, 1) / np.sqrt(np.maximum(counts, 1)), sigma)
        return np.clip(generator.normal(1, spread), 0, 2) * counts
    drawn = generator.standard_gamma(counts)
    return drawn * (total / drawn.sum())

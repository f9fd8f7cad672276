"""A replicate is a vector of row weights, drawn from a generator of its own."""

import numpy as np


def generator_for(seed: int, *purpose: int) -> np.random.Generator:
    return np.random.default_rng([seed, len(purpose), *purpose])


def draw_weights(
    scheme: str,
    generator: np.random.Generator,
    rows: int,
    weights: np.ndarray | None,
    sigma: float,
    clusters: np.ndarray | None = None,
) -> np.ndarray:
    """Whole-number `weights` count as repeated rows; any others multiply what is drawn. Clusters are drawn whole."""
    if clusters is not None:
        drawn = draw_weights(scheme, generator, int(clusters.max()) + 1, None, sigma)[clusters]
        drawn = drawn if weights is None else drawn * weights
        return drawn if drawn.any() else draw_weights(scheme, generator, rows, weights, sigma, clusters)
    repeats = weights if weights is not None and (np.rint(weights) == weights).all() else None
    if scheme == "perturb":
        drawn = np.clip(generator.normal(1, sigma, rows), 0, 2)
    elif repeats is not None:
        total = int(repeats.sum())
        if scheme == "classic":
            return generator.multinomial(total, repeats / total).astype(float)
        drawn = generator.standard_gamma(repeats)
        return drawn * (total / drawn.sum())
    elif scheme == "classic":
        drawn = np.bincount(generator.integers(rows, size=rows), minlength=rows).astype(float)
    else:
        drawn = generator.standard_exponential(rows)
        drawn *= rows / drawn.sum()
    drawn = drawn if weights is None else drawn * weights
    # A table of two or three rows can draw nothing at all.
    return drawn if drawn.any() else draw_weights(scheme, generator, rows, weights, sigma)

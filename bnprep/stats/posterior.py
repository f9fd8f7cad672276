"""The posterior of a Gaussian's mean and precision, by variational message passing."""

import math
from typing import Any

import numpy as np
lazy from scipy.special import gammaincinv

_Z_975 = 1.959963984540054


def gaussian_posterior(
    values: np.ndarray, mean_prior: tuple[float, float] | None, precision_prior: tuple[float, float] | None
) -> dict[str, Any] | None:
    """None when the data cannot make the posterior proper. A prior left out is flat, so no unit matters."""

    count = len(values)
    with np.errstate(all="ignore"):
        centre = float(values.mean()) if count else 0.0
        scatter = float(values.var()) * count if count and values.min() < values.max() else 0.0
    prior_mean, prior_weight = (mean_prior[0], 1 / mean_prior[1]) if mean_prior else (0.0, 0.0)
    prior_shape, prior_rate = (precision_prior[0], 1 / precision_prior[1]) if precision_prior else (0.0, 0.0)
    if not (count or prior_weight) or not 0 < prior_rate + scatter < 1e300:
        return None
    shape, rate = prior_shape + count / 2, prior_rate + scatter / 2
    for _ in range(10_000):
        precision = shape / rate
        variance = 1 / (prior_weight + count * precision)
        mean = centre + (prior_mean - centre) * prior_weight * variance
        previous, rate = (
            rate,
            prior_rate + (scatter + count * ((centre - mean) * (centre - mean) + variance)) / 2,
        )
        if math.isclose(rate, previous, rel_tol=1e-15):
            break
    if not (math.isfinite(rate) and variance > 0):
        return None
    reach = _Z_975 * math.sqrt(variance)
    return {
        "mean": {"mean": mean, "variance": variance, "interval": [mean - reach, mean + reach]},
        "precision": {
            "shape": shape,
            "rate": rate,
            "interval": (gammaincinv(shape, [0.025, 0.975]) / rate).tolist(),
        },
    }

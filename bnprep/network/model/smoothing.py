"""From a table of counts, with an axis for each parent and then the variable's own, to probabilities."""

from typing import NamedTuple

import numpy as np


class Prior(NamedTuple):
    rows: float  # imaginary ones, for each configuration of the parents
    shares: np.ndarray | float  # how they are spread over the states


def smoothed(counts: np.ndarray, prior: Prior | None = None) -> np.ndarray:
    """With no prior given, one imaginary row is spread evenly."""
    rows, shares = prior or (1.0, 1 / counts.shape[-1])
    return (counts + rows * shares) / (counts.sum(-1, keepdims=True) + rows)

"""Cells so far from the rest that a few of them could make any two columns look alike."""

import numpy as np

_SPREADS = 8
_LEAST_VALUES = 8
_LEAST_EVENTS = 10  # with this many, the cells that differ from a nearly constant column are its whole point


def wild_cells(values: np.ndarray) -> np.ndarray:
    """Those that lie far out by the mean and spread of all but the most extreme 1%, or the 3 most, at each end."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < _LEAST_VALUES:
        return np.zeros(len(values), bool)
    trimmed = max(1, min(3, len(ordered) // 8), len(ordered) // 100)
    body = ordered[trimmed:-trimmed]
    if body[0] == body[-1]:
        wild = np.isfinite(values) & (values != body[0])
        return wild & (np.count_nonzero(wild) < _LEAST_EVENTS)
    scale = max(-body[0], body[-1])  # so that squares cannot overflow
    body = body / scale
    with np.errstate(over="ignore"):
        distances = np.abs(values / scale - body.mean())
    return np.isfinite(values) & (distances > _SPREADS * body.std())

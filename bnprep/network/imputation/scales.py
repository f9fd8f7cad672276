"""What is kept of a measurement's distribution: its bins, its range, its precision and its skew."""

from typing import NamedTuple

import numpy as np

_ROWS_FOR_ANOTHER_BIN = (300, 1_200, 10_000)  # from 2 bins to 5
_ROWS_FOR_ANOTHER_KNOT = (100, 300, 1_200)
_SPIKE_SHARE, _SPIKE_RATIO = 0.1, 4  # of the rows, and to the next commonest value
_LEAST_SKEW = 0.5
_WILD_SPANS = 3  # beyond the middle 98% of the values, in widths of that middle
_MOST_DECIMALS, _DIGITS = 15, 6


class Scale(NamedTuple):
    """The networks see a measurement as a bin. The regressions see its value."""

    starts: np.ndarray  # each bin's least value
    ends: np.ndarray
    means: np.ndarray
    knots: np.ndarray  # where its effect on another variable may bend
    decimals: int
    origin: float | None  # if it is skewed, the point from which its distances have symmetric logarithms
    spike: int | None  # the bin of a value, such as 0, that is far commoner than any other

    def bin_of(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.ends[:-1], values)

    def clipped(self, values: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(values, self.starts[0]), self.ends[-1])

    def rounded(self, values: np.ndarray) -> np.ndarray:
        return self.clipped(np.round(values, self.decimals)) + 0.0

    def warped(self, values: np.ndarray, by_logs: bool) -> np.ndarray:
        """On the scale from 0 to 1, evenly or by logarithms."""
        low, high = self._range(by_logs)
        return (self._distances(self.clipped(values), by_logs) - low) / (high - low)

    def unwarped(self, places: np.ndarray, by_logs: bool) -> np.ndarray:
        low, high = self._range(by_logs)
        distances = low + np.minimum(np.maximum(places, 0.0), 1.0, dtype=float) * (high - low)
        if not by_logs or self.origin is None:
            return distances
        return self.origin + np.sign(self.starts[0] - self.origin) * np.exp(distances)

    def log_slopes(self, values: np.ndarray) -> np.ndarray:
        """How much more warping by logarithms stretches each value than even warping does, as a logarithm."""
        (low, high), width = self._range(True), self.ends[-1] - self.starts[0]
        return np.log(width / abs(high - low)) - self._distances(self.clipped(values), True)

    def _range(self, by_logs: bool) -> np.ndarray:
        return self._distances(np.array([self.starts[0], self.ends[-1]]), by_logs)

    def _distances(self, values: np.ndarray, by_logs: bool) -> np.ndarray:
        return np.log(np.abs(values - self.origin)) if by_logs and self.origin is not None else values


def fit_scale(observed: np.ndarray, thresholds: list[float]) -> Scale:
    """`observed` holds at least two different values. A bin ends at each of the `thresholds`."""
    values = _without_wild(np.sort(observed))
    distinct, counts = np.unique(values, return_counts=True)
    runner_up, commonest = np.argsort(counts)[-2:]
    has_spike = counts[commonest] >= max(_SPIKE_SHARE * len(values), _SPIKE_RATIO * counts[runner_up], 10)
    rest = values[values != distinct[commonest]] if has_spike else values
    around_spike = distinct[max(commonest - 1, 0) : commonest + 1] if has_spike else distinct[:0]
    cuts = [*_quantiles(rest, 1 + np.searchsorted(_ROWS_FOR_ANOTHER_BIN, len(rest))), *around_spike, *thresholds]
    firsts = np.setdiff1d(np.searchsorted(values, cuts, "right"), [0, len(values)])
    # A median that is also the maximum cuts nothing.
    bins = np.split(values, firsts if len(firsts) else [len(values) - counts[-1]])
    ends, knots = np.array([part[-1] for part in bins]), np.searchsorted(_ROWS_FOR_ANOTHER_KNOT, len(rest))
    return Scale(
        starts=np.array([part[0] for part in bins]),
        ends=ends,
        means=np.array([part.mean() for part in bins]),
        knots=np.setdiff1d(_quantiles(rest, knots), distinct[[0, -1]]),
        decimals=_decimals(distinct),
        origin=_origin(rest, distinct[0], distinct[-1]),
        spike=int(np.searchsorted(ends, distinct[commonest])) if has_spike else None,
    )


def _quantiles(ordered: np.ndarray, count: int | np.integer) -> np.ndarray:
    return ordered[(np.arange(1, count + 1) * (len(ordered) - 1)) // (count + 1)]


def _without_wild(ordered: np.ndarray) -> np.ndarray:
    """A typing error of 1e9 would otherwise flatten every other value, and be drawn again."""
    tail = max(len(ordered) // 100, 1)
    low, high = ordered[tail], ordered[-1 - tail]
    if low >= high or len(ordered) < 20:
        return ordered
    reach = _WILD_SPANS * (high - low)
    return ordered[(ordered >= low - reach) & (ordered <= high + reach)]


def _decimals(distinct: np.ndarray) -> int:
    """As many as the values have, or enough for a few digits of their spread if they are not rounded."""
    most = max(int(_DIGITS - np.floor(np.log10(distinct[-1] - distinct[0]))), 1)
    exact = (places for places in range(min(most, _MOST_DECIMALS)) if (np.round(distinct, places) == distinct).all())
    return next(exact, most)


def _origin(ordered: np.ndarray, low: float, high: float) -> float | None:
    sample = _quantiles(ordered, min(len(ordered), 500))
    if sample[0] == sample[-1] or abs(skew := _skew((sample - low) / (high - low))) < _LEAST_SKEW:
        return None
    shifts = (high - low) * np.geomspace(1e-3, 1, 13)
    origins = low - shifts if skew > 0 else high + shifts
    origins = origins[(origins < low) | (origins > high)]
    return min(origins.tolist(), key=lambda origin: abs(_skew(np.log(np.abs(sample - origin)))), default=None)


def _skew(values: np.ndarray) -> float:
    centred = values - values.mean()
    return float(np.mean(centred**3) / (np.mean(centred**2) ** 1.5 or 1))

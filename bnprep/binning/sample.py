"""A column's values in order, each standing for some number of rows.

A *place* is an index into the values. A *row* counts through the table that the weights stand for, so without
weights the two are the same.
"""

import math
from typing import NamedTuple

import numpy as np

GRAIN = 2.0**-24  # every weight is a multiple of this


class Sample(NamedTuple):
    values: np.ndarray  # finite and sorted
    running: np.ndarray | None = None  # the weight before each value, and then the total

    @classmethod
    def weighted(cls, values: np.ndarray, weights: np.ndarray) -> Sample:
        return cls(values, np.concatenate([[0], weights.cumsum()]))

    @property
    def total(self) -> float:
        return len(self.values) if self.running is None else float(self.running[-1])

    @property
    def rows(self) -> int:
        return max(1, round(self.total))

    @property
    def middle(self) -> float:
        return float(self.in_rows(np.array(self.rows // 2)))

    def least_rows(self, share: float) -> float:
        """What a bin needs to hold this share of the rows, and not to be empty."""
        lightest = 1 if self.running is None else float(np.diff(self.running).min())
        return max(lightest, math.ceil(share * self.total - 1e-9))

    def rows_before(self, places: np.ndarray) -> np.ndarray:
        return places if self.running is None else self.running[places]

    def in_rows(self, rows: np.ndarray) -> np.ndarray:
        """The value that lies in the middle of each of these rows."""
        if self.running is None:
            return self.values[rows]
        return self.values[np.searchsorted(self.running, (rows + 0.5) * (self.total / self.rows)) - 1]

    def part(self, start: int, end: int | None = None) -> Sample:
        if self.running is None:
            return Sample(self.values[start:end])
        return Sample(
            self.values[start:end], self.running[start : None if end is None else end + 1] - self.running[start]
        )

    def with_values(self, values: np.ndarray) -> Sample:
        return Sample(values, self.running)


def on_a_grid(weights: np.ndarray) -> np.ndarray | None:
    """Rounded, so that their sums are exact and a change of scale leaves no trace. None if each is one row."""
    rounded = np.rint(weights / GRAIN) * GRAIN
    return None if (rounded == 1).all() else rounded

"""How far past the largest of a sample further values may fall. For the smallest, negate the values.

The tail is taken to be Pareto's, with Hill's (1975) estimate of its heaviness. That suits incomes and prices, and errs
towards too heavy a tail for everything else.
"""

import math
from typing import NamedTuple

import numpy as np

_LEAST_VALUES = 10  # in the tail, if there are so many
_LEAST_ZEROS = 5  # for zero to be a floor, rather than the least value so far


class Tail(NamedTuple):
    end: float  # the largest value
    centre: float  # distances are measured from here
    heaviness: float  # the mean logarithm of how much further out the tail's values lie than the one before them
    values: int  # how many the heaviness rests on; 0 if too few to tell
    is_bound: bool  # the values pile up at an end of zero, as counts and amounts do

    def is_far(self, values: np.ndarray) -> np.ndarray:
        """Half as far again from the centre as the end is, or of a sign that the sample never had."""
        return (values > self.end + (self.end - self.centre) / 2) | ((self.end <= 0) & (values > 0))

    def log_p_value(self, value: float, count: int, expected: float) -> float:
        """Of `count` or more values at or past `value`, where `expected` would be past the end on average."""
        if self.is_bound or value == math.inf:
            return -math.inf
        if not self.values:
            return count * math.log(expected / (1 + expected))
        # The true heaviness is uncertain: its inverse is Gamma, in proportion to the estimate's. Average over that.
        ratios = np.geomspace(1e-4, 5, 1000)
        log_weights = self.values * (np.log(ratios) - ratios)
        distance = math.log(min((value - self.centre) / (self.end - self.centre), 1e300))
        log_expected = math.log(expected) - ratios * distance / max(self.heaviness, 1e-9)
        # How much lies past a sample's end is itself exponential, which makes the count geometric.
        log_chances = count * (log_expected - np.logaddexp(0, log_expected))
        return float(np.logaddexp.reduce(log_weights + log_chances) - np.logaddexp.reduce(log_weights))

    def log_p_of_a_code(self, value: float, count: int, ordered: np.ndarray) -> float:
        """Of `count` ties, alone among these values, and of a sign that the sample never had: -1 among incomes.

        Zero is too close to such a column's end for distance to tell. But if the tail merely ran on past zero, each
        possible value in the empty stretch before this one would be at least as likely.
        """
        if count < 2 or not self.end <= 0 < value < math.inf:
            return 0.0
        place = int(np.searchsorted(ordered, value))
        stretch = value - max(self.end, float(ordered[place - 1]) if place else -math.inf)
        steps = np.diff(ordered[np.isfinite(ordered)])
        return (count - 1) * (math.log(steps[steps > 0].min(initial=stretch)) - math.log(stretch))


def upper_tail(ordered: np.ndarray) -> Tail:
    """From finite values in order."""
    end = float(ordered[-1])
    is_bound = end == 0 and len(ordered) >= _LEAST_ZEROS and bool(ordered[-_LEAST_ZEROS] == 0)
    # The middle of the distinct values leaves a tail on both sides even where most values are the same.
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    middle = (len(distinct) - 1) // 2
    centre = float(distinct[middle])
    beyond = ordered[np.searchsorted(ordered, centre, "right") :]
    count = min(len(beyond) - 1, max(_LEAST_VALUES, round(2 * math.sqrt(len(ordered)))))
    if count < 2 or not math.isfinite(end - centre):
        return Tail(end, centre, 0.0, 0, is_bound)
    logs = np.log(beyond[-count - 1 :] - centre)
    # Rounding ties the largest values, and would hide that the next one up is possible.
    rounding = float(np.diff(distinct[middle:]).min()) / (end - centre)
    return Tail(end, centre, float((logs[1:] - logs[0]).mean()) + rounding / 2, count, is_bound)

"""Adding cuts where a skip rule changes, so that a question applies to all of a bin or to none of it."""

import numpy as np

from bnprep.binning.sample import Sample
from bnprep.binning.task import Plan

_MOST_THRESHOLDS = 30  # of one column; a rule with more lists codes
_MOST_DECIMALS = 6
_SLIVER = 0.25  # of an average bin


def with_thresholds(cuts: np.ndarray, plan: Plan, sample: Sample) -> np.ndarray:
    """A method's cuts, and one at each end of each span. The nearest of its own goes, if that would leave a sliver."""
    ordered = sample.values
    at_place: dict[int, float] = {}  # by how many values are at or below it
    for low, high in plan.gating:
        below, reached = int(np.searchsorted(ordered, low)), int(np.searchsorted(ordered, high, "right"))
        if below < reached:
            if below and below not in at_place:
                at_place[below] = max(ordered[below - 1], _just_below(low, ordered))
            at_place[reached] = high
    places = np.array([place for place in at_place if 0 < place < len(ordered)])
    if not 0 < len(places) <= _MOST_THRESHOLDS:
        return cuts
    own = np.searchsorted(ordered, cuts, "right")
    rows_between = np.abs(sample.rows_before(own) - sample.rows_before(places)[:, None])  # thresholds by cuts
    is_nearest = rows_between == rows_between.min(1, keepdims=True, initial=sample.total)
    gives_way = is_nearest & (rows_between <= _SLIVER * sample.total / (len(cuts) + 1))
    if plan.isolate_zero:
        bounds_zero = (ordered[own - 1] == 0) | (ordered[own] == 0)
        gives_way &= ~bounds_zero
        at_place |= dict(zip(own[bounds_zero].tolist(), cuts[bounds_zero]))
    return np.union1d(cuts[~gives_way.any(0)], [at_place[place] for place in places])


def _just_below(limit: float, values: np.ndarray) -> float:
    """The last number before the limit that a new row could hold, with as many decimals as these values, up to 6."""
    decimals = next((n for n in range(_MOST_DECIMALS) if (values.round(n) == values).all()), _MOST_DECIMALS)
    nearest = round(limit, decimals)
    # A huge limit has no such number, as its last digits are lost.
    return min(nearest if nearest < limit else round(nearest - 10.0**-decimals, decimals), np.nextafter(limit, -np.inf))

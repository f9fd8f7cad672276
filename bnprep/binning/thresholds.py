"""Adding cuts where a skip rule changes, so that a question applies to all of a bin or to none of it."""

from collections.abc import Sequence

import numpy as np

_MOST_THRESHOLDS = 30  # of one column; a rule with more lists codes
_SLIVER = 0.25  # of an average bin


def with_thresholds(cuts: np.ndarray, spans: Sequence[tuple[float, float]], ordered: np.ndarray) -> np.ndarray:
    """A method's cuts, and one at each end of each span. The nearest of its own goes, if that would leave a sliver."""
    at_rank: dict[int, float] = {}  # by how many values are at or below it
    for low, high in spans:
        below, reached = int(np.searchsorted(ordered, low)), int(np.searchsorted(ordered, high, "right"))
        if below < reached:
            at_rank.setdefault(below, ordered[below - 1])
            at_rank[reached] = high
    ranks = [rank for rank in at_rank if 0 < rank < len(ordered)]
    if not 0 < len(ranks) <= _MOST_THRESHOLDS:
        return cuts
    rows_between = np.abs(np.searchsorted(ordered, cuts, "right") - np.array(ranks)[:, None])  # thresholds by cuts
    is_nearest = rows_between == rows_between.min(1, keepdims=True, initial=len(ordered))
    gives_way = is_nearest & (rows_between <= _SLIVER * len(ordered) / (len(cuts) + 1))
    return np.union1d(cuts[~gives_way.any(0)], [at_rank[rank] for rank in ranks])

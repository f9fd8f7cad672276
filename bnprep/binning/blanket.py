"""Re-cutting one variable against its Markov blanket, after Friedman and Goldszmidt (1996).

The variable starts in many fine cells. Its share of the network's likelihood is a sum over its bins, so
dynamic programming finds the best grouping of the cells into any number of bins.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnprep.stats.information import x_log_x_up_to
from bnprep.table.column import FILTERED_CODE, MISSING_CODE


class Grouping(NamedTuple):
    value: float
    starts: np.ndarray  # the cells with which the second and later bins start


def interval_information(counts: np.ndarray) -> np.ndarray:
    """For each run of cells, [start, end), the log-likelihood of an outcome within each context.

    `counts` is cells by contexts by outcomes.
    """
    counts = counts[:, counts.any((0, 2))]
    running = np.concatenate([np.zeros_like(counts[:1]), counts.cumsum(0)])
    margins, running = running.sum(2), running.reshape(len(running), -1)
    running = running[:, running[-1] > 0]
    terms = x_log_x_up_to(margins.max(initial=0), weighted=counts.dtype == float)
    result = np.zeros((len(running), len(running)))
    for start in range(len(counts)):
        within, totals = running[start + 1 :] - running[start], margins[start + 1 :] - margins[start]
        result[start, start + 1 :] = terms(within).sum(1) - terms(totals).sum(1)
    return result


def best_groupings(value: np.ndarray, sizes: np.ndarray, least: int, most_bins: int) -> list[Grouping]:
    """For 2 bins, 3 bins and so on, while bins of `least` rows fit: the best grouping."""
    edges = np.concatenate([[0], np.cumsum(sizes)])
    value = np.where(edges - edges[:, None] >= max(least, 1), value, -np.inf)
    best, trail, groupings = value[0], [], []
    for _ in range(1, most_bins):
        totals = best[:, None] + value
        trail.append(totals.argmax(0))
        best = totals.max(0)
        if best[-1] == -np.inf:
            break
        starts = [len(sizes)]
        for choice in reversed(trail):
            starts.append(int(choice[starts[-1]]))
        groupings.append(Grouping(float(best[-1]), np.array(starts[:0:-1])))
    return groupings


def configurations(codes: Sequence[np.ndarray], rows: int) -> np.ndarray:
    """One code for each combination that occurs; -1 where any is missing. Filtered is a value like the others."""
    combined, missing = np.zeros(rows, np.intp), np.zeros(rows, bool)
    for column in codes:
        combined = combined * (int(column.max()) + 1 - FILTERED_CODE) + column - FILTERED_CODE
        combined = (np.cumsum(np.bincount(combined) > 0) - 1).take(combined)
        missing |= column == MISSING_CODE
    return np.where(missing, -1, combined)


def cell_counts(
    cells: np.ndarray, size: int, context: np.ndarray, outcome: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    usable = (cells >= 0) & (context >= 0) & (outcome >= 0)
    shape = size, max(int(context.max()) + 1, 1), max(int(outcome.max()) + 1, 1)
    places = (cells[usable].astype(np.intp) * shape[1] + context[usable]) * shape[2] + outcome[usable]
    return np.bincount(places, None if weights is None else weights[usable], int(np.prod(shape))).reshape(shape)

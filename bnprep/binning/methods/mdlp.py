"""Supervised cuts by Fayyad and Irani's minimum description length principle."""

import heapq
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.binning import marginal
from bnprep.binning.sample import Sample
from bnprep.binning.task import Cutter, Task
from bnprep.errors import DataError, shown
from bnprep.stats.information import total_entropy, x_log_x_up_to
from bnprep.table.column import Column
from bnprep.table.roles import FEW_VALUES, Role


class _Split(NamedTuple):
    loss: float  # minus the information gained, so that a heap gives the best first
    place: int
    start: int
    end: int


def cutter(task: Task) -> Cutter:
    assert task.target is not None
    classes = _classes(task.target)

    def cut(column: Column, sample: Sample) -> np.ndarray:
        numbers = column.all_numbers()
        both = np.isfinite(numbers) & (classes >= 0)
        if task.weights is not None:
            both &= task.weights > 0
        weights = None if task.weights is None else task.weights[both]
        return mdlp_cuts(numbers[both], classes[both], task.plans[column].bins, weights)

    return cut


def _classes(target: Column) -> np.ndarray:
    target.check()
    is_measurement = target.role == Role.NUMERIC and not target.is_whole and target.distinct_numbers(FEW_VALUES) is None
    if is_measurement or target.levels is None or not 1 < len(target.levels) <= limits.BINS:
        raise DataError(
            f"--target {shown(target.name)} must have 2 to {limits.BINS:,} classes; "
            "if it is a measurement, discretize it first."
        )
    return target.all_codes()


def mdlp_cuts(values: np.ndarray, classes: np.ndarray, bins: int | None, weights: np.ndarray | None) -> np.ndarray:
    """Split while a split pays for itself or, given `bins`, make the most informative ones up to that many."""
    order = np.argsort(values)
    values, classes = values[order], classes[order]
    terms = x_log_x_up_to(len(values), weights is not None)
    weights = None if weights is None else weights[order]
    places: list[int] = []
    waiting: list[_Split] = []

    def consider(start: int, end: int) -> None:
        own = None if weights is None else weights[start:end]
        if best := _best_split(values[start:end], classes[start:end], own, terms):
            place, gain = best
            if gain > 1e-9 if bins else _pays(classes[start:end], own, place, gain):
                heapq.heappush(waiting, _Split(-gain, start + place, start, end))

    consider(0, len(values))
    while waiting and len(places) + 1 != bins:
        split = heapq.heappop(waiting)
        places.append(split.place)
        consider(split.start, split.place)
        consider(split.place, split.end)
    starts = np.array(sorted(places), int)
    return marginal.between(values[starts - 1], values[starts])


def _best_split(
    values: np.ndarray, classes: np.ndarray, weights: np.ndarray | None, terms: Callable[[np.ndarray], np.ndarray]
) -> tuple[int, float] | None:
    places = marginal.value_starts(values)[1:]
    if not len(places):
        return None
    # Moving a row to the left changes only its own class's term, so the cost does not grow with the classes.
    totals, by_class = np.bincount(classes, weights), np.argsort(classes, kind="stable")
    running = np.arange(1, len(classes) + 1) if weights is None else weights[by_class].cumsum()
    through = np.empty_like(running)  # its class's rows up to and with this one
    through[by_class] = running - np.repeat(totals.cumsum() - totals, np.bincount(classes))
    after, moved = totals[classes] - through, 1 if weights is None else weights
    change = np.cumsum(terms(through) - terms(through - moved) + terms(after) - terms(after + moved))
    left, whole = places if weights is None else weights.cumsum()[places - 1], totals.sum()
    gains = change[places - 1] + terms(np.asarray(whole)) - terms(left) - terms(whole - left)
    best = int(np.argmax(gains >= gains.max() - 1e-9))
    return int(places[best]), float(gains[best])


def _pays(classes: np.ndarray, weights: np.ndarray | None, place: int, gain: float) -> bool:
    def spread(counts: np.ndarray) -> float:
        return np.count_nonzero(counts) * float(total_entropy(counts) / counts.sum())

    whole = np.bincount(classes, weights)
    left = np.bincount(classes[:place], None if weights is None else weights[:place], len(whole))
    coding = math.log(3 ** int(np.count_nonzero(whole)) - 2) - spread(whole) + spread(left) + spread(whole - left)
    return gain > math.log(max(whole.sum() - 1, 1)) + coding

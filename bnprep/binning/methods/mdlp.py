"""Supervised cuts by Fayyad and Irani's minimum description length principle."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.binning import marginal
from bnprep.binning.task import Cutter, Task
from bnprep.errors import DataError, shown
from bnprep.stats.information import total_entropy, x_log_x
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

    def cut(column: Column, ordered: np.ndarray) -> np.ndarray:
        numbers = column.all_numbers()
        both = np.isfinite(numbers) & (classes >= 0)
        return mdlp_cuts(numbers[both], classes[both], task.plans[column].bins)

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


def mdlp_cuts(values: np.ndarray, classes: np.ndarray, bins: int | None) -> np.ndarray:
    """Split while a split pays for itself or, given `bins`, make the most informative ones up to that many."""
    order = np.argsort(values)
    values, classes = values[order], classes[order]
    terms = x_log_x(np.arange(len(values) + 1))
    places: list[int] = []
    waiting: list[_Split] = []

    def consider(start: int, end: int) -> None:
        if best := _best_split(values[start:end], classes[start:end], terms):
            place, gain = best
            if gain > 1e-9 if bins else _pays(classes[start:end], place, gain):
                heapq.heappush(waiting, _Split(-gain, start + place, start, end))

    consider(0, len(values))
    while waiting and len(places) + 1 != bins:
        split = heapq.heappop(waiting)
        places.append(split.place)
        consider(split.start, split.place)
        consider(split.place, split.end)
    starts = np.array(sorted(places), int)
    return marginal.between(values[starts - 1], values[starts])


def _best_split(values: np.ndarray, classes: np.ndarray, terms: np.ndarray) -> tuple[int, float] | None:
    places = marginal.value_starts(values)[1:]
    if not len(places):
        return None
    # Moving a row to the left changes only its own class's term, so the cost does not grow with the classes.
    totals = np.bincount(classes)
    earlier = np.empty(len(classes), np.intp)
    earlier[np.argsort(classes, kind="stable")] = np.arange(len(classes)) - np.repeat(totals.cumsum() - totals, totals)
    later = totals[classes] - earlier
    change = np.cumsum(terms[earlier + 1] - terms[earlier] + terms[later - 1] - terms[later])
    gains = change[places - 1] + terms[len(values)] - terms[places] - terms[len(values) - places]
    best = int(np.argmax(gains >= gains.max() - 1e-9))
    return int(places[best]), float(gains[best])


def _pays(classes: np.ndarray, place: int, gain: float) -> bool:
    def spread(part: np.ndarray) -> float:
        counts = np.bincount(part)
        return np.count_nonzero(counts) * float(total_entropy(counts)) / len(part)

    kinds = int(np.count_nonzero(np.bincount(classes)))
    coding = math.log(3**kinds - 2) - spread(classes) + spread(classes[:place]) + spread(classes[place:])
    return gain > math.log(len(classes) - 1) + coding

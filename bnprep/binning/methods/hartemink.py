"""Hartemink's method: merge neighbouring bins so as to keep the most mutual information with the rest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from bnprep import limits
from bnprep.binning import marginal
from bnprep.binning.sample import Sample
from bnprep.binning.task import Cutter, Task, binned_codes, sorted_values
from bnprep.errors import DataError, require, shown
from bnprep.stats.information import x_log_x_up_to
from bnprep.stats.pair_counts import PairCounts, count_pairs
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column

_TIE = 1e-11  # losses this close count as equal, and the lowest pair of bins wins


def cutter(task: Task) -> Cutter:
    table, options = task.table, task.options
    targets = {column: plan.fixed_bins for column, plan in task.plans.items()}
    for column, bins in targets.items():
        require(
            (options.initial_bins or bins) >= bins,
            f"--initial-bins {options.initial_bins} is below the {bins} bins asked for {shown(column.name)}.",
        )
    initial_bins = options.initial_bins or default_initial_bins(_rows_with_data(task))

    def start(column: Column) -> np.ndarray:
        bins = targets[column]
        return initial_cuts(
            sorted_values(column, task.weights).sample, bins, max(initial_bins, bins), options.initial_method
        )

    initial = dict(zip(targets, table.map_columns(start, list(targets), task.runtime)))
    all_cuts = task.context | initial
    sizes = [len(column.levels or ()) if cuts is None else len(cuts) + 1 for column, cuts in all_cuts.items()]
    if sum(sizes) > limits.HARTEMINK_STATES:
        raise DataError(
            f"hartemink would start from {sum(sizes):,} bins and categories in all, and the limit is "
            f"{limits.HARTEMINK_STATES:,}; lower --initial-bins, or choose fewer --columns."
        )
    batches = (
        np.array([binned_codes(column, cuts, batch) for column, cuts in all_cuts.items()]) for batch in table.batches
    )
    wanted = [targets.get(column, size) for column, size in zip(all_cuts, sizes)]
    survivors = dict(zip(all_cuts, surviving_cuts(batches, sizes, wanted, table.rows, task.weights, task.runtime.map)))
    return lambda column, sample: initial[column][survivors[column]]


def _rows_with_data(task: Task) -> int:
    if task.weights is None:
        return task.table.rows_with_data(list(task.context))
    return round(task.weights[np.any([column.all_states() == OBSERVED for column in task.context], axis=0)].sum())


def default_initial_bins(rows: int) -> int:
    return next((bins for most, bins in ((10, rows), (50, 5), (100, 10), (500, 20)) if rows <= most), 50)


def initial_cuts(sample: Sample, bins: int, initial_bins: int, method: str) -> np.ndarray:
    """As many bins as ties allow, up to `initial_bins`."""
    if method == "interval":
        return marginal.interval_cuts(sample.values, initial_bins)
    for count in range(initial_bins, bins - 1, -1):
        cuts = marginal.plain_quantile_cuts(sample, count)
        if cuts is not None and np.count_nonzero(np.diff(marginal.bin_edges(sample.values, cuts))) >= bins:
            return cuts
    return marginal.quantile_cuts(sample, initial_bins)


def surviving_cuts(
    batches: Iterator[np.ndarray],
    sizes: Sequence[int],
    targets: Sequence[int],
    rows: int,
    weights: np.ndarray | None,
    map_: Callable = map,
) -> list[np.ndarray]:
    """For each column, the places among its initial cuts that are left once it has `targets` bins."""
    merger = _Merger(count_pairs(batches, sizes, rows, weights, map_), sizes, rows, weights is not None)
    for round_ in range(max(size - target for size, target in zip(sizes, targets))):
        for column, (size, target) in enumerate(zip(sizes, targets)):
            if size - round_ > target:
                merger.merge_best(column)
    return [merger.bins_of(column)[1:] - merger.starts[column] - 1 for column in range(len(sizes))]


class _Merger:
    """The information that each possible merge would lose. Bins are numbered through all the columns.

    A merge changes only two bins' counts, so every other merge's loss is updated, not recomputed.
    """

    def __init__(self, counts: PairCounts, sizes: Sequence[int], rows: int, is_weighted: bool) -> None:
        self.counts, self.x_log_x = counts, x_log_x_up_to(rows, is_weighted)
        self.starts = np.cumsum([0, *sizes])
        self.sizes, self.alive = np.array(sizes), np.arange(self.starts[-1])
        self.firsts = self.starts.copy()  # where each column starts among the bins alive
        self.loss = np.zeros(len(self.alive))  # of merging each bin alive with the next
        self.weights = np.zeros((len(sizes), len(sizes)))
        for column, (start, end) in enumerate(pairwise(self.starts)):
            cells = counts.between(self.alive[start:end], self.alive)
            shared_rows = np.add.reduceat(cells.sum(0), self.starts[:-1])
            shared_rows[column] = 0
            # Two columns never observed together tell nothing about each other.
            np.divide(1, shared_rows, out=self.weights[column], where=shared_rows > 0)
            self.loss[start : end - 1] = self._losses(column, cells, self.weights[column].repeat(self.sizes))

    def bins_of(self, column: int) -> np.ndarray:
        return self.alive[self.firsts[column] : self.firsts[column + 1]]

    def merge_best(self, column: int) -> None:
        first, last = self.firsts[column : column + 2].tolist()
        losses = self.loss[first : last - 1]
        pair = first + int((losses <= losses.min() + _TIE).argmax())
        low, high = max(pair - 1, first), min(pair + 3, last)
        around, (kept, gone) = self.alive[low:high], self.alive[pair : pair + 2].tolist()
        self.alive, self.loss = (np.concatenate([own[: pair + 1], own[pair + 2 :]]) for own in (self.alive, self.loss))
        self.sizes[column] -= 1
        self.firsts[column + 1 :] -= 1
        cells, weights = self.counts.between(around, self.alive), self.weights[column].repeat(self.sizes)
        at = pair - low
        rows = np.concatenate([cells[at : at + 2], cells[at : at + 1] + cells[at + 1]])  # the two bins, and their sum
        terms, pooled = self.x_log_x(rows), self.x_log_x(rows[:, :-1] + rows[:, 1:])
        alone = terms[0] + terms[1] - terms[2]
        # Where two neighbouring bins belong to different columns, their loss is never used.
        self.loss[:-1] += (pooled[0] + pooled[1] - pooled[2] - alone[:-1] - alone[1:]) * weights[:-1]
        cells[at + 1], cells[at] = rows[2], cells[0]
        self.loss[low : high - 2] = self._losses(column, cells[1:], weights)
        self.counts.merge(kept, gone, self.alive, rows[2])

    def _losses(self, column: int, cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Of merging each of some neighbouring bins with the next, from their counts with all the bins alive."""
        margins = np.add.reduceat(cells, self.firsts[:-1], axis=1)
        return self._pooling(margins) @ self.weights[column] - self._pooling(cells) @ weights

    def _pooling(self, counts: np.ndarray) -> np.ndarray:
        """How n log n grows when the counts of each bin are pooled with those of the next."""
        terms = self.x_log_x(counts)
        return self.x_log_x(counts[:-1] + counts[1:]) - terms[:-1] - terms[1:]

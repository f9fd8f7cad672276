"""Hartemink's method: merge neighbouring bins so as to keep the most mutual information with the rest."""

from collections.abc import Callable, Sequence

import numpy as np

from bnprep import limits
from bnprep.binning import marginal
from bnprep.binning.sample import Sample
from bnprep.binning.task import Cutter, Task, binned_codes, sorted_values
from bnprep.errors import DataError, require, shown
from bnprep.stats.information import x_log_x_up_to
from bnprep.stats.pair_counts import PairCounts, without
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column

_TIE = 1e-11  # losses this close count as equal, and the lowest pair of bins wins
_COUNTS_AT_ONCE = 1 << 18
_TWO_LESS_SUM = np.array([1.0, 1.0, -1.0])  # signs for two bins and the one that they become
_FIRST_WITH_EACH, _EACH_WITH_NEXT = slice(0, 1), slice(0, -1)  # the partners of the second and later bins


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
    batches = task.runtime.map(
        lambda batch: np.array([binned_codes(column, cuts, batch) for column, cuts in all_cuts.items()]), table.batches
    )
    wanted = [targets.get(column, size) for column, size in zip(all_cuts, sizes)]
    counts = PairCounts(batches, sizes, table.rows, task.weights, table.columns[0].spool)
    x_log_x = x_log_x_up_to(table.rows, task.weights is not None)
    survivors = dict(zip(all_cuts, surviving_cuts(counts, sizes, wanted, x_log_x, task.runtime.map)))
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
    counts: PairCounts, sizes: Sequence[int], targets: Sequence[int], x_log_x: Callable, map_: Callable = map
) -> list[list[int]]:
    """For each column, the places among its initial cuts that are left once it has `targets` bins."""
    merger, cuts = _Merger(counts, sizes, x_log_x, map_), [list(range(size - 1)) for size in sizes]
    for round_ in range(max(size - target for size, target in zip(sizes, targets))):
        for column, (size, target) in enumerate(zip(sizes, targets)):
            if size - round_ > target:
                del cuts[column][merger.merge_best(column)]
    return cuts


class _Merger:
    """The information that each possible merge would lose. Bins are numbered through all the columns.

    A merge changes only two bins' counts, so every other merge's loss is updated, not recomputed.
    """

    def __init__(self, counts: PairCounts, sizes: Sequence[int], x_log_x: Callable, map_: Callable) -> None:
        self.counts, self.x_log_x = counts, x_log_x
        self.sizes, self.firsts = np.array(sizes), np.cumsum([0, *sizes])
        # Of merging each bin with the next. It means nothing, and is never used, at the last bin of a column.
        self.loss = np.zeros(self.firsts[-1])
        self.scales = np.zeros((len(sizes), len(sizes)))  # for two columns, one over the rows that they share
        list(map_(self._start, range(len(sizes))))

    def merge_best(self, column: int) -> int:
        """Returns the place, among the column's cuts, of the one that is gone."""
        first, end = self.firsts[column : column + 2].tolist()
        losses = self.loss[first : end - 1]
        best = first + int((losses <= losses.min() + _TIE).argmax())
        low, high = max(best - 1, first), min(best + 3, end)  # with their neighbours
        cells, scales = self.counts.merge(column, best, low, high), self.scales[column]
        terms = self.x_log_x(cells)
        # What another column's merge would lose about the two bins gives way to what it would lose about their sum.
        apart = _TWO_LESS_SUM @ terms[:3]
        change = _TWO_LESS_SUM @ self.x_log_x(cells[:3, :-1] + cells[:3, 1:])
        change -= apart[:-1] + apart[1:]
        self.loss[:-1] += change * scales.repeat(self.sizes)[:-1]
        self.loss = without(self.loss, best)
        self.loss[low : high - 2] = self._losses(cells[2:], terms[2:], _FIRST_WITH_EACH) @ scales
        self.sizes[column] -= 1
        self.firsts[column + 1 :] -= 1
        return best - first

    def _start(self, column: int) -> None:
        first, end = self.firsts[column : column + 2].tolist()
        step, shared_rows, losses = max(_COUNTS_AT_ONCE // len(self.loss), 1), np.zeros(len(self.sizes)), []
        for low in range(first, end, step):
            cells = self.counts.of_bins(column, low, min(low + step + 1, end))  # one more, to pair with the last
            shared_rows += np.add.reduceat(cells[:step].sum(0), self.firsts[:-1])
            losses.append(self._losses(cells, self.x_log_x(cells), _EACH_WITH_NEXT))
        shared_rows[column] = 0
        # Two columns never observed together tell nothing about each other.
        np.divide(1, shared_rows, out=self.scales[column], where=shared_rows > 0)
        self.loss[first : end - 1] = np.concatenate(losses) @ self.scales[column]

    def _losses(self, cells: np.ndarray, terms: np.ndarray, partners: slice) -> np.ndarray:
        """What merging each bin after the first with its partner loses about each column, times their shared rows.

        `cells` are the bins' counts with all the bins, and `terms` is n log n of those.
        """

        def growth(counts: np.ndarray, terms: np.ndarray) -> np.ndarray:
            pooled = self.x_log_x(counts[1:] + counts[partners])
            pooled -= terms[1:]
            pooled -= terms[partners]
            return pooled

        margins = np.add.reduceat(cells, self.firsts[:-1], axis=1)
        return growth(margins, self.x_log_x(margins)) - np.add.reduceat(growth(cells, terms), self.firsts[:-1], axis=1)

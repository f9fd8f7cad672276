"""Hartemink's method: merge neighbouring bins so as to keep the most mutual information with the rest."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bnprep import limits
from bnprep.binning import marginal
from bnprep.binning.sample import Sample
from bnprep.binning.task import Cutter, Task, binned_codes, sorted_values
from bnprep.errors import DataError, require, shown
from bnprep.stats.information import joint_counts, x_log_x_up_to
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
    merger = _Merger(_count_pairs(batches, sizes, rows, weights, map_), sizes, rows)
    for round_ in range(max(size - target for size, target in zip(sizes, targets))):
        for column, (size, target) in enumerate(zip(sizes, targets)):
            if size - round_ > target:
                merger.merge_best(column)
    return [merger.bins_of(column)[1:] - merger.starts[column] - 1 for column in range(len(sizes))]


def _count_pairs(
    batches: Iterator[np.ndarray], sizes: Sequence[int], rows: int, weights: np.ndarray | None, map_: Callable
) -> np.ndarray:
    starts = np.cumsum([0, *sizes])
    counts = np.zeros((starts[-1], starts[-1]), np.min_scalar_type(rows) if weights is None else float)
    done = 0
    for codes in batches:
        own = None if weights is None else weights[done : done + codes.shape[1]]
        done += codes.shape[1]

        def count(first: int, codes: np.ndarray = codes, own: np.ndarray | None = own) -> None:
            start, end = starts[first], starts[first + 1]
            later = range(first + 1, len(sizes))
            tables = [joint_counts(codes[first], codes[other], (sizes[first], sizes[other]), own) for other in later]
            block = np.hstack(tables).astype(counts.dtype)
            counts[start:end, end:] += block
            counts[end:, start:end] += block.T

        list(map_(count, range(len(sizes) - 1)))
    return counts


class _Merger:
    """All joint counts in one symmetric matrix, and the information that each possible merge would lose.

    A merge changes only two rows of the matrix, so every other merge's loss is updated, not recomputed.
    """

    def __init__(self, counts: np.ndarray, sizes: Sequence[int], rows: int) -> None:
        self.counts = counts
        self.starts = np.cumsum([0, *sizes])
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.alive = np.arange(len(counts))
        weighted = counts.dtype == float
        self.x_log_x, self.sum_type = x_log_x_up_to(rows, weighted), float if weighted else np.intp
        spans = zip(self.starts, self.starts[1:])
        self.margins = np.stack([counts[start:end].sum(0, dtype=self.sum_type) for start, end in spans], axis=1)
        shared_rows = np.add.reduceat(self.margins, self.starts[:-1], axis=0)
        # Two columns never observed together tell nothing about each other.
        self.weights = np.divide(1, shared_rows, out=np.zeros(shared_rows.shape), where=shared_rows > 0)
        self.loss = np.zeros(len(counts))  # of merging each bin with the next one alive
        for column, size in enumerate(sizes):
            self._set_losses(column, self.starts[column] + np.arange(size), self.weights[column].take(self.owner))

    def bins_of(self, column: int) -> np.ndarray:
        first, last = np.searchsorted(self.alive, self.starts[column : column + 2])
        return self.alive[first:last]

    def merge_best(self, column: int) -> None:
        first, last = self.alive.searchsorted(self.starts[column : column + 2]).tolist()
        losses = self.loss.take(self.alive[first : last - 1])
        pair = first + int((losses <= losses.min() + _TIE).argmax())
        kept, gone = self.alive[pair : pair + 2].tolist()
        self.alive = alive = np.concatenate([self.alive[: pair + 1], self.alive[pair + 2 :]])
        weights = self.weights[column].take(self.owner.take(alive))
        rows = np.empty((3, len(alive)), self.sum_type)
        rows[0], rows[1] = self.counts[kept].take(alive), self.counts[gone].take(alive)
        np.add(rows[0], rows[1], out=rows[2])
        terms = self.x_log_x(rows)
        # Where two neighbouring bins belong to different columns, their sum is never used.
        pooled = self.x_log_x(rows[:, :-1] + rows[:, 1:])
        alone = terms[0] + terms[1] - terms[2]
        change = pooled[0] + pooled[1] - pooled[2] - alone[:-1] - alone[1:]
        self.loss[alive[:-1]] += change * weights[:-1]
        self.counts[kept][alive] = self.counts[:, kept][alive] = rows[2].astype(self.counts.dtype)
        self.margins[kept] += self.margins[gone]
        self._set_losses(column, alive[max(pair - 1, first) : min(pair + 2, last - 1)], weights)

    def _set_losses(self, column: int, bins: np.ndarray, weights: np.ndarray) -> None:
        cells = self.counts[bins].take(self.alive, axis=1).astype(self.sum_type)
        in_margins = self._pooling(self.margins[bins]) @ self.weights[column]
        self.loss[bins[:-1]] = in_margins - self._pooling(cells) @ weights

    def _pooling(self, counts: np.ndarray) -> np.ndarray:
        """How n log n grows when each row of counts is pooled with the next."""
        terms = self.x_log_x(counts)
        return self.x_log_x(counts[:-1] + counts[1:]) - terms[:-1] - terms[1:]

"""The joint counts of each bin with the bins of all other columns, while neighbouring bins are being merged.

Bins are numbered through all the columns. The counts between the bins of one column mean nothing.

Counts are taken from the rows, and remembered while there is room. Usually all fit, so the rows are counted once.
A wide table has far more counts than cells, and some are counted again until merging has left few enough.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from bnprep.table.spool import Spool, release_unused_memory

_ROOM_BYTES, _ROOM_BYTES_A_CELL = 96 << 20, 16  # for remembered counts: this much, and twice the table's numbers
_CELLS_AT_ONCE = 1 << 17  # these stay in the processor's cache between passes
_SHARE_LEFT = 0.8  # when merging has left this share of the bins, new slots are worth their time


class PairCounts:
    """Each bin is a run of *slots*, which at first are the bins themselves. Gaps have one more slot, at the end.

    A bin's counts are remembered as running totals over the slots, so merges in other columns change nothing in them.
    The totals may overflow their narrow type, since the differences between them still come out right.
    """

    def __init__(
        self, batches: Iterable[np.ndarray], sizes: Sequence[int], rows: int, weights: np.ndarray | None, spool: Spool
    ) -> None:
        """A batch is columns by rows, with negative codes in the gaps."""
        slots = sum(sizes)
        self._weights = weights
        self._wide: np.dtype = np.dtype(np.intp if weights is None else float)  # the type to compute in
        self._narrow: np.dtype = np.min_scalar_type(rows) if weights is None else self._wide  # and to remember in
        self._edges = np.arange(slots + 1)  # each bin's first slot, and then the slot of the gaps
        self._totals: list[Any] = [None] * slots  # by bin, if they are remembered
        self._room = _ROOM_BYTES + _ROOM_BYTES_A_CELL * rows * len(sizes)
        self._is_tight = slots * (slots + 1) * self._narrow.itemsize > self._room
        self._batches = []  # of each cell's slot, as rows by columns
        starts = np.cumsum([0, *sizes[:-1]]).astype(np.min_scalar_type(slots))
        for codes in batches:
            cells = codes.T.astype(starts.dtype, order="C") + starts
            cells[codes.T < 0] = slots
            # Rows that will be counted again and again must not go to disk.
            self._batches.append(cells.view if self._is_tight else spool.put(cells))

    def of_bins(self, column: int, first: int, end: int) -> np.ndarray:
        """The counts of some neighbouring bins of a column, by all the bins."""
        return self._between_edges(self._totals_of(column, first, end))

    def merge(self, column: int, lower: int, first: int, end: int) -> np.ndarray:
        """Merge a bin with the next. Returns the counts of the two, of their sum, and of the others from `first` on."""
        others = self._totals_of(column, first, end)
        two = others.pop(lower - first), others.pop(lower - first)
        merged = two[0] + two[1]
        counts = self._between_edges([*two, merged, *others])
        self._room += sum(old.nbytes for old in self._totals[lower : lower + 2] if old is not None)
        self._totals[lower : lower + 2] = [self._if_room(merged)]
        self._edges = without(self._edges, lower + 1)
        if self._is_tight and len(self._edges) < _SHARE_LEFT * len(merged):
            self._renew_slots()
        return counts

    def _between_edges(self, totals: list[np.ndarray]) -> np.ndarray:
        at_edges = np.array(totals).take(self._edges, axis=1)
        return (at_edges[:, 1:] - at_edges[:, :-1]).astype(self._wide, copy=False)

    def _totals_of(self, column: int, first: int, end: int) -> list[np.ndarray]:
        totals = self._totals[first:end]
        for is_known, run in groupby(range(first, end), lambda one: totals[one - first] is not None):
            if not is_known:
                bins = list(run)
                for one, counted in zip(bins, self._count(column, bins[0], bins[-1] + 1)):
                    totals[one - first] = counted.astype(self._narrow)
                    self._totals[one] = self._if_room(totals[one - first])
        return totals

    def _count(self, column: int, first: int, end: int) -> np.ndarray:
        """The running totals of some neighbouring bins, from the rows."""
        edges, width = self._edges[first : end + 1], int(self._edges[-1]) + 1
        low, high = int(edges[0]), int(edges[-1])
        start_of_slot = np.repeat(np.arange(end - first) * width, edges[1:] - edges[:-1])
        counts, done = np.zeros((end - first) * width + 1, self._wide), 0
        for fetch in self._batches:
            cells = fetch()
            own, step = cells[:, column].copy(), max(1, _CELLS_AT_ONCE // cells.shape[1])
            inside = np.flatnonzero((low <= own) & (own < high))
            for rows in (inside[start : start + step] for start in range(0, len(inside), step)):
                places = start_of_slot.take(own.take(rows) - low).repeat(cells.shape[1])
                places += cells.take(rows, axis=0).ravel()
                weights = None if self._weights is None else self._weights[done + rows].repeat(cells.shape[1])
                counts[1:] += np.bincount(places, weights, len(counts) - 1)
            done += len(cells)
        # Each count was put one place on, so that the totals are of what lies before a slot. A bin's gaps then start
        # the next row, where they add the same to every total and so change no difference.
        totals = counts[:-1].reshape(-1, width)
        return totals.cumsum(axis=1, out=totals)

    def _if_room(self, totals: np.ndarray) -> np.ndarray | None:
        if self._room < totals.nbytes:
            return None
        self._room -= totals.nbytes
        return totals

    def _renew_slots(self) -> None:
        """Give each bin one slot again, which shortens the totals and so makes room for more of them."""
        for one, totals in enumerate(self._totals):
            if totals is not None:
                self._room += totals.nbytes
                self._totals[one] = self._if_room(totals.take(self._edges))
        new_slot = self._edges.searchsorted(np.arange(self._edges[-1] + 1), "right") - 1
        for fetch in self._batches:
            fetch()[:] = new_slot.take(fetch())
        self._edges = np.arange(len(self._edges))
        release_unused_memory()


def without(values: np.ndarray, place: int) -> np.ndarray:
    """Like `np.delete`, but several times quicker. It overwrites `values`."""
    values[place:-1] = values[place + 1 :]
    return values[:-1]

"""The cuts that maximise R squared (one-dimensional k-means), exactly, with a minimum size for bins.

Dynamic programming over a million candidate places is slow in NumPy. So a bound over blocks of places
first rules out those that cannot be in the optimum, and the programme runs on the rest.
"""

import numpy as np

from bnprep.binning import marginal
from bnprep.binning.sample import GRAIN, Sample
from bnprep.binning.task import Cutter, Task
from bnprep.binning.valleys import valley_cuts
from bnprep.errors import DataError, shown
from bnprep.table.column import Column

_BLOCKS = 256
_MANY_PLACES = 64 * _BLOCKS  # for one cut; with fewer, the bound costs more than it saves
_MOST_NARROWED = _BLOCKS // 4  # bins; with more, the bound would ignore too many rows to rule anything out
_AUTO_MOST, _AUTO_SMOOTH = 10, 3  # the bins of --bins auto: at most, and where there is no valley


def cutter(task: Task) -> Cutter:
    def cut(column: Column, sample: Sample) -> np.ndarray:
        plan, ordered = task.plans[column], sample.values
        if plan.log and (ordered[0] < 0 or ordered[0] == 0 and not plan.isolate_zero):
            raise DataError(
                f"{shown(column.name)} holds {ordered[0]:g}, which has no logarithm; leave it out of --log"
                f"{', or add --isolate-zero' if ordered[0] == 0 else ''}."
            )
        return r2_cuts(sample, plan.bins, task.options.min_share, plan.log, plan.isolate_zero)

    return cut


def r2_cuts(
    sample: Sample,
    bins: int | None,
    min_share: float = 0.01,
    log: bool = False,
    isolate_zero: bool = False,
) -> np.ndarray:
    """`bins` of None counts the clusters. Fewer are made when ties and the minimum size leave no choice."""
    ordered, least = sample.values, sample.least_rows(min_share)
    first, last = int(np.searchsorted(ordered, 0)), int(np.searchsorted(ordered, 0, side="right"))
    own_bin = isolate_zero and last > first
    parts = [part for part in (sample.part(0, first), sample.part(last)) if part.total] if own_bin else [sample]
    sides = _scaled(parts, log)
    problems = [_Problem(side, least) for side in sides]
    if bins is None:
        valleys = [len(valley_cuts(side, least, _AUTO_MOST)) for side in sides]
        counts = [count + 1 if count else _AUTO_SMOOTH for count in valleys]
    else:
        counts = _share_bins(problems, max(bins - own_bin, len(problems)))
    starts = [problem.solve(count)[0] for problem, count in zip(problems, counts)]
    if own_bin:
        starts = [rows + (last if part.values[0] > 0 else 0) for rows, part in zip(starts, parts)]
        starts.append(np.array([edge for edge in (first, last) if 0 < edge < len(ordered)], int))
    places = np.sort(np.concatenate(starts))
    if not len(places):
        # Only a bin under the minimum size can keep the column from becoming constant.
        return r2_cuts(sample, 2, 0, log) if min_share else np.zeros(0)
    below, above = ordered[places - 1], ordered[places]
    cuts = marginal.between(below, above)
    return np.where((below == 0) | (above == 0), below, cuts) if own_bin else cuts


def _scaled(parts: list[Sample], log: bool) -> list[Sample]:
    """On one scale, so that their errors can be added."""
    values, middle = np.concatenate([part.values for part in parts]), parts[0].middle
    scaled = marginal.standardized(np.log(values), np.log(middle)) if log else marginal.standardized(values, middle)
    return [part.with_values(own) for part, own in zip(parts, np.split(scaled, [len(parts[0].values)]))]


def _share_bins(problems: list[_Problem], bins: int) -> list[int]:
    if len(problems) == 1:
        return [bins]
    best = min(range(1, bins), key=lambda left: problems[0].solve(left)[1] + problems[1].solve(bins - left)[1])
    return [best, bins - best]


class _Problem:
    """A place is an index into the distinct values: a cut there starts a bin with that value."""

    def __init__(self, sample: Sample, least: float) -> None:
        self.least = min(least, sample.total)
        self.edges = np.append(marginal.value_starts(sample.values), len(sample.values))
        self.rows = sample.rows_before(self.edges).astype(float)
        self.end = len(self.edges) - 1
        # Equal values are taken together, so that counts and the rows that they stand for round alike.
        values = sample.values if self.end == len(sample.values) else sample.values[self.edges[:-1]]
        sums = values * np.diff(self.rows)
        self.sums, self.squares = _cumulative(sums), _cumulative(sums * values)

    def solve(self, bins: int) -> tuple[np.ndarray, float]:
        """Where the second and later bins start among all the values, and the sum of squared errors."""
        candidates = self._feasible(bins)
        while bins <= _MOST_NARROWED and (before := sum(map(len, candidates))) > _MANY_PLACES * len(candidates):
            candidates = self._narrowed(candidates)
            if sum(map(len, candidates)) > 0.7 * before:
                break
        places, error = self._best(candidates)
        return self.edges[places], error

    def _feasible(self, bins: int) -> list[np.ndarray]:
        earliest = [0]
        while len(earliest) < bins:
            place = int(np.searchsorted(self.rows, self.rows[earliest[-1]] + self.least))
            if place > self.end or self.rows[place] > self.rows[-1] - self.least:
                break
            earliest.append(place)
        latest = [self.end]
        while len(latest) < len(earliest):
            latest.append(int(np.searchsorted(self.rows, self.rows[latest[-1]] - self.least, side="right")) - 1)
        places = np.arange(self.end + 1)
        return [places[first : last + 1] for first, last in zip(earliest[1:], latest[:0:-1])]

    def _error(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        rows, sums = self.rows[ends] - self.rows[starts], self.sums[ends] - self.sums[starts]
        return np.where(rows > 0, self.squares[ends] - self.squares[starts] - sums * sums / np.maximum(rows, GRAIN), 0)

    def _narrowed(self, candidates: list[np.ndarray]) -> list[np.ndarray]:
        """Drop the blocks of places whose best case, ignoring the rows inside blocks, is beaten already."""
        edges = [self._block_edges(places) for places in candidates]
        start, end = np.array([0]), np.array([self.end])
        firsts = [start, *(places[blocks[:-1]] for places, blocks in zip(candidates, edges)), end]
        lasts = [start, *(places[blocks[1:] - 1] for places, blocks in zip(candidates, edges)), end]
        bounds, reached = [], np.zeros(1)
        for cut in range(len(candidates) + 1):
            first, last = firsts[cut][:, None], lasts[cut][:, None]
            next_first, next_last = firsts[cut + 1], lasts[cut + 1]
            possible = self.rows[next_last] - self.rows[first] >= self.least
            bounds.append(np.where(possible, self._error(last, next_first), np.inf))
            fits = self.rows[next_first] - self.rows[first] >= self.least
            reached = np.where(fits, reached[:, None] + self._error(first, next_first), np.inf).min(0)
        ahead, behind = [np.zeros(1)], [np.zeros(1)]
        for forward, backward in zip(bounds[:-1], bounds[:0:-1]):
            ahead.append((ahead[-1][:, None] + forward).min(0))
            behind.append((backward + behind[-1]).min(1))
        to_beat = reached[0] + 1e-10 * self.squares[-1]
        return [
            places[np.repeat(before + after <= to_beat, np.diff(blocks))]
            for places, blocks, before, after in zip(candidates, edges, ahead[1:], behind[:0:-1])
        ]

    def _block_edges(self, places: np.ndarray) -> np.ndarray:
        """Blocks even in number of places, and finer where squares pile up, as in a long tail."""
        by_count = np.linspace(0, len(places), _BLOCKS + 1).astype(int)
        squares = np.linspace(self.squares[places[0]], self.squares[places[-1]], _BLOCKS // 2)
        by_squares = np.searchsorted(places, np.searchsorted(self.squares, squares))
        edges = np.sort(np.concatenate([by_count, by_squares]))
        return edges[marginal.value_starts(edges)]

    def _best(self, candidates: list[np.ndarray]) -> tuple[np.ndarray, float]:
        starts, errors, trail = np.array([0]), np.zeros(1), []
        for ends in [*candidates, np.array([self.end])]:
            ends = ends[np.count_nonzero(self.rows[ends] - self.rows[starts[0]] < self.least) :]
            choice = self._best_starts(starts, errors, ends)
            trail.append((starts, _packed(choice)))
            starts, errors = ends, errors[choice] + self._error(starts[choice], ends)
        places, chosen = [], 0
        for starts, packed in trail[:0:-1]:
            chosen = _unpacked(packed)[chosen]
            places.append(starts[chosen])
        return np.array(places[::-1], int), float(errors[0])

    def _best_starts(self, starts: np.ndarray, errors: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For each end, its best start. That never moves left as the end moves right, so the
        middle end is solved first, and bounds the search for the ends on either side of it.
        """
        start_rows, start_sums, base = self.rows[starts], self.sums[starts], errors - self.squares[starts]
        last_allowed = np.searchsorted(start_rows, self.rows[ends] - self.least, side="right") - 1
        choice = np.zeros(len(ends), np.intp)
        step = 1 << (len(ends).bit_length() - 1)
        while step:
            solving = np.arange(step - 1, len(ends), 2 * step)
            low = np.where(solving >= step, choice[solving - step], 0)
            high = np.where(solving + step < len(ends), choice.take(solving + step, mode="clip"), len(starts) - 1)
            sizes = np.minimum(high, last_allowed[solving]) - low + 1
            offsets = np.cumsum(sizes) - sizes
            tried = np.arange(sizes.sum()) + np.repeat(low - offsets, sizes)
            sums = np.repeat(self.sums[ends[solving]], sizes) - start_sums[tried]
            totals = base[tried] - sums * sums / (np.repeat(self.rows[ends[solving]], sizes) - start_rows[tried])
            hits = np.flatnonzero(totals == np.repeat(np.minimum.reduceat(totals, offsets), sizes))
            choice[solving] = tried[hits[np.searchsorted(hits, offsets)]]
            step //= 2
        return choice


def _packed(rising: np.ndarray) -> np.ndarray:
    """Numbers that never fall, in about two bits each. There is one for every place and every bin."""
    bits = np.zeros(len(rising) + rising[-1], bool)
    bits[rising + np.arange(len(rising))] = True
    return np.packbits(bits)


def _unpacked(packed: np.ndarray) -> np.ndarray:
    ones = np.flatnonzero(np.unpackbits(packed).view(bool))
    return ones - np.arange(len(ones))


def _cumulative(terms: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(terms) + 1)
    np.cumsum(terms, out=sums[1:])
    return sums

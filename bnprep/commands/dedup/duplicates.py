"""Finding the pairs of columns whose association passes a threshold."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, combinations_with_replacement, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.runtime import Runtime
from bnprep.stats import correlation
from bnprep.stats.information import (
    all_joint_counts,
    all_normalized_information,
    joint_counts,
    normalized_mutual_information,
    total_entropy,
)
from bnprep.stats.outliers import wild_cells
from bnprep.table import arrow
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.roles import Role
from bnprep.table.table import Table

_BLOCK, _BLOCK_LEVELS = 512, 1024  # columns of numbers, or levels of categories, in one matrix product
_FEW_LEVELS = 12  # with more, a product is slower than counting each pair
_SLACK = 1e-6  # for rounding in a bound

Pairs = list[tuple[int, int]]


class _Values(NamedTuple):
    """A column's numbers or ranks, with a centre and a scale that keep sums of their products accurate."""

    of_batch: Callable[[int], np.ndarray]
    centre: float = 0
    scale: float = 1


def measure(method: str, first: Column, second: Column) -> tuple[float, int]:
    """One pair's association and overlap, exactly, and the same however the table is batched."""
    if method == "nmi":
        counts = joint_counts(first.all_codes(), second.all_codes(), (_level_count(first), _level_count(second)))
        return _nmi(counts), int(counts.sum())
    exact = correlation.spearman if method == "spearman" else correlation.pearson
    return exact(first.all_numbers(), second.all_numbers())


def find_duplicates(
    table: Table, columns: list[Column], method: str, threshold: float, min_overlap: int, runtime: Runtime
) -> list[set[int]]:
    """For each column, the places of the others that duplicate it."""
    neighbours: list[set[int]] = [set() for _ in columns]

    def settle(pair: tuple[int, int]) -> bool:
        value, overlap = measure(method, columns[pair[0]], columns[pair[1]])
        return abs(value) > threshold and overlap >= min_overlap

    screen = _screen_categories if method == "nmi" else partial(_screen_numbers, ranked=method == "spearman")
    for certain, doubtful in screen(table, columns, threshold, min_overlap, runtime):
        settled = runtime.map(settle, doubtful, at_most=table.whole_column_threads)
        for first, second in certain + [pair for pair, passes in zip(doubtful, settled) if passes]:
            neighbours[first].add(second)
            neighbours[second].add(first)
    return neighbours


def without_wild_rows(
    table: Table, columns: list[Column], neighbours: list[set[int]], threshold: float, runtime: Runtime
) -> list[set[int]]:
    """The duplicates that remain so when wild cells, like a code of 9999 or a total, are left out."""

    def tamed(column: Column) -> Column:
        numbers = column.all_numbers()
        wild = wild_cells(numbers)
        if not wild.any():
            return column
        parts = table.in_batches(np.where(wild, np.nan, numbers))
        chunks = [column.spool.put(arrow.from_numpy(part)) for part in parts]
        return Column(column.name, pa.float64(), chunks, column.spool, declared=Role.NUMERIC)

    paired = [place for place, others in enumerate(neighbours) if others]
    tame = dict(zip(paired, table.map_columns(tamed, [columns[place] for place in paired], runtime)))
    changed = {place for place in paired if tame[place] is not columns[place]}
    in_doubt = [place for place in paired if place in changed or neighbours[place] & changed]
    again = find_duplicates(table, [tame[place] for place in in_doubt], "pearson", threshold, 3, runtime)
    confirmed = list(neighbours)
    for place, others in zip(in_doubt, again):
        sure = set() if place in changed else neighbours[place] - changed
        confirmed[place] = sure | neighbours[place].intersection(in_doubt[other] for other in others)
    return confirmed


def _screen_numbers(
    table: Table, columns: list[Column], threshold: float, min_overlap: int, runtime: Runtime, ranked: bool
) -> Iterator[tuple[Pairs, Pairs]]:
    """For each two blocks of columns, the pairs surely over the threshold and those that may be."""
    values = list(table.map_columns(partial(_ranks, table) if ranked else _numbers, columns, runtime))
    observed = np.array([column.state_counts[OBSERVED] for column in columns])
    blocks = [range(start, min(start + _BLOCK, len(columns))) for start in range(0, len(columns), _BLOCK)]
    pairs = list(combinations_with_replacement(blocks, 2))

    def standardized(block: range, batch: int) -> np.ndarray:
        own = values[block.start : block.stop]
        matrix = np.array([one.of_batch(batch) for one in own])
        matrix[np.isinf(matrix)] = np.nan
        matrix -= np.array([one.centre for one in own])[:, None]
        matrix /= np.array([one.scale for one in own])[:, None]
        return matrix.astype(np.float32)

    def sums_of(task: tuple[range, range, int]) -> list[np.ndarray]:
        left, right, batch = task
        step = correlation.BLOCK_ROWS
        with np.errstate(all="ignore"):
            lefts = standardized(left, batch)
            rights = None if left == right else standardized(right, batch)
            pieces = (slice(start, start + step) for start in range(0, lefts.shape[1], step))
            return [correlation.block_sums(lefts[:, at], None if rights is None else rights[:, at]) for at in pieces]

    parts = runtime.map(sums_of, ((left, right, batch) for left, right in pairs for batch in table.batches))
    for left, right in pairs:
        sums = np.zeros((6, len(left), len(right)))
        with np.errstate(all="ignore"):
            for part in chain.from_iterable(islice(parts, len(table.batches))):
                sums += part
        lost = (observed[left, None] - sums[0], observed[right] - sums[0]) if ranked else None
        low, high = correlation.correlation_range(sums, lost)
        eligible = (sums[0] >= min_overlap) & (np.array(left)[:, None] < np.array(right))
        certain, possible = eligible & (low > threshold), eligible & (high > threshold)
        yield _marked_pairs(certain, left, right), _marked_pairs(possible & ~certain, left, right)


def _marked_pairs(marks: np.ndarray, left: range, right: range) -> Pairs:
    return [(left[row], right[place]) for row, place in np.argwhere(marks).tolist()]


def _ranks(table: Table, column: Column) -> _Values:
    parts = [column.spool.put(part.copy()) for part in table.in_batches(correlation.ranks(column.all_numbers()))]
    return _Values(lambda batch: parts[batch](), column.state_counts[OBSERVED] / 2)


def _numbers(column: Column) -> _Values:
    for numbers in map(column.numbers, column.batches):
        sample = numbers[np.isfinite(numbers)][:101]
        if len(sample):
            centre = np.sort(sample)[len(sample) // 2]
            return _Values(column.numbers, centre, np.abs(sample / 2 - centre / 2).max() or abs(centre) or 1)
    return _Values(column.numbers)


def _screen_categories(
    table: Table, columns: list[Column], threshold: float, min_overlap: int, runtime: Runtime
) -> Iterator[tuple[Pairs, Pairs]]:
    """The pairs over the threshold. Those that two bounds do not rule out are counted one by one."""
    stored = list(table.map_columns(lambda column: column.spool.put(column.all_codes()), columns, runtime))
    is_complete = np.array([column.state_counts[OBSERVED] == table.rows for column in columns])
    entropies = np.array([total_entropy(np.bincount(codes()[codes() >= 0])) for codes in stored])
    is_small = np.array([_level_count(column) <= _FEW_LEVELS for column in columns])
    close = _close_among_small(table, columns, np.flatnonzero(is_small), threshold - _SLACK, runtime)

    def partners(first: int) -> Pairs:
        is_possible = ~(is_small & is_small[first])
        is_possible[close[first]] = True
        if is_complete[first]:
            # The information shared cannot pass the smaller entropy.
            most = 2 * np.minimum(entropies, entropies[first])
            is_possible &= ~is_complete | (most >= (threshold - _SLACK) * (entropies + entropies[first]))
        is_possible[: first + 1] = False
        codes, pairs = stored[first](), []
        for second in np.flatnonzero(is_possible).tolist():
            counts = joint_counts(
                codes, stored[second](), (_level_count(columns[first]), _level_count(columns[second]))
            )
            if counts.sum() >= min_overlap and _nmi(counts) > threshold:
                pairs.append((first, second))
        return pairs

    return ((pairs, []) for pairs in runtime.map(partners, range(len(columns)), table.whole_column_threads))


def _close_among_small(
    table: Table, columns: list[Column], small: np.ndarray, threshold: float, runtime: Runtime
) -> list[list[int]]:
    """For each column, the places of those that pass the threshold with it, if both are among the `small`."""
    close: list[list[int]] = [[] for _ in columns]
    sizes = np.array([_level_count(column) for column in columns], int)
    blocks = np.split(small, np.flatnonzero(np.diff(sizes[small].cumsum() // _BLOCK_LEVELS)) + 1) if len(small) else []
    pairs = list(combinations_with_replacement(blocks, 2))

    def by_batch(column: Column) -> list[Callable[[], np.ndarray]]:
        return [column.spool.put(column.codes(batch).astype(np.int8)) for batch in table.batches]

    codes = dict(zip(small, table.map_columns(by_batch, [columns[place] for place in small], runtime)))

    def counts_of(task: tuple[np.ndarray, np.ndarray, int]) -> np.ndarray:
        left, right, batch = task
        lefts = np.array([codes[place][batch]() for place in left])
        rights = lefts if left is right else np.array([codes[place][batch]() for place in right])
        return all_joint_counts(lefts, sizes[left], rights, sizes[right])

    parts = runtime.map(counts_of, ((left, right, batch) for left, right in pairs for batch in table.batches))
    for left, right in pairs:
        counts = np.asarray(sum(islice(parts, len(table.batches))))
        for row, place in np.argwhere(all_normalized_information(counts, sizes[left], sizes[right]) > threshold):
            close[left[row]].append(right[place])
    return close


def _nmi(counts: np.ndarray) -> float:
    # With about one row for each category, any two columns look like recodings of each other.
    repeats = counts.sum() >= 2 * max(np.count_nonzero(counts.sum(axis)) for axis in (0, 1))
    return normalized_mutual_information(counts) if repeats else 0.0


def _level_count(column: Column) -> int:
    return len(column.levels or ())

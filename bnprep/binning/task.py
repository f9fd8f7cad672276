"""What a binning method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bnprep.binning import marginal
from bnprep.binning.methods import DEFAULT_BINS, METHODS
from bnprep.binning.options import BinningOptions
from bnprep.binning.sample import Sample
from bnprep.runtime import Runtime
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.table import Table

MANUAL = "manual"  # stands for the method where the user gave the cuts

# From a column, and its sample, to its rising cuts. It may be called from several threads.
Cutter = Callable[[Column, Sample], np.ndarray]


class Plan(NamedTuple):
    """What the options ask for one column."""

    method: str
    bins: int | None  # None: let the method choose
    cuts: np.ndarray | None
    log: bool
    isolate_zero: bool
    stays_numeric: bool = False  # later stages will be told that it is numeric, so its bins must not look like numbers
    gating: Sequence[tuple[float, float]] = ()  # ranges of values that a skip rule singles out; bins end at their ends

    @property
    def fixed_bins(self) -> int:
        return self.bins or DEFAULT_BINS

    @property
    def joint(self) -> bool:
        return self.method != MANUAL and METHODS[self.method].joint

    @property
    def supervised(self) -> bool:
        return self.method != MANUAL and METHODS[self.method].supervised


class Task(NamedTuple):
    table: Table
    plans: dict[Column, Plan]  # the columns that this method is to cut
    context: dict[Column, np.ndarray | None]  # for a joint method: every column that counts, with any cuts it has
    target: Column | None
    options: BinningOptions
    runtime: Runtime
    weights: np.ndarray | None  # how many rows each row stands for


class Sorted(NamedTuple):
    observed: np.ndarray
    finite: np.ndarray
    sample: Sample  # what cuts are fitted to


def sorted_values(column: Column, weights: np.ndarray | None) -> Sorted:
    numbers = column.all_numbers()
    weighted = None if weights is None else _weighted_sample(numbers, weights)
    numbers.sort()
    observed = numbers[: column.state_counts[OBSERVED]]
    finite = observed[marginal.finite_part(observed)]
    return Sorted(observed, finite, weighted or Sample(finite))


def _weighted_sample(numbers: np.ndarray, weights: np.ndarray) -> Sample | None:
    """None if the rows that have any weight leave nothing to cut."""
    rows = np.flatnonzero(np.isfinite(numbers) & (weights > 0))
    rows = rows[np.argsort(numbers[rows])]
    has_spread = len(rows) and numbers[rows[0]] < numbers[rows[-1]]
    return Sample.weighted(numbers[rows], weights[rows]) if has_spread else None


def binned_codes(column: Column, cuts: np.ndarray | None, batch: int) -> np.ndarray:
    """A batch's bins, or its categories if there are no cuts, with gaps as negative codes."""
    if cuts is None:
        return column.codes(batch)
    return column.with_gap_codes(column.scan(batch).by_number(lambda numbers: marginal.assign(numbers, cuts)), batch)

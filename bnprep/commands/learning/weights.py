"""Which column weighs the rows, and how many cases each row then stands for."""

import numpy as np
import pyarrow as pa

from bnprep.commands.learning.options import LearningOptions
from bnprep.errors import DataError, listed, require, shown
from bnprep.runtime import Runtime
from bnprep.table import levels, names
from bnprep.table.column import Column
from bnprep.table.roles import WEIGHTS, Role
from bnprep.table.table import Table


def weight_column(table: Table, options: LearningOptions) -> Column | None:
    """The column that `--weights` names, or else the one whose role says so. A guessed role is not enough."""
    if options.weights:
        return table[names.find(options.weights, table.by_name, "--weights")]
    stated = [column for column in table.columns if column.declared in WEIGHTS]
    require(len(stated) < 2, f"{listed(column.name for column in stated)} are all weights; choose one with --weights.")
    return stated[0] if stated else None


def row_weights(column: Column, runtime: Runtime) -> np.ndarray:
    # Bins that were labelled by their index would pass for counts.
    is_ordered = pa.types.is_dictionary(column.type) and column.type.ordered
    if is_ordered or (not column.starts_numeric and levels.are_bins(column.words or ())):
        raise DataError(
            f"--weights {shown(column.name)} holds bins, not weights; keep it from discretize with --exclude, "
            "or give it its role in a study file."
        )
    column.check()
    weights = column.all_numbers()
    bad = ~(np.isfinite(weights) & (weights >= 0))
    if bad.any():
        raise DataError(f"--weights {shown(column.name)} needs a number, 0 or more, in row {np.argmax(bad) + 1:,}.")
    if column.declared == Role.WEIGHT and weights.any():
        # Kish's effective sample size: the number of equal rows that would be as precise.
        weights = weights / weights.max()
        return weights * (weights.sum() / np.square(weights).sum())
    if not 2 <= weights.sum() < 2**62:
        raise DataError(
            f"--weights {shown(column.name)} sums to {weights.sum():g}. A weight counts as that many rows, "
            "so scale them to sum to the sample size."
        )
    if not column.is_whole and not 0.5 < weights.mean() < 2:
        runtime.warn(
            f"--weights {shown(column.name)} counts as {weights.sum():,.0f} rows, though there are {len(weights):,}; "
            "scale survey weights to a mean of 1."
        )
    return weights

"""A table's survey design: what its weights mean, and which of its rows belong together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.commands.options import WeightOptions
from bnprep.errors import DataError, UsageError, counted, listed, require, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow, names
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.layout import is_contingency_table
from bnprep.table.roles import WEIGHTS, Role
from bnprep.table.table import Table
from bnprep.table.weights import has_weight_name, plainly_names_counts

SURVEY, COUNT = "survey", "count"
_SMALL_COUNT = 10
_MOST_DISTINCT = 0.95  # of its rows, for an identifier to count as repeating


class Weights(NamedTuple):
    column: Column
    kind: str
    values: np.ndarray  # how many independent rows each row is worth


class Clusters(NamedTuple):
    column: Column
    of_row: np.ndarray  # numbered from 0 as they first appear; a row with no identifier is alone in its own

    @property
    def size(self) -> int:
        return int(self.of_row.max(initial=-1)) + 1


def weights_of(table: Table, options: WeightOptions) -> Weights | None:
    """Those that `--weights` names, or else those whose stated role says so. A guessed role is not enough."""
    column = _chosen(table, options.weights, WEIGHTS, "--weights")
    if column is None:
        return None
    values = _checked_weights(column)
    kind = options.weight_kind or _kind_of(column, values, table)
    if kind == SURVEY:
        # They then sum to Kish's effective sample size: the number of equal rows that would be as precise.
        values = values / values.max()
        values *= values.sum() / np.square(values).sum()
    if not 2 <= values.sum() < 2**62:
        raise DataError(f"--weights {shown(column.name)} is worth {values.sum():g} rows, which cannot be learned from.")
    return Weights(column, kind, values)


def clusters_of(table: Table, named: str | None, runtime: Runtime) -> Clusters | None:
    """Those that `--cluster` names, or a stated role, or else the table's repeating identifier."""
    if named == "":
        return None
    if (column := _chosen(table, named, (Role.CLUSTER,), "--cluster")) is not None:
        clusters = numbered_clusters(column)
        require(clusters.size > 1, f"{shown(column.name)} puts every row in one cluster, which cannot be resampled.")
        return clusters
    # A study may also call a column an identifier only to keep it out, as with a stratum.
    identifiers = [c for c in table.columns if c.role == Role.IDENTIFIER == replace(c, declared=None).role]
    repeating = [one for one in map(numbered_clusters, identifiers) if 1 < one.size <= _MOST_DISTINCT * table.rows]
    if not repeating:
        return None
    coarsest = min(repeating, key=lambda one: one.size)
    others = [one.column.name for one in repeating if one is not coarsest]
    runtime.warn(
        f"{shown(coarsest.column.name)} repeats, so the rows are taken as {counted(coarsest.size, 'cluster')}"
        f"{f', rather than by {listed(others)}' if others else ''}; --cluster names another column, or '' for none."
    )
    return coarsest


def _chosen(table: Table, named: str | None, roles: tuple[Role, ...], flag: str) -> Column | None:
    """The column that the flag names, where '' means none; without the flag, the one with a stated role."""
    if named is not None:
        return table[names.find(named, table.by_name, flag)] if named else None
    stated = [column for column in table.columns if column.declared in roles]
    require(len(stated) < 2, f"{listed(column.name for column in stated)} have the same role; choose one with {flag}.")
    return stated[0] if stated else None


def _checked_weights(column: Column) -> np.ndarray:
    # Bins that were labelled by their index would pass for counts.
    is_ordered = pa.types.is_dictionary(column.type) and column.type.ordered
    if is_ordered or column.is_binned:
        raise DataError(
            f"--weights {shown(column.name)} holds bins, not weights; keep it from discretize with --exclude, "
            "or give it its role in a study file."
        )
    column.check()
    weights = column.all_numbers()
    bad = ~(np.isfinite(weights) & (weights >= 0))
    if bad.any():
        raise DataError(f"--weights {shown(column.name)} needs a number, 0 or more, in row {np.argmax(bad) + 1:,}.")
    if not weights.any():
        raise DataError(f"--weights {shown(column.name)} is 0 in every row.")
    return weights


def _kind_of(column: Column, values: np.ndarray, table: Table) -> str:
    if column.declared in WEIGHTS:
        return SURVEY if column.declared == Role.WEIGHT else COUNT
    if not column.is_whole or has_weight_name(column.name):
        return SURVEY
    # Rows that were merged leave many small counts, while a sampling weight is the many people that one stands for.
    positive = values[values > 0]
    is_small = positive.max() <= _SMALL_COUNT or (positive.min() == 1 and np.median(positive) <= _SMALL_COUNT)
    if is_small or plainly_names_counts(column.name) or is_contingency_table(table, column):
        return COUNT
    raise UsageError(
        f"--weights {shown(column.name)} holds whole numbers with a mean of {values.mean():,.0f}. If they are sampling "
        "weights, say --weight-kind survey; if each row stands for that many observed cases, --weight-kind count."
    )


def numbered_clusters(column: Column) -> Clusters:
    _, places = arrow.encode(pa.concat_arrays([arrow.trim(column.text(batch)) for batch in column.batches]))
    alone = -1 - np.arange(len(places))
    _, firsts, of_row = np.unique(np.where(column.all_states() == OBSERVED, places, alone), True, True)
    return Clusters(column, np.argsort(np.argsort(firsts))[of_row])

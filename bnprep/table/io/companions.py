"""The Boolean column `x__filtered`, which says which cells of `x` are filtered where its type cannot hold `*`."""

from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.errors import shown
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.table import Table

COMPANION = "__filtered"


def fold_companions(table: Table) -> Table:
    """Turn each companion into the filtered cells of its namesake."""
    columns = dict(table.by_name)
    for name, column in table.by_name.items():
        companion = columns.get(name + COMPANION)
        if companion is None or name not in columns or not companion.is_boolean:
            continue
        flags = [partial(_flags, companion, batch) for batch in table.batches]
        if any((flags[batch]() & _has_value(column, batch)).any() for batch in table.batches):
            note = f"kept {shown(companion.name)} as a column, since it is true where {shown(name)} has a value"
            table.origin.setdefault("assumed", []).append(note)
        else:
            columns[name] = column.with_chunks(column.chunks, filtered=flags)
            del columns[companion.name]
    return table.with_columns(columns.values())


def _has_value(column: Column, batch: int) -> np.ndarray:
    # A column of ticks and blanks would pass for a checkbox, whose blanks are answers.
    return (column.states(batch) == cells.OBSERVED) & ~column.blanks(batch)


def _flags(companion: Column, batch: int) -> np.ndarray:
    if companion.type == pa.bool_():
        return arrow.flags(companion.chunks[batch]())
    return arrow.is_in(arrow.trim(companion.text(batch)), ("true", "True", "TRUE"))

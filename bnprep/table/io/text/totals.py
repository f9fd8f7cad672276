"""A spreadsheet's row of totals, which would otherwise pass for one enormous case."""

import math
import re
from functools import partial

import numpy as np

from bnprep.errors import shown
from bnprep.runtime import Runtime
from bnprep.table.column import Column
from bnprep.table.table import Table

_LABEL = r"(grand |sub)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt)\W*"


def without_totals(table: Table, runtime: Runtime) -> Table:
    """Drop the last row if it is labelled as a total and a column does add up to it."""
    if table.rows < 4:
        return table
    last = ((column.chunks[-1]()[-1].as_py() or "").strip() for column in table.columns[:3])
    label = next((text for text in last if re.fullmatch(_LABEL, text, re.IGNORECASE)), None)
    if label is None or not any(map(_adds_up, table.columns)):
        return table
    note = f"skipped the last row, {shown(label)}, which adds up the others"
    table.origin["assumed"].append(note)
    runtime.warn(f"{note}.")
    return table.where([partial(np.arange, rows) for rows in [*table.batch_rows[:-1], table.batch_rows[-1] - 1]])


def _adds_up(column: Column) -> bool:
    numbers = column.all_numbers()
    parts = numbers[:-1][np.isfinite(numbers[:-1])]
    return int(np.count_nonzero(parts)) > 1 and math.isclose(parts.sum(), numbers[-1], rel_tol=1e-3)

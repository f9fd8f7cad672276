"""For learners that refuse gaps: indicator columns, dropping incomplete rows, and a state for missing cells."""

from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa

from bnprep.commands.step import needed
from bnprep.errors import DataError, listed, shown
from bnprep.table import arrow, names
from bnprep.table.cells import FILTERED, MISSING, STATE_NAMES
from bnprep.table.column import MISSING_CODE, Column
from bnprep.table.levels import MISSING_LEVEL
from bnprep.table.table import Table
lazy from bnprep.commands.filter_values.report import Indicator


def find_indicators(table: Table, columns: list[Column]) -> list[Indicator]:
    indicators: list[Indicator] = []
    taken = set(table.by_name)
    for column in columns:
        for state in (MISSING, FILTERED):
            if column.state_counts[state]:
                name = names.unused(f"{column.name}_{STATE_NAMES[state]}", taken)
                indicators.append({"name": name, "column": column.name, "state": cast(Any, STATE_NAMES[state])})
                taken.add(name)
    return indicators


def with_indicators(table: Table, indicators: list[Indicator]) -> Table:
    if taken := [entry["name"] for entry in indicators if entry["name"] in table.by_name]:
        raise DataError(f"the indicator {listed(taken)} would replace a column of the same name; rename that.")

    def chunk(source: Column, state: int, batch: int) -> pa.Array:
        return arrow.from_numpy((source.states(batch) == state).view(np.int8))

    added = []
    for entry, source in zip(indicators, needed(table, [entry["column"] for entry in indicators])):
        chunks = [partial(chunk, source, STATE_NAMES.index(entry["state"]), batch) for batch in table.batches]
        added.append(Column(entry["name"], pa.int8(), chunks, source.spool))
    return table.with_changed(added)


def complete_rows(table: Table, incomplete: list[Column]) -> Table:
    if not incomplete:
        return table
    complete = (np.all([column.states(batch) != MISSING for column in incomplete], axis=0) for batch in table.batches)
    return table.where([incomplete[0].spool.put(np.flatnonzero(mask)) for mask in complete])


def level_for_missing(column: Column) -> str:
    if column.levels is None:
        raise DataError(f"{shown(column.name)} has too many values to give missing a state; use --exclude.")
    return names.unused(MISSING_LEVEL, column.levels)


def with_level(column: Column, missing_level: str) -> Column:
    labels = [*(column.levels or ()), missing_level]

    def codes(batch: int) -> np.ndarray:
        own = column.codes(batch)
        return np.where(own == MISSING_CODE, len(labels) - 1, own)

    return column.as_categories(labels, codes)

"""From Arrow data to a Table: the last step of reading any format whose columns have types."""

import json
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError
from bnprep.table import arrow
from bnprep.table.cells import Markers
from bnprep.table.column import Chunk, Column
from bnprep.table.names import clean
from bnprep.table.roles import Role
from bnprep.table.spool import Spool
from bnprep.table.table import Table, check_names

COMPANION = "__filtered"  # the Boolean column `x__filtered` says which cells of `x` are filtered


def from_batches(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], markers: Markers, spool: Spool, label: str
) -> Table:
    names = [clean(name) for name in schema.names]
    check_names(names, label)
    if not names:
        raise DataError(f"{label} has no columns.")
    chunks: dict[str, list[Chunk]] = {name: [] for name in names}
    batch_rows = []
    for batch in _resized(schema, batches):
        batch_rows.append(len(batch))
        for name, array in zip(names, batch.columns):
            chunks[name].append(spool.put(array))
    index = _index_columns(schema)
    columns = {
        name: Column(name, arrow_type, chunks[name], spool, markers=markers)
        for name, arrow_type in zip(names, schema.types)
    }
    for name, column in list(columns.items()):
        companion = columns.get(name + COMPANION)
        if companion is not None and companion.type == pa.bool_():
            column.filtered = [partial(_flags, chunk) for chunk in columns.pop(companion.name).chunks]
        if name in index:
            column.declared = Role.IDENTIFIER
    return Table(list(columns.values()), batch_rows, {"assumed": []}, dict(schema.metadata or {}))


def from_arrow(table: pa.Table, markers: Markers = Markers(), label: str = "the table") -> Table:  # noqa: B008
    return from_batches(table.schema, table.to_batches(rows_per_batch(table.schema)), markers, Spool(), label)


def rows_per_batch(schema: pa.Schema) -> int:
    """Fewer rows in a wide table, to keep a batch near eight million cells."""
    return max(2048, min(1 << 17, (8 << 20) // max(1, len(schema))))


def _resized(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Split long batches. A table with no rows still gets one batch."""
    size, empty = rows_per_batch(schema), True
    for batch in batches:
        for start in range(0, len(batch), size):
            empty = False
            # A slice would drag the whole batch's buffers into the spool with it.
            yield batch if len(batch) <= size else pa.concat_batches([batch[start : start + size]])
    if empty:
        yield pa.RecordBatch.from_arrays([pa.nulls(0, arrow_type) for arrow_type in schema.types], schema.names)


def _index_columns(schema: pa.Schema) -> list[str]:
    stored = json.loads((schema.metadata or {}).get(b"pandas", b"{}"))
    return [name for name in stored.get("index_columns", []) if isinstance(name, str)]


def _flags(chunk: Chunk) -> np.ndarray:
    return arrow.flags(chunk())

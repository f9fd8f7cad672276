"""Reading typed data: Parquet, Arrow IPC, and Arrow tables in memory."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError
from bnprep.table import arrow
from bnprep.table.cells import Markers
from bnprep.table.column import Chunk, Column
from bnprep.table.io.source import Source
from bnprep.table.names import clean
from bnprep.table.roles import Role
from bnprep.table.spool import Spool
from bnprep.table.table import Table, check_names

COMPANION = "__filtered"
Batches = tuple[pa.Schema, Iterable[pa.RecordBatch]]


def parquet_batches(source: Source) -> Batches:
    if isinstance(source.content, str) and os.path.isdir(source.content):
        return _part_files(source)
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(source.open(), pre_buffer=False, buffer_size=1 << 20)
    return file.schema_arrow, file.iter_batches(_batch_rows(file.schema_arrow))


def ipc_batches(source: Source) -> Batches:
    if source.magic().startswith(b"ARROW1"):
        file = pa.ipc.open_file(source.open())
        return file.schema, map(file.get_batch, range(file.num_record_batches))
    with source.open() as stream:
        stream.seek(max(0, stream.size() - 8))
        # Arrow itself accepts a stream that stops between two batches.
        if stream.read() != b"\xff" * 4 + bytes(4):
            raise DataError(f"{source.label} is an incomplete Arrow stream: its writer may have failed.")
    reader = pa.ipc.open_stream(source.open())
    return reader.schema, reader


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
        name: Column(name, kind, chunks[name], spool, markers=markers) for name, kind in zip(names, schema.types)
    }
    for name, column in list(columns.items()):
        companion = columns.get(name + COMPANION)
        if companion is not None and companion.type == pa.bool_():
            column.filtered = [partial(_flags, chunk) for chunk in columns.pop(companion.name).chunks]
        if name in index:
            column.declared = Role.IDENTIFIER
    return Table(list(columns.values()), batch_rows, {"assumed": []}, dict(schema.metadata or {}))


def from_arrow(table: pa.Table, markers: Markers = Markers(), label: str = "the table") -> Table:  # noqa: B008
    return from_batches(table.schema, table.to_batches(_batch_rows(table.schema)), markers, Spool(), label)


def _part_files(source: Source) -> Batches:
    import pyarrow.dataset

    found = pyarrow.dataset.dataset(source.content, partitioning="hive")
    if not found.files:
        raise DataError(f"{source.label} is a directory with no Parquet files in it.")
    # part-2 comes before part-10, and a column that is all null in one part takes its type from the others.
    files = sorted(found.files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path))
    schemas = [found.schema, *(part.physical_schema for part in found.get_fragments())]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    parts = pyarrow.dataset.dataset(files, schema, partitioning="hive", partition_base_dir=source.content)
    return schema, parts.to_batches(batch_size=_batch_rows(schema), batch_readahead=1, fragment_readahead=1)


def _batch_rows(schema: pa.Schema) -> int:
    return max(2048, min(1 << 17, (8 << 20) // max(1, len(schema))))


def _resized(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    size, empty = _batch_rows(schema), True
    for batch in batches:
        for start in range(0, len(batch), size):
            empty = False
            # A slice would drag the whole batch's buffers into the spool with it.
            yield batch if len(batch) <= size else pa.concat_batches([batch[start : start + size]])
    if empty:
        yield pa.RecordBatch.from_arrays([pa.nulls(0, kind) for kind in schema.types], schema.names)


def _index_columns(schema: pa.Schema) -> list[str]:
    stored = json.loads((schema.metadata or {}).get(b"pandas", b"{}"))
    return [name for name in stored.get("index_columns", []) if isinstance(name, str)]


def _flags(chunk: Chunk) -> np.ndarray:
    return arrow.flags(chunk())

"""Writing typed data: Parquet, Arrow IPC, and Arrow tables in memory."""

import json
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.io.read_arrow import COMPANION
from bnprep.table.table import Table

Part = tuple[pa.Field, Callable[[int], pa.Array]]
_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 1 << 18, 64 << 20


def typed_parts(table: Table, column: Column, keep_na: bool = False) -> list[Part]:
    """A column as Arrow stores it: its values, then its companion if filtered cells need one."""
    kind, values = _values(column, keep_na)
    parts: list[Part] = [(pa.field(column.name, kind), values)]
    marks_itself = (arrow.is_text(kind) or pa.types.is_dictionary(kind)) and not column.filtered
    if (column.filtered or column.untyped) and not marks_itself and column.kind_counts[cells.STAR]:
        name = column.name + COMPANION
        if name in table.by_name:
            raise DataError(f"{shown(name)} is needed for the filtered cells of its namesake; rename it.")
        parts.append((pa.field(name, pa.bool_()), lambda batch: pa.array(column.kinds(batch) == cells.STAR)))
    return parts


def write_parquet(table: Table, stream: BinaryIO, runtime: Runtime) -> None:
    import pyarrow.parquet

    schema, batches = _record_batches(table, runtime)
    # Measurements rarely repeat, so building a dictionary for them is wasted time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    writer = pyarrow.parquet.ParquetWriter(stream, schema, use_dictionary=repeating)
    try:
        group: list[pa.RecordBatch] = []
        for number, batch in enumerate(batches, 1):
            group.append(batch)
            size = sum(part.get_total_buffer_size() for part in group)
            if sum(map(len, group)) >= _ROW_GROUP_ROWS or size >= _ROW_GROUP_BYTES or number == len(table.batches):
                writer.write_table(pa.Table.from_batches(group))
                group = []
    except BaseException:
        # Closing would add the footer that makes a part of the table look whole.
        writer.is_open = False
        raise
    writer.close()


def write_ipc(table: Table, stream: BinaryIO, runtime: Runtime) -> None:
    schema, batches = _record_batches(table, runtime)
    writer = (pa.ipc.new_file if stream.seekable() else pa.ipc.new_stream)(stream, schema)
    for batch in batches:
        writer.write_batch(batch)
    writer.close()


def _record_batches(table: Table, runtime: Runtime) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    table.scan((column for column in table.columns if column.untyped), runtime)
    # Where `NA` may mean something else than an empty cell, making both null would lose that for good.
    keep_na = set(table.ambiguous_na(table.columns)) if any(column.untyped for column in table.columns) else set()
    parts = [part for column in table.columns for part in typed_parts(table, column, column in keep_na)]
    schema = pa.schema([field for field, _ in parts])
    schema = schema.with_metadata(_metadata(table))

    def assemble(batch: int) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays([values(batch) for _, values in parts], schema=schema)

    return schema, runtime.map(assemble, table.batches)


def _values(column: Column, keep_na: bool) -> tuple[pa.DataType, Callable[[int], pa.Array]]:
    if column.untyped and column.verdict.holds_numbers and not column.verdict.problem:
        whole = column.is_whole and not any(
            arrow.holds_any(column.text(batch), b"f") or (np.abs(column.numbers(batch)) >= 2**53).any()
            for batch in column.batches
        )
        kind = pa.int64() if whole else pa.float64()
        return kind, lambda batch: arrow.cast(pa.array(column.numbers(batch), from_pandas=True), kind)

    def blanked(batch: int) -> pa.Array:
        chunk = column.chunks[batch]()
        if not column.untyped and column.markers == cells.Markers():
            return chunk
        gaps = column.kinds(batch) == cells.BLANK if keep_na else column.states(batch) == cells.MISSING
        return arrow.cast(arrow.put(chunk, gaps, None), column.type)

    if pa.types.is_dictionary(column.type) and len(column.chunks) > 1:
        return column.type, _on_one_dictionary(column, blanked)
    return column.type, blanked


def _on_one_dictionary(column: Column, values: Callable[[int], pa.Array]) -> Callable[[int], pa.Array]:
    """An Arrow file cannot change a dictionary from batch to batch, as Parquet's row groups do."""
    if column.derived:
        return values
    dictionaries = [values(batch).dictionary for batch in column.batches]
    union, places = arrow.encode(pa.concat_arrays(dictionaries))
    starts = np.cumsum([0, *map(len, dictionaries)])

    def unified(batch: int) -> pa.Array:
        moved = arrow.take(pa.array(places[starts[batch] : starts[batch + 1]]), values(batch).indices)
        indices = arrow.cast(moved, column.type.index_type)
        return pa.DictionaryArray.from_arrays(indices, union, ordered=column.type.ordered)

    return unified


def _metadata(table: Table) -> dict[bytes, bytes]:
    """The input's metadata, less pandas' record of the columns that have since changed or gone."""
    metadata = dict(table.metadata)
    if b"pandas" in metadata:
        stored = json.loads(metadata[b"pandas"])
        kept = {column.name for column in table.columns if not column.derived}
        stored["columns"] = [entry for entry in stored.get("columns", []) if entry.get("field_name") in kept]
        index = stored.get("index_columns", [])
        stored["index_columns"] = [entry for entry in index if not isinstance(entry, str) or entry in kept]
        metadata[b"pandas"] = json.dumps(stored).encode()
    return metadata

"""From a Table to Arrow data: the first step of writing any format whose columns have types."""

import json
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.io.read_arrow import COMPANION
from bnprep.table.table import Table

Part = tuple[pa.Field, Callable[[int], pa.Array]]  # a field, and its values for a given batch


def typed_parts(table: Table, column: Column, keep_na: bool = False) -> list[Part]:
    """A column as Arrow stores it: its values, then its companion if filtered cells need one."""
    arrow_type, values = _values(column, keep_na)
    parts: list[Part] = [(pa.field(column.name, arrow_type), values)]
    marks_itself = (arrow.is_text(arrow_type) or pa.types.is_dictionary(arrow_type)) and not column.filtered
    if (column.filtered or column.untyped) and not marks_itself and column.kind_counts[cells.STAR]:
        name = column.name + COMPANION
        if name in table.by_name:
            raise DataError(f"{shown(name)} is needed for the filtered cells of its namesake; rename it.")
        parts.append((pa.field(name, pa.bool_()), lambda batch: pa.array(column.kinds(batch) == cells.STAR)))
    return parts


def to_batches(table: Table, runtime: Runtime) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    table.scan((column for column in table.columns if column.untyped), runtime)
    # `NA` stays as text where it may differ in meaning from an empty cell: as nulls, the two would be one.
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
            arrow.holds_any(column.text(batch), b"f")  # the f of "inf"
            or (np.abs(column.numbers(batch)) >= 2**53).any()
            for batch in column.batches
        )
        arrow_type = pa.int64() if whole else pa.float64()
        return arrow_type, lambda batch: arrow.cast(pa.array(column.numbers(batch), from_pandas=True), arrow_type)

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
    """Recode all batches to one dictionary. Parquet's row groups may each have their own; an Arrow file's may not."""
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

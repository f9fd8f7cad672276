"""From a Table to Arrow data: the first step of writing any format whose columns have types."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow, cells, levels
from bnprep.table.column import Column
from bnprep.table.io import metadata
from bnprep.table.io.companions import COMPANION
from bnprep.table.roles import Role
from bnprep.table.table import Table

Values = Callable[[int], pa.Array]  # a field's values in a given batch
Part = tuple[pa.Field, Values]


def typed_parts(table: Table, runtime: Runtime) -> dict[Column, list[Part]]:
    """Each column as Arrow stores it: its values, then its companion if filtered cells need one."""
    table.scan((column for column in table.columns if column.untyped), runtime)
    # `NA` stays as text where it may differ in meaning from an empty cell: as nulls, the two would be one.
    keep_na = set(table.ambiguous_na(column for column in table.columns if column.untyped))
    return {column: _parts(table, column, column in keep_na) for column in table.columns}


def to_batches(table: Table, runtime: Runtime) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    parts = [part for own in typed_parts(table, runtime).values() for part in own]
    schema = pa.schema([field for field, _ in parts], metadata.schema_notes(table))

    def assemble(batch: int) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays([values(batch) for _, values in parts], schema=schema)

    return schema, runtime.map(assemble, table.batches)


def _parts(table: Table, column: Column, keep_na: bool) -> list[Part]:
    notes = metadata.field_notes(column)
    if not keep_na and (column.order or _holds_bins(column)) and column.levels is not None:
        column = column.as_categories(column.levels, column.codes)
    arrow_type, values = _values(column, keep_na)
    parts: list[Part] = [(pa.field(column.name, arrow_type, metadata=notes), values)]
    marks_itself = arrow.can_hold_marks(arrow_type) and not column.filtered
    if (column.filtered or column.untyped) and not marks_itself and column.kind_counts[cells.STAR]:
        name = column.name + COMPANION
        if name in table.by_name:
            raise DataError(f"{shown(name)} is needed for the filtered cells of its namesake; rename it.")
        parts.append((pa.field(name, pa.bool_()), lambda batch: pa.array(column.kinds(batch) == cells.STAR)))
    return parts


def _holds_bins(column: Column) -> bool:
    """Whether this is text from `discretize`, which lost the order of its bins on the way through a text file."""
    return column.untyped and column.role is Role.CATEGORICAL and levels.are_intervals(column.levels or ())


def _values(column: Column, keep_na: bool) -> tuple[pa.DataType, Values]:
    if column.untyped and column.verdict.holds_numbers and not column.verdict.problem and _fits_doubles(column):
        whole = column.is_whole and not any((np.abs(column.numbers(batch)) >= 2**53).any() for batch in column.batches)
        arrow_type = pa.int64() if whole else pa.float64()
        return arrow_type, lambda batch: arrow.cast(pa.array(column.numbers(batch), from_pandas=True), arrow_type)

    def blanked(batch: int) -> pa.Array:
        chunk = column.chunks[batch]()
        if not column.untyped and column.markers == cells.Markers():
            return chunk
        gaps = column.kinds(batch) == cells.BLANK if keep_na else column.states(batch) == cells.MISSING
        return arrow.cast(arrow.put(chunk, gaps, None), column.type)

    if pa.types.is_dictionary(column.type) and len(column.chunks) > 1 and not column.derived:
        return _on_one_dictionary(column, blanked)
    return column.type, blanked


def _fits_doubles(column: Column) -> bool:
    """False if a double would change the digits of a long whole number."""
    for batch in column.batches:
        numbers = column.numbers(batch)
        long = np.flatnonzero(np.abs(numbers) >= 2**53)
        texts = arrow.take(column.text(batch), long).to_pylist() if len(long) else []
        for text, number in zip(texts, numbers[long]):
            digits = levels.canonical(text).lstrip("+-\N{MINUS SIGN}0")
            if digits.isdecimal() and digits != f"{abs(number):.0f}":
                return False
    return True


def _on_one_dictionary(column: Column, values: Values) -> tuple[pa.DataType, Values]:
    """Recode all batches to one dictionary. Parquet's row groups may each have their own; an Arrow file's may not."""
    dictionaries = [values(batch).dictionary for batch in column.batches]
    union, places = arrow.encode(pa.concat_arrays(dictionaries))
    moves = pa.array(places, mask=places == len(union))
    starts = np.cumsum([0, *map(len, dictionaries)])
    index_type = column.type.index_type
    if len(union) > np.iinfo(str(index_type)).max:
        index_type = pa.int32()

    def unified(batch: int) -> pa.Array:
        moved = arrow.take(moves[starts[batch] : starts[batch + 1]], values(batch).indices)
        return pa.DictionaryArray.from_arrays(arrow.cast(moved, index_type), union, ordered=column.type.ordered)

    return pa.dictionary(index_type, union.type, column.type.ordered), unified

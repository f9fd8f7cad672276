"""From Arrow data to a Table: the last step of reading any format whose columns have types."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from bnprep.errors import DataError
from bnprep.table import arrow, periods
from bnprep.table.cells import Markers
from bnprep.table.column import Column
from bnprep.table.io import metadata
from bnprep.table.names import clean
from bnprep.table.roles import Role
from bnprep.table.scans import Chunk
from bnprep.table.spool import Spool
from bnprep.table.table import Table, check_names

_BATCH_BYTES = 128 << 20  # a batch may grow when it is spelled out, and an array of strings holds at most 2 GB
_DECIMAL_DIGITS = {32: 9, 64: 18, 128: 38, 256: 76}


def from_batches(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], markers: Markers, spool: Spool, label: str
) -> Table:
    types = [_workable(periods.type_of(field)) for field in schema]
    names = [clean(name) for name in schema.names]
    check_names(names, label)
    if not names:
        raise DataError(f"{label} has no columns.")
    chunks: list[list[Chunk]] = [[] for _ in names]
    batch_rows = []
    for arrays in _prepared(batches, types, rows_per_batch(schema)):
        batch_rows.append(len(arrays[0]))
        for own, array in zip(chunks, arrays):
            own.append(spool.put(array))
    index = metadata.pandas_index(schema)
    columns = [
        Column(
            name,
            arrow_type,
            own,
            spool,
            markers=markers,
            declared=metadata.role_of(field) or (Role.IDENTIFIER if field.name in index else None),
            description=metadata.description_of(field),
            cuts=metadata.cuts_of(field),
        )
        for name, arrow_type, own, field in zip(names, types, chunks, schema)
    ]
    return Table(columns, batch_rows, {"assumed": []}, metadata.portable_notes(schema))


def from_arrow(table: pa.Table, markers: Markers = Markers(), label: str = "the table") -> Table:  # noqa: B008
    return from_batches(table.schema, table.to_batches(rows_per_batch(table.schema)), markers, Spool(), label)


def rows_per_batch(schema: pa.Schema) -> int:
    """Fewer rows in a wide table, to keep a batch near eight million cells."""
    return max(2048, min(1 << 17, (8 << 20) // max(1, len(schema))))


def _workable(arrow_type: pa.DataType) -> pa.DataType:
    """The type that holds the same values without views or runs, for which Arrow has few kernels."""
    if pa.types.is_decimal(arrow_type) and abs(arrow_type.scale) > _DECIMAL_DIGITS[arrow_type.bit_width]:
        raise pa.ArrowInvalid(f"there is no type {arrow_type}")  # Arrow's own validation misses this
    if pa.types.is_string_view(arrow_type):
        return pa.large_string()
    if pa.types.is_binary_view(arrow_type):
        return pa.large_binary()
    if pa.types.is_run_end_encoded(arrow_type):
        return _workable(arrow_type.value_type)
    if pa.types.is_dictionary(arrow_type):
        return pa.dictionary(arrow_type.index_type, _workable(arrow_type.value_type), arrow_type.ordered)
    inner = [arrow_type.field(number) for number in range(arrow_type.num_fields)]
    # Arrow cannot expand runs that lie inside a list or a struct.
    inner = [
        field if pa.types.is_run_end_encoded(field.type) else field.with_type(_workable(field.type)) for field in inner
    ]
    if pa.types.is_struct(arrow_type):
        return pa.struct(inner)
    if pa.types.is_map(arrow_type):
        return pa.map_(*inner[0].type, keys_sorted=arrow_type.keys_sorted)
    if pa.types.is_list(arrow_type) or pa.types.is_fixed_size_list(arrow_type):
        return pa.list_(inner[0], getattr(arrow_type, "list_size", -1))
    return pa.large_list(inner[0]) if pa.types.is_large_list(arrow_type) else arrow_type


def _prepared(batches: Iterable[pa.RecordBatch], types: list[pa.DataType], most_rows: int) -> Iterator[list[pa.Array]]:
    """Batches that are sound, of these types, and not too large. A table with no rows still gets one."""
    empty = True
    for batch in batches:
        # Arrow's kernels trust offsets and indices, so one bad byte could crash the process.
        batch.validate(full=True)
        if len(batch):
            empty = False
            yield from _split(list(map(_converted, batch.columns, types)), most_rows)
    if empty:
        yield [pa.nulls(0, arrow_type) for arrow_type in types]


def _converted(array: pa.Array, target: pa.DataType) -> pa.Array:
    if pa.types.is_run_end_encoded(array.type):
        values = _converted(array.values, target)
        runs = pa.RunEndEncodedArray.from_arrays(array.run_ends, pa.array(range(len(values)), pa.int64()))
        return arrow.take(values, arrow.call("run_end_decode", runs.slice(array.offset, len(array))))
    if isinstance(target, periods.PeriodType):
        return pa.ExtensionArray.from_storage(target, array)
    return arrow.cast(array, target)


def _split(arrays: list[pa.Array], most_rows: int, is_slice: bool = False) -> Iterator[list[pa.Array]]:
    rows = len(arrays[0])
    if rows > most_rows or (rows > 1 and _is_bulky(arrays)):
        size = most_rows if rows > most_rows else (rows + 1) // 2
        for start in range(0, rows, size):
            yield from _split([array[start : start + size] for array in arrays], most_rows, True)
    else:
        # A slice would drag the whole batch's buffers into the spool with it.
        yield [pa.concat_arrays([array]) for array in arrays] if is_slice else arrays


def _is_bulky(arrays: list[pa.Array]) -> bool:
    return sum(array.nbytes for array in arrays if _shrinks_when_sliced(array.type)) > _BATCH_BYTES


def _shrinks_when_sliced(arrow_type: pa.DataType) -> bool:
    inner = (arrow_type.field(number).type for number in range(arrow_type.num_fields))
    shared = pa.DictionaryType, pa.ListViewType, pa.LargeListViewType, pa.BaseExtensionType, pa.UnionType
    return not isinstance(arrow_type, shared) and all(map(_shrinks_when_sliced, inner))

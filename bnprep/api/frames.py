"""DataFrames to tables and back. Filtered cells are `*`, or a companion column, as in Parquet."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from bnprep.errors import UsageError
from bnprep.table import arrow, cells
from bnprep.table.cells import Markers
from bnprep.table.column import Column
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.io.write_arrow import typed_parts
from bnprep.table.names import clean
from bnprep.table.table import Table

Frame: TypeAlias = pd.DataFrame

# Integers and Booleans with gaps would otherwise come back as floats and objects.
_NULLABLE = {pa.bool_(): pd.BooleanDtype()} | {
    pa.type_for_alias(f"{sign}int{bits}"): pd.api.types.pandas_dtype(f"{sign.upper()}Int{bits}")
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}


def to_table(frame: pd.DataFrame, markers: Markers) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"expected a pandas DataFrame, not {type(frame).__name__}.")
    arrays = [_to_array(series) for _, series in frame.items()]
    table = from_arrow(pa.Table.from_arrays(arrays, [str(label) for label in frame.columns]), markers, "the DataFrame")
    table.origin |= {"format": "dataframe", "source": "DataFrame"}
    return table


def to_frame(result: Table, source: Table | None = None, frame: pd.DataFrame | None = None) -> pd.DataFrame:
    """Given the `frame` that `source` was made from, its index and its untouched columns are carried over."""
    index, originals, labels = pd.RangeIndex(result.rows), {}, {}
    if frame is not None and source is not None:
        labels = {clean(str(label)): label for label in frame.columns}
        rows = result.source_rows
        frame = frame if rows is None else frame.iloc[rows]
        index, originals = frame.index, {column.identity: labels[column.name] for column in source.columns}
    data = {}
    for column in result.columns:
        for part, (field, values) in enumerate(typed_parts(result, column)):
            label = labels.get(field.name, field.name)
            if part == 0 and frame is not None and column.identity in originals and not _has_own_markers(column):
                data[label] = frame[originals[column.identity]].array.copy()
            else:
                data[label] = _to_values(pa.chunked_array(map(values, result.batches), field.type))
    return pd.DataFrame(data, index=index, copy=False)


def _has_own_markers(column: Column) -> bool:
    return column.markers != Markers() and bool(column.kind_counts[cells.MARKER])


def _to_array(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        labels = arrow.strings(map(str, series.cat.categories))
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), labels, ordered=series.cat.ordered)
    if series.dtype == np.float64:
        return pa.array(series.to_numpy())
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        # Mixed objects, such as numbers beside "*", are read as a CSV file's cells would be.
        return arrow.strings(None if gap else str(value) for value, gap in zip(series, series.isna()))


def _to_values(chunks: pa.ChunkedArray) -> object:
    return chunks.to_pandas(types_mapper=_NULLABLE.get if chunks.null_count else None).array.copy()

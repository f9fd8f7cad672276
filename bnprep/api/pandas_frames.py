"""pandas DataFrames, whose index and column labels survive."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import pyarrow as pa

from bnprep.api.frames import Piece
from bnprep.table import arrow, periods
from bnprep.table.io import metadata

_CUTS = metadata.CUTS.decode()  # pandas has no notes on columns, so these go in the frame's `attrs`
# Integers and Booleans with gaps would otherwise come back as floats and objects.
_NULLABLE = {pa.bool_(): pd.BooleanDtype()} | {
    pa.type_for_alias(f"{sign}int{bits}"): pd.api.types.pandas_dtype(f"{sign.upper()}Int{bits}")
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}


def to_arrow(frame: pd.DataFrame) -> pa.Table:
    arrays, cuts = [_to_array(series) for _, series in frame.items()], frame.attrs.get(_CUTS, {})
    fields = [
        pa.field(name, array.type, metadata={metadata.CUTS: cuts[name]} if name in cuts else None)
        for name, array in zip(map(str, frame.columns), arrays)
    ]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def labels(frame: pd.DataFrame) -> list[Hashable]:
    return list(frame.columns)


def take(frame: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    return frame.iloc[rows]


def build(pieces: list[Piece], original: pd.DataFrame | None, notes: dict[bytes, bytes]) -> pd.DataFrame:
    data = {}
    for piece in pieces:
        if original is None or piece.copy_of is None:
            data[piece.label] = _to_values(piece.values()).copy()
        else:
            data[piece.label] = original[piece.copy_of].array.copy()
    frame = pd.DataFrame(data, index=None if original is None else original.index, copy=False)
    if original is not None and frame.columns.nlevels == original.columns.nlevels:
        frame.columns.names = original.columns.names
    noted = [piece for piece in pieces if metadata.CUTS in (piece.field.metadata or {})]
    if noted:
        frame.attrs[_CUTS] = {str(piece.label): piece.field.metadata[metadata.CUTS].decode() for piece in noted}
    return frame


def _to_array(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, categories = series.cat.codes.to_numpy(), series.cat.categories
        typed = categories.inferred_type in ("integer", "floating", "boolean")
        dictionary = _to_array(categories.to_series()) if typed else arrow.strings(map(str, categories))
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), dictionary, ordered=series.cat.ordered)
    if series.dtype == np.float64:
        return pa.array(series.to_numpy())
    try:
        return pa.array(series, from_pandas=True)
    except pa.ArrowException, TypeError, OverflowError:
        # Mixed objects, such as numbers beside "*", are read as a CSV file's cells would be.
        return arrow.strings(None if gap else str(value) for value, gap in zip(series, series.isna()))


def _to_values(chunks: pa.ChunkedArray) -> pd.api.extensions.ExtensionArray:
    if periods.is_period(chunks.type):
        return pd.PeriodDtype(chunks.type.freq).__from_arrow__(chunks)
    return chunks.to_pandas(types_mapper=_NULLABLE.get if chunks.null_count else None).array

"""polars DataFrames, in which ordered categories are Enums."""

import numpy as np
import polars as pl
import pyarrow as pa

from bnprep.api.frames import Piece
from bnprep.table import arrow


def to_arrow(frame: pl.DataFrame) -> pa.Table:
    return frame.to_arrow()


def labels(frame: pl.DataFrame) -> list[str]:
    return frame.columns


def take(frame: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    return frame[rows]


def build(pieces: list[Piece], original: pl.DataFrame | None, notes: dict[bytes, bytes]) -> pl.DataFrame:
    data = {}
    for piece in pieces:
        if original is None or piece.copy_of is None:
            data[str(piece.label)] = _to_series(piece.values())
        else:
            data[str(piece.label)] = original[str(piece.copy_of)]
    return pl.DataFrame(data)


def _to_series(chunks: pa.ChunkedArray) -> pl.Series:
    if pa.types.is_dictionary(chunks.type) and chunks.type.ordered:
        levels = chunks.chunk(0).dictionary.to_pylist()
        return pl.Series(values=arrow.cast(chunks, pa.large_string())).cast(pl.Enum(levels))
    return pl.Series(values=chunks)

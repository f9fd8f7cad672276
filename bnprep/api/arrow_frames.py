"""Arrow tables, which carry roles and descriptions as Parquet does."""

import numpy as np
import pyarrow as pa

from bnprep.api.frames import Piece


def to_arrow(frame: pa.Table) -> pa.Table:
    return frame


def labels(frame: pa.Table) -> list[str]:
    return frame.column_names


def take(frame: pa.Table, rows: np.ndarray) -> pa.Table | None:
    try:
        return frame.take(rows)
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:
        return None  # views, runs and very long text come back in the types that we worked in


def build(pieces: list[Piece], original: pa.Table | None, notes: dict[bytes, bytes]) -> pa.Table:
    fields, arrays = [], []
    for piece in pieces:
        if original is None or piece.copy_of is None:
            field, values = piece.field, piece.values()
        else:
            field, values = original.field(piece.copy_of), original[piece.copy_of]
            field = field.with_metadata((field.metadata or {}) | (piece.field.metadata or {}))
        fields.append(field.with_name(piece.label))
        arrays.append(values)
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields, notes))

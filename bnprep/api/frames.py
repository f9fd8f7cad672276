"""Frames to tables and back. Filtered cells are `*`, or a companion column, as in Parquet.

Each library has a module here, which is imported only when one of its frames is passed.
"""

from collections.abc import Callable, Hashable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
lazy import pandas
lazy import polars

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table import cells
from bnprep.table.cells import Markers
from bnprep.table.column import Column
from bnprep.table.io import metadata
from bnprep.table.io.companions import fold_companions
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.io.write_arrow import Values, typed_parts
from bnprep.table.names import clean
from bnprep.table.table import Table

type Frame = pandas.DataFrame | polars.DataFrame | pa.Table


class Piece(NamedTuple):
    """One column of a frame that is being built."""

    field: pa.Field
    label: Hashable  # as the input had it, which in pandas need not be text
    values: Callable[[], pa.ChunkedArray]
    copy_of: Hashable  # the label of the input's column that has these very values, or None


class Library(Protocol):
    def to_arrow(self, frame: Any) -> pa.Table: ...
    def labels(self, frame: Any) -> list[Hashable]: ...
    def take(self, frame: Any, rows: np.ndarray) -> Any:
        """Those rows, or None if the library cannot pick them."""

    def build(self, pieces: list[Piece], original: Any, notes: dict[bytes, bytes]) -> Any:
        """A frame of these pieces. `original` is None, or the input's rows that are left."""


_MODULES = {
    ("pandas", "DataFrame"): "pandas_frames",
    ("polars", "DataFrame"): "polars_frames",
    ("pyarrow", "Table"): "arrow_frames",
}


def library_of(value: object) -> Library | None:
    """Go by the names of the value's classes, since `isinstance` would need every library imported."""
    kinds = ((kind.__module__.partition(".")[0], kind.__name__) for kind in type(value).__mro__)
    return next((_load(_MODULES[kind]) for kind in kinds if kind in _MODULES), None)


def to_table(frame: Frame, markers: Markers) -> Table:
    library = library_of(frame)
    assert library
    try:
        table = fold_companions(from_arrow(library.to_arrow(frame), markers, "the DataFrame"))
    except pa.ArrowException as error:
        raise DataError(f"cannot read the DataFrame: {error}") from error
    table.origin |= {"format": "dataframe", "source": "DataFrame"}
    return table


def to_frame(result: Table, runtime: Runtime, data: object, source: Table | None = None) -> Frame:
    """A frame of the kind that `data` is, or else of pandas.

    If `result` is a changed `source`, and that was made from a frame, its untouched columns are carried over.
    """
    library = library_of(data)
    original, labels, untouched = None, {}, {}
    if library and source is not None:
        original = data if result.source_rows is None else library.take(data, result.source_rows)
        labels = {clean(str(label)): label for label in library.labels(data)}
        untouched = {column.identity: labels[column.name] for column in source.columns}
    pieces = []
    for column, parts in typed_parts(result, runtime).items():
        for field, values in parts:
            is_copy = field.name == column.name and not _is_restated(column)
            copy_of = untouched.get(column.identity) if is_copy else None
            whole = partial(_whole, field, values, result.batches)
            pieces.append(Piece(field, labels.get(field.name, field.name), whole, copy_of))
    return (library or _load("pandas_frames")).build(pieces, original, metadata.schema_notes(result))


def _load(module: str) -> Any:
    return import_module(f"{__package__}.{module}")


def _whole(field: pa.Field, values: Values, batches: range) -> pa.ChunkedArray:
    return pa.chunked_array(map(values, batches), field.type)


def _is_restated(column: Column) -> bool:
    """Whether the options gave this column gaps or an order that the frame does not show."""
    return bool(column.order or (column.markers != Markers() and column.kind_counts[cells.MARKER]))

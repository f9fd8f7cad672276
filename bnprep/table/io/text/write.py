"""Writing delimited text, quoted only where needed."""

import os
import select
from contextlib import suppress
from itertools import groupby
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bnprep.runtime import Runtime
from bnprep.table import arrow, cells, levels
from bnprep.table.column import Column
from bnprep.table.io.formats import WriteOptions
from bnprep.table.io.text.dialect import DELIMITERS
from bnprep.table.io.text.evidence import shape_of
from bnprep.table.table import Table

INCOMPLETE = "bnprep stopped before the end of this table"


class _Coded(NamedTuple):
    """Fields that are quoted once for each level rather than once for each row."""

    levels: pa.Array
    places: np.ndarray


def write_csv(table: Table, stream: BinaryIO, options: WriteOptions, runtime: Runtime) -> None:
    _write(table, stream, ",", options, runtime)


def write_tsv(table: Table, stream: BinaryIO, options: WriteOptions, runtime: Runtime) -> None:
    _write(table, stream, "\t", options, runtime)


def _header(table: Table, delimiter: str) -> bytes:
    names = [column.name for column in table.columns]
    # Quotes tell the reader that a first row that looks like data is the header, and which delimiter is the real one.
    like_data = any(levels.as_number(name) is not None or shape_of(name) for name in names)
    like_data = like_data or (
        names[0] != "" and names[0] in arrow.as_text(table.columns[0].chunks[0]()[:50]).to_pylist()
    )
    text = arrow.strings(names)
    forced = np.full(len(names), like_data or names == [""]) | arrow.matches(
        text, r"^(sep=|\x{feff}|(?i:@relation|@attribute)\s)"
    )
    return (delimiter.join(_quoted(text, DELIMITERS + " " * (len(names) == 1), forced).to_pylist()) + "\n").encode()


def _body(table: Table, batch: int, delimiter: str, na_out: str | None) -> pa.Buffer:
    special = delimiter if len(table.columns) > 1 else DELIMITERS
    fields = [_field(column, batch, na_out) for column in table.columns]
    empty_rows = _empty_rows(fields, table.batch_rows[batch])
    if not empty_rows.any() and len(fields) > 1 and not any(isinstance(field, _Coded) for field in fields):
        # Arrow's writer quotes every string or none, and refuses to write none where some are needed.
        with suppress(pa.ArrowInvalid):
            sink = pa.BufferOutputStream()
            options = pyarrow.csv.WriteOptions(
                include_header=False, batch_size=4096, delimiter=delimiter, quoting_style="none"
            )
            pyarrow.csv.write_csv(pa.record_batch(fields, [""] * len(fields)), sink, options)
            return sink.getvalue()
    if empty_rows.any():
        # A row of bare separators may be skipped when read back, so its first field is written as "".
        first = fields[0]
        fields[0] = arrow.take(first.levels, first.places) if isinstance(first, _Coded) else first
    parts, done = [], 0
    for is_coded, neighbours in groupby(fields, lambda field: isinstance(field, _Coded)):
        run = list(neighbours)
        done += len(run)
        ending = "\n" if done == len(fields) else ""
        if is_coded:
            parts.append(_spell_coded(run, special, delimiter, ending))
            continue
        quoted = [_quoted(text, special) for text in run]
        if not parts:
            quoted[0] = arrow.put(quoted[0], empty_rows, '""')
        parts += [*quoted[:-1], arrow.join([quoted[-1], ending]) if ending else quoted[-1]]
    return arrow.content(arrow.join(parts, delimiter) if len(parts) > 1 else parts[0])


def _write(table: Table, stream: BinaryIO, delimiter: str, options: WriteOptions, runtime: Runtime) -> None:
    na_out, compression = options

    def packed(content: bytes | pa.Buffer) -> bytes | pa.Buffer:
        # Both gzip and zstd read members joined end to end as one stream.
        return pa.Codec(compression, 3).compress(content) if compression else content

    try:
        stream.write(packed(_header(table, delimiter)))
        stream.flush()
        for content in runtime.map(lambda batch: packed(_body(table, batch, delimiter, na_out)), table.batches):
            stream.write(content)
            stream.flush()
    except BaseException:
        _spoil(stream, delimiter * (len(table.columns) + 1))
        raise


def _spoil(stream: BinaryIO, separators: str) -> None:
    """End a table cut short with a ragged row, so that no later stage takes it for a whole one."""
    with suppress(OSError, ValueError):
        descriptor = stream.fileno()
        if select.select([], [descriptor], [], 1)[1]:
            os.write(descriptor, f"{INCOMPLETE}{separators[:3000]}\n".encode())
        # Whatever is still buffered must neither follow that row nor block the exit.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), descriptor)


def _field(column: Column, batch: int, na_out: str | None) -> pa.Array | _Coded:
    # The next command in a pipe knows only the standard missing markers, so others are rewritten.
    respell = na_out is not None or column.markers != cells.Markers() or pa.types.is_floating(column.type)
    if (scan := column.scans.get(batch)) and scan.coded and not respell:
        return _Coded(scan.coded.spellings(), scan.coded.places())
    chunk = column.chunks[batch]()
    if pa.types.is_dictionary(column.type) and not column.filtered and column.markers == cells.Markers():
        distinct, places = arrow.encode(chunk)
        spelled = pa.concat_arrays([arrow.as_text(distinct), arrow.strings([na_out or ""])])
        if na_out is not None:
            gaps = {"", *column.markers.anywhere}
            if arrow.is_in(spelled, ["NA"]).any():
                gaps.difference_update(column.literal_marks)
            spelled = arrow.put(spelled, arrow.is_in(spelled, gaps), na_out)
        return _Coded(spelled, places)
    text = arrow.as_text(chunk)
    if respell:
        text = arrow.put(text, column.states(batch) == cells.MISSING, na_out)
    return arrow.put(text, column.filtered[batch](), cells.FILTERED_MARK) if column.filtered else text


def _empty_rows(fields: list[pa.Array | _Coded], rows: int) -> np.ndarray:
    empty = np.ones(rows, bool)
    for field in fields:
        if not empty.any():
            break
        text = field.levels if isinstance(field, _Coded) else field
        blank = (np.diff(arrow.offsets(text)) == 0) | ~arrow.valid(text)
        empty &= blank.take(field.places) if isinstance(field, _Coded) else blank
    return empty


def _quoted(text: pa.Array, delimiters: str, forced: np.ndarray | bool = False) -> pa.Array:
    special = delimiters + '"\r\n'
    if not np.any(forced) and not arrow.holds_any(text, special.encode()):
        return text
    needed = arrow.matches(text, f"[{special}]") | forced
    return arrow.put(text, needed, arrow.join(['"', arrow.replace(text, '"', '""'), '"']))


def _spell_coded(run: list[_Coded], special: str, delimiter: str, ending: str) -> pa.Array:
    """Neighbouring coded fields as one string for each row, in a single lookup among all their levels."""
    sizes = [len(field.levels) for field in run]
    levels = _quoted(pa.concat_arrays([field.levels for field in run]), special)
    is_last = np.arange(len(levels)) >= len(levels) - sizes[-1]
    levels = arrow.join([levels, arrow.take(arrow.strings([delimiter, ending]), is_last.view(np.int8))])
    # The narrowest type is the quickest to turn from columns into rows.
    places = np.array([field.places for field in run], np.min_scalar_type(len(levels)))
    places += np.cumsum([0, *sizes[:-1]]).astype(places.dtype)[:, None]
    spelled = arrow.look_up(levels, places.T.ravel())
    row_starts = pa.py_buffer(arrow.offsets(spelled)[:: len(run)].copy())
    return pa.Array.from_buffers(pa.string(), places.shape[1], [None, row_starts, spelled.buffers()[2]])

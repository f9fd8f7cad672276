"""Writing delimited text, quoted only where needed."""

import os
import select
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bnprep.runtime import Runtime, turns_for
from bnprep.table import arrow, cells, levels
from bnprep.table.column import Column
from bnprep.table.io.formats import WriteOptions
from bnprep.table.io.text.dialect import DELIMITERS
from bnprep.table.io.text.evidence import shape_of
from bnprep.table.table import Table

INCOMPLETE = "bnprep stopped before the end of this table"
# Linux caches writes most cheaply if they end on multiples of their size. It would put much larger ones in huge pages,
# which a virtual machine may first have to get back from its host.
_WRITE_BYTES = 1 << 18
# Lines are made in pieces that fit the processor's cache, and whose memory the next piece can use.
_PIECE_CELLS = 1 << 16
_ROWS_A_PART = 64  # each part has a fixed cost in each piece, so many parts make for longer pieces
_ROWS_A_LEVEL = 16  # combinations of levels are spelled in advance only if each will be used about this often

_Part = Callable[[slice], pa.Array]  # the text of one or more fields, in some of a batch's rows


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


def _body(fields: list[pa.Array | _Coded], rows: int, delimiter: str) -> list[pa.Buffer]:
    empty_rows = _empty_rows(fields, rows)
    if not empty_rows.any() and len(fields) > 1 and not any(isinstance(field, _Coded) for field in fields):
        # Arrow's writer quotes every string or none, and refuses to write none where some are needed.
        with suppress(pa.ArrowInvalid):
            return [_unquoted_lines(fields, delimiter)]
    parts = _parts(fields, empty_rows, delimiter)
    step = max(_PIECE_CELLS // len(fields), _ROWS_A_PART * len(parts))
    pieces = ([part(slice(start, start + step)) for part in parts] for start in range(0, rows, step))
    return [arrow.content(arrow.join(piece, delimiter) if len(piece) > 1 else piece[0]) for piece in pieces]


def _unquoted_lines(fields: list[pa.Array], delimiter: str) -> pa.Buffer:
    # A buffer that grew as it was filled would be copied again and again.
    room = pa.allocate_buffer(sum(text.get_total_buffer_size() + len(text) for text in fields))
    sink = pa.FixedSizeBufferWriter(room)
    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=4096, delimiter=delimiter, quoting_style="none")
    pyarrow.csv.write_csv(pa.record_batch(fields, [""] * len(fields)), sink, options)
    return room[: sink.tell()]


def _parts(fields: list[pa.Array | _Coded], empty_rows: np.ndarray, delimiter: str) -> list[_Part]:
    """What is joined to make the lines: each field of text, and each run of coded fields."""
    special = delimiter if len(fields) > 1 else DELIMITERS
    if empty_rows.any() and isinstance(first := fields[0], _Coded):
        fields = [arrow.take(first.levels, first.places), *fields[1:]]
    parts: list[_Part] = []
    done = 0
    for is_coded, neighbours in groupby(fields, lambda field: isinstance(field, _Coded)):
        run = list(neighbours)
        done += len(run)
        ending = "\n" if done == len(fields) else ""
        if is_coded:
            parts.append(_spelled_together(run, special, delimiter, ending))
            continue
        quoted = [_quoted(text, special) for text in run]
        if not parts:
            # A row of bare separators may be skipped when read back, so its first field is written as "".
            quoted[0] = arrow.put(quoted[0], empty_rows, '""')
        if ending:
            quoted[-1] = arrow.join([quoted[-1], ending])
        parts += [text.__getitem__ for text in quoted]
    return parts


def _write(table: Table, stream: BinaryIO, delimiter: str, options: WriteOptions, runtime: Runtime) -> None:
    na_out, compression = options
    turn = turns_for(len(table.columns))

    def body(batch: int) -> list[bytes | pa.Buffer]:
        with turn:
            fields = [_field(column, batch, na_out) for column in table.columns]
        return [packed(piece) for piece in _body(fields, table.batch_rows[batch], delimiter)]

    def packed(content: bytes | pa.Buffer) -> bytes | pa.Buffer:
        # Both gzip and zstd read members joined end to end as one stream.
        return pa.Codec(compression, 3).compress(content) if compression else content

    try:
        written = _write_aligned(stream, packed(_header(table, delimiter)), 0)
        stream.flush()
        for pieces in runtime.map(body, table.batches, bulky=True):
            for piece in pieces:
                written = _write_aligned(stream, piece, written)
            stream.flush()
    except BaseException:
        _spoil(stream, delimiter * (len(table.columns) + 1))
        raise


def _write_aligned(stream: BinaryIO, content: bytes | pa.Buffer, written: int) -> int:
    """Returns the number of bytes written so far."""
    for end in range(_WRITE_BYTES - written % _WRITE_BYTES, len(content) + _WRITE_BYTES, _WRITE_BYTES):
        stream.write(content[max(end - _WRITE_BYTES, 0) : end])
    return written + len(content)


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


def _spelled_together(run: list[_Coded], special: str, delimiter: str, ending: str) -> _Part:
    """Neighbouring coded fields as one string for each row, in a single lookup among all their levels."""
    sizes = np.array([len(field.levels) for field in run])
    texts = _quoted(pa.concat_arrays([field.levels for field in run]), special)
    is_last = np.arange(len(texts)) >= len(texts) - sizes[-1]
    texts = arrow.join([texts, arrow.take(arrow.strings([delimiter, ending]), is_last.view(np.int8))])
    # The narrowest type is the quickest to turn from columns into rows.
    places = np.array([field.places for field in run], np.min_scalar_type(len(texts)))
    while len(sizes) > 1 and _ROWS_A_LEVEL * sizes.max() ** 2 <= places.shape[1]:
        texts, sizes, places = _in_pairs(texts, sizes, places)
    places += (sizes.cumsum() - sizes).astype(places.dtype)[:, None]
    return lambda rows: _end_to_end(texts, places[:, rows].T)


def _in_pairs(texts: pa.Array, sizes: np.ndarray, places: np.ndarray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Every two fields as one, whose levels are all the combinations of theirs. That halves the lookups."""
    if len(sizes) % 2:  # the odd one is paired with a field that is always empty
        texts, sizes = pa.concat_arrays([texts, arrow.strings([""])]), np.append(sizes, 1)
    starts, paired_sizes = sizes.cumsum() - sizes, sizes[::2] * sizes[1::2]
    pair = np.arange(len(paired_sizes)).repeat(paired_sizes)
    left, right = np.divmod(np.arange(len(pair)) - (paired_sizes.cumsum() - paired_sizes)[pair], sizes[1::2][pair])
    combined = _end_to_end(texts, np.stack([starts[::2][pair] + left, starts[1::2][pair] + right], axis=1))
    paired_places = places[::2] * sizes[1::2, None].astype(np.min_scalar_type(len(combined)))
    paired_places[: len(places) // 2] += places[1::2]
    return combined, paired_sizes, paired_places


def _end_to_end(texts: pa.Array, places: np.ndarray) -> pa.Array:
    """For each row of `places`, those texts as one string."""
    spelled = arrow.look_up(texts, places.ravel())
    row_starts = pa.py_buffer(arrow.offsets(spelled)[:: places.shape[1]].copy())
    return pa.Array.from_buffers(pa.string(), len(places), [None, row_starts, spelled.buffers()[2]])

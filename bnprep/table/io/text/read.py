"""Reading delimited text, with every cell kept as it was written."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bnprep import limits
from bnprep.errors import DataError, counted, listed, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow, cells, names
from bnprep.table.cells import markers_of
from bnprep.table.column import Chunk, Column, Scan, scan_chunk
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.source import Source
from bnprep.table.io.text.decimal_marks import settle_decimal_marks
from bnprep.table.io.text.preamble import Preamble, read_preamble
from bnprep.table.io.text.totals import without_totals
from bnprep.table.io.text.write import INCOMPLETE
from bnprep.table.spool import Spool
from bnprep.table.table import Table, check_names

_HEAD_BYTES, _BLOCK_BYTES = 1 << 16, 1 << 22
_BATCH_ROWS, _BATCH_BYTES = 16_384, 56 << 20


def read(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, eager: bool) -> Table:
    try:
        preamble, data_start = _read_head(source, options)
        table = _read_body(source, options, preamble, data_start, spool, runtime, eager)
    except UnicodeError as error:
        raise _wrong_encoding(source, options) from error
    _check_last_quote(source, options, table)
    if preamble.doubtful:
        runtime.warn(f"skipped {listed(preamble.doubtful, 3)} above the header; --skip-rows says where that is.")
    table = _name_or_drop_unnamed(table)
    return without_totals(settle_decimal_marks(table, options, preamble.delimiter, runtime), runtime)


def _read_head(source: Source, options: ReadOptions) -> tuple[Preamble, int]:
    wanted_lines = (options.skip_rows or 0) + 30
    head, size = b"", _HEAD_BYTES
    with source.open_text(options.encoding) as stream:
        while more := stream.read(size):
            head += more
            size = len(head)
            lines = max(head.count(b"\n"), head.count(b"\r"))
            if size >= limits.ROW_BYTES and max(map(len, head.splitlines())) >= limits.ROW_BYTES:
                raise _long_row(source)
            if (lines > wanted_lines or size > 4 * limits.ROW_BYTES) and stream.read(1):
                head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
                break
    if b"\0" in head[:200]:
        raise _wrong_encoding(source, options)
    text = head.decode("utf-8-sig")
    if re.search(INCOMPLETE + "[,\t]{2}", text):
        raise _incomplete(source)
    preamble = read_preamble(text, options, source.label)
    check_names([name for name in preamble.names if name], source.label, "rename one of each, or check --skip-rows")
    mark = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    return preamble, mark + len(text[: preamble.data_start].encode())


def _read_body(
    source: Source,
    options: ReadOptions,
    preamble: Preamble,
    data_start: int,
    spool: Spool,
    runtime: Runtime,
    eager: bool,
) -> Table:
    markers = markers_of(options.na)

    def store(batch: pa.RecordBatch) -> tuple[int, list[tuple[Chunk, Scan | None]]]:
        # Scanning now is quicker than later, because the text is still in the processor's cache.
        stored = []
        for text in map(_unpadded, batch.columns) if preamble.padded else batch.columns:
            may_be_rewritten = preamble.delimiter != "," and arrow.holds_any(text, b",")
            stored.append(
                (
                    spool.put(text),
                    scan_chunk(text, markers, spool) if eager and not may_be_rewritten else None,
                )
            )
        return batch.num_rows, stored

    batches = _without_trailing_blanks(
        _enlarged(_batches(source, options, preamble, data_start, runtime)), preamble.assumed
    )
    stored = list(runtime.map(store, batches))
    stored = stored or [store(pa.record_batch([arrow.strings([])] * len(preamble.names), preamble.names))]
    columns = []
    for place, name in enumerate(preamble.names):
        chunks, scans = zip(*(parts[place] for _, parts in stored))
        scan_of_batch = {batch: scan for batch, scan in enumerate(scans) if scan}
        columns.append(Column(name, pa.string(), chunks, spool, markers=markers, untyped=True, scans=scan_of_batch))
    origin = {"format": "tsv" if preamble.delimiter == "\t" else "csv", "assumed": preamble.assumed}
    return Table(columns, [rows for rows, _ in stored], origin)


def _batches(
    source: Source, options: ReadOptions, preamble: Preamble, start: int, runtime: Runtime
) -> Iterator[pa.RecordBatch]:
    """Until the first quote every line end ends a row, so blocks can be cut there and parsed side by side."""
    parse = partial(_parse, source, options, preamble)

    # The parser has a fixed cost for each column of each block, so a wide file gets larger blocks.
    size = min(max(_BLOCK_BYTES, len(preamble.names) << 13), 4 * _BLOCK_BYTES)

    def unquoted_blocks() -> Iterator[pa.Buffer]:
        nonlocal start
        with io.BufferedReader(source.open_text(options.encoding, start)) as stream:
            while stream.readinto(block := bytearray(size)) == size:
                block += stream.readline(limits.ROW_BYTES)
                if b'"' in block or not block.endswith(b"\n"):
                    return
                start += len(block)
                yield pa.py_buffer(block)

    for batches in runtime.map(lambda block: list(parse(pa.BufferReader(block), len(block))), unquoted_blocks()):
        yield from batches
    yield from parse(source.open_text(options.encoding, start))


def _parse(
    source: Source, options: ReadOptions, preamble: Preamble, stream: pa.NativeFile, unquoted_bytes: int = 0
) -> Iterator[pa.RecordBatch]:
    ragged = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(preamble.delimiter, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    field_names = [str(place) for place in range(len(preamble.names))]
    try:
        yield from pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=field_names,
                block_size=unquoted_bytes + 1 if unquoted_bytes else limits.ROW_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=preamble.delimiter,
                newlines_in_values=not unquoted_bytes,
                ignore_empty_lines=len(field_names) > 1,
                invalid_row_handler=on_ragged_row,
            ),
            # Only an unquoted empty field is null, which tells a row of bare separators from `"",,`.
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(field_names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid as error:
        if ragged:
            raise _ragged_row(source, options, preamble, ragged[0]) from error
        if "UTF8" in str(error) or "columns, got" in str(error):
            raise _wrong_encoding(source, options) from error
        if "straddl" in str(error):
            raise _long_row(source) from error
        if "Empty CSV" not in str(error):
            raise


def _unpadded(text: pa.Array) -> pa.Array:
    """The parser takes a quote that follows a space as text, so such quotes come off here."""
    trimmed = arrow.trim(text)
    if not arrow.holds_any(text, b'"'):
        return trimmed
    quoted = arrow.matches(text, r'^ +"([^"]|"")*" *$')
    inner = [
        cell[1:-1].replace('""', '"') if is_quoted else None for cell, is_quoted in zip(trimmed.to_pylist(), quoted)
    ]
    return arrow.put(trimmed, quoted, arrow.strings(inner))


def _enlarged(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join the short batches of a wide file, where the cost per chunk would dominate."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.get_total_buffer_size()
        if sum(map(len, waiting)) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield _joined(waiting)
            waiting, size = [], 0
    if waiting:
        yield _joined(waiting)


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


def _without_trailing_blanks(batches: Iterable[pa.RecordBatch], assumed: list[str]) -> Iterator[pa.RecordBatch]:
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        end = len(batch)
        if not any(column[-1].is_valid for column in batch.columns):
            filled = np.flatnonzero(np.any([arrow.valid(column) for column in batch.columns], axis=0))
            end = int(filled[-1]) + 1 if len(filled) else 0
        if end:
            yield from held
            yield batch[:end]
            held = []
        if end < len(batch):
            held.append(batch[end:])
    if held:
        assumed.append(f"skipped {counted(sum(map(len, held)), 'empty row')} below the data")


def _name_or_drop_unnamed(table: Table) -> Table:
    kept: list[Column] = []
    for place, column in enumerate(table.columns, 1):
        if not column.name and column.kind_counts[cells.BLANK] == table.rows and (table.rows or kept):
            table.origin["assumed"].append(f"skipped column {place}, which is empty and has no name")
            continue
        if not column.name and kept:
            column.name = names.unused(f"V{place}", {other.name for other in table.columns})
            table.origin["assumed"].append(f"called the unnamed column {place} {shown(column.name)}")
        kept.append(column)
    return table.with_columns(kept)


def _check_last_quote(source: Source, options: ReadOptions, table: Table) -> None:
    """Arrow lets a quote that is never closed swallow the rest of the file."""
    last = table.columns[-1].chunks[-1]()[-1].as_py() if table.rows else None
    if last and (breaks := len(re.findall(r"\r\n|\r|\n", last))):
        number = closing = 0
        for number, line in source.lines(options.encoding):
            closing = number if line.rstrip().endswith('"') else closing
            closing = closing + 1 if closing == number - 1 and closing and not line.strip() else closing
        if closing != number:
            raise DataError(
                f"{source.label}: the quote opened near line {max(1, number - breaks + 1):,} is never closed. "
                'Close it, or write a quote inside a quoted field twice ("").'
            )


def _ragged_row(source: Source, options: ReadOptions, preamble: Preamble, row: pyarrow.csv.InvalidRow) -> DataError:
    if INCOMPLETE in row.text:
        return _incomplete(source)
    start = re.split(r"[\r\n]", row.text)[0]
    lines = source.lines(options.encoding)
    number = next((number for number, line in lines if number > preamble.data_line and line == start), None)
    where = f"line {number:,}" if number else "a row"
    if start != row.text and start.count('"') % 2:
        remedy = "Check that its quote is closed"
    else:
        remedy = f"Correct the row, quote any field that holds {shown(preamble.delimiter)}"
    return DataError(
        f"{source.label}: {where} has {counted(row.actual_columns, 'field')} where the header has "
        f"{row.expected_columns}: {shown(start, 60)}. {remedy}, or check --delimiter and --skip-rows."
    )


def _wrong_encoding(source: Source, options: ReadOptions) -> DataError:
    where = ""
    if options.encoding == "utf-8":
        bad = (number for number, line in source.lines("utf-8") if re.search("[\0\udc80-\udcff]", line))
        where = f" (see line {next(bad, 1):,})"
    return DataError(
        f"{source.label} is not {options.encoding.upper()} text{where}. Say how it is encoded, such as "
        "--encoding cp1252 or --encoding utf-16, or save it as UTF-8."
    )


def _incomplete(source: Source) -> DataError:
    return DataError(f"{source.label} is incomplete: the command that wrote it failed.")


def _long_row(source: Source) -> DataError:
    return DataError(
        f"{source.label} has a row longer than the limit of {limits.ROW_BYTES >> 20} MB. "
        "Look for a quote that is never closed."
    )

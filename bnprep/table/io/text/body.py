"""Parsing blocks of rows into columns of text, with every cell kept as it was written."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bnprep.errors import DataError, counted, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow
from bnprep.table.cells import Markers
from bnprep.table.column import Column
from bnprep.table.io.text.blocks import Block
from bnprep.table.io.text.dialect import Dialect
from bnprep.table.io.text.quotes import line_breaks
from bnprep.table.io.text.write import INCOMPLETE
from bnprep.table.raw_column import Chunk
from bnprep.table.scans import Scan, scan_chunk
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_BATCH_ROWS, _BATCH_BYTES = 16_384, 56 << 20


def parse_blocks(
    blocks: Iterable[Block], dialect: Dialect, width: int, label: str, runtime: Runtime, assumed: list[str]
) -> Iterator[pa.RecordBatch]:
    parsed = runtime.map(partial(_parse, dialect, width, label), blocks)
    return _without_trailing_blanks(_enlarged(chain.from_iterable(parsed)), assumed)


def store_batches(
    batches: Iterable[pa.RecordBatch],
    names: list[str],
    dialect: Dialect,
    markers: Markers,
    spool: Spool,
    runtime: Runtime,
    eager: bool,
) -> Table:
    def store(batch: pa.RecordBatch) -> tuple[int, list[tuple[Chunk, Scan | None]]]:
        # Scanning now is quicker than later, because the text is still in the processor's cache.
        stored = []
        for text in map(arrow.trim, batch.columns) if dialect.padded else batch.columns:
            may_be_rewritten = dialect.delimiter != "," and arrow.holds_any(text, b",")
            scan = scan_chunk(text, markers, spool) if eager and not may_be_rewritten else None
            stored.append((spool.put(text), scan))
        return batch.num_rows, stored

    stored = list(runtime.map(store, batches)) or [store(pa.record_batch([arrow.strings([])] * len(names), names))]
    columns = []
    for place, name in enumerate(names):
        chunks, scans = zip(*(parts[place] for _, parts in stored))
        scan_of_batch = {batch: scan for batch, scan in enumerate(scans) if scan}
        columns.append(Column(name, pa.string(), chunks, spool, markers=markers, untyped=True, scans=scan_of_batch))
    return Table(columns, [rows for rows, _ in stored])


def incomplete(label: str) -> DataError:
    return DataError(f"{label} is incomplete: the command that wrote it failed.")


def _parse(dialect: Dialect, width: int, label: str, block: Block) -> list[pa.RecordBatch]:
    ragged = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(dialect.delimiter, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    field_names = [str(place) for place in range(width)]
    try:
        batches = pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(block.content)),
            pyarrow.csv.ReadOptions(column_names=field_names, block_size=len(block.content) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=False if dialect.quotes == "text" else '"',
                ignore_empty_lines=width > 1,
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
        return list(batches)
    except pa.ArrowInvalid as error:
        if ragged:
            raise _ragged_row(ragged[0], block, dialect, label) from error
        if "UTF8" in str(error) or "columns, got" in str(error):
            raise UnicodeError from error
        if "Empty CSV" not in str(error):
            raise
        return []


def _ragged_row(row: pyarrow.csv.InvalidRow, block: Block, dialect: Dialect, label: str) -> DataError:
    if INCOMPLETE in row.text:
        return incomplete(label)
    found = re.search(rb"(?<![^\r\n])" + re.escape(row.text.encode()) + rb"(?![^\r\n])", block.content)
    number = block.first_line() + line_breaks(block.content[: found.start() if found else 0])
    start = re.split(r"[\r\n]", row.text)[0]
    if start != row.text and start.count('"') % 2:
        remedy = "Check that its quote is closed, say --quotes text if quotes are ordinary characters"
    else:
        remedy = f"Correct the row, quote any field that holds {shown(dialect.delimiter)}"
    return DataError(
        f"{label}: line {number:,} has {counted(row.actual_columns, 'field')} where the header has "
        f"{row.expected_columns}: {shown(start, 60)}. {remedy}, or check --delimiter and --skip-rows."
    )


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

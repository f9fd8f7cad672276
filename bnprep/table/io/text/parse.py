"""Parsing one block of rows into columns."""

import math
import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bnprep.errors import DataError, counted, shown
from bnprep.table import arrow
from bnprep.table.io.text.blocks import Block
from bnprep.table.io.text.dialect import Dialect
from bnprep.table.io.text.quotes import line_breaks
from bnprep.table.io.text.write import INCOMPLETE

_PIECE_BYTES = 1 << 18  # stays in the processor's cache between passes


def parse_block(block: Block, dialect: Dialect, width: int, label: str, numeric: Collection[int]) -> pa.RecordBatch:
    """Every cell as it was written, but doubles at the `numeric` places if those have only plain numbers and blanks."""
    ragged: list[pyarrow.csv.InvalidRow] = []
    try:
        batch = _with_doubles(block, dialect, width, numeric) if numeric else None
        if batch is None:
            batch = _parsed(block, dialect, [pa.string()] * width, ragged)
    except pa.ArrowInvalid as error:
        if ragged:
            raise _ragged_row(ragged[0], block, dialect, label) from error
        if "columns, got" in str(error):  # a ragged row that Arrow could not decode
            raise UnicodeError from error
        raise
    # One check of the block is ten times quicker than Arrow's, of each cell.
    if not block.content.isascii():
        block.content.decode()
    return batch


def incomplete(label: str) -> DataError:
    return DataError(f"{label} is incomplete: the command that wrote it failed.")


def _with_doubles(block: Block, dialect: Dialect, width: int, numeric: Collection[int]) -> pa.RecordBatch | None:
    """None if a double would hide what some cell says, as with `007`, `nan` or `NA`."""
    if _may_have_padded_numbers(block.content, dialect.delimiter):
        return None
    try:
        batch = _parsed(block, dialect, [pa.float64() if at in numeric else pa.string() for at in range(width)], [])
    except pa.ArrowInvalid:
        return None
    has_nan = any(math.isnan(arrow.stored_doubles(batch[place]).max(initial=0)) for place in numeric)
    return None if has_nan else batch


def _may_have_padded_numbers(content: bytearray, delimiter: str) -> bool:
    """Whether a zero and a digit follow a delimiter, white space or a quote."""
    if re.match(rb"0\d", content):
        return True
    text, zero = np.frombuffer(content, np.uint8), np.uint8(ord("0"))
    for start in range(0, len(text), _PIECE_BYTES):
        piece = text[start : start + _PIECE_BYTES + 2]
        before, first, second = piece[:-2], piece[1:-1], piece[2:]
        if (((before <= ord('"')) | (before == ord(delimiter))) & (first == zero) & (second - zero < 10)).any():
            return True
    return False


def _parsed(
    block: Block, dialect: Dialect, types: list[pa.DataType], ragged: list[pyarrow.csv.InvalidRow]
) -> pa.RecordBatch:
    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(dialect.delimiter, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    schema = pa.schema((str(place), arrow_type) for place, arrow_type in enumerate(types))
    try:
        batches = list(
            pyarrow.csv.open_csv(
                pa.BufferReader(pa.py_buffer(block.content)),
                pyarrow.csv.ReadOptions(
                    column_names=schema.names, block_size=len(block.content) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=False if dialect.quotes == "text" else '"',
                    ignore_empty_lines=len(types) > 1,
                    invalid_row_handler=on_ragged_row,
                ),
                # Only an unquoted empty field is null, which tells a row of bare separators from `"",,`.
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=schema,
                    null_values=[""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        )
    except pa.ArrowInvalid as error:
        if "Empty CSV" not in str(error):
            raise
        batches = []
    if not batches:
        return pa.record_batch([pa.nulls(0, arrow_type) for arrow_type in types], schema)
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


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

"""Reading delimited text."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace

from bnprep import limits
from bnprep.errors import DataError, counted, listed
from bnprep.runtime import Runtime
from bnprep.table.cells import markers_of
from bnprep.table.io.formats import Needs
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.source import Source
from bnprep.table.io.text.blocks import Block, long_row, read_blocks
from bnprep.table.io.text.body import Body
from bnprep.table.io.text.column_names import with_distinct_names
from bnprep.table.io.text.decimal_marks import settle_decimal_marks
from bnprep.table.io.text.footnotes import split_footnotes
from bnprep.table.io.text.parse import incomplete
from bnprep.table.io.text.preamble import Preamble, read_preamble
from bnprep.table.io.text.repeated_headers import without_repeated_headers
from bnprep.table.io.text.totals import without_totals
from bnprep.table.io.text.write import INCOMPLETE
from bnprep.table.spool import Spool
from bnprep.table.table import Table, check_names
lazy from bnprep.table.io.text.arff import read_arff

_HEAD_BYTES, _HEAD_LINES = 1 << 16, 30
_TAB_IN_FIRST_ROW = re.compile(rb'(?:[^"\t\n]++|"[^"]*+")*+\t')
_ARFF_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)


def read(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs) -> Table:
    source.check_expansion()
    try:
        head, is_whole_file = _read_head(source, options)
        if source.from_bnprep:
            options = _as_bnprep_writes(head, options)
        elif _ARFF_START.match(head):
            return read_arff(source, options, spool, runtime)
        preamble = _preamble(head, is_whole_file, options, source.label)
        return _read_rows(source, preamble, options, spool, runtime, needs)
    except UnicodeError as error:
        raise _wrong_encoding(source, options) from error


def _read_rows(
    source: Source, preamble: Preamble, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs
) -> Table:
    dialect, width, assumed = preamble.dialect, len(preamble.names), preamble.assumed
    check_names(list(map(str, range(width))), source.label)  # only their number, since repeats get numbered

    notes: list[str] = []

    def blocks() -> Iterator[Block]:
        for block in read_blocks(source, options.encoding, preamble.data_start, dialect, width):
            if block.is_last:
                content, notes[:] = split_footnotes(block.content, dialect, width)
                block = block._replace(content=content)
            yield block

    body = Body(source, blocks, preamble.names, dialect, markers_of(options.na), spool, runtime)
    table, skipped = body.read(needs)
    if notes:
        assumed.append(f"skipped {counted(len(notes), 'line')} of notes below the data")
        runtime.warn(f"{assumed[-1]}: {listed(notes, 3)}.")
    assumed += skipped
    table.origin = {"format": "tsv" if dialect.delimiter == "\t" else "csv", "assumed": assumed}
    for column, description in zip(table.columns, preamble.descriptions):
        column.description = description
    if preamble.doubtful:
        runtime.warn(f"skipped {listed(preamble.doubtful, 3)} above the header; --skip-rows says where that is.")
    table = with_distinct_names(without_repeated_headers(table, preamble, source.label, runtime), runtime)
    if source.from_bnprep:
        return settle_decimal_marks(table, options, ",", runtime)  # its tabs are no sign of decimal commas
    return without_totals(settle_decimal_marks(table, options, dialect.delimiter, runtime), runtime)


def _as_bnprep_writes(head: bytes, options: ReadOptions) -> ReadOptions:
    """One row of names, and quotes that can be trusted. A name that holds a tab is quoted."""
    return replace(
        options,
        delimiter=options.delimiter or ("\t" if _TAB_IN_FIRST_ROW.match(head) else ","),
        skip_rows=options.skip_rows or 0,
        header_rows=1 if options.header_rows is None else options.header_rows,
        quotes=options.quotes or "fields",
    )


def _read_head(source: Source, options: ReadOptions) -> tuple[bytes, bool]:
    """The first lines, and whether they are all there is."""
    wanted_lines = (options.skip_rows or 0) + _HEAD_LINES
    head, size, is_whole_file = b"", _HEAD_BYTES, True
    with source.open_text(options.encoding) as stream:
        while more := stream.read(size):
            head += more
            size = len(head)
            lines = max(head.count(b"\n"), head.count(b"\r"))
            if size >= limits.ROW_BYTES and max(map(len, head.splitlines())) >= limits.ROW_BYTES:
                raise long_row(source)
            if (lines > wanted_lines or size > 4 * limits.ROW_BYTES) and stream.peek(1):
                head, is_whole_file = head[: max(head.rfind(b"\n"), head.rfind(b"\r", 0, -1)) + 1], False
                break
    return head, is_whole_file


def _preamble(head: bytes, is_whole_file: bool, options: ReadOptions, label: str) -> Preamble:
    if b"\0" in head[:200]:
        raise UnicodeError
    text = head.decode("utf-8-sig")
    if re.search(INCOMPLETE + "[,\t]{2}", text):
        raise incomplete(label)
    preamble = read_preamble(text, is_whole_file, options, label)
    mark = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    return preamble._replace(data_start=mark + preamble.data_start)


def _wrong_encoding(source: Source, options: ReadOptions) -> DataError:
    where = ""
    if options.encoding == "utf-8":
        bad = (number for number, line in source.lines("utf-8") if re.search("[\0\udc80-\udcff]", line))
        where = f" (see line {next(bad, 1):,})"
    return DataError(
        f"{source.label} is not {options.encoding.upper()} text{where}. Say how it is encoded, such as "
        "--encoding cp1252 or --encoding utf-16, or save it as UTF-8."
    )

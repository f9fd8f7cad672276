"""What the first lines of a text file show: its delimiter, its header, and where its data starts."""

import csv
import io
import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from bnprep.errors import DataError, shown
from bnprep.table.cells import markers_of
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.text.blocks import in_standard_form
from bnprep.table.io.text.column_names import fitted_to_rows, names_and_descriptions
from bnprep.table.io.text.dialect import Dialect, find_dialect, is_padded
from bnprep.table.io.text.evidence import Record, Sample
from bnprep.table.io.text.gobnilp import find_counts, refuse_doubtful_arities
from bnprep.table.io.text.header import count_header_rows, find_header, first_of_stated_rows
from bnprep.table.io.text.quotes import Quotes

RECORDS = 100  # how many are looked at


class Preamble(NamedTuple):
    dialect: Dialect
    names: list[str]
    descriptions: list[str]
    data_start: int  # in bytes
    assumed: list[str]
    doubtful: list[str]  # skipped lines with several fields, which deserve a warning
    header: list[list[str]]  # its rows, as written
    titles: list[list[str]]  # the rows above those


def read_preamble(head: str, is_whole_file: bool, options: ReadOptions, label: str) -> Preamble:
    """`head` is the start of the file, in whole lines."""
    lines = list(io.StringIO(head, newline=""))
    start, assumed, delimiter = options.skip_rows or 0, [], options.delimiter
    if stated := re.fullmatch(r'"?sep=([ !#-~\t])"?[,;\t]*\s*', "".join(lines[start : start + 1]), re.IGNORECASE):
        start, delimiter = start + 1, delimiter or stated[1]
        assumed.append("skipped the sep= line")
    dialect = find_dialect("".join(list(dropwhile(str.isspace, lines[start:]))[: 2 * RECORDS]), delimiter, options)
    if dialect.delimiter != "," and not options.delimiter:
        assumed.append(f"took {'spaces' if dialect.aligned else shown(dialect.delimiter)} as the delimiter")
    if dialect.delimiter == " " and options.skip_rows is None:
        comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), lines[start:]))
        start += comments
        assumed += [f"skipped the comments up to line {start}"] if comments else []
    # Only the header can tell whether spaces are padding, so for now a quote may follow them.
    lenient = Quotes(dialect._replace(padded=dialect.delimiter != " "), None, label)
    records = _records(lines, start, lenient, is_whole_file)
    if not records:
        cause = "is empty" if not head.strip() or not start else "has no table below the skipped rows"
        hint = " If it comes from a pipe, an earlier command may have failed." if label == "stdin" else ""
        raise DataError(f"{label} {cause}: a table needs a header row.{hint}")

    sample = Sample(records, markers_of(options.na))
    header, data = _header_and_data(sample, lines, dialect, options, label, assumed)
    top = header.start
    data_line = records[data - 1].end if data else records[0].line
    if is_padded("".join(lines[records[top].line : records[top].end]), dialect):
        dialect = dialect._replace(padded=True)
        assumed.append("took spaces around the fields as layout")
    if header:
        names, descriptions = names_and_descriptions([records[index].fields for index in header])
        first_row = next((lines[records[index].line] for index in sample.wide if index >= data), "")
        names = fitted_to_rows(names, sample.rows_below(data - 1), first_row, dialect, assumed)
    else:
        names, descriptions = [f"V{place + 1}" for place in range(len(records[top].fields))], []
    above_data = bytearray("".join(lines[start:data_line]).encode())
    in_standard_form(above_data, Quotes(dialect, len(names), label), True, lambda: start + 1)
    doubtful = [lines[record.line].strip() for record in records[:top] if len(record.filled) > 1]
    doubtful = [line for line in doubtful if not line.startswith("#")]
    data_start = len("".join(lines[:data_line]).encode())
    header_rows, titles = (
        [row.fields for row in part if row.fields] for part in (records[top : header.stop], records[:top])
    )
    return Preamble(dialect, names, descriptions, data_start, assumed, doubtful, header_rows, titles)


def _header_and_data(
    sample: Sample, lines: list[str], dialect: Dialect, options: ReadOptions, label: str, assumed: list[str]
) -> tuple[range, int]:
    """The records of the header, and the first record of data."""
    records, count = sample.records, options.header_rows
    if dialect.delimiter == " " and count in (None, 2) and (counts := find_counts(sample, from_one=count == 2)):
        assumed.append(f"skipped GOBNILP's counts, up to line {records[counts.data - 1].end}")
        if counts.names is None:
            return range(sample.wide[0], sample.wide[0]), counts.data
        return range(counts.names, counts.names + 1), counts.data
    top = sample.filled[0]
    # R quotes its names, and GOBNILP does not.
    if dialect.delimiter == " " and count is None and '"' not in lines[records[top].line]:
        refuse_doubtful_arities(sample, label)
    if options.skip_rows is None and count != 0:
        top = first_of_stated_rows(sample, find_header(sample, label), count or 1)
    if titles := [record.end for record in records[:top] if record.filled]:
        assumed.append(f"skipped the text above the header, up to line {titles[-1]}")
    if count is None:
        count = count_header_rows(sample, top, lines, label)
    if count > 1:
        assumed.append(f"took lines {records[top].line + 1} to {records[: top + count][-1].end} as the header")
    header = range(top, min(top + count, len(records)))
    return header, header.stop


def _records(lines: list[str], start: int, quotes: Quotes, is_whole_file: bool) -> list[Record]:
    dialect = quotes.dialect
    text = in_standard_form(bytearray("".join(lines[start:]).encode()), quotes, is_whole_file, lambda: start + 1)[0]
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(
        io.StringIO(text.decode(), newline=""),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_NONE if dialect.quotes == "text" else csv.QUOTE_MINIMAL,
    )
    records, line = list[Record](), start
    for fields in reader:
        filled = [place for place, text in enumerate(fields) if text and not text.isspace()]
        if filled or records:
            records.append(Record(fields, filled, line, start + reader.line_num))
        line = start + reader.line_num
        if len(records) == RECORDS:
            break
    return records

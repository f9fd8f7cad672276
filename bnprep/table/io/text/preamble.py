"""What the first lines of a text file show: its delimiter, its header, and where its data starts."""

import csv
import io
import re
from itertools import islice
from typing import NamedTuple

from bnprep.errors import DataError, shown
from bnprep.table.cells import markers_of
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.text.header import Record, Sample, commonest_width

DELIMITERS = "\t;,|"  # ties go to the earlier: commas also turn up inside numbers and names
_QUOTED_FIELD = re.compile(rf'(?<![^\r\n{DELIMITERS}])"(?:[^"]++|"")*+(?:"|\Z)')
_RECORDS = 100


class Preamble(NamedTuple):
    delimiter: str
    names: list[str]
    data_start: int  # in characters
    data_line: int
    padded: bool  # the header has spaces beside its delimiters, so fields are trimmed
    assumed: list[str]
    doubtful: list[str]  # skipped lines with several fields, which deserve a warning


def read_preamble(head: str, options: ReadOptions, label: str) -> Preamble:
    """`head` is the start of the file, in whole lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(head)))
    lines = list(io.StringIO(head, newline=""))
    start, assumed, delimiter = options.skip_rows or 0, [], options.delimiter
    if stated := re.fullmatch(r'"?sep=([ -~\t])"?[,;\t]*\s*', "".join(lines[start : start + 1]), re.IGNORECASE):
        start, delimiter = start + 1, delimiter or stated[1]
        assumed.append("skipped the sep= line")
    delimiter = delimiter or _find_delimiter(lines, start)
    if delimiter != "," and not options.delimiter:
        assumed.append(f"took {shown(delimiter)} as the delimiter")
    records = _records(lines, start, delimiter)
    if not any(record.filled for record in records):
        cause = "is empty" if not head.strip() or not start else "has no table below the skipped rows"
        hint = " If it comes from a pipe, an earlier command may have failed." if label == "stdin" else ""
        raise DataError(f"{label} {cause}: a table needs a header row.{hint}")

    sample = Sample(records, markers_of(options.na))
    told = options.skip_rows is not None or options.header_rows == 0
    top = next(index for index, record in enumerate(records) if record.filled) if told else sample.find_header(label)
    header = records[top]
    if titles := [record.line + 1 for record in records[:top] if record.filled]:
        assumed.append(f"skipped the text above the header, up to line {titles[-1]}")
    doubtful = [lines[record.line].strip() for record in records[:top] if len(record.filled) > 1]
    if options.header_rows is None:
        sample.check_header(top, lines, label)
    if options.header_rows == 0:
        names, data_line = [f"V{place + 1}" for place in range(len(header.fields))], header.line
    else:
        names = sample.names(top, assumed)
        data_line = records[min(top + (options.header_rows or 1), len(records)) - 1].end
    spaced = sum(text != text.strip() for text in header.fields)
    padded = spaced > 0 and 2 * spaced >= len(header.fields)
    if padded:
        assumed.append("took spaces around the fields as layout")
    return Preamble(delimiter, names, sum(map(len, lines[:data_line])), data_line, padded, assumed, doubtful)


def _records(lines: list[str], start: int, delimiter: str) -> list[Record]:
    reader = csv.reader(islice(lines, start, None), delimiter=delimiter)
    records, line = [], start
    for fields in islice(reader, _RECORDS):
        filled = [place for place, text in enumerate(fields) if text and not text.isspace()]
        records.append(Record(fields, filled, line, start + reader.line_num))
        line = records[-1].end
    return records


def _find_delimiter(lines: list[str], start: int) -> str:
    top = [line.strip() for line in lines[start : start + _RECORDS] if line.strip()]
    one_column_of_decimal_commas = (
        len(top) > 1
        and "," not in top[0]
        and any("," in line for line in top)
        and all(re.fullmatch(r"-?\d+(,\d+)?|NA|\*", line) for line in top[1:])
    )
    if one_column_of_decimal_commas:
        return ";"
    rows = re.split(r"[\r\n]+", _QUOTED_FIELD.sub("q", "".join(lines[start : start + _RECORDS])))
    support = {}
    for delimiter in DELIMITERS:
        width, count = commonest_width(row.count(delimiter) + 1 for row in rows if row.strip())
        if width > 1:
            support[delimiter] = count
    return max(support, key=lambda delimiter: support[delimiter], default=",")

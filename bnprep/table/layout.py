"""Finding the delimiter and the header in the first lines of a text file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from bnprep.errors import DataError, listed, shown
from bnprep.table.cells import FILTERED_MARK, Markers
from bnprep.table.levels import as_number, clean
from bnprep.table.options import ReadOptions, markers_of

DELIMITERS = "\t;,|"  # ties go to the earlier: commas also turn up inside numbers and names
_QUOTED_FIELD = re.compile(rf'(?<![^\r\n{DELIMITERS}])"(?:[^"]++|"")*+(?:"|\Z)')
_RECORDS = 100
_ROWS, _COLUMNS = 40, 60  # enough to tell a header from data


class _Field(NamedTuple):
    text: str
    below: list[str]  # the values under it, less the gaps
    numeric: bool  # whether those are all numbers


class Record(NamedTuple):
    fields: list[str]
    filled: list[int]  # the places of the fields that are not blank
    line: int
    end: int  # the line after its last


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    data_start: int  # in characters
    data_line: int
    padded: bool  # spaces beside the header's delimiters show that such spaces are layout
    assumed: list[str]


def find_layout(head: str, options: ReadOptions, label: str) -> Layout:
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

    sample = _Sample(records, markers_of(options.na))
    told = options.skip_rows is not None or options.header_rows == 0
    top = next(at for at, record in enumerate(records) if record.filled) if told else sample.find_header(label)
    header = records[top]
    if titles := [record.line + 1 for record in records[:top] if record.filled]:
        assumed.append(f"skipped the text above the header, up to line {titles[-1]}")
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
    return Layout(delimiter, names, sum(map(len, lines[:data_line])), data_line, padded, assumed)


def _records(lines: list[str], start: int, delimiter: str) -> list[Record]:
    reader = csv.reader(islice(lines, start, None), delimiter=delimiter)
    records, line = [], start
    for fields in islice(reader, _RECORDS):
        filled = [place for place, text in enumerate(fields) if text and not text.isspace()]
        records.append(Record(fields, filled, line, start + reader.line_num))
        line = records[-1].end
    return records


def _commonest_width(widths: Iterable[int]) -> tuple[int, int]:
    """The commonest number of fields, and how many records have it."""
    return max(Counter(widths).items(), key=lambda item: (item[1], item[0] > 1), default=(1, 0))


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
        width, count = _commonest_width(row.count(delimiter) + 1 for row in rows if row.strip())
        if width > 1:
            support[delimiter] = count
    return max(support, key=lambda delimiter: support[delimiter], default=",")


class _Sample:
    """The first records, and the evidence that they give about which one is the header."""

    def __init__(self, records: list[Record], markers: Markers) -> None:
        self.records = records
        self.fields: dict[int, list[_Field]] = {}
        self.width = _commonest_width(len(record.fields) for record in records if record.filled)[0]
        self.gaps = {"", FILTERED_MARK, *(text.lower() for text in markers.anywhere + markers.among_numbers)}
        self.full = [at for at, record in enumerate(records) if len(record.fields) == self.width and record.filled]

    def find_header(self, label: str) -> int:
        filled = [at for at, record in enumerate(self.records) if record.filled]
        for at, following in zip(filled, filled[1:]):
            if not self._is_title(at, following, label):
                return at
        return filled[0]

    def check_header(self, top: int, lines: list[str], label: str) -> None:
        header = self.records[top]
        below = [at for at in self.full if at > top]
        if not below or len(header.fields) != self.width:
            return
        quoted_as_names = '"' in lines[header.line] and '"' not in lines[self.records[below[0]].line][:1]
        if self._is_data(top) and not (quoted_as_names and lines[header.line].startswith('"')):
            raise DataError(
                f"{label} seems to have no header: line {header.line + 1} holds {listed(header.fields, 4)}. "
                "Add a row of names, or say --header-rows 0 to number the columns, or --header-rows 1 if "
                "these are the names."
            )
        if self._is_heading(below[0]) and len(below) > 2:
            raise _two_row_header(label, header, self.records[below[0]])

    def names(self, top: int, assumed: list[str]) -> list[str]:
        names = [clean(text) for text in self.records[top].fields]
        rows = [self.records[at].fields for at in self.full if at > top]
        if not rows:
            return names
        if len(names) > self.width and not any(names[self.width :]):
            return names[: self.width]
        if len(names) < self.width and not any("".join(row[len(names) :]).strip() for row in rows):
            return names + [""] * (self.width - len(names))
        others = sum(bool(record.filled) for record in self.records[top + 1 :]) - len(rows)
        if len(names) == self.width - 1 and not others and len({row[0] for row in rows}) == len(rows) > 2:
            assumed.append("took the unnamed first column as row names")
            return ["", *names]
        return names

    def _is_title(self, at: int, following: int, label: str) -> bool:
        record, filled = self.records[at], self.records[at].filled
        used = max((len(self.records[row].filled) for row in self.full), default=1)
        apart = following > at + 1
        if self.width == 1:
            return apart and self._is_heading(following)
        if len(filled) == 1 and used > 1 and (filled == [0] or used > 2):
            return True
        if len(filled) >= used and len(record.fields) == self.width and not apart:
            return False
        if not any(self._could_be_header(row) for row in self.full[:30] if row > at):
            return False
        if len(record.fields) != self.width:
            return following not in self.full or self._could_be_header(following)
        if apart:
            return self._is_heading(following) or len(filled) < used - 1 and not self._is_data(following)
        if self._is_data(following):
            return False
        if filled == list(range(len(filled))):
            return True
        if self._could_be_header(following) and len(filled) < used - 1:
            raise _two_row_header(label, record, self.records[following])
        return False

    def _could_be_header(self, at: int) -> bool:
        return at in self.full and (self._is_heading(at) or not self._is_data(at) and not self._recurring(at))

    def _is_heading(self, at: int) -> bool:
        """Whether words, and no numbers, stand above the columns of numbers."""
        above = self._above_numbers(at)
        return bool(above) and not any(_all_numbers([text]) for text in above)

    def _is_data(self, at: int) -> bool:
        columns, above = self._columns(at), self._above_numbers(at)
        if not above:
            return len(columns) > 1 and self._recurring(at) == len(columns) and len(columns[0].below) > 2
        names_categories = any(
            text and text not in below and not numeric and len(set(below)) < len(below) / 5
            for text, below, numeric in columns
        )
        return _all_numbers(above) and not names_categories and not _is_numbering(above)

    def _above_numbers(self, at: int) -> list[str]:
        return [field.text for field in self._columns(at) if field.numeric and field.text.lower() not in self.gaps]

    def _recurring(self, at: int) -> int:
        return sum(field.text in field.below for field in self._columns(at))

    def _columns(self, at: int) -> list[_Field]:
        if at not in self.fields:
            rows = [self.records[row].fields for row in self.full if row > at][:_ROWS]
            self.fields[at] = []
            for place, text in enumerate(self.records[at].fields[: min(self.width, _COLUMNS)]):
                below = [value for row in rows if (value := row[place].strip()).lower() not in self.gaps]
                self.fields[at].append(_Field(text.strip(), below, _all_numbers(below)))
        return self.fields[at]


def _all_numbers(texts: list[str]) -> bool:
    return bool(texts) and all(as_number(text.replace(",", ".")) is not None for text in texts)


def _is_numbering(texts: list[str]) -> bool:
    """Columns called 0, 1, 2 as pandas does, or after years."""
    if len(texts) < 2 or not all(text.isdecimal() and len(text) <= 4 for text in texts):
        return False
    numbers = [int(text) for text in texts]
    years = numbers == sorted(set(numbers)) and numbers[0] >= 1900 and numbers[-1] <= 2100
    return years or len(numbers) > 2 and numbers == list(range(len(numbers)))


def _two_row_header(label: str, first: Record, second: Record) -> DataError:
    return DataError(
        f"{label} seems to have a header of two rows: line {second.line + 1} holds {listed(second.fields, 4)}. "
        f"Say --header-rows 2 to take the names from line {first.line + 1}, --skip-rows {second.line} to take "
        f"them from line {second.line + 1}, or --header-rows 1 if that line is data."
    )

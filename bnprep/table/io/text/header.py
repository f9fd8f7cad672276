"""Telling a header from a title above it and from the data below it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from bnprep.errors import DataError, listed
from bnprep.table.cells import FILTERED_MARK, Markers
from bnprep.table.levels import MISSING_LEVEL, as_number
from bnprep.table.names import clean

_ROWS, _COLUMNS, _TITLES = 40, 60, 30  # how far to look


class _Field(NamedTuple):
    text: str
    below: list[str]  # the values under it, less the gaps
    numeric: bool  # whether those are all numbers


class Record(NamedTuple):
    fields: list[str]
    filled: list[int]  # the places of the fields that are not blank
    line: int
    end: int  # the line after its last


def commonest_width(widths: Iterable[int]) -> tuple[int, int]:
    """The commonest number of fields, and how many records have it."""
    return max(Counter(widths).items(), key=lambda item: (item[1], item[0] > 1), default=(1, 0))


class Sample:
    """The first records, and the evidence that they give about which one is the header."""

    def __init__(self, records: list[Record], markers: Markers) -> None:
        self.records = records
        self.fields: dict[int, list[_Field]] = {}
        self.filled = [index for index, record in enumerate(records) if record.filled]
        self.width = commonest_width(len(records[index].fields) for index in self.filled)[0]
        self.full = [index for index in self.filled if len(records[index].fields) == self.width]
        self.used = max(len(records[index].filled) for index in self.full)
        spellings = (*markers.anywhere, *markers.among_numbers, "", FILTERED_MARK, MISSING_LEVEL)
        self.gaps = {text.lower() for text in spellings}

    def find_header(self, label: str) -> int:
        """The first record, unless a later one is plainly the header. Nothing is skipped on a guess."""
        for count, (above, index) in enumerate(zip(self.filled, self.filled[1:_TITLES]), 1):
            record, adjacent = self.records[above], index == above + 1
            if adjacent and above in self.full and len(record.filled) == self.used:
                break
            if index not in self.full or len(self.records[index].filled) < max(self.used - 1, min(self.used, 2)):
                continue
            only_titles = all(len(self.records[row].filled) == 1 for row in self.filled[:count])
            one_title_cell = only_titles and (self.used > 2 or (self.used == 2 and not adjacent))
            if self._names(index) or (one_title_cell and not self._is_data(index)):
                has_holes = record.filled != list(range(len(record.filled)))
                if adjacent and above in self.full and has_holes and len(record.filled) > 1:
                    if len(record.filled) == self.used - 1:
                        break  # a header with one column unnamed
                    raise _two_row_header(label, record, self.records[index])
                return index
        return self.filled[0]

    def check_header(self, top: int, lines: list[str], label: str) -> None:
        header = self.records[top]
        below = [index for index in self.full if index > top]
        if not below or top not in self.full:
            return
        quotes = [lines[self.records[index].line].count('"') for index in (top, below[0])]
        if self._is_data(top) and not quotes[0] >= 2 * self.width > quotes[1]:
            raise DataError(
                f"{label} seems to have no header: line {header.line + 1} holds {listed(header.fields, 4)}. "
                "Add a row of names, or say --header-rows 0 to number the columns, or --header-rows 1 if "
                "these are the names."
            )
        words = [field for field in self._above_numbers(below[0]) if any(map(str.isalpha, field.text))]
        if len(below) > 2 and len(words) > 1 and self._names(below[0]):
            raise _two_row_header(label, header, self.records[below[0]])

    def names(self, top: int, assumed: list[str]) -> list[str]:
        names = [clean(text) for text in self.records[top].fields]
        rows = [self.records[index].fields for index in self.full if index > top]
        if not rows:
            return names
        if len(names) > self.width and not any(names[self.width :]):
            return names[: self.width]
        if len(names) < self.width and not any("".join(row[len(names) :]).strip() for row in rows):
            return names + [""] * (self.width - len(names))
        numbered = [row[0] for row in rows] == [str(number + 1) for number in range(len(rows))]
        if len(names) == self.width - 1 and numbered and len(rows) > 2:
            assumed.append("took the unnamed first column as row names")
            return ["", *names]
        return names

    def _names(self, index: int) -> bool:
        """Whether a record has only new words above the columns of numbers and of categories."""
        fields = [field for field in self._columns(index) if field.text.lower() not in self.gaps]
        telling = [field for field in fields if field.numeric or len(set(field.below)) < len(field.below) / 3]
        new = not any(field.text in field.below for field in fields)
        return new and bool(telling) and not any(_all_numbers([field.text]) for field in telling)

    def _is_data(self, index: int) -> bool:
        fields, above = self._columns(index), self._above_numbers(index)
        if not above:
            return len(fields) > 1 and all(text in below and len(below) > 2 for text, below, _ in fields)
        names_categories = any(
            text and text not in below and not numeric and len(set(below)) < len(below) / 5
            for text, below, numeric in fields
        )
        return _all_numbers([field.text for field in above]) and not names_categories and not _are_labels(above, fields)

    def _above_numbers(self, index: int) -> list[_Field]:
        return [field for field in self._columns(index) if field.numeric and field.text.lower() not in self.gaps]

    def _columns(self, index: int) -> list[_Field]:
        if index not in self.fields:
            rows = [self.records[row].fields for row in self.full if row > index][:_ROWS]
            self.fields[index] = []
            for place, text in enumerate(self.records[index].fields[: min(self.width, _COLUMNS)]):
                below = [value for row in rows if (value := row[place].strip()).lower() not in self.gaps]
                self.fields[index].append(_Field(text.strip(), below, _all_numbers(below)))
        return self.fields[index]


def _all_numbers(texts: list[str]) -> bool:
    return bool(texts) and all(as_number(text.replace(",", ".")) is not None for text in texts)


def _are_labels(numbers: list[_Field], fields: list[_Field]) -> bool:
    """Columns named after years, or numbered as pandas does."""
    texts = [field.text for field in numbers]
    if all(map(_is_year, texts)):
        return not any(all(map(_is_year, field.below)) for field in numbers)
    from_zero, from_one = ([str(first + step) for step in range(len(texts))] for first in (0, 1))
    if texts == from_zero:
        return len(texts) > 2 or not fields[0].text
    return texts == from_one and 2 < len(texts) < len(fields)


def _is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and text[:2] in ("19", "20")


def _two_row_header(label: str, first: Record, second: Record) -> DataError:
    return DataError(
        f"{label} seems to have a header of two rows: line {second.line + 1} holds {listed(second.fields, 4)}. "
        f"Say --header-rows 2 to take the names from line {first.line + 1}, --skip-rows {second.line} to take "
        f"them from line {second.line + 1}, or --header-rows 1 if that line is data."
    )

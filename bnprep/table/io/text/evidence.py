"""What the rows below say about a row near the top of a file: whether it holds names or data."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from bnprep.table.cells import FILTERED_MARK, Markers
from bnprep.table.io.text.dialect import commonest_width
from bnprep.table.levels import MISSING_LEVEL

_COLUMNS = 60  # how far to look
_NUMBER = r"[-+\u2212]?(?:(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?|inf)"
_SHAPE = re.compile(rf"(?P<date>\d{{1,4}}([-/.])\d\d?\2\d{{2,4}}(?:[ T]\d.*)?)|(?P<number>{_NUMBER})", re.IGNORECASE)


class Record(NamedTuple):
    fields: list[str]
    filled: list[int]  # the places of the fields that are not blank
    line: int  # counted from 0
    end: int  # the line after its last


class Evidence(NamedTuple):
    """A row's cells, sorted by how they compare with the rest of their columns."""

    above_numbers: list[str]  # new words above numbers or dates
    above_categories: list[str]  # new words above a few values that repeat
    alike: list[str]  # numbers above numbers, dates above dates, and values that come again

    @property
    def for_names(self) -> int:
        return 2 * len(self.above_numbers) + len(self.above_categories)

    @property
    def says_names(self) -> bool:
        return self.for_names >= 2 and self.for_names > 4 * len(self.alike)

    @property
    def says_data(self) -> bool:
        return not self.above_numbers and len(self.alike) > len(self.above_categories)


@lru_cache(1 << 13)
def shape_of(text: str) -> str | None:
    """Either "number" or "date", or None for a word."""
    match = _SHAPE.fullmatch(text)
    return match and ("date" if match["date"] else "number")


class Sample:
    """The first records of a file. They are referred to by their index."""

    def __init__(self, records: list[Record], markers: Markers) -> None:
        self.records = records
        self.filled = [index for index, record in enumerate(records) if record.filled]
        self.width = commonest_width(len(records[index].fields) for index in self.filled)[0]
        self.wide = [index for index in self.filled if len(records[index].fields) == self.width]
        self.used = max(len(records[index].filled) for index in self.wide)
        spellings = (*markers.anywhere, *markers.among_numbers, "", FILTERED_MARK, MISSING_LEVEL)
        self._gaps = {text.lower() for text in spellings}
        self._evidence: dict[int, Evidence] = {}

    def rows_below(self, index: int) -> list[list[str]]:
        return [self.records[row].fields for row in self.wide if row > index]

    def evidence(self, index: int) -> Evidence:
        if index not in self._evidence:
            fields, rows = self.records[index].fields, self.rows_below(index)
            # Files joined end to end repeat their header now and then.
            others = [row for row in rows if row != fields]
            self._evidence[index] = self._compare(fields, others if len(others) > max(8, 0.75 * len(rows)) else rows)
        return self._evidence[index]

    def _values(self, cells: list[str]) -> Counter[str]:
        counts = Counter(map(str.strip, cells))
        return Counter({value: count for value, count in counts.items() if value.lower() not in self._gaps})

    def _compare(self, fields: list[str], rows: list[list[str]]) -> Evidence:
        found = Evidence([], [], [])
        numbers: dict[int, tuple[str, list[str]]] = {}
        for place, text in enumerate(map(str.strip, fields[: min(self.width, _COLUMNS)])):
            below = self._values([row[place] for row in rows])
            if text.lower() in self._gaps or not below:
                continue
            shape, count = Counter(map(shape_of, below.elements())).most_common(1)[0]
            shape = shape if count >= 0.9 * below.total() else None
            if shape == shape_of(text) == "number":
                numbers[place] = text, list(below)
            elif text in below or (shape and shape == shape_of(text)):
                # A checkbox column may hold nothing but its own name.
                is_tick = list(below) == [text] and below.total() < len(rows)
                found.alike.extend([] if is_tick else [text])
            elif shape:
                found.above_numbers.append(text)
            elif len(below) < below.total() / 3:
                found.above_categories.append(text)
        texts = [text for text, _ in numbers.values()]
        if not found.alike and _are_years(list(numbers.values())):
            found.above_numbers.extend(texts)
        elif not _are_column_numbers(texts, fields):
            found.alike.extend(texts)
        return found


def _are_years(numbers: list[tuple[str, list[str]]]) -> bool:
    """Whether these are years above columns that hold other numbers."""

    def is_year(text: str) -> bool:
        return bool(re.fullmatch(r"(19|20)\d\d", text))

    return all(is_year(text) and 2 * sum(map(is_year, below)) <= len(below) for text, below in numbers)


def _are_column_numbers(texts: list[str], fields: list[str]) -> bool:
    """As pandas numbers columns, or as items are numbered after a column of names."""
    from_zero, from_one = ([str(first + step) for step in range(len(texts))] for first in (0, 1))
    if texts == from_zero:
        return len(texts) > 2 or not fields[0].strip()
    return texts == from_one and 2 < len(texts) < min(len(fields), _COLUMNS)

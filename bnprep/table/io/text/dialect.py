"""How the fields of a text file are separated, as its first lines show."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from bnprep.table.io.options import ReadOptions

DELIMITERS = "\t;,|"  # ties go to the earlier: commas also turn up inside numbers and names
_QUOTED_FIELD = re.compile(rf'(?<![^\r\n {DELIMITERS}])"(?:[^"]++|"")*+"(?![^\r\n {DELIMITERS}])')
_R_QUOTED_FIELD = re.compile(r'(?<!\S)"(?:\\"|[^"]|"")*+"(?!\S)')
_NEARLY_ALL = 0.75


class Dialect(NamedTuple):
    delimiter: str
    aligned: bool = False  # any run of spaces and tabs is one delimiter
    padded: bool = False  # spaces beside a delimiter are layout
    quotes: str | None = None  # as `--quotes`


def commonest_width(widths: Iterable[int]) -> tuple[int, int]:
    """The commonest number of fields, and how many rows have it."""
    return max(Counter(widths).items(), key=lambda item: item[::-1], default=(1, 0))


def without_quoted(text: str) -> str:
    """The text with each quoted field cut down to two quotes, so that its delimiters can be counted."""
    return _QUOTED_FIELD.sub('""', text)


def find_dialect(text: str, delimiter: str | None, options: ReadOptions) -> Dialect:
    """The delimiter is the one that gives most rows the same number of fields. Spaces are the last resort."""
    if delimiter is None:
        rows = [row for row in _rows(text if options.quotes == "text" else without_quoted(text)) if row.strip()]
        delimiter, support = _best_delimiter(rows)
        if _is_one_column_of_decimal_commas(rows):
            delimiter = ";"
        elif 2 * support < len(rows) or _spaces_part_numbers(rows, delimiter):
            delimiter = " " if _spaces_part_columns(_spaced_rows(text)) else delimiter
    return Dialect(delimiter, delimiter == " " and _are_aligned(_spaced_rows(text)), quotes=options.quotes)


def is_padded(header: str, dialect: Dialect) -> bool:
    fields = without_quoted(header.rstrip("\r\n")).split(dialect.delimiter)
    spaced = sum(field != field.strip() for field in fields)
    return dialect.delimiter != " " and 2 * spaced >= len(fields)


def _rows(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def _spaced_rows(text: str) -> list[str]:
    return _rows(_R_QUOTED_FIELD.sub('""', text))


def _are_aligned(rows: list[str]) -> bool:
    """Whether runs of spaces are layout. Otherwise they have empty fields between them."""
    return _support(rows, None) >= _support(rows, " ")


def _support(rows: list[str], delimiter: str | None) -> int:
    width, count = commonest_width(len(row.split(delimiter)) for row in rows if row.strip())
    return count if width > 1 else 0


def _best_delimiter(rows: list[str]) -> tuple[str, int]:
    best = max(DELIMITERS, key=lambda delimiter: _support(rows, delimiter))
    support = _support(rows, best)
    return best if support else ",", support


def _is_one_column_of_decimal_commas(rows: list[str]) -> bool:
    numbers = all(re.fullmatch(r"-?\d+(,\d+)?|NA|\*", row.strip()) for row in rows[1:])
    return numbers and any("," in row for row in rows[1:]) and not set(DELIMITERS).intersection(rows[0])


def _spaces_part_numbers(rows: list[str], delimiter: str) -> bool:
    """Whether the delimiter is only a decimal comma, or a tab among spaces that align numbers."""
    if delimiter == "\t":
        return all(re.search(r"[\d.?] {2,}[-\d]", row) for row in rows[1:]) and len(rows) > 1
    return (
        delimiter == ","
        and not any(re.search(r"\D,|,\D|\d,\d+,", row) for row in rows)
        and "," not in "".join(rows[:1])
    )


def _spaces_part_columns(rows: list[str]) -> bool:
    """Whether rows have the same number of words as a header, as one column of phrases would not."""
    rows = [row for row in rows if not row.startswith("#")]
    filled = [row for row in rows if row.strip()]
    for delimiter in (None, " "):
        width, count = commonest_width(len(row.split(delimiter)) for row in filled)
        if width < 2 or len(filled) < 2:
            continue
        tops = [row.split(delimiter) for above, row in zip(["", *rows], rows) if row.strip() and not above.strip()]
        # R leaves out the name of its row names, and GOBNILP may start with the number of columns.
        headed = any(len(top) == width or len(top) == width - 1 > 1 or top == [str(width)] for top in tops)
        quoted_row_names = all(row.startswith('""') for row in filled)
        titled = width > 2 and all(re.search(r"(^| )-?\d+\.\d+( |$)", row) for row in filled[-3:])
        if (headed or quoted_row_names or titled) and count >= min(_NEARLY_ALL * len(filled), len(filled) - 2):
            return count > 1 or quoted_row_names
    return False

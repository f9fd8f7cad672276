"""Checking the quotes in a block of text, so that a stray one cannot turn the rows after it into one cell."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import DataError
from bnprep.table.io.text.byte_masks import beside, between_pairs, count_before, mask_of, places
from bnprep.table.io.text.dialect import Dialect, without_quoted

_REMEDY = (
    'Put quotes around the whole field and write each quote inside it twice (""), or say --quotes text '
    "if quotes are ordinary characters in this file"
)


_Edit = tuple[int, int, bytes]  # a span of the block, and what replaces it


class _Patterns(NamedTuple):
    usual: re.Pattern[bytes]  # text in which each quoted field is well formed and on one line
    field: re.Pattern[bytes]  # a quoted field, and whatever follows its closing quote
    escaped: re.Pattern[bytes]  # a field with backslashes before its quotes, as R's write.table has them


def line_breaks(text: bytes | bytearray) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


class Quotes:
    """`width` is the number of fields in a row, or None while that is unknown."""

    def __init__(self, dialect: Dialect, width: int | None, label: str) -> None:
        self.dialect, self.width, self.label = dialect, width, label
        self._delimiters = b" \t" if dialect.aligned else dialect.delimiter.encode()
        self._ends = self._delimiters + b"\r\n"

    def settle(self, block: bytearray, is_last: bool, first_line: Callable[[], int]) -> tuple[bytearray, int]:
        """The block's whole rows with their quotes in standard form, and how many of its bytes they were.

        The block starts a row and ends a line. Each line keeps its place.
        """
        if self.dialect.quotes == "text" or b'"' not in block:
            return block, len(block)
        spans, used = self._rows_to_inspect(block, is_last)
        edits: list[_Edit] = []
        for start, stop in spans:
            used = min(used, self._inspect(block, start, stop, is_last, first_line, edits))
        return _edited(block, edits, used) if edits or used < len(block) else block, used

    def _rows_to_inspect(self, block: bytearray, is_last: bool) -> tuple[list[tuple[int, int]], int]:
        """The spans that may hold a stray quote, and the end of the last whole row. This spares most rows."""
        everything = [(0, len(block))], len(block)
        quotes, delimiters, breaks = (mask_of(block, marks) for marks in (b'"', self._delimiters, b"\r\n"))
        quoted = between_pairs(quotes)
        # In standard form, no text outside quotes touches a quote.
        if (beside(quotes) & ~(quoted | quotes | delimiters | breaks)).any():
            return everything
        if self.dialect.delimiter == " " and b'\\"' in block:
            return everything
        if not (breaks & quoted).any():
            return [], len(block)
        bounds = np.concatenate([[0], places(breaks & ~quoted) + 1])
        if bounds[-1] < len(block) and (is_last or len(block) - bounds[-1] >= limits.ROW_BYTES):
            return everything
        # A row that has swallowed another spans lines, and has the delimiters of both.
        inner_breaks, row_delimiters = (np.diff(count_before(mask, bounds)) for mask in (breaks & quoted, delimiters))
        rows = np.flatnonzero((inner_breaks > 0) & (row_delimiters >= 2 * ((self.width or np.inf) - 1)))
        return [(int(bounds[row]), int(bounds[row + 1])) for row in rows], int(bounds[-1])

    def _inspect(
        self,
        block: bytearray,
        row_start: int,
        stop: int,
        is_last: bool,
        first_line: Callable[[], int],
        edits: list[_Edit],
    ) -> int:
        """Refuse or edit each unusual field in these rows. Returns where a row left open starts, or the block's end."""

        def line(position: int) -> str:
            return f"{first_line() + line_breaks(block[:position]):,}"

        patterns, done = _patterns(self.dialect, self._ends), row_start
        while (usual := patterns.usual.match(block, done, stop)) and (quote := usual.end()) < stop:
            line_start = max(block.rfind(b"\n", done, quote), block.rfind(b"\r", done, quote)) + 1
            row_start = max(row_start, line_start)
            start = quote
            while self.dialect.padded and start > row_start and block[start - 1] == ord(" "):
                start -= 1
            field = patterns.field.match(block, quote)
            is_closed = field is not None and not field[2].strip(b" ")
            escaped = patterns.escaped.match(block, quote) if not is_closed or self.dialect.delimiter == " " else None
            if start > row_start and block[start - 1] not in self._ends:
                done = quote + 1  # a quote within a field
            elif escaped:
                done = escaped.end()
                edits.append((start, done, _quoted(escaped[1].replace(b'\\"', b'"'))))
            elif field is None and not is_last and len(block) - quote < limits.ROW_BYTES:
                return row_start
            elif start < quote and not is_closed:
                done = quote + 1  # after a space, the parser takes it as text
            elif field is None:
                raise DataError(f"{self.label}: the quote opened in line {line(quote)} is never closed. {_REMEDY}.")
            else:
                done = field.end()
                spans_lines = b"\n" in field[1] or b"\r" in field[1]
                if spans_lines and not is_closed:
                    raise DataError(
                        f"{self.label}: the quote opened in line {line(quote)} is not properly closed, and would "
                        f"swallow the rows up to line {line(done)}. {_REMEDY}."
                    )
                if spans_lines and self._holds_rows(block, row_start, quote, field.end(1)):
                    raise DataError(
                        f"{self.label}: quotes join lines {line(quote)} to {line(done)} into one row, though each "
                        f"looks like a row of its own. {_REMEDY}. If the lines are one cell, say --quotes fields."
                    )
                if start < quote or field[2]:
                    # The parser would drop the quotes from `"Best" stay`, so such a field is kept as written.
                    edits.append((start, done, field[1] if is_closed else _quoted(field[0])))
        return len(block)

    def _holds_rows(self, block: bytearray, row_start: int, start: int, end: int) -> bool:
        """Whether the lines that a quoted field spans would be whole rows if its quotes were text."""
        if self.width is None or self.dialect.quotes == "fields":
            return False
        delimiter, cell = self.dialect.delimiter, block[start + 1 : end - 1].decode(errors="replace")
        if self.width == 1:
            return len(cell.splitlines()) > 2
        first, *inner, last = re.split(r"\r\n?|\n", cell)
        if len(inner) < 3 and self._is_prose(cell):
            return False
        separator = None if self.dialect.aligned else delimiter
        before = without_quoted(block[row_start:start].decode(errors="replace")) + "x"
        # The closing quote must fall in the column where the opening one stood, or the row would be ragged.
        starts_whole = len((before + first).split(separator)) == self.width
        ends_fit = starts_whole and len(f"{last}x".split(separator)) == len(before.split(separator))
        widths = [len(text.split(separator)) for text in inner if text.strip()]
        whole_rows = widths.count(self.width)
        if self._is_prose(cell):
            return ends_fit and whole_rows == len(inner)
        return 2 * whole_rows >= len(widths) if ends_fit else whole_rows > max(1, len(widths) / 2)

    def _is_prose(self, cell: str) -> bool:
        """Whether any delimiters in it are punctuation, which a space or a line break follows."""
        delimiter = self.dialect.delimiter
        if delimiter not in ",;" or self.dialect.padded:
            return delimiter not in cell and not self.dialect.aligned
        return not re.search(delimiter + r"(?!\s)", cell)


@cache
def _patterns(dialect: Dialect, field_ends: bytes) -> _Patterns:
    ends = re.escape(field_ends.decode())
    # Among spaces, `"6\" bed"` would pass for two fields, so there any backslash needs a closer look.
    backslash, padding = (r"\\", "") if dialect.delimiter == " " else ("", " *")
    on_one_line = rf'(?<![^{ends}])"(?:[^"\r\n{backslash}]++|"")*+"(?=[{ends}])'
    within_field = rf'(?<=[^{ends}{" " * dialect.padded}])"'
    return _Patterns(
        re.compile(rf'(?:[^"]++|{on_one_line}|{within_field})*+'.encode()),
        re.compile(rf'("(?:[^"]++|"")*+")([^{ends}]*)'.encode()),
        re.compile(rf'"((?:\\"|[^"\r\n])*+)"{padding}(?=[{ends}])'.encode()),
    )


def _quoted(text: bytes) -> bytes:
    return b'"' + text.replace(b'"', b'""') + b'"'


def _edited(block: bytearray, edits: list[_Edit], length: int) -> bytearray:
    edited, done = bytearray(), 0
    for start, end, text in edits:
        if start < length:
            edited += block[done:start] + text
            done = end
    return edited + block[done:length]

"""Checking the quotes in a block of text, so that a stray one cannot turn the rows after it into one cell."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError
from bnprep.table import arrow
from bnprep.table.io.text.dialect import Dialect, without_quoted

_REMEDY = (
    'Put quotes around the whole field and write each quote inside it twice (""), or say --quotes text '
    "if quotes are ordinary characters in this file"
)


def line_breaks(text: bytes | bytearray) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


class Quotes:
    """`width` is the number of fields in a row, or None while that is unknown."""

    def __init__(self, dialect: Dialect, width: int | None, label: str) -> None:
        self.dialect, self.width, self.label = dialect, width, label
        ends = (r" \t" if dialect.aligned else rf"\x{ord(dialect.delimiter):02x}") + r"\r\n"
        # R's write.table puts a backslash before a quote, so among spaces a backslash needs a closer look.
        one_line = r'"(?:[^"\r\n\\]|"")*"' if dialect.delimiter == " " else r'"(?:[^"\r\n]|"")*"'
        padding = "" if dialect.delimiter == " " else " *"
        self._all_plain = rf'^(?:(?:{one_line}|[^"{ends}]*)[{ends}])*$'
        opens_after = ends + " " * dialect.padded
        plain = rf'(?:[^"]++|(?<![^{ends}]){one_line.replace(")*", ")*+")}(?=[{ends}])|(?<=[^{opens_after}])")*+'
        self._plain = re.compile(plain.encode())
        self._field = re.compile(rf'("(?:[^"]++|"")*+")([^{ends}]*)'.encode())
        self._escaped = re.compile(rf'"((?:\\"|[^"\r\n])*+)"{padding}(?=[{ends}])'.encode())
        self._ends = re.compile(f"[{ends}]".encode())

    def settle(self, block: bytearray, is_last: bool, first_line: Callable[[], int]) -> tuple[bytearray, int]:
        """The block's whole rows with their quotes in standard form, and how many of its bytes they were.

        The block starts a row and ends a line. Each line keeps its place.
        """
        if self.dialect.quotes == "text" or b'"' not in block or self._is_plain(block):
            return block, len(block)

        def line(position: int) -> str:
            return f"{first_line() + line_breaks(block[:position]):,}"

        edits: list[tuple[int, int, bytes]] = []
        row_start, done, used = 0, 0, len(block)
        while (quote := self._next_doubt(block, done)) < len(block):
            line_start = max(block.rfind(b"\n", done, quote), block.rfind(b"\r", done, quote)) + 1
            row_start = max(row_start, line_start)
            start = quote
            while self.dialect.padded and start > row_start and block[start - 1] == ord(" "):
                start -= 1
            field = self._field.match(block, quote)
            is_closed = field is not None and not field[2].strip(b" ")
            escaped = self._escaped.match(block, quote) if not is_closed or self.dialect.delimiter == " " else None
            if start > row_start and not self._ends.match(block, start - 1):
                done = quote + 1  # a quote within a field
            elif escaped:
                done = escaped.end()
                edits.append((start, done, _quoted(escaped[1].replace(b'\\"', b'"'))))
            elif field is None and not is_last and len(block) - quote < limits.ROW_BYTES:
                used = row_start
                break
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
        return _edited(block, edits, used), used

    def _is_plain(self, block: bytearray) -> bool:
        """Whether every quoted field is well formed and on one line. Arrow's matcher finds that out quickly."""
        bounds = pa.py_buffer(np.array([0, len(block)], np.int32))
        whole = pa.Array.from_buffers(pa.binary(), 1, [None, bounds, pa.py_buffer(block)])
        return bool(arrow.matches(whole, self._all_plain)[0])

    def _next_doubt(self, block: bytearray, start: int) -> int:
        plain = self._plain.match(block, start)
        assert plain is not None
        return plain.end()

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


def _quoted(text: bytes) -> bytes:
    return b'"' + text.replace(b'"', b'""') + b'"'


def _edited(block: bytearray, edits: list[tuple[int, int, bytes]], length: int) -> bytearray:
    edited, done = bytearray(), 0
    for start, end, text in edits:
        if start < length:
            edited += block[done:start] + text
            done = end
    return edited + block[done:length]

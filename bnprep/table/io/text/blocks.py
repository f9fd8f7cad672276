"""Cutting text into blocks of whole rows in standard form, which can then be parsed side by side.

Arrow could cut the blocks itself, but it loses a byte where a cut falls inside a quoted CRLF.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bnprep import limits
from bnprep.errors import DataError
from bnprep.table.io.source import Source
from bnprep.table.io.text.dialect import Dialect
from bnprep.table.io.text.quotes import Quotes

BLOCK_BYTES = 1 << 22
TAIL_BYTES = 1 << 14  # the last block has at least these, so that it holds any notes below the data
_QUOTED_FIELD = re.compile(rb'((?<!\S)"(?:[^"]++|"")*+")')
_STAND_IN = b"\xff"  # a byte that UTF-8 never uses


class Block(NamedTuple):
    content: bytearray
    first_line: Callable[[], int]  # reads the file again, so it is only for messages
    is_last: bool


def read_blocks(source: Source, encoding: str, start: int, dialect: Dialect, width: int) -> Iterator[Block]:
    size = _block_size(source, width)
    quotes, rest, is_last = Quotes(dialect, width, source.label), bytearray(), False
    with source.open_text(encoding, start) as stream:
        while not is_last:
            text = bytearray(len(rest) + size)
            text[: len(rest)] = rest
            filled = len(rest) + stream.readinto(memoryview(text)[len(rest) :])
            is_last = filled < len(text)
            end = filled if is_last else _after_last_line(text, filled - min(TAIL_BYTES, size // 2))
            rest = text[end:filled]
            del text[end:]
            if len(rest) > limits.ROW_BYTES + TAIL_BYTES:
                raise long_row(source)
            first_line = partial(source.line_at, encoding, start)
            content, used = in_standard_form(text, quotes, is_last, first_line)
            rest = text[used:] + rest
            start += used
            yield Block(content, first_line, is_last)


def in_standard_form(
    text: bytearray, quotes: Quotes, is_last: bool, first_line: Callable[[], int]
) -> tuple[bytearray, int]:
    """The whole rows among these lines, and how many bytes they took. Each line keeps its place."""
    if text and not text.endswith((b"\n", b"\r")):
        text += b"\n"
    content, used = quotes.settle(text, is_last, first_line)
    return (_with_single_spaces(content, quotes.dialect) if quotes.dialect.aligned else content), used


def long_row(source: Source) -> DataError:
    return DataError(f"{source.label} has a row longer than the limit of {limits.ROW_BYTES >> 20} MB.")


def _block_size(source: Source, width: int) -> int:
    # Each block becomes a batch, with a fixed cost for each of its columns, so a wide file gets larger blocks.
    most, total = BLOCK_BYTES * min(1 + width // 128, 16), source.plain_size()
    if total is None:
        return most
    # Equal blocks, in pairs, leave no thread to finish a long one alone.
    blocks = 1 if total < most else 2 * (1 + total // (2 * most))
    return min(most, total // blocks + 2 * TAIL_BYTES)


def _after_last_line(text: bytearray, limit: int) -> int:
    end = text.rfind(b"\n", 0, limit) + 1 or text.rfind(b"\r", 0, limit) + 1
    return end + 1 if end and text[end - 1 : end + 1] == b"\r\n" else end


def _with_single_spaces(text: bytearray, dialect: Dialect) -> bytearray:
    if not text.startswith(b" ") and not any(run in text for run in (b"  ", b"\t", b" \n", b" \r", b"\n ", b"\r ")):
        return text
    if _STAND_IN in text:
        raise UnicodeError
    parts = _QUOTED_FIELD.split(text) if dialect.quotes != "text" and b'"' in text else [bytes(text)]
    outside = b"".join(b" ".join(line.split()) + b"\n" for line in _STAND_IN.join(parts[::2]).splitlines())
    parts[::2] = outside.split(_STAND_IN)
    return bytearray().join(parts)

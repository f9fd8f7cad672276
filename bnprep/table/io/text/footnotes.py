"""Notes below a table, such as its source and date."""

import re

from bnprep.table.io.text.blocks import TAIL_BYTES
from bnprep.table.io.text.dialect import Dialect

_MOST_LINES = 40
_MARKED = re.compile(r"# |(sources?|notes?): ", re.IGNORECASE)


def split_footnotes(text: bytearray, dialect: Dialect, width: int) -> tuple[bytearray, list[str]]:
    """The last block without its notes, and the notes.

    A note is a phrase alone on its line. An empty row parts the notes from the data, unless they are too short
    to be rows and start like `Source:`.
    """
    if width == 1:
        return text, []
    delimiter = dialect.delimiter
    end = position = len(text)
    notes: list[str] = []
    unsure: list[str] = []
    for raw in reversed(text[-TAIL_BYTES:].splitlines(keepends=True)[1:][-_MOST_LINES:]):
        position -= len(raw)
        line = raw.decode(errors="replace").rstrip("\r\n")
        phrase = line.rstrip(delimiter + " ")
        is_short = line.count(delimiter) < width - 1
        if phrase and not _is_phrase(phrase, is_short, dialect):
            break
        unsure += [phrase] if phrase else []
        if unsure and (not phrase or ((is_short or delimiter == " ") and _MARKED.match(phrase))):
            end, notes, unsure = position, notes + unsure, []
    return text[:end] if notes else text, notes[::-1]


def _is_phrase(text: str, is_short: bool, dialect: Dialect) -> bool:
    if dialect.delimiter == " ":
        return bool(_MARKED.match(text))
    # A line as wide as the table may be a row with only its first cell filled, such as `New York`.
    if len(text.split()) < (2 if is_short or ":" in text else 3):
        return False
    if re.fullmatch(r'"(?:[^"]|"")*+"', text):
        return True
    in_prose = text.count(dialect.delimiter + " ") if is_short and not dialect.padded else 0
    return '"' not in text and text.count(dialect.delimiter) == in_prose

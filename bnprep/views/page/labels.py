"""A variable's name as it fits in a node."""

import re
from typing import NamedTuple

from rich.cells import cell_len

from bnprep.views.text import printable

_LONGEST, _LONGEST_UNBROKEN = 26, 9  # characters
_PADDING, _LINE = 6, 12  # pixels


class Label(NamedTuple):
    lines: list[str]

    @property
    def width(self) -> int:
        return max(map(text_width, self.lines)) + 2 * _PADDING

    @property
    def height(self) -> int:
        return _LINE * len(self.lines) + _PADDING + 1


def label_for(name: str, narrow: bool) -> Label:
    """A narrow label is broken in two, at the gap between words that is nearest its middle."""
    text, half = printable(name), _LONGEST // 2
    if len(text) > _LONGEST:
        # Long names often differ only at the end, so the middle goes.
        text = f"{text[:half]}…{text[1 - half :]}"
    breaks = [gap.end() for gap in re.finditer(r"[ _./…-](?=...)", text)]
    if not (narrow and breaks and len(text) > _LONGEST_UNBROKEN):
        return Label([text])
    split = min(breaks, key=lambda position: abs(2 * position - 1 - len(text)))
    return Label([text[:split].rstrip(), text[split:]])


def text_width(text: str) -> int:
    return round(sum(map(_character_width, text)))


def _character_width(char: str) -> float:
    """An estimate for 12-pixel Helvetica, since the reader's fonts are unknown."""
    if char in "fijlrtI .,:;/()[]-":
        return 3.6
    return 11 if char in "mwMW@%…" else 8.5 if char.isupper() else 6.7 * cell_len(char)

"""What users can say about how a file is to be read."""

import codecs
from dataclasses import dataclass

from bnprep.errors import UsageError, require, shown
from bnprep.table.names import Names

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass
class ReadOptions:
    """None means "work it out"."""

    na: Names | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    skip_rows: int | None = None
    header_rows: int | None = None
    categorical: Names | None = None  # their commas are no decimal marks
    likely_decimal: str | None = None  # settles a `1,234` that nothing else does

    def __post_init__(self) -> None:
        if self.delimiter is not None:
            self.delimiter = _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            usable = len(self.delimiter.encode(errors="replace")) == 1 and self.delimiter not in '"\r\n\0?'
            require(usable, "--delimiter takes one ASCII character, or 'tab'.")
        require(self.decimal in (None, ".", ","), "--decimal takes '.' or ','.")
        try:
            "".encode(self.encoding)
            self.encoding = codecs.lookup(self.encoding).name.removesuffix("-sig")
        except (LookupError, UnicodeError):
            raise UsageError(f"--encoding {shown(self.encoding)} is unknown; try cp1252 or utf-16.") from None

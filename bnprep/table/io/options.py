"""What users can say about how a file is to be read."""

import codecs
from dataclasses import dataclass

from bnprep.errors import UsageError, require, shown
from bnprep.options import Declared, choice, text, whole
from bnprep.table.names import Names

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass(kw_only=True)
class ReadOptions(Declared):
    """None means "work it out"."""

    sheet: str | None = text("The sheet of a workbook.", "NAME", unset="the only one with data", section="Reading")
    na: Names | None = text(
        "Missing markers, in place of NA and the like.", "TOKENS", repeatable=True, section="Reading"
    )
    delimiter: str | None = text("The field separator, 'tab' or 'space'.", "CHAR", unset="detected", section="Reading")
    decimal: str | None = text("The decimal mark, '.' or ','.", "MARK", unset="detected", section="Reading")
    encoding: str = text("Such as cp1252 or utf-16.", "NAME", "utf-8", section="Reading")
    skip_rows: int | None = whole("Lines above the header.", unset="detected", section="Reading")
    header_rows: int | None = whole("Rows in the header; 0 for none.", most=50, unset="detected", section="Reading")
    quotes: str | None = choice(
        "Whether quotes enclose fields, or are text.",
        ("fields", "text"),
        unset="fields, checked for strays",
        section="Reading",
    )
    categorical: Names | None = None  # the command's own option: commas in these columns are no decimal marks
    likely_decimal: str | None = None  # settles a `1,234` that nothing else does

    def check(self) -> None:
        if self.delimiter is not None:
            self.delimiter = _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            usable = len(self.delimiter.encode(errors="replace")) == 1 and self.delimiter not in '"\r\n\0?'
            require(usable, "--delimiter takes one ASCII character, 'tab' or 'space'.")
        require(self.decimal in (None, ".", ","), "--decimal takes '.' or ','.")
        try:
            "".encode(self.encoding)
            self.encoding = codecs.lookup(self.encoding).name.removesuffix("-sig")
        except LookupError, UnicodeError:
            raise UsageError(f"--encoding {shown(self.encoding)} is unknown; try cp1252 or utf-16.") from None

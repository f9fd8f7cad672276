"""The one list of table formats, and what their readers and writers look like.

A format names its functions as "module:function", so that its library is imported only for a file that needs it.
`--help` uses this list, so nothing numeric may be imported here.
"""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple, Protocol

lazy from bnprep.runtime import Runtime
lazy from bnprep.table.io.options import ReadOptions
lazy from bnprep.table.io.source import Source
lazy from bnprep.table.spool import Spool
lazy from bnprep.table.table import Table

# From a table of the first rows, the measurements of which a step will use the numbers and never the text.
type Replaced = Callable[[Table], Collection[str]]


class Needs(NamedTuple):
    """What the step will want of the table. These are hints, which change the cost of reading but not its result."""

    most_cells: bool = True  # it will look at most columns' cells
    replaced: Replaced | None = None


class Reader(Protocol):
    def __call__(self, source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs) -> Table:
        """Read every row into the spool."""


class WriteOptions(NamedTuple):
    """Only text formats use these."""

    na_out: str | None  # how to spell a missing cell
    compression: str | None


class Writer(Protocol):
    def __call__(self, table: Table, stream: BinaryIO, options: WriteOptions, runtime: Runtime) -> None:
        """Write the table. On failure, leave nothing in the stream that could pass for a whole table."""


class Format(NamedTuple):
    name: str  # as `--to` and reports spell it
    extensions: tuple[str, ...]  # these choose the format of an output; the usual one comes first
    reader: str
    writer: str | None = None
    signature: bytes | None = None  # a regular expression for an input's first bytes
    is_binary: bool = True

    def load_reader(self) -> Reader:
        return _load(self.reader)

    def load_writer(self) -> Writer:
        assert self.writer
        return _load(self.writer)


def _load(name: str) -> Any:
    module, function = name.split(":")
    return getattr(import_module(f"{__package__}.{module}"), function)


# Text has no signature: it is whatever no other format claims, and its reader finds the delimiter.
CSV = Format("csv", (".csv", ".txt"), "text.read:read", "text.write:write_csv", is_binary=False)
# The look-ahead leaves to CSV a header that starts with PAR1. In Parquet, 0x15 or a byte outside ASCII follows.
PARQUET = Format("parquet", (".parquet", ".pq"), "parquet:read", "parquet:write", rb"PAR1(?![^\x15\x80-\xff]{4})")
WORKBOOK = Format(
    "workbook", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook:read", None, rb"PK\x03\x04|\xd0\xcf\x11\xe0"
)

FORMATS = (
    CSV,
    Format("tsv", (".tsv", ".tab"), "text.read:read", "text.write:write_tsv", is_binary=False),
    Format("arff", (".arff",), "text.read:read", is_binary=False),
    WORKBOOK,
    PARQUET,
    Format("arrow", (".arrow", ".feather", ".ipc"), "ipc:read", "ipc:write", rb"ARROW1\0|\xff{4}"),
    Format("sav", (".sav", ".zsav"), "statistical.read:read_sav", signature=rb"(?s)\$FL[23].{60}\0{0,3}[\x02\x03]"),
    Format("por", (".por",), "statistical.read:read_por", signature=rb"(?s).{0,160}ASCII SPSS PORT FILE"),
    # Before Stata 13 a file starts with its release, its byte order and a 1.
    Format("dta", (".dta",), "statistical.read:read_dta", signature=rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    Format("sas7bdat", (".sas7bdat",), "statistical.read:read_sas7bdat", signature=rb"\0{12}\xc2\xea\x81\x60\xb3\x14"),
    Format("xpt", (".xpt",), "statistical.read:read_xpt", signature=rb"HEADER RECORD\*{7}LIB(RARY|V8)"),
)

WRITTEN = tuple(file_format.name for file_format in FORMATS if file_format.writer)

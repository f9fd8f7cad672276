"""The one writer: the format comes from `--to` or the path's extension."""

import os
from typing import BinaryIO, NamedTuple

from bnprep.errors import require, shown
from bnprep.runtime import Runtime
from bnprep.table.io.write_arrow import write_ipc, write_parquet
from bnprep.table.io.write_text import write_text
from bnprep.table.table import Table

_EXTENSIONS = {
    **dict.fromkeys((".csv", ".txt"), "csv"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".arrow", ".feather", ".ipc"), "arrow"),
}
_CODECS = {".gz": "gzip", ".zst": "zstd"}
# A Makefile's `$@.tmp` is fine as CSV, but CSV under one of these names would mislead.
_OTHER_FORMATS = {
    ".xlsx",
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".html",
    ".xml",
    ".zip",
    ".bz2",
    ".xz",
    ".rds",
    ".sav",
}


class Format(NamedTuple):
    name: str
    codec: str | None = None


def choose_format(path: str, to: str | None) -> Format:
    stem, extension = os.path.splitext(path.lower())
    codec = _CODECS.get(extension)
    if codec:
        extension = os.path.splitext(stem)[1]
    require(
        to or extension not in _OTHER_FORMATS,
        f"cannot write a table as {shown(extension)}; use .csv, .tsv, .parquet or .arrow, or say --to.",
    )
    name = to or _EXTENSIONS.get(extension, "csv")
    require(not codec or name in ("csv", "tsv"), f"only text can be compressed; shorten {shown(path)}.")
    return Format(name, codec)


def write_table(table: Table, stream: BinaryIO, form: Format, na_out: str | None, runtime: Runtime) -> None:
    if form.name == "parquet":
        write_parquet(table, stream, runtime)
    elif form.name == "arrow":
        write_ipc(table, stream, runtime)
    else:
        write_text(table, stream, "\t" if form.name == "tsv" else ",", na_out, runtime, form.codec)

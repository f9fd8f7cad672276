"""Writing a table in the format that `--to` or the path's extension asks for."""

import os
from typing import BinaryIO, NamedTuple

from bnprep.errors import require, require_choice, shown
from bnprep.runtime import Runtime
from bnprep.table.io.formats import CSV, FORMATS, WRITTEN, Format, WriteOptions
from bnprep.table.spool import release_unused_memory
from bnprep.table.table import Table

_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
# An unknown extension, such as a Makefile's `$@.tmp`, gets CSV. Under one of these, CSV would mislead.
_FOREIGN_EXTENSIONS = (
    *(".xlt", ".xltx", ".fods", ".numbers", ".rds", ".rda", ".rdata"),
    *(".json", ".jsonl", ".html", ".xml"),
    *(".zip", ".bz2", ".xz", ".7z"),
)


class OutputFormat(NamedTuple):
    file_format: Format
    compression: str | None

    @property
    def name(self) -> str:
        return self.file_format.name

    @property
    def is_binary(self) -> bool:
        return self.file_format.is_binary


def choose_format(path: str, to: str | None) -> OutputFormat:
    stem, extension = os.path.splitext(path.lower())
    compression = _COMPRESSIONS.get(extension)
    if compression:
        extension = os.path.splitext(stem)[1]
    file_format = _by_name(to) if to else _by_extension(extension)
    require(not (compression and file_format.is_binary), f"only text can be compressed; shorten {shown(path)}.")
    return OutputFormat(file_format, compression)


def write_table(table: Table, stream: BinaryIO, form: OutputFormat, na_out: str | None, runtime: Runtime) -> None:
    release_unused_memory()
    form.file_format.load_writer()(table, stream, WriteOptions(na_out, form.compression), runtime)


def _by_name(name: str) -> Format:
    require_choice("--to", name, WRITTEN)
    return next(file_format for file_format in FORMATS if file_format.name == name)


def _by_extension(extension: str) -> Format:
    chosen = next((file_format for file_format in FORMATS if extension in file_format.extensions), CSV)
    *others, last = (file_format.extensions[0] for file_format in FORMATS if file_format.writer)
    require(
        chosen.writer and extension not in _FOREIGN_EXTENSIONS,
        f"cannot write a table as {shown(extension)}; use {', '.join(others)} or {last}, or say --to.",
    )
    return chosen

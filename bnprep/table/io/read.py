"""Reading a table in any format, from a path or a pipe."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import ExitStack

import pyarrow as pa

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.io.companions import fold_companions
from bnprep.table.io.formats import CSV, FORMATS, PARQUET, WORKBOOK, Format, Needs
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.source import Source, open_source
from bnprep.table.spool import Spool, memory_budget
from bnprep.table.table import Table

_OTHER_ARCHIVES = (b"\xfd7zXZ", b"7z\xbc\xaf")


def read_table(
    path: str,
    options: ReadOptions,
    runtime: Runtime,
    most_cells: bool = True,
    from_bnprep: bool = False,
    replaced: Callable[[Table], Collection[str]] | None = None,
) -> Table:
    """Read all of the input before returning, so that no output starts on a table that proves bad.

    `most_cells` and `replaced` are the hints of `Needs`. With `replaced`, the table lasts only until `runtime.cleanup`.
    """
    with ExitStack() as until_read:
        source = (runtime.cleanup if replaced else until_read).enter_context(open_source(path, from_bnprep))
        return read_source(source, options, runtime, Needs(most_cells, replaced))


def read_source(source: Source, options: ReadOptions, runtime: Runtime, needs: Needs = Needs()) -> Table:  # noqa: B008
    try:
        file_format = _recognise(source)
        table = file_format.load_reader()(source, options, Spool(memory_budget()), runtime, needs)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = str(error).splitlines()[0][:200].rstrip(".")
        raise DataError(f"cannot read {source.label}, which may be damaged or cut short: {cause}.") from error
    if options.sheet is not None and file_format is not WORKBOOK:
        runtime.warn(f"--sheet has no effect, since {source.label} is not a workbook.")
    table.origin.setdefault("format", file_format.name)  # the text reader has already said CSV or TSV
    table.origin["source"] = "stdin" if source.path == "-" else os.path.basename(os.path.normpath(source.path))
    return fold_companions(table)


def _recognise(source: Source) -> Format:
    """Go by the content, since a pipe has no extension and an extension may lie."""
    if source.is_folder:
        return PARQUET
    first_bytes = source.first_bytes()
    for file_format in FORMATS:
        if file_format.signature and re.match(file_format.signature, first_bytes):
            return file_format
    if first_bytes.startswith(_OTHER_ARCHIVES):
        raise DataError(f"{source.label} is compressed with xz or 7-Zip; unpack it, or use gzip, zstd or bzip2.")
    return CSV

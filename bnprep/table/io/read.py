"""The one reader: any supported format, from a path or a pipe."""

import os

import pyarrow as pa

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.cells import markers_of
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read_arrow import from_batches, ipc_batches, parquet_batches
from bnprep.table.io.read_text import read_text
from bnprep.table.io.source import open_source
from bnprep.table.spool import Spool, memory_budget
from bnprep.table.table import Table


def read_table(path: str, options: ReadOptions, runtime: Runtime, eager: bool = True) -> Table:
    """Read all of the input before returning, so that no output starts on a table that proves bad.

    `eager` says that the step will look at most columns' cells.
    """
    spool = Spool(memory_budget())
    with open_source(path) as source:
        try:
            kind = source.format()
            if kind == "text":
                table = read_text(source, options, spool, runtime, eager)
            else:
                schema, batches = parquet_batches(source) if kind == "parquet" else ipc_batches(source)
                table = from_batches(schema, batches, markers_of(options.na), spool, source.label)
                table.origin["format"] = kind
        except (pa.ArrowException, OSError) as error:
            cause = str(error).splitlines()[0][:200].rstrip(".")
            raise DataError(f"cannot read {source.label}, which may be damaged or cut short: {cause}.") from error
    table.origin["source"] = "stdin" if path == "-" else os.path.basename(os.path.normpath(path))
    return table

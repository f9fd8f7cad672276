"""Arrow IPC, in its file form (Feather) and its stream form."""

from collections.abc import Iterable
from typing import BinaryIO

import pyarrow as pa

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.cells import markers_of
from bnprep.table.io.formats import Needs, WriteOptions
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read_arrow import from_batches
from bnprep.table.io.source import Source
from bnprep.table.io.write_arrow import to_batches
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_START_OF_FILE = b"ARROW1"
_END_OF_STREAM = b"\xff" * 4 + bytes(4)


def read(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs) -> Table:
    is_file = source.first_bytes().startswith(_START_OF_FILE)
    schema, batches = _open_file(source) if is_file else _open_stream(source)
    return from_batches(schema, batches, markers_of(options.na), spool, source.label)


def write(table: Table, stream: BinaryIO, options: WriteOptions, runtime: Runtime) -> None:
    schema, batches = to_batches(table, runtime)
    writer = (pa.ipc.new_file if stream.seekable() else pa.ipc.new_stream)(stream, schema)
    for batch in batches:
        writer.write_batch(batch)
    writer.close()


def _open_file(source: Source) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    file = pa.ipc.open_file(source.open())
    return file.schema, map(file.get_batch, range(file.num_record_batches))


def _open_stream(source: Source) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    with source.open() as stream:
        stream.seek(max(0, stream.size() - len(_END_OF_STREAM)))
        # Arrow itself accepts a stream that stops between two batches.
        if stream.read() != _END_OF_STREAM:
            raise DataError(f"{source.label} is an incomplete Arrow stream: its writer may have failed.")
    reader = pa.ipc.open_stream(source.open())
    return reader.schema, reader

"""Parquet: one file, or a folder of part files."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.cells import markers_of
from bnprep.table.io.formats import Needs, WriteOptions
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.parquet_folder import read_folder
from bnprep.table.io.read_arrow import from_batches, rows_per_batch
from bnprep.table.io.source import Source
from bnprep.table.io.write_arrow import to_batches
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 1 << 18, 64 << 20
# Spark's old timestamps overflow as nanoseconds, on dates such as 9999-12-31.
_READING = {"coerce_int96_timestamp_unit": "us", "page_checksum_verification": True}


def read(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs) -> Table:
    if source.is_folder:
        return read_folder(source, markers_of(options.na), spool, _READING)
    file = pyarrow.parquet.ParquetFile(source.open(), pre_buffer=False, buffer_size=1 << 20, **_READING)
    batches = file.iter_batches(rows_per_batch(file.schema_arrow))
    return from_batches(file.schema_arrow, batches, markers_of(options.na), spool, source.label)


def write(table: Table, stream: BinaryIO, options: WriteOptions, runtime: Runtime) -> None:
    schema, batches = to_batches(table, runtime)
    # Measurements rarely repeat, so building a dictionary for them is wasted time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    try:
        writer = pyarrow.parquet.ParquetWriter(stream, schema, use_dictionary=repeating, write_batch_size=1 << 14)
    except pa.ArrowNotImplementedError as error:
        raise DataError(f"Parquet cannot hold a type in this table, so write Arrow or CSV: {error}") from error
    try:
        group: list[pa.RecordBatch] = []
        for number, batch in enumerate(batches, 1):
            group.append(batch)
            size = sum(part.get_total_buffer_size() for part in group)
            if sum(map(len, group)) >= _ROW_GROUP_ROWS or size >= _ROW_GROUP_BYTES or number == len(table.batches):
                writer.write_table(pa.Table.from_batches(group))
                group = []
    except BaseException:
        # Closing would add the footer that makes a part of the table look whole.
        writer.is_open = False
        raise
    writer.close()

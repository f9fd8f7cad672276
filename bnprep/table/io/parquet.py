"""Parquet: one file, or a folder of part files."""

import re
from collections.abc import Iterable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.cells import markers_of
from bnprep.table.io.formats import WriteOptions
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read_arrow import from_batches, rows_per_batch
from bnprep.table.io.source import Source
from bnprep.table.io.write_arrow import to_batches
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 1 << 18, 64 << 20


def read(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, eager: bool) -> Table:
    schema, batches = _open_folder(source) if source.is_folder else _open_file(source)
    return from_batches(schema, batches, markers_of(options.na), spool, source.label)


def write(table: Table, stream: BinaryIO, options: WriteOptions, runtime: Runtime) -> None:
    schema, batches = to_batches(table, runtime)
    # Measurements rarely repeat, so building a dictionary for them is wasted time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    writer = pyarrow.parquet.ParquetWriter(stream, schema, use_dictionary=repeating)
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


def _open_file(source: Source) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    file = pyarrow.parquet.ParquetFile(source.open(), pre_buffer=False, buffer_size=1 << 20)
    return file.schema_arrow, file.iter_batches(rows_per_batch(file.schema_arrow))


def _open_folder(source: Source) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    from pyarrow.dataset import dataset

    folder = dataset(source.content, partitioning="hive")
    if not folder.files:
        raise DataError(f"{source.label} is a directory with no Parquet files in it.")
    # Padding the numbers puts part-2 before part-10.
    files = sorted(folder.files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path))
    # A column that is all null in one part takes its type from the others.
    schemas = [folder.schema, *(part.physical_schema for part in folder.get_fragments())]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    parts = dataset(files, schema, partitioning="hive", partition_base_dir=source.content)
    return schema, parts.to_batches(batch_size=rows_per_batch(schema), batch_readahead=1, fragment_readahead=1)

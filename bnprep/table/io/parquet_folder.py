"""A folder of Parquet parts, whose subfolders may hold columns too, as in Hive's `year=2024/part-0.parquet`."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
lazy from pyarrow import dataset

from bnprep.errors import DataError
from bnprep.table.cells import Markers
from bnprep.table.io.read_arrow import from_batches, rows_per_batch
from bnprep.table.io.source import Source
from bnprep.table.names import clean
from bnprep.table.spool import Spool
from bnprep.table.table import Table

# These keep deleted and superseded rows in their Parquet files. Only their logs say which rows count.
_LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi", "metadata/*.metadata.json*": "an Iceberg"}


def read_folder(source: Source, markers: Markers, spool: Spool, reading: dict[str, Any]) -> Table:

    root = os.path.realpath(source.content)
    _refuse_logged_tables(Path(root), source.label)
    parquet = dataset.ParquetFileFormat(**reading)
    found = dataset.dataset(root, format=parquet)
    if not found.files:
        raise DataError(f"{source.label} is a directory with no Parquet files in it.")
    # Padding the numbers puts part-2 before part-10.
    files = sorted(found.files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path))
    # A column that is all null in one part takes its type from the others.
    stored = pa.unify_schemas([part.physical_schema for part in found.get_fragments()], promote_options="permissive")
    # polars writes a folder's column into the parts as well, with its type.
    keys = pa.schema([(name, pa.string()) for name in _folder_columns(root, files) if name not in stored.names])
    schema = pa.schema([*stored, *keys], stored.metadata)
    hive = dataset.partitioning(keys, flavor="hive") if keys else None
    parts = dataset.dataset(files, schema, parquet, partitioning=hive, partition_base_dir=root)
    batches = parts.to_batches(batch_size=rows_per_batch(schema), batch_readahead=1, fragment_readahead=1)
    table = from_batches(schema, batches, markers, spool, source.label)
    for name in keys.names:
        table[clean(name)].untyped = True  # a folder's name is text, like a cell of a CSV file
    return table


def _folder_columns(root: str, files: list[str]) -> list[str]:
    folders = (name for path in files for name in Path(path).relative_to(root).parts[:-1])
    return list(dict.fromkeys(unquote(name.partition("=")[0]) for name in folders if "=" in name))


def _refuse_logged_tables(root: Path, label: str) -> None:
    """Look below the folder, and above it if it is only a partition of a table or Iceberg's `data`."""
    folders = [Path(folder) for folder, _, _ in os.walk(root)]
    while "=" in root.name or root.name == "data":
        root = root.parent
        folders.append(root)
    for folder in folders:
        for log, kind in _LOGS.items():
            if any(folder.glob(log)):
                raise DataError(
                    f"{label} holds files of {kind} table, which may include deleted and superseded rows. "
                    "Export the table as plain Parquet."
                )

"""Reading a file of SPSS, Stata or SAS."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, listed
from bnprep.runtime import Runtime
from bnprep.table import arrow
from bnprep.table.cells import Markers, markers_of
from bnprep.table.column import Column
from bnprep.table.io.formats import Needs
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read_arrow import from_batches
from bnprep.table.io.source import Source
from bnprep.table.io.statistical import dates, labels, parse
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_RECORD_BYTES = 80  # a SAS transport file is made of such records
_MEMBER_RECORD = b"HEADER RECORD*******MEMB"


def _read(
    function: str, package: dates.Package, source: Source, options: ReadOptions, spool: Spool, *_: object
) -> Table:
    schema, table = _parse(function, source, options.encoding, spool)
    columns, with_codes = [], []
    for field, column in zip(schema, table.columns):
        note = json.loads(field.metadata[parse.NOTE])
        column.description = note["description"].strip()
        value_labels = labels.meaningful(dict(note["labels"]))
        typed = dates.as_dates(column, package, note["format"])
        if typed is None:
            typed = labels.as_categories(column, value_labels)
        if typed is None:
            typed = _narrowed(column)
            if labels.any_used(column, value_labels):
                with_codes.append(column.name)
        columns.append(typed.with_chunks(typed.chunks, markers=markers_of(options.na)))
    if with_codes:
        table.origin["assumed"].append(f"kept the labelled codes in {listed(with_codes)} as numbers")
    return table.with_columns(columns)


read_sav = partial(_read, "read_sav", dates.SPSS)
read_por = partial(_read, "read_por", dates.SPSS)
read_dta = partial(_read, "read_dta", dates.STATA)
read_sas7bdat = partial(_read, "read_sas7bdat", dates.SAS)


def read_xpt(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs) -> Table:
    """The format has no count of rows, so the parser would miss a cut, and take a second table for more rows."""
    with source.open() as stream:
        if stream.size() % _RECORD_BYTES:
            raise DataError(f"{source.label} is cut short: it ends in the middle of a record.")
        blocks = iter(partial(stream.read, _RECORD_BYTES << 16), b"")
        tables = sum(block.count(_MEMBER_RECORD) for block in blocks)
    if tables > 1:
        raise DataError(f"{source.label} holds {tables} tables; export the one that you want by itself.")
    return _read("read_xport", dates.SAS, source, options, spool)


def _parse(function: str, source: Source, encoding: str, spool: Spool) -> tuple[pa.Schema, Table]:
    """The file's values as they are stored, from `parse.py` in another process."""
    is_file = isinstance(source.content, str)
    # Most files state their encoding, so only a choice other than the default overrides it.
    arguments = [function, os.path.abspath(source.content) if is_file else "-", "" if encoding == "utf-8" else encoding]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            [sys.executable, "-P", parse.__file__, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        ) as parser,
    ):
        assert parser.stdin and parser.stdout
        parsed = None
        try:
            # A parser that fails leaves its pipes broken, and its exit code tells us so.
            with suppress(pa.ArrowException, OSError):
                with parser.stdin:
                    parser.stdin.write(b"" if isinstance(source.content, str) else source.content)
                stream = pa.ipc.open_stream(parser.stdout)
                parsed = stream.schema, from_batches(stream.schema, stream, Markers(), spool, source.label)
            parser.stdout.close()
            parser.wait()
        finally:
            parser.kill()
        if parsed is None or parser.returncode:
            complaints.seek(0)
            raise _unreadable(source, complaints.read().decode(errors="replace") if parser.returncode == 1 else "")
    return parsed


def _unreadable(source: Source, complaints: str) -> DataError:
    cause = complaints.strip().rpartition("\n")[2][:200].rstrip(".") or "the parser crashed"
    if "encod" in cause or "codec" in cause:
        return DataError(f"cannot read the text in {source.label}; say how it is encoded, such as --encoding cp1252.")
    return DataError(f"cannot read {source.label}, which may be damaged or cut short: {cause}.")


def _narrowed(column: Column) -> Column:
    """The column as integers if it holds whole numbers, which these formats store as doubles."""
    if not arrow.is_number(column.type) or not column.is_whole:
        return column
    if any((np.abs(column.numbers(batch)) >= 2**63).any() for batch in column.batches):
        return column

    def chunk(batch: int) -> pa.Array:
        return arrow.cast(column.chunks[batch](), pa.int64(), safe=False)

    return column.with_chunks([partial(chunk, batch) for batch in column.batches], type=pa.int64())

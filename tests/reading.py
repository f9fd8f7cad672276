"""Reading a table within the test's own process, which is far quicker than running a command."""

from pathlib import Path
from typing import NamedTuple

import pytest
from support import ROOT

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.table import Table

FAULTS = ROOT / "tests/faults"


class Read(NamedTuple):
    table: Table
    names: list
    rows: list
    assumed: str
    warnings: str


def read(content, **options):
    """`content` is a path, or what a file holds."""
    if not isinstance(content, Path):
        Path("input").write_bytes(content.encode() if isinstance(content, str) else content)
    runtime = Runtime(1)
    table = read_table(str(content) if isinstance(content, Path) else "input", ReadOptions(**options), runtime)
    columns = [
        [cell or "" for batch in column.batches for cell in column.text(batch).to_pylist()] for column in table.columns
    ]
    names, assumed = [column.name for column in table.columns], "; ".join(table.origin["assumed"])
    return Read(table, names, list(map(list, zip(*columns))), assumed, " ".join(runtime.warnings))


def refusal(content, **options):
    with pytest.raises(DataError) as caught:
        read(content, **options)
    return str(caught.value)


def cells(text):
    """Rows written as `a|b / c|d`."""
    return [row.split("|") for row in text.split(" / ")]

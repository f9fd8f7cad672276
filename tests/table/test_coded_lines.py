"""Neighbouring columns of categories are spelled together when text is written. The csv module is the oracle."""

import csv
import io
import random

import pyarrow as pa
import pytest

from bnprep.runtime import Runtime
from bnprep.table.io.formats import WriteOptions
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.io.text import write

LEVELS = ["a", "(1,2]", 'say "b"', None, "two\nlines", "é", *map(str, range(20))]


@pytest.mark.parametrize("sizes", [[2, 2], [3, 1, 4], [2] * 11, [6, 5, 4, 3, 2], [16, 16, 16], [26, 2, 26]], ids=str)
@pytest.mark.parametrize("rows", [10, 5000])
def test_categories_are_written_as_the_csv_module_writes_them(sizes, rows, monkeypatch):
    monkeypatch.setattr(write, "_WRITE_BYTES", 1000)
    generator = random.Random(0)
    columns = {f"c{place}": generator.choices(LEVELS[:size], k=rows) for place, size in enumerate(sizes)}
    columns["c0"] = [cell or "first" for cell in columns["c0"]]  # a row of bare separators has a rule of its own
    table = from_arrow(pa.table({name: pa.array(cells).dictionary_encode() for name, cells in columns.items()}))
    written, expected = io.BytesIO(), io.StringIO()
    write.write_csv(table, written, WriteOptions(None, None), Runtime(1))
    csv.writer(expected, lineterminator="\n").writerows([list(columns), *zip(*columns.values())])
    assert written.getvalue().decode() == expected.getvalue()

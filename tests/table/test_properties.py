import contextlib
import io
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bnprep.commands.filter_values.options import Options
from bnprep.commands.filter_values.step import FilterValues
from bnprep.errors import BnprepError
from bnprep.runtime import Runtime
from bnprep.table.cells import OBSERVED
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.io.write import choose_format, write_table
from bnprep.table.levels import canonical

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
words = st.text("ab,;\t|\"'\n\r #*é€", max_size=5).map("w{}w".format)
cell_kinds = st.sampled_from(
    [
        words,
        st.floats(allow_nan=False).map(repr),
        st.integers(-(10**12), 10**12).map(str),
        st.sampled_from(["007", "07"]),
    ]
)


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 8))
    names = draw(st.lists(words.map("n{}".format), min_size=1, max_size=4, unique=True))
    gaps = st.sampled_from([None, "*"])
    return {name: draw(st.lists(draw(cell_kinds) | gaps, min_size=rows, max_size=rows)) for name in names}


def meaning(table):
    def cells(column):
        numeric = column.verdict.holds_numbers
        for batch in column.batches:
            for state, number, text in zip(column.states(batch), column.numbers(batch), column.text(batch).to_pylist()):
                yield (state, None) if state != OBSERVED else (state, number if numeric else canonical(text))

    return {column.name: list(cells(column)) for column in table.columns}


def through(table, path):
    stream = io.BytesIO()
    write_table(table, stream, choose_format(path, None), None, Runtime())
    Path(path).write_bytes(stream.getvalue())
    # Some of these cells hold what looks like several rows.
    return read_table(path, ReadOptions(quotes="fields"), Runtime())


@pytest.mark.parametrize("path", ["t.csv", "t.tsv", "t.csv.gz", "t.tsv.zst", "t.parquet", "t.arrow"])
@in_one_folder
@given(columns=tables())
def test_any_table_survives_every_format(path, columns):
    table = from_arrow(pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()}))
    assert meaning(through(through(table, "first.csv"), path)) == meaning(table)


pieces = [*'ab1,,;\t"\n\n\r *.-0é\0', "NA", "1,5", "1e9", "sep=", "PAR1", "\ufeff", "inf"]


@settings(in_one_folder, max_examples=600)
@given(st.lists(st.sampled_from(pieces), max_size=30).map(lambda parts: "".join(parts).encode()) | st.binary())
def test_any_bytes_give_a_whole_table_or_a_message(content):
    Path("in.csv").write_bytes(content)
    with contextlib.suppress(BnprepError):
        table = read_table("in.csv", ReadOptions(), Runtime())
        assert table.columns and all(len(cells) == table.rows for cells in meaning(table).values())


tokens = [
    *"xw:,()'\"`*<>=!",
    " ",
    "if ",
    " and ",
    " or ",
    "not ",
    " in ",
    " is ",
    "missing",
    "1",
    "..",
    "x: if ",
    "x: ",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(tokens), max_size=12).map("".join) | st.text())
def test_any_rule_runs_or_gives_a_message(text):
    table = from_arrow(pa.table({"x": [1, None, 3], "w": ["a", "*", "b"]}))
    with contextlib.suppress(BnprepError):
        for rule in (f"x: if {text}", text):
            with contextlib.suppress(BnprepError):
                result = FilterValues(Runtime()).run(table, Options(missing=rule))
                assert result.details()["columns"]["w"]["filtered"] == 1

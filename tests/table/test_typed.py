"""Parquet and Arrow, as other tools write and read them."""

import datetime
import decimal
import io
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import csv_of, report, run

TYPED = pa.table(
    {
        "kind": pa.array(["b", "a", None, "b"]).dictionary_encode(),
        "count": pa.array([1, None, 3, 4], pa.int16()),
        "ratio": [0.5, float("nan"), None, 2.0],
        "single": pa.array([0.1, 0.2, 0.3, 0.4], pa.float32()),
        "price": [decimal.Decimal(text) for text in ("1.10", "2.20", "3.30", "4.40")],
        "when": [datetime.datetime(2024, 1, day) for day in (1, 2, 3, 4)],
        "tags": [[1], [], None, [2, 3]],
        "point": [{"x": n} for n in range(4)],
        "flag": [True, False, None, True],
    }
)
WRITERS = {
    "pyarrow": lambda path: pq.write_table(TYPED, path, row_group_size=2),
    "pandas": lambda path: TYPED.to_pandas(types_mapper={pa.int16(): pd.Int16Dtype()}.get).to_parquet(path),
    "polars": lambda path: polars.from_arrow(TYPED).write_parquet(path),
    "duckdb": lambda path: duckdb.from_arrow(TYPED).write_parquet(path),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_types_survive_and_are_understood(writer):
    WRITERS[writer]("in.parquet")
    run("filter-values", "in.parquet", "--missing", "single: 0.1", "-o", "out.parquet", "--report", "r.json")
    before, after = pq.read_table("in.parquet"), pq.read_table("out.parquet")
    assert after.schema.types == before.schema.types
    assert after.drop(["single", "ratio"]).to_pylist() == before.drop(["single", "ratio"]).to_pylist()
    missing = {name: entry["missing"] for name, entry in report("r.json")["columns"].items()}
    assert missing == dict(zip(TYPED.column_names, [1, 1, 2, 1, 0, 0, 1, 0, 1]))
    text = run("discretize", "in.parquet", "--bins", 2).columns
    assert text["price"] == ["[1.1,2.75]"] * 2 + ["(2.75,4.4]"] * 2
    assert text["single"][0] == "[0.1,0.25]" and text["tags"][3] == "[2, 3]" and text["ratio"][1] == ""


def test_polars_arrow_file_with_string_views():
    polars.DataFrame({"a": ["x", "y", "z"], "b": [1, 2, None]}).write_ipc("in.arrow")
    result = run("filter-values", "in.arrow", "--filtered", "a: x", "--on-missing", "drop")
    assert result.columns == {"a": ["*", "y"], "b": ["1", "2"]}


def test_stored_index_is_no_variable_and_comes_back():
    frame = pd.DataFrame({"x": pd.array([1, 2, 3, 4, None], "Int64")}, pd.Index([9, 3, 7, 1, 5], name="person"))
    frame.to_parquet("in.parquet")
    run("discretize", "in.parquet", "-o", "out.parquet")
    result = pd.read_parquet("out.parquet")
    assert result.index.equals(frame.index) and result.x.cat.ordered


def test_directory_of_parts():
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for number in range(12):
        pq.write_table(pa.table({"n": [number], "note": ["x" if number else None]}), f"parts/part-{number}.parquet")
    assert run("filter-values", "parts").columns == {
        "n": [str(n) for n in range(12)],
        "note": [""] + ["x"] * 11,
    }


def test_filtered_numbers_get_a_companion_that_folds_back():
    content = "x,word\n1,a\n*,*\n,b\n"
    run("filter-values", "-o", "t.parquet", stdin=content)
    stored = pq.read_table("t.parquet")
    assert stored.to_pydict() == {
        "x": [1, None, None],
        "x__filtered": [False, True, False],
        "word": ["a", "*", "b"],
    }
    assert stored["x"].type == pa.int64()
    assert run("filter-values", "t.parquet").out == content


def test_bins_are_ordered_dictionaries_with_every_level():
    data = run("discretize", "--method", "interval", "--to", "parquet", stdin=csv_of(x=[0, 1, 2, 30, "*", "NA"])).data
    column = pd.read_parquet(io.BytesIO(data)).x
    assert column.cat.ordered and list(column.cat.categories) == ["[0,10]", "(10,20]", "(20,30]", "*"]
    assert column.isna().tolist() == [False] * 5 + [True]


def test_bins_from_csv_are_ordered_by_their_bounds():
    run("filter-values", "--report", "r.json", stdin=csv_of(x=["(10,1e+06]", "(2,10]", "[-5,2]"] * 2))
    assert report("r.json")["input"]["levels"]["x"] == ["[-5,2]", "(2,10]", "(10,1e+06]"]


def test_na_stays_apart_from_empty_cells_only_where_they_may_differ():
    run("filter-values", "-o", "both.parquet", stdin="pool,n\nNA,1\n,2\nGd,3\n")
    assert run("filter-values", "both.parquet", "--filtered", "pool: NA").columns["pool"] == ["*", "", "Gd"]
    run("filter-values", "-o", "one.parquet", stdin="pool,n\nNA,1\nGd,NA\n")
    assert pq.read_table("one.parquet").to_pydict() == {"pool": [None, "Gd"], "n": [1, None]}


def test_dictionaries_that_change_between_row_groups_fit_an_arrow_file():
    words = np.repeat(["a", "b", "c"], 100_000)
    with pq.ParquetWriter("in.parquet", pa.schema({"w": pa.dictionary(pa.int32(), pa.string())})) as writer:
        for part in np.split(words, 3):
            writer.write_table(pa.table({"w": pa.array(part).dictionary_encode()}))
    run("filter-values", "in.parquet", "-o", "out.arrow")
    assert pa.ipc.open_file("out.arrow").read_all()["w"].to_pylist() == words.tolist()


@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_piped_in_whole_or_cut_short(form):
    data = run("filter-values", "--to", form, stdin="a,b\n1,x\n2,y\n").data
    assert run("filter-values", stdin=data).out == "a,b\n1,x\n2,y\n"
    assert "stdin" in run("filter-values", stdin=data[:-8], code=1).err


def test_nanoseconds_inside_nested_values_are_written_in_full():
    stamp, fine = pa.timestamp("ns"), 1_700_000_000_123_456_789
    nested = {
        "list": pa.array([[fine, None, 0], None], pa.list_(stamp)),
        "struct": pa.array([{"n": 1, "wait": 1001}, None], pa.struct({"n": pa.int8(), "wait": pa.duration("ns")})),
        "map": pa.array([[("k", [fine])], []], pa.map_(pa.string(), pa.list_(stamp))),
    }
    pq.write_table(pa.table({"x": [1, 2], **nested}), "in.parquet")
    assert run("filter-values", "in.parquet").columns == {
        "x": ["1", "2"],
        "list": ['["2023-11-14 22:13:20.123456789", null, "1970-01-01 00:00:00"]', ""],
        "struct": ['{"n": 1, "wait": "1001 ns"}', ""],
        "map": ['[["k", ["2023-11-14 22:13:20.123456789"]]]', "[]"],
    }

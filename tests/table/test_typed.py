"""Parquet and Arrow, as other tools write and read them."""

import datetime
import decimal
import io
import os
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import columns_of, csv_of, report, run

from bnprep.table.io import read_arrow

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


def stored(path):
    return pq.read_table(path) if path.endswith(".parquet") else pa.ipc.open_file(path).read_all()


def save_arrow(table, path):
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


@pytest.mark.parametrize("flags", [[], ["--numeric", "*"]])
def test_long_whole_numbers_keep_their_digits(flags):
    long = {
        "negative": ["-1234567890123456789", "-1234567890123456788", "5"],
        "signed": ["+9007199254740993", "9007199254740992", "1"],
        "mixed": ["1.5", "-9007199254740993.0", "2"],
        "huge": ["123456789012345678901234567890", "1", "2"],
    }
    run("filter-values", *flags, "-o", "t.parquet", stdin=csv_of(**long, mass=["1e22", "6.02e23", "inf"]))
    assert stored("t.parquet").to_pydict() == long | {"mass": [1e22, 6.02e23, float("inf")]}


def test_a_rule_tells_long_negative_numbers_apart():
    numbers = ["-1234567890123456789", "-1234567890123456788"]
    assert run("filter-values", "--missing", f"n: {numbers[0]}", stdin=csv_of(n=numbers)).columns["n"] == [
        "",
        numbers[1],
    ]


def test_folder_names_are_read_as_written():
    folders = ["zip=02134/year=2023", "zip=2134/year=2024", "zip=__HIVE_DEFAULT_PARTITION__/year=2024"]
    for number, folder in enumerate(folders):
        Path("a=b/parts", folder, "to%2Fwn=S%C3%A3o%20P").mkdir(parents=True)
        pq.write_table(pa.table({"n": [number]}), f"a=b/parts/{folder}/to%2Fwn=S%C3%A3o%20P/part.parquet")
    run("filter-values", "a=b/parts/", "-o", "t.parquet")
    assert stored("t.parquet").sort_by("n").to_pydict() == {
        "n": [0, 1, 2],
        "zip": ["02134", "2134", None],
        "year": [2023, 2024, 2024],
        "to/wn": ["São P"] * 3,
    }


@pytest.mark.parametrize("key", ["number", "word", "day", "flag", "level"])
def test_folders_from_polars(key):
    frame = polars.DataFrame(
        {
            "row": [1, 2, 3],
            "number": [7, None, 9],
            "word": ["02134", "2134", "a b"],
            "day": [datetime.date(2024, 1, day) for day in (1, 2, 2)],
            "flag": [True, False, True],
            "level": polars.Series(["lo", "hi", "lo"], dtype=polars.Enum(["lo", "hi"])),
        }
    )
    frame.write_parquet("parts", partition_by=key)
    run("filter-values", "parts", "-o", "t.parquet")
    assert stored("t.parquet").sort_by("row").to_pylist() == frame.to_dicts()


@pytest.mark.parametrize("output", ["t.parquet", "t.arrow"])
def test_parts_whose_categories_outgrow_their_indices(output):
    Path("parts").mkdir()
    words = [f"w{number}" for number in range(180)]
    for part in range(3):
        pd.DataFrame({"w": pd.Categorical(words[60 * part :][:60])}).to_parquet(f"parts/{part}.parquet")
    run("filter-values", "parts", "-o", output)
    assert stored(output).to_pandas().w.tolist() == words


def test_copies_of_the_schema_are_dropped_and_other_notes_kept():
    notes = {
        "org.apache.spark.sql.parquet.row.metadata": '{"type":"struct","fields":[{"name":"x","type":"double"}]}',
        "parquet.avro.schema": '{"fields":[{"name":"x","type":"double"}]}',
        "r": "A\n3\n262153\n1\nx\n254\n",
        "pandas": "not JSON",
        "source": "wave 2, where x is in cm",
    }
    pq.write_table(pa.table({"x": [0.5, 1.5, 2.5, 4]}, metadata=notes), "in.parquet")
    run("discretize", "in.parquet", "-o", "t.parquet")
    assert set(pq.read_metadata("t.parquet").metadata) == {b"source", b"ARROW:schema"}


def test_old_spark_timestamps_do_not_overflow():
    ends = pa.table({"until": [datetime.datetime(9999, 12, 31)], "n": [1]})
    pq.write_table(ends, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert run("filter-values", "in.parquet").columns["until"][0].startswith("9999-12-31 00:00:00")


def test_periods_are_dates_and_come_back_as_periods():
    lengths = ["Y", "Y-JUN", "Q", "Q-NOV", "M", "2M", "W", "W-WED", "D", "h", "min", "s", "ns"]
    moments = pd.to_datetime(["2024-01-17 10:11:12", "1961-08-05 00:00:01", None, "2030-12-31 23:59:59"])
    frame = pd.DataFrame({length: moments.to_period(length) for length in lengths}).assign(x=[0.5, 1.5, 2.5, 4])
    frame.to_parquet("in.parquet")
    text = run("discretize", "in.parquet", env=os.environ | {"BNPREP_MEMORY_MB": "0"}).columns
    for length in lengths:
        assert pd.to_datetime(text[length]).tolist() == frame[length].dt.start_time.tolist(), length
    run("discretize", "in.parquet", "-o", "t.parquet", "--report", "r.json")
    pd.testing.assert_frame_equal(pd.read_parquet("t.parquet")[lengths], frame[lengths])
    assert list(report("r.json")["columns"]) == ["x"]


@pytest.mark.parametrize("save", ["to_parquet", "to_csv"])
def test_a_companion_is_folded_in_only_where_it_is_one(save):
    frame = pd.DataFrame({"signal": [1.5, 2.5, None], "hours": [1.5, None, None], "note": [None, None, "x"]})
    frame = frame.assign(signal__filtered=[True, False, True], hours__filtered=[False, True, False])
    getattr(frame.assign(note__filtered=["true", "maybe", "false"]), save)("in", index=False)
    result = run("filter-values", "in").columns
    assert list(result) == ["signal", "hours", "note", "signal__filtered", "note__filtered"]
    assert result["signal"] == ["1.5", "2.5", ""] and result["hours"] == ["1.5", "*", ""]


@pytest.mark.parametrize("output", ["t.parquet", "t.arrow", "t.csv"])
def test_views_runs_and_nested_times(output):
    frame = polars.DataFrame(
        {
            "level": polars.Series(["hi", "lo", None, "hi"], dtype=polars.Enum(["lo", "hi"])),
            "tags": [["a", "long enough to be out of line"], [], None, ["b"]],
            "pair": polars.Series([["a", "b"]] * 4, dtype=polars.Array(polars.String, 2)),
            "point": [{"name": "p", "raw": b"\1"}] * 4,
            "times": polars.Series([[1000]] * 4, dtype=polars.List(polars.Datetime("ns"))),
            "x": [1, 2, 3, None],
        }
    )
    frame.write_ipc("polars.arrow")
    runs = pa.RunEndEncodedArray.from_arrays([2, 3, 4], pa.array(["r", None, "s"], pa.string_view()))
    table = stored("polars.arrow").append_column("runs", runs)
    save_arrow(table, "in.arrow")
    run("filter-values", "in.arrow", "--missing", "level: lo", "--on-missing", "drop", "-c", "x,level", "-o", output)
    if output == "t.csv":
        text = columns_of(Path(output).read_text())
        assert text["runs"] == ["r"] and text["tags"] == ['["a", "long enough to be out of line"]']
    else:
        assert stored(output).to_pylist() == table.to_pylist()[:1]


def test_a_rule_blanks_cells_of_rare_types():
    either = pa.UnionArray.from_sparse(pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])])
    save_arrow(pa.table({"x": [1, 2], "either": either, "note": pa.array(["{}", "[]"], pa.json_())}), "in.arrow")
    result = run("filter-values", "in.arrow", "--missing", "either,note: if x == 1").columns
    assert result == {"x": ["1", "2"], "either": ["", "b"], "note": ["", "[]"]}


def test_a_bulky_batch_is_split(monkeypatch):
    monkeypatch.setattr(read_arrow, "_BATCH_BYTES", 1000)
    notes = ["x" * size for size in (400, 400, 400, 5000, 1, 1)]
    kinds = pa.array(notes).dictionary_encode()
    table = read_arrow.from_arrow(pa.table({"note": pa.array(notes, pa.string_view()), "kind": kinds}))
    chunks = [chunk() for chunk in table["note"].chunks]
    assert pa.chunked_array(chunks).to_pylist() == notes
    assert all(len(chunk) == 1 or chunk.get_total_buffer_size() <= 1100 for chunk in chunks) and len(chunks) < 6


@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_roles_and_descriptions_travel(form):
    fields = [
        pa.field("code", pa.int64(), metadata={"bnprep.role": "categorical"}),
        pa.field("size", pa.int64(), metadata={"bnprep.role": "not yet invented", "bnprep.description": "Größe"}),
        pa.field("case", pa.int64()),
    ]
    pq.write_table(pa.table([range(40)] * 3, schema=pa.schema(fields)), "in.parquet")
    marked = run("filter-values", "in.parquet", "--categorical", "case", "--missing", "size: 3", "--to", form).data
    run("discretize", "-o", f"t.{form}", "--report", "r.json", stdin=marked)
    assert list(report("r.json")["columns"]) == ["size"]
    assert report("r.json")["input"]["descriptions"] == {"size": "Größe"}
    written = [field.metadata for field in stored(f"t.{form}").schema]
    assert [metadata.get(b"bnprep.role") for metadata in written] == [b"categorical", None, b"categorical"]
    assert written[1][b"bnprep.description"] == "Größe".encode()


def test_apply_does_not_declare_few_numbers_continuous():
    content = csv_of(x=[0, 1, 9, 1])
    run("filter-values", "--missing", "x: 9", "--report", "r.json", stdin=content)
    run("apply", "-r", "r.json", "-o", "t.parquet", stdin=content)
    assert not stored("t.parquet").field("x").metadata


def test_bins_from_a_csv_pipe_are_ordered_dictionaries():
    bins = ["(10,1e+06]", "missing", "*", "(2,10]", "", "[-5,2]"] * 2
    run("filter-values", "-o", "t.parquet", stdin=csv_of(x=bins, word=["(2,10]", "b"] * 6))
    frame = pd.read_parquet("t.parquet")
    assert frame.x.cat.ordered and list(frame.x.cat.categories) == ["[-5,2]", "(2,10]", "(10,1e+06]", "missing", "*"]
    assert frame.x.astype(object).fillna("").tolist() == bins and frame.word.dtype != "category"


@pytest.mark.parametrize("test", ["b == 1", "b == true", "b != 0", "b != FALSE", "b in (1)"])
def test_a_boolean_matches_the_same_as_a_type_and_as_text(test):
    frame = pd.DataFrame({"b": pd.array([True, False, None]), "x": [1, 2, 3]})
    for content in (frame.to_parquet(), frame.to_csv(index=False)):
        assert run("filter-values", "--filtered", f"x: if {test}", stdin=content).columns["x"] == ["*", "2", "3"]


def test_a_stated_order_and_a_weight_reach_the_next_command():
    Path("study.toml").write_text(
        '[columns]\nfeel = { role = "categorical", order = ["cold", "mild", "hot"] }\nw = { role = "weight" }'
    )
    content = csv_of(feel=["hot", "cold", "mild", "hot"], w=[0.5, 1.5, 2.5, 0.25], x=[0.1, 0.2, 0.3, 0.4])
    marked = run("filter-values", "--study", "study.toml", "--to", "parquet", stdin=content).data
    run("discretize", "--bins", 2, "-o", "t.parquet", stdin=marked)
    frame = pd.read_parquet("t.parquet")
    assert frame.feel.cat.ordered and list(frame.feel.cat.categories) == ["cold", "mild", "hot"]
    assert frame.w.tolist() == [0.5, 1.5, 2.5, 0.25]

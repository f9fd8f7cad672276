"""Files of SPSS, Stata and SAS, written by pyreadstat and by pandas."""

import datetime
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from support import report, run

import bnprep
from bnprep.table.io.statistical import parse

WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "packed.sav": lambda frame, path: pyreadstat.write_sav(frame, path, row_compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "xpt": pyreadstat.write_xport,
    "v5.xpt": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
    "sas7bdat": pyreadstat.write_sas7bdat,
}
PLAIN = pd.DataFrame({"N": [1, 0, None, 1e15], "X": [0.5, None, -2.25, 3], "WORD": ["a b", "", "007", "d"]})


def read(path, **options):
    return bnprep.filter_values(path, **options).table


def labelled(codes, labels, **options):
    pyreadstat.write_sav(pd.DataFrame({"v": codes}), "in.sav", variable_value_labels={"v": labels}, **options)
    return read("in.sav").v


@pytest.mark.parametrize("kind", WRITERS)
def test_recognised_in_a_pipe_and_never_written(kind):
    WRITERS[kind](PLAIN, "in")
    content = Path("in").read_bytes()
    expected = "N,X,WORD\n1,0.5,a b\n0,,\n,-2.25,007\n1000000000000000,3,d\n"
    assert run("filter-values", stdin=content).out == expected
    assert "cannot write" in run("filter-values", "in", "-o", f"out.{kind}", code=2).err
    assert "cut short" in run("filter-values", stdin=content[: len(content) * 9 // 10 - 1], code=1).err


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("rows", [0, 6, 7])
def test_rows_are_parsed_a_few_at_a_time(kind, rows, monkeypatch):
    WRITERS[kind](pd.DataFrame({"A": np.arange(rows) + 0.5}), "in")
    function = {"zsav": "sav", "xpt": "xport"}.get(extension := kind.split(".")[-1], extension)
    monkeypatch.setattr(parse, "_CELLS_AT_ONCE", 3)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(sink := io.BytesIO()))
    parse.write_stream(f"read_{function}", "in", "")
    assert pa.ipc.open_stream(sink.getvalue()).read_all()["A"].to_pylist() == list(np.arange(rows) + 0.5)


def test_labels_are_ordered_by_code_and_declared_codes_are_missing():
    labels = {3: "High", 1: "Low", 2: "Medium", 4: "Top", 9: "Refused", -8: "Lost"}
    column = labelled([3, 1, 9, 1, -8, 5, None], labels, missing_ranges={"v": [9, {"lo": -9, "hi": -1}]})
    assert column.cat.ordered and list(column.cat.categories) == ["Low", "Medium", "High", "Top", "5"]
    assert column.astype(object).fillna("").tolist() == ["High", "Low", "", "Low", "", "5", ""]


@pytest.mark.parametrize(
    ("codes", "labels", "expected"),
    [
        ([1, 2, 3, 4, 5], {1: "Never", 5: "Always"}, ["Never", "2", "3", "4", "Always"]),
        ([1, 2, 3], {1: "Yes", 2: "Other", 3: "Other "}, ["Yes", "Other (2)", "Other (3)"]),
        ([1, 2, 3], {1: "3", 2: "No"}, ["3 (1)", "No", "3"]),
        (["m", "f", "x"], {"f": "Female", "m": "Male"}, ["Male", "Female", "x"]),
        ([0.5, 1.5], {0.5: "Half", 1.5: "More"}, ["Half", "More"]),
    ],
)
def test_every_code_stays_a_category_of_its_own(codes, labels, expected):
    assert labelled(codes, labels).tolist() == expected


@pytest.mark.parametrize(
    ("codes", "labels"),
    [
        ([*range(18, 60), 98, 99], {98: "Unsure", 99: "Refused"}),
        ([0, 1, 1, 2, 3, 99], {0: "None", 99: "Refused"}),
        ([-1] * 50 + [120, 340, 560], {-1: "No job"}),
        ([*range(0, 101, 5)], {0: "Cold", 50: "Neutral", 100: "Warm"}),
        ([18, 19, 20, 89], {18: "18", 19: "19", 20: "20", 89: "89 or older"}),
    ],
)
def test_a_measurement_with_labelled_codes_stays_one(codes, labels):
    column = labelled(codes, labels)
    assert column.dtype == np.int64 and column.tolist() == codes
    assert "'v'" in bnprep.filter_values("in.sav").report["input"]["assumed"][0]


def test_stata_missing_letters_and_single_precision():
    frame = pd.DataFrame({"v": [1, "a", 2, "z"], "age": [30.5, "b", 41.0, 52.0]}, dtype=object)
    labels = {"v": {1: "Yes", 2: "No", "a": "Refused"}, "age": {"b": "Unsure"}}
    letters = {"v": ["a", "z"], "age": ["b"]}
    pyreadstat.write_dta(frame, "in.dta", variable_value_labels=labels, missing_user_values=letters)
    assert run("filter-values", "in.dta").columns == {"v": ["Yes", "", "No", ""], "age": ["30.5", "", "41", "52"]}
    frame = pd.DataFrame({"x": np.float32([0.1, 2.7]), "id": np.float32([123456792, 1])})
    frame.assign(k=pd.Categorical(["b", "a"], ["b", "a"])).to_stata("in.dta", write_index=False)
    assert run("filter-values", "in.dta").out == "x,id,k\n0.1,123456792,b\n2.7,1,a\n"


def test_stata_dates_of_every_length():
    starts = {"td": "2024-03-05", "tw": "2024-01-15", "tm": "1959-11-01", "tq": "2024-10-01", "th": "2024-07-01"}
    frame = pd.DataFrame({unit: pd.to_datetime([day, None]) for unit, day in starts.items()})
    frame["tc"] = pd.to_datetime(["2024-03-05 10:11:12.5", None])
    frame.to_stata("in.dta", write_index=False, convert_dates={unit: unit for unit in frame})
    expected = starts | {"tc": "2024-03-05 10:11:12.500"}
    assert run("filter-values", "in.dta").columns == {unit: [text, ""] for unit, text in expected.items()}


@pytest.mark.parametrize("kind", ["sav", "dta", "xpt", "sas7bdat"])
def test_dates_and_times(kind):
    moment = datetime.datetime(1931, 3, 5, 10, 11, 12)
    values = {"day": moment.date(), "moment": moment, "time": moment.time()}
    WRITERS[kind](pd.DataFrame({name: [value, None] for name, value in values.items()}), "in")
    assert run("filter-values", "in").columns == {name: [str(value), ""] for name, value in values.items()}


def test_a_number_that_is_no_date_is_kept():
    frame = pd.DataFrame({"wait": [30 * 3600, 60], "day": [1e18, 5]})
    pyreadstat.write_sav(frame, "in.sav", variable_format={"wait": "TIME8", "day": "DATE11"})
    assert read("in.sav").to_dict("list") == frame.to_dict("list")


def test_variable_labels_reach_reports_the_page_and_parquet():
    pyreadstat.write_sav(PLAIN, "in.sav", column_labels={"X": "Größe at <birth>"})
    run("discretize", "in.sav", "--bins", 2, "-o", "t.parquet", "--report", "r.json")
    assert report("r.json")["input"]["descriptions"] == {"X": "Größe at <birth>"}
    assert pq.read_schema("t.parquet").field("X").metadata[b"bnprep.description"] == "Größe at <birth>".encode()
    run("show", "r.json", "-o", "page.html")
    assert "Größe at &lt;birth&gt;" in Path("page.html").read_text()


def test_na_names_missing_codes():
    pyreadstat.write_sav(pd.DataFrame({"x": [1, 99]}), "in.sav")
    assert run("filter-values", "in.sav", "--na", "99").columns == {"x": ["1", ""]}


def test_a_transport_file_with_old_text_or_two_tables():
    pyreadstat.write_xport(pd.DataFrame({"town": ["K_ln"]}), "in.xpt", file_format_version=5)
    content = Path("in.xpt").read_bytes()
    latin = content.replace(b"K_ln", b"K\xf6ln")
    assert "--encoding" in run("filter-values", stdin=latin, code=1).err
    for encoding in ("cp1252", "latin-1"):
        assert run("filter-values", "--encoding", encoding, stdin=latin).out == "town\nKöln\n"
    assert "2 tables" in run("filter-values", stdin=content + content[240:], code=1).err


def test_a_crash_of_the_parser_is_a_message(monkeypatch):
    pyreadstat.write_sav(PLAIN, "in.sav")
    Path("crash.py").write_text("import os; os.abort()")
    monkeypatch.setattr(parse, "__file__", "crash.py")
    with pytest.raises(bnprep.DataError, match="damaged or cut short: the parser crashed"):
        read("in.sav")


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("v == 2", [1]),
        ("v != 2", [0, 2, 3]),
        ("v <= 2", [0, 1]),
        ("v in (3..9)", [2, 3]),
        ('v == "Fair"', [1]),
        ("v > n", [0, 1, 2, 3]),
    ],
)
def test_rules_name_a_labelled_value_by_its_code_too(where, kept):
    frame = pd.DataFrame({"v": [1, 2, 3, 9, None], "n": range(5)})
    pyreadstat.write_sav(frame, "in.sav", variable_value_labels={"v": {1: "Good", 2: "Fair", 3: "Bad", 9: "Refused"}})
    assert list(read("in.sav", where=where).n) == kept


def test_a_study_marks_and_merges_labelled_values_by_their_codes():
    labelled([1, 2, 3, 9], {1: "Good", 2: "Fair", 3: "Bad", 9: "Refused"})
    study = {"columns": {"v": {"labels": {1: "ok", "Fair": "ok", 3: "poor"}}}, "rule": [{"missing": "v: 9"}]}
    values = read("in.sav", study=study).v
    assert list(values[:3]) == ["ok", "ok", "poor"] and pd.isna(values[3])


def test_a_label_that_is_a_number_is_not_confused_with_a_code():
    labelled([1, 2, 3], {1: "0", 2: "1", 3: "2 or more"})
    assert list(read("in.sav", where="v == 1").v) == ["1"]

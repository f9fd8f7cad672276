"""Frames of each library, and paths, through the Python functions."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import SAMPLES, collider_data, run

import bnprep


@pytest.mark.parametrize("categories", [[30, 10, 20], [True, False], [0.5, 2.0, 1.5]], ids=str)
@pytest.mark.parametrize("ordered", [False, True])
def test_categories_keep_their_type_through_a_rule(categories, ordered):
    first, second = categories[:2]
    column = pd.Categorical([first, second, None, first], categories, ordered)
    frame = pd.DataFrame({"k": column, "gate": list("aaab")})
    result = bnprep.filter_values(frame, missing=f"k: {second}", filtered='k: if gate == "b"').table
    assert result.k.dtype == frame.k.dtype and result.k.cat.categories.dtype == frame.k.cat.categories.dtype
    assert result.k[0] == first and result.k[1:].isna().all()
    assert result.k__filtered.tolist() == [False, False, False, True]
    counts = bnprep.filter_values(result).report["columns"]["k"]
    assert (counts["missing"], counts["filtered"]) == (2, 1)


def test_periods_survive_a_rule():
    frame = pd.DataFrame({"month": pd.period_range("2024-01", periods=3, freq="M"), "x": [1, 2, 3]})
    result = bnprep.filter_values(frame, missing='month: if month < "2024-02-01"').table
    assert result.month.dtype == frame.month.dtype and result.month.isna().tolist() == [True, False, False]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_frames_come_back_as_their_own_kind(make):
    data = {"x": [0.5, -1, 2.5, 9, 4.5, 7], " tags": [["a"], [], None, ["b"], [], []], "word": list("abaabb")}
    frame = make(data)
    options = {"missing": "x: -1", "filtered": "x,word: if x == 9", "on_missing": "drop", "exclude": "tags"}
    marked = bnprep.filter_values(frame, **options).table
    assert type(marked) is type(frame)
    assert pa.table(marked).to_pydict() == {
        "x": [0.5, 2.5, None, 4.5, 7],
        "x__filtered": [False, False, True, False, False],
        " tags": [["a"], None, ["b"], [], []],
        "word": ["a", "a", "*", "b", "b"],
    }
    bins = pa.table(bnprep.discretize(marked, bins=2).table)["x"]
    expected = bnprep.discretize(bnprep.filter_values(pd.DataFrame(data), **options).table, bins=2).table.x
    assert bins.to_pylist() == expected.tolist()
    assert bins.type.ordered and bins.chunk(0).dictionary.to_pylist() == list(expected.cat.categories)


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_arcs_and_lists_of_arcs_in_each_kind(make):
    data, banned = collider_data().to_dict("list"), {"from": ["c", "d"], "to": ["d", "c"]}
    arcs = bnprep.bootstrap(make(data), replicates=3, blacklist=make(banned)).table
    expected = bnprep.bootstrap(pd.DataFrame(data), replicates=3, blacklist=pd.DataFrame(banned)).table
    assert type(arcs) is type(make(data)) and pa.table(arcs).to_pydict() == expected.to_dict("list")


def test_arrow_views_with_rows_dropped():
    table = pa.table({"word": pa.array(["a", "b"], pa.string_view()), "x": [None, 1]})
    assert bnprep.filter_values(table).table.equals(table)
    assert bnprep.filter_values(table, on_missing="drop").table.to_pydict() == {"word": ["b"], "x": [1]}


@pytest.mark.parametrize(
    ("make", "absent"), [("pyarrow.table", ["pandas", "polars"]), ("polars.DataFrame", ["pandas"])]
)
def test_other_libraries_are_not_needed(make, absent):
    script = f"""
import sys
class Absent:
    def find_spec(self, name, *rest):
        if name in {absent}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import bnprep, {make.split(".")[0]}
print(len(bnprep.discretize({make}({{"x": [0.5, 1.5, 2.5, 4]}})).table))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "4\n"


def test_a_path_gives_what_the_command_gives():
    run("discretize", SAMPLES / "guests.csv", "-o", "bins.parquet")
    binned, report = bnprep.discretize(SAMPLES / "guests.csv")
    assert isinstance(binned, pd.DataFrame) and report["input"]["source"] == "guests.csv"
    assert bnprep.filter_values("bins.parquet").table.to_csv() == binned.to_csv()


def test_a_path_is_protected_and_other_things_are_refused():
    Path("in.csv").write_text("a,b\n1,2\n")
    with pytest.raises(bnprep.UsageError, match="in.csv"):
        bnprep.bootstrap("in.csv", mixture="in.csv")
    with pytest.raises(bnprep.UsageError, match="or a path, not list"):
        bnprep.dedup([[1, 2]])


def test_options_for_reading_go_with_a_path():
    Path("in.csv").write_bytes("town\nKöln\n".encode("cp1252"))
    frame = bnprep.filter_values("in.csv", encoding="cp1252").table
    assert frame.town.tolist() == ["Köln"]
    with pytest.raises(bnprep.UsageError, match="sheet is for reading a file"):
        bnprep.filter_values(frame, sheet="Data")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_stated_order_shows_in_the_frame(make):
    Path("study.toml").write_text('[columns]\nfeel = { role = "categorical", order = ["cold", "mild", "hot"] }')
    feel = ["hot", "cold", "*", "mild", None]
    column = pa.table(bnprep.filter_values(make({"feel": feel}), study="study.toml").table)["feel"]
    assert column.type.ordered and column.chunk(0).dictionary.to_pylist() == ["cold", "mild", "hot", "*"]
    assert column.to_pylist() == feel

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import csv_of, report, run

import bnprep

TABLE = pd.DataFrame(
    {
        "x": ["1", "99", "99.0", "98", "0", "-7"],
        "y": ["1", "2", "", "*", "5", "0.8"],
        "the word": ["no", "yes", "NA", "no", "it's, so", "007"],
        "day": [f"2024-01-0{n}" for n in range(1, 7)],
    }
)


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("x: -7,99", [1, 2, 5]),
        ("X: 97..99", [1, 2, 3]),
        ("x*: <=0", [4, 5]),
        ('x: "99"', [1]),
        ("x: if y > 0.9", [0, 1, 4]),
        ("x: if not y > 0.9", [5]),
        ("x: if y != 1", [1, 4, 5]),
        ("x: if 2 <= y", [1, 4]),
        ("x: if y > x", [4, 5]),
        ("x: if y is missing", [2]),
        ("x: if y is filtered or y == 1", [0, 3]),
        ("x: if y is not missing and x > 50", [1, 3]),
        ("x: if not (y > 1 and x > 98)", [0, 3, 4, 5]),
        ("x: if y in (1, 4..6)", [0, 4]),
        ("x: if y not in (1, 2)", [4, 5]),
        ('x: if `the word` == "no"', [0, 3]),
        ("x: if the word = no AND y = 1", [0]),
        ('x: if `the word` in ("it\'s, so", yes)', [1, 4]),
        ("x: if `the word` != 'no'", [1, 4, 5]),
        ("x: if `the word` == 7", []),
        ("x: if `the word` == 007", [5]),
        ('x: if day >= "2024-01-05"', [4, 5]),
    ],
)
def test_rule_matches(rule, rows):
    table, found = bnprep.filter_values(TABLE, filtered=rule)
    assert np.flatnonzero(table.x == "*").tolist() == rows
    assert found["rules"][0]["matches"] == found["rules"][0]["overwritten"] == len(rows)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("x", "COLUMNS: VALUES"),
        ("z: 1", "no column 'z'"),
        ("x: 5..1", "smaller first"),
        ("x: if y >", "found the end"),
        ("x: if __import__('os').system('true')", "expected"),
        ("x: if y > 1 & x > 1", "'and'"),
        ("x: if day > 3", "no numbers"),
        ("x: if y > z", "no number, column"),
        ("x: if " + "(" * 99 + "y > 1" + ")" * 99, "nested"),
        ("x: " + "1," * 60_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_rule(rule, words):
    with pytest.raises(bnprep.UsageError, match=words):
        bnprep.filter_values(TABLE, missing=rule)


def test_rules_run_in_the_order_typed():
    Path("rules.toml").write_text("[[rule]]\nmissing = 'a: 9'\n")
    content, second = "a,b\n9,1\n2,2\n", ["--filtered", "b: if a is missing"]
    for first in (["--missing", "a: 9"], ["--rules", "rules.toml"]):
        assert run("filter-values", *first, *second, stdin=content).out == "a,b\n,*\n2,2\n"
        assert run("filter-values", *second, *first, stdin=content).out == "a,b\n,1\n2,2\n"


def test_missing_never_overwrites_filtered_and_counts_add_up():
    content = csv_of(gate=["no", "no", "no", "yes"], x=["*", 5, "NA", 6])
    result = run("filter-values", "--missing", "x: if gate == no", "--report", "r.json", stdin=content)
    found = report("r.json")
    assert result.columns["x"] == ["*", "", "", "6"]
    assert (found["rules"][0]["matches"], found["rules"][0]["overwritten"]) == (2, 1)
    assert [found["columns"]["x"][state] for state in ("observed", "missing", "filtered")] == [1, 2, 1]


def test_na_can_mean_filtered_while_a_blank_stays_missing():
    assert run("filter-values", "--filtered", "q: NA", stdin="q,n\nNA,1\n,2\nGd,3\n").columns["q"] == [
        "*",
        "",
        "Gd",
    ]


def test_other_columns_are_untouched_and_idle_rules_warn():
    content = csv_of(income=[30, 55, -7, -8], temp=[-7, "1.50", "NA", 3])
    result = run("filter-values", "--missing", "income: -7,-8", "--missing", "temp: 99", stdin=content)
    assert result.columns == {"income": ["30", "55", "", ""], "temp": ["-7", "1.50", "NA", "3"]}
    assert "'temp: 99' matches nothing" in result.err


@pytest.mark.parametrize("text", ["[[rule]\n", "[[rule]]\nmising = 'a: 1'\n", "missing = 3\n"])
def test_bad_rules_file(text):
    Path("rules.toml").write_text(text)
    assert "rules.toml" in run("filter-values", "--rules", "rules.toml", stdin="a\n1\n", code=1).err


GAPS = csv_of(a=["x", "", "*", "y"], b=[1, 2, "*", ""])


def test_indicators():
    found = run("filter-values", "--indicators", stdin=GAPS).columns
    assert ["".join(found[name]) for name in list(found)[2:]] == ["0100", "0010", "0001", "0010"]
    assert list(found)[2:] == ["a_missing", "a_filtered", "b_missing", "b_filtered"]


def test_on_missing_leaves_filtered_cells():
    assert run("filter-values", "--on-missing", "drop", stdin=GAPS).out == "a,b\nx,1\n*,*\n"
    assert run("filter-values", "--on-missing", "state", stdin=GAPS).out == "a,b\nx,1\nmissing,2\n*,*\ny,missing\n"


def posterior(values, **options):
    return bnprep.filter_values(pd.DataFrame({"x": values}), **options).report["columns"]["x"]["posterior"]


def test_posterior_is_the_fixed_point_of_the_message_updates():
    x = np.array([-1.0, 5.0, -1.0, 7.0, -1.0, 4.5])
    found, seen = posterior(x, missing="x: <=0", mean_prior=(0, 100), precision_prior=(1, 1)), x[x > 0]
    mean, variance = found["mean"]["mean"], found["mean"]["variance"]
    shape, rate = found["precision"]["shape"], found["precision"]["rate"]
    assert 1 / variance == pytest.approx(1 / 100 + 3 * shape / rate, rel=1e-12)
    assert mean == pytest.approx(shape / rate * seen.sum() * variance, rel=1e-12)
    assert (shape, rate) == pytest.approx((2.5, 1 + ((seen - mean) ** 2 + variance).sum() / 2), rel=1e-12)
    assert found["precision"]["interval"] == pytest.approx(stats.gamma(shape, scale=1 / rate).interval(0.95))


def test_posterior_ignores_the_unit_and_widens_with_gaps():
    x = np.random.default_rng(0).normal(50, 4, 400)
    whole, scaled = posterior(x)["mean"], posterior(x * 1e9)["mean"]
    assert scaled["interval"] == pytest.approx(np.array(whole["interval"]) * 1e9)
    half = posterior(np.where(np.arange(400) % 2, x, np.nan))["mean"]
    assert half["mean"] == pytest.approx(whole["mean"], abs=0.6)
    assert np.ptp(half["interval"]) / np.ptp(whole["interval"]) == pytest.approx(2**0.5, rel=0.15)
    assert posterior([3.0, 3.0]) is None


def test_patterns_and_predictors_of_gaps():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 4)), columns=list("abcd"))
    frame.loc[frame.a > 0.7, "b"] = np.nan
    frame.loc[::10, "c"] = np.nan
    found = bnprep.filter_values(frame).report
    assert [entry["column"] for entry in found["columns"]["b"]["predictors"]] == ["a"]
    assert found["columns"]["c"]["predictors"] == []
    assert [entry["rows"] for entry in found["patterns"]] == frame.isna().value_counts().tolist()
    assert found["patterns"][1]["missing"] == ["b"]

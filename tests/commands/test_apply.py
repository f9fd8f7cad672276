import json
from pathlib import Path

import pytest
from support import GUEST_RULES, ROOT, SAMPLES, csv_of, report, run


@pytest.fixture
def fit():
    content = csv_of(a=range(10, 19), b=range(9), colour=["red", "blue", "red"] * 3, flag=[0, 1, 1] * 3)
    run("discretize", "--report", "fit.json", stdin=content)


@pytest.mark.parametrize(
    "flags", [[], ["--indicators"], ["--on-missing", "drop"], ["--on-missing", "state"], ["--na", "business"]]
)
def test_the_pipes_exact_bytes(flags):
    guests = (SAMPLES / "guests.csv").read_text()
    marked = run("filter-values", *GUEST_RULES, *flags, "--report", "1.json", stdin=guests).data
    kept = run("dedup", "--report", "2.json", stdin=marked).data
    piped = run("discretize", "--method", "hartemink", "--na-out", "NA", "--report", "3.json", stdin=kept).out
    replay = ["apply", "-r", "1.json", "-r", "2.json", "-r", "3.json", "--strict"]
    assert run(*replay, stdin=guests).out == piped
    rows, expected = guests.splitlines(True), {line.split(",")[0]: line for line in piped.splitlines(True)}
    for row in (
        rows[1],
        next(row for row in rows if ",999," in row),
        next(row for row in rows if ",no,," in row),
    ):
        assert run(*replay, stdin=rows[0] + row).out == expected["guest_id"] + expected.get(row.split(",")[0], "")


def test_new_values_are_kept_counted_and_named(fit):
    content = csv_of(extra=["x", "y"], b=[1, 2], A=[3, 40], colour=["teal", "red"], flag=[2, 1])
    result = run("apply", "-r", "fit.json", "--report", "r.json", stdin=content)
    assert result.columns["a"] == ["[10,12.6667]", "(15.3333,18]"]
    assert (result.columns["colour"], result.columns["flag"]) == (["teal", "red"], ["2", "1"])
    assert result.columns["extra"] == ["x", "y"] and "'teal'" in result.err and "'a'" not in result.err
    found = report("r.json")
    assert (found["out_of_range"], found["unseen"], found["columns"]["colour"]["unseen_values"]) == (
        2,
        2,
        ["teal"],
    )
    assert "--strict" in run("apply", "-r", "fit.json", "--strict", "-o", "out.csv", stdin=content, code=1).err
    assert not Path("out.csv").exists()


def test_absent_or_unreadable_columns(fit):
    assert "'b'" in run("apply", "-r", "fit.json", stdin="a,flag\n1,0\n", code=1).err
    assert "'many'" in run("apply", "-r", "fit.json", stdin="a,b,flag\n1,many,0\n", code=1).err


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda found: json.dumps(found)[:-30], "damaged"),
        (lambda found: "[1]", "not a bnprep report"),
        (lambda found: json.dumps(found | {"schema": 2}), "newer"),
        (lambda found: (ROOT / "tests/released/0.1.0/bootstrap.json").read_text(), "nothing to replay"),
        (lambda found: json.dumps(found | {"command": "bootstrap"}), "damaged"),
        (lambda found: json.dumps(found | {"columns": {"a": {"cuts": [1]}}}), "damaged"),
        (
            lambda found: json.dumps(found | {"columns": {"a": found["columns"]["a"] | {"cuts": [5, 1]}}}),
            "damaged",
        ),
    ],
)
def test_unusable_report(fit, damage, words):
    Path("bad.json").write_text(damage(report("fit.json")))
    message = run("apply", "-r", "bad.json", stdin="a,b,flag\n1,2,0\n", code=1).err
    assert "bad.json" in message and words in message


def test_each_step_reads_as_it_did_when_fitted():
    content = "x;y\n1,5;1\n2,25;2\n3,500;inf\n4;4\n999;5\n"
    kept = run("dedup", "--threshold", 1, "--report", "1.json", stdin=content).data
    piped = run("discretize", "--na", 999, "--bins", 2, "--report", "2.json", stdin=kept).out
    replay = ["apply", "-r", "1.json", "-r", "2.json", "--strict"]
    assert run(*replay, stdin=content).out == piped
    assert run(*replay, stdin="x;y\n3,500;inf\n").out.splitlines()[1] == piped.splitlines()[3]


def test_true_and_false_are_spelled_as_they_were_fitted():
    run("discretize", "--report", "fit.json", stdin=csv_of(a=range(10, 19), flag=["True", "False", "True"] * 3))
    new = csv_of(a=[11, 12, 13, 14], flag=["TRUE", "", "FALSE", "*"])
    assert run("apply", "-r", "fit.json", "--strict", stdin=new).columns["flag"] == ["True", "", "False", "*"]


def test_a_wave_with_no_rows_fails_only_when_strict():
    run("discretize", "--report", "bins.json", stdin=csv_of(x=[row**0.5 for row in range(30)]))
    assert run("apply", "-r", "bins.json", stdin="x\n").out == "x\n"
    assert "no rows" in run("apply", "-r", "bins.json", "--strict", stdin="x\n", code=1).err

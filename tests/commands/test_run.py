"""`run`: the pipe in one process, into a folder that changes all at once or not at all."""

import os
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from support import SAMPLES, run, shell

import bnprep

GUESTS = SAMPLES / "guests.csv"
STUDY = """
[[rule]]
missing = "age: 999"

[discretize]
method = "hartemink"

[learning]
replicates = 8
"""


@pytest.fixture(autouse=True)
def study(in_scratch_folder):
    Path("study.toml").write_text(STUDY)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_same_bytes_as_the_pipe():
    run("run", "--study", "study.toml", "-o", "deep/results", "--seed", 3, "-x", "income", stdin=GUESTS.read_bytes())
    shell(f"""
        mkdir -p piped/reports; cd piped; export BNPREP_STUDY=../study.toml; same="--seed 3 -x income"
        bnprep filter-values $same --report reports/filter-values.json < {GUESTS} \\
          | bnprep dedup $same --report reports/dedup.json \\
          | bnprep discretize $same --report reports/discretize.json > clean.csv
        bnprep bootstrap clean.csv $same --report reports/bootstrap.json --mixture mixture.json \\
          --network network.net > arcs.csv
        bnprep priors clean.csv $same --report reports/priors.json > priors.csv
        """).check_returncode()
    whole, piped = contents("deep/results"), contents("piped")
    assert set(whole) - set(piped) == {"report.html", "suggested.toml"}
    assert {name: whole[name] for name in piped} == piped


def test_no_guess_is_applied_and_what_the_study_lacks_comes_first():
    first = run("run", GUESTS, "--study", "study.toml", "-o", "results/", "--report", "run.json")
    assert "suggested.toml" in first.err.splitlines()[0] and "*" not in Path("results/clean.csv").read_text()
    suggested = Path("results/suggested.toml").read_text()
    rules = " ".join(text for rule in tomllib.loads(suggested)["rule"] for text in rule.values())
    assert "income" in rules and "pool_hours" in rules and "999" not in rules
    page = Path("results/report.html").read_text()
    assert page.index("suggested.toml") < page.index("filter-values.json")
    assert "income" in run("show", "run.json", "results").out
    Path("study.toml").write_text(STUDY + suggested)
    assert "suggested.toml" not in run("run", GUESTS, "--study", "study.toml", "-o", "results/").err
    assert run("apply", GUESTS, "-r", "results/").data == Path("results/clean.csv").read_bytes()


def test_a_late_failure_changes_nothing():
    run("run", GUESTS, "--study", "study.toml", "-o", "results")
    before = contents("results")
    Path("study.toml").write_text(STUDY.replace("hartemink", "r2") + "[priors]\nroots = 'nobody'")
    os.mkdir("scratch")
    for folder in ("results", "new/results"):
        failed = run(
            "run", GUESTS, "--study", "study.toml", "-o", folder, code=2, env=os.environ | {"TMPDIR": "scratch"}
        )
        assert "in priors" in failed.err and "'nobody'" in failed.err
    assert contents("results") == before and not os.path.exists("new") and not os.listdir("scratch")


def test_a_study_may_name_a_column_that_dedup_drops_whatever_it_is_called():
    frame = pd.read_csv(GUESTS).assign(nightss=lambda guests: guests.nights * 2)
    study = {
        "learning": {"roots": "nightss", "columns": "age,nights,nightss", "replicates": 2},
        "columns": {"nightss": {"role": "numeric"}},
    }
    clean, found = bnprep.run(frame, "results", study=study)
    assert "nightss" not in clean and list(clean) == found["output"]["columns"] == list(
        pd.read_csv("results/clean.csv")
    )
    assert any("dropped by an earlier stage): 'nightss'" in warning for warning in found["warnings"])


@pytest.mark.parametrize(
    "arguments",
    [["results/clean.csv"], [GUESTS, "--study", "results/suggested.toml"], [GUESTS, "--study", "uses.toml"]],
)
def test_no_input_is_overwritten(arguments):
    os.mkdir("results")
    for name in ("clean.csv", "suggested.toml", "priors.csv"):
        Path("results", name).write_text("")
    Path("uses.toml").write_text("[priors]\nuse = 'results/priors.csv'")
    assert "is an input" in run("run", *arguments, "-o", "results", code=2).err


def test_a_row_filter_that_keeps_nothing_is_named_as_the_cause():
    Path("study.toml").write_text('[filter-values]\nwhere = "age < -5"')
    assert "'age < -5' keeps none" in run("run", GUESTS, "--study", "study.toml", "-o", "out", code=1).err


def test_later_steps_do_not_guess_at_the_layout():
    notes = ["a,1,x\nb,2,y\nc,3,z\nd,4,w\ne,5,v", "fine"] * 20
    pd.DataFrame({"note": notes, "n": range(40, 0, -1), "side": ["l", "l", "r", "r"] * 10}).to_parquet("in.parquet")
    run("run", "in.parquet", "--replicates", "5", "-o", "out")
    assert list(pd.read_csv("out/clean.csv").note) == notes

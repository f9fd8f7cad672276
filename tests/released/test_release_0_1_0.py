"""What users stored with release 0.1.0 opens whole. Never rewrite these files: they stand for the users' own."""

import json
import shutil
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
from support import ROOT, report, run

import bnprep

STORED = Path(__file__).with_name("0.1.0")
HEADLINES = dict(line.split(" ", 1) for line in (STORED / "headlines.txt").read_text().splitlines())
TRANSFORMS = ["filter-values.json", "dedup.json", "discretize.json", "state.json"]


@pytest.fixture(autouse=True)
def stored_files(in_scratch_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def test_reports_replay():
    replayed = run("apply", "new_guests.csv", *(word for name in TRANSFORMS for word in ("-r", name)))
    assert replayed.data == Path("applied.csv").read_bytes()
    refitted = run("apply", "guests.csv", *(word for name in TRANSFORMS[:3] for word in ("-r", name)))
    assert refitted.data == Path("clean.csv").read_bytes()


def test_reports_replay_in_python():
    replayed = bnprep.apply(pd.read_csv("new_guests.csv"), [report(name) for name in TRANSFORMS]).table
    assert replayed.to_csv(index=False) == Path("applied.csv").read_text()


def test_reports_are_drawn():
    in_terminal = " ".join(run("show", *HEADLINES).out.split())
    run("show", *HEADLINES, "-o", "page.html")
    page = Path("page.html").read_text().replace("&#39;", "'")
    for headline in HEADLINES.values():
        assert headline in in_terminal and headline in page


@pytest.mark.parametrize("name", HEADLINES)
def test_reports_follow_the_schema(name):
    jsonschema.validate(report(name), json.loads((ROOT / "docs/report.schema.json").read_text()))


def test_the_rules_file_marks_the_same_cells():
    marked = run("filter-values", "guests.csv", "--rules", "rules.toml", "-o", "now.parquet")
    assert not marked.err
    pd.testing.assert_frame_equal(pd.read_parquet("now.parquet"), pd.read_parquet("marked.parquet"))


def test_companion_columns_are_folded_in():
    assert run("filter-values", "marked.parquet").data == Path("marked.csv").read_bytes()


def test_the_mixture_gives_the_same_posteriors():
    run("query", "mixture.json", "--target", "pool_rating,returns", "--given", "age=42", "-o", "now.csv")
    pd.testing.assert_frame_equal(pd.read_csv("now.csv"), pd.read_csv("posterior.csv"), rtol=1e-12)

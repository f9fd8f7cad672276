"""`query` puts a number next to a cut where `apply` puts it, however the bins reached the mixture."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import report, run

import bnprep


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(200, 2)).cumsum(1)
    return pd.DataFrame(values, columns=["x", "y"])


def check(fitted, mixture="m.json", **options):
    cuts = fitted["columns"]["x"]["cuts"]
    numbers = [*cuts, *np.nextafter(cuts, np.inf).tolist()]
    applied = bnprep.apply(pd.DataFrame({"x": numbers, "y": 0.1}), [fitted]).table.x
    answers = [bnprep.query(mixture, "y", given={"x": number}, **options).report for number in numbers]
    assert [answer["evidence"]["x"] for answer in answers] == applied.tolist()
    assert not any(answer["warnings"] for answer in answers)


@pytest.mark.parametrize(("extension", "labels"), [("parquet", "interval"), ("arrow", "safe")])
def test_through_typed_files(frame, extension, labels):
    frame.to_parquet("raw.parquet")
    run("discretize", "raw.parquet", "--labels", labels, "-o", f"binned.{extension}", "--report", "r.json")
    run(
        "filter-values",
        f"binned.{extension}",
        "--filtered",
        f"x: if y == '{report('r.json')['columns']['y']['labels'][0]}'",
        "-o",
        f"marked.{extension}",
    )
    bnprep.bootstrap(f"marked.{extension}", replicates=0, mixture="m.json")
    check(report("r.json"))


@pytest.mark.parametrize("kind", [pd.DataFrame, pa.table])
def test_through_frames(frame, kind):
    binned, fitted = bnprep.discretize(kind(frame))
    bnprep.bootstrap(bnprep.dedup(binned).table[:150], replicates=0, mixture="m.json")
    check(fitted)


def test_in_a_folder_from_run(frame):
    bnprep.run(frame, "results", study={"learning": {"replicates": 1}})
    check(report("results/reports/discretize.json"), "results/mixture.json")


def test_through_text_with_the_report(frame):
    binned, fitted = bnprep.discretize(frame)
    binned.to_csv("binned.csv", index=False)
    Path("r.json").write_text(json.dumps(fitted))
    bnprep.bootstrap("binned.csv", replicates=0, mixture="m.json")
    check(fitted, cuts_from="r.json")
    question = ["query", "m.json", "--target", "y", "--given", f"x={fitted['columns']['x']['cuts'][0]}"]
    assert "--cuts-from" in run(*question).err
    Path("r.json").write_text(json.dumps(bnprep.discretize(frame * 2).report))
    assert "the bins of no variable" in run(*question, "--cuts-from", "r.json", code=1).err

"""bnlearn's own results."""

import json
from pathlib import Path

import pandas as pd
import pytest
from support import columns_of, run

import bnprep
from bnprep.network.averaging import significance_threshold

GOLDEN = Path(__file__).parent / "golden"


def cases(command):
    found = [case for case in json.loads((GOLDEN / "cases.json").read_text()) if case["command"] == command]
    # bnprep has no pnal score: it compares averages over different rows.
    found = [case for case in found if case["options"].get("score") != "pnal"]
    return pytest.mark.parametrize("case", found, ids=[case["name"] for case in found])


def run_case(case):
    flags = [word for name in case["categorical"] for word in ("--categorical", name)]
    for name, value in case["options"].items():
        for item in [f"{column}={n}" for column, n in value.items()] if isinstance(value, dict) else [value]:
            flags += [f"--{name.replace('_', '-')}", item]
    return run(case["command"], GOLDEN / case["input"], *flags).columns


@cases("discretize")
def test_discretize(case):
    assert run_case(case) == columns_of((GOLDEN / case["expected"]).read_text())


@cases("dedup")
def test_dedup(case):
    original = columns_of((GOLDEN / case["input"]).read_text())
    assert list(run_case(case).items()) == [(name, original[name]) for name in case["expected"]]


@cases("score")
def test_score(case):
    arcs = [f"{source}->{target}" for source, target in case["options"]["arcs"]]
    data = pd.read_csv(GOLDEN / case["input"])
    others = [arc for a in data for b in data if a != b and (arc := f"{a}->{b}") not in arcs]
    score = case["options"]["score"][:3]
    found = bnprep.bootstrap(data, replicates=0, require=arcs, forbid=others, score=score).report
    assert found["reference"]["score"] == pytest.approx(case["expected"], rel=1e-9)


@cases("threshold")
def test_threshold(case):
    strengths = pd.read_csv(GOLDEN / case["input"]).strength.to_numpy()
    assert significance_threshold(strengths) == pytest.approx(case["expected"])

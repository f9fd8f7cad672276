from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SAMPLES, arcs_of, collider_data, report, run, skeleton_of

import bnprep


@pytest.fixture(scope="module")
def bodies():
    return bnprep.discretize(pd.read_csv(SAMPLES / "bodies.csv")).table


def test_priors_connect_more_and_the_report_compares(bodies):
    table, found = bnprep.priors(bodies, roots="age,sex", score="bic")
    plain, lower, final = found["reference"], found["lower"], found["network"]
    assert len(final["orphans"]) < len(plain["orphans"]) and final["parameters"] <= lower["parameters"]
    assert not {"age", "sex"} & {target for _, target in arcs_of(final)}
    prob = table.set_index(["from", "to"]).prob
    own = prob[list(arcs_of(final))]
    assert final["priors"] == pytest.approx({"min": own.min(), "max": own.max(), "mean": own.mean()})
    assert (prob + prob.swaplevel()[prob.index].to_numpy()).max() <= 1 and len(found["connections"]) == len(prob) / 2
    curve = pd.DataFrame(found["coefficients"])
    assert curve.coefficient.tolist() == pytest.approx(np.arange(2, 11) / 10)
    assert curve.structure_bits.is_monotonic_decreasing and curve.data_bits.is_monotonic_increasing
    assert 0.2 < found["suggested_coefficient"] < 1
    assert -(curve.structure_bits + curve.data_bits).iloc[-1] * np.log(2) == pytest.approx(plain["score"])
    assert arcs_of(bnprep.priors(bodies, roots="age,sex", use=table, score="bic").report["network"]) == arcs_of(final)


@pytest.mark.parametrize(
    ("score", "continuous"),
    [("auto", ""), ("auto", "ab"), ("bic", ""), ("bde", ""), ("mdl", ""), ("bic", "ab"), ("mdl", "b")],
)
def test_a_prior_tips_a_borderline_arc(score, continuous):
    def joined(frame, prob):
        use = pd.DataFrame({"from": ["a"], "to": ["b"], "prob": [prob]})
        return bool(bnprep.priors(frame, use=use, score=score, coefficients=[1]).report["network"]["arcs"])

    outcomes = set()
    for agreeing in range(50, 100, 2):
        a = np.arange(100) % 2
        frame = pd.DataFrame({"a": a, "b": np.where(np.arange(100) < agreeing, a, 1 - a)})
        for name in continuous:
            frame[name] = frame[name] + np.random.default_rng(ord(name)).normal(0, 0.1, 100)
        outcomes.add((joined(frame, 0), joined(frame, 1)))
    assert outcomes == {(False, False), (False, True), (True, True)}


def test_noise_gains_next_to_no_arcs():
    frames = [pd.DataFrame(np.random.default_rng(seed).integers(3, size=(200, 10))) for seed in range(4)]
    reports = [bnprep.priors(frame, replicates=45).report for frame in frames]
    assert sum(len(found["network"]["arcs"]) - len(found["reference"]["arcs"]) for found in reports) <= 2


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("b,c,1.2", "from 0 to 1"),
        ("b,c,high", "'high'"),
        ("a,c,0.1", "repeated"),
        ("c,a,0.6", "sum to"),
        ("cc,d,0.5", "'cc'"),
    ],
)
def test_a_bad_priors_file_is_named_by_line(row, words):
    Path("p.csv").write_text(f"from,to,prob\na,c,0.5\n\n{row}\nc,d,0.9\n")
    message = run("priors", "--use", "p.csv", stdin=collider_data(50).to_csv(index=False), code=1).err
    assert "line 4" in message and words in message


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("from,to,strength,direction\nA,B,0.9,0.75\nB,A,0.9,0.25\n", [0.675, 0.225]),
        ("from,to,strength,direction\nA,B,0.9,0.9\nB,A,0.9,0.9\n", [0.45, 0.45]),
        ("from,to,strength\nA,B,0.9\nB,A,0.9\n", [0.45, 0.45]),
        ("from,to,strength,direction\nA,B,0.8,0.75\n", [0.6, 0.2]),
    ],
)
def test_an_arc_table_becomes_priors(table, expected):
    found = run("priors", "--report", "r.json", stdin=table).columns
    assert (found["from"], found["to"], [float(prob) for prob in found["prob"]]) == (
        ["A", "B"],
        ["B", "A"],
        expected,
    )
    assert skeleton_of(report("r.json")["network"]) == {frozenset("AB")}


def test_no_arcs_still_chain():
    arcs = run("bootstrap", "--replicates", 0, stdin=collider_data()[["a", "e"]].to_csv(index=False)).out
    assert run("priors", stdin=arcs).out == "from,to,prob\n"

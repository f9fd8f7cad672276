import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import (
    GUEST_RULES,
    SAMPLES,
    arcs_of,
    collider_data,
    noisy_copy,
    report,
    run,
    skeleton_of,
    strength,
)

import bnprep
from bnprep.network import averaging
from bnprep.network.constraints import build_constraints
from bnprep.network.dataset import Dataset, Variable


@pytest.mark.parametrize("resampling", ["classic", "bayesian", "perturb"])
def test_strengths_and_directions_are_on_equivalence_classes(resampling):
    frame = collider_data()
    frame["f"] = noisy_copy(frame.e, 2, 0.4, np.random.default_rng(1))
    table, found = bnprep.bootstrap(frame, replicates=50, resampling=resampling)
    rows = table.set_index(["from", "to"])
    assert table.strength.is_monotonic_decreasing
    for (source, target), row in rows.iterrows():
        assert rows.loc[target, source].tolist() == pytest.approx([row.strength, 1 - row.direction])
    assert all(rows.loc[arc].min() > 0.85 for arc in [("a", "c"), ("b", "c"), ("c", "d")])
    assert rows.loc["e", "f"].tolist() == pytest.approx([1, 0.5], abs=0.15)
    assert skeleton_of(found["network"]) == {frozenset(pair) for pair in ("ac", "bc", "cd", "ef")}
    for entry in found["strengths"]:
        assert entry["standard_error"] == pytest.approx((entry["strength"] * (1 - entry["strength"]) / 50) ** 0.5)
    assert sum(found["distance"]["counts"]) == 50 and found["distance"]["median"] <= 1


@pytest.mark.parametrize("resampling", ["classic", "bayesian", "perturb"])
@pytest.mark.parametrize("fraction", [0, 0.5])
def test_a_table_of_counts_is_resampled_case_by_case(resampling, fraction):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.integers(2, size=(4000, 4)), columns=list("abcd"))
    frame["b"] = noisy_copy(frame.a, 2, 0.6, generator)
    counted = (frame.value_counts() + fraction).rename("cases").reset_index()
    options = {"weights": "cases", "weight_kind": "count", "resampling": resampling, "replicates": 40}
    arcs = bnprep.bootstrap(counted, **options).table
    assert set(arcs[arcs.strength > 0.3]["from"]) == {"a", "b"}

    # A row's cases vary as much as if each had a row of its own.
    drawn = bnprep.bootstrap(counted, emit="resamples", **options).table.weight.to_numpy().reshape(40, -1)
    variance = {"classic": 15 / 16, "bayesian": 15 / 16, "perturb": 0.25}[resampling]
    assert (drawn.var(0, ddof=1) / counted.cases).mean() == pytest.approx(variance, rel=0.2)


def test_the_surveys_network_is_recovered():
    marked = run("filter-values", SAMPLES / "guests.csv", *GUEST_RULES).data
    run("bootstrap", "--report", "r.json", stdin=run("discretize", stdin=run("dedup", stdin=marked).data).data)
    known = {frozenset(arc) for arc in runpy.run_path(SAMPLES / "make.py")["GUEST_ARCS"] if "bill_usd" not in arc}
    # Three bins of income leave part of what age says about the room unexplained.
    assert skeleton_of(report("r.json")["network"]) - {frozenset(("age", "room"))} == known


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("gap", ["*", None])
def test_gaps_shared_by_two_columns_invent_no_arc_and_hide_none(numeric, gap):
    generator, rows = np.random.default_rng(3), 1500
    first, second, other = generator.integers(3, size=(3, rows))
    frame = pd.DataFrame(
        {"first": first, "second": second, "linked": noisy_copy(first, 3, 0.5, generator), "other": other}
    )
    frame = frame + generator.normal(0, 0.3, frame.shape) if numeric else frame
    frame = frame.astype(object)
    frame.loc[generator.random(rows) < 0.5, ["first", "second", "linked"]] = gap
    table = bnprep.bootstrap(frame, replicates=100).table
    assert strength(table, "first", "second") < 0.2 and strength(table, "first", "linked") > 0.9


@pytest.mark.parametrize("gap", ["*", None])
def test_a_rarely_observed_column_does_not_crowd_out_real_parents(gap):
    frame = collider_data(3000)
    frame["rare"] = frame.c.astype(object).where(np.arange(3000) < 25, gap)
    found = bnprep.bootstrap(frame, replicates=0).report["reference"]
    assert {("a", "c"), ("b", "c"), ("c", "d")} <= arcs_of(found)


def test_the_same_bytes_on_any_number_of_threads():
    def outputs(*flags):
        table = run("bootstrap", SAMPLES / "bodies.csv", "--replicates", 12, "--report", "r.json", *flags).data
        return table, Path("r.json").read_bytes()

    assert outputs("--jobs", 1) == outputs("--jobs", 3)
    assert outputs("--seed", 1)[0] != outputs()[0]


def test_rare_levels_are_quiet_and_unusable_columns_are_named():
    frame = collider_data(2000).assign(rare=["yes"] + ["no"] * 1999)
    assert run("bootstrap", "--replicates", 20, stdin=frame[:30].to_csv(index=False)).err == ""
    frame = frame.assign(
        note=[f"text {n}" for n in range(2000)], town=[f"t{n % 500}" for n in range(2000)], day="2024-01-01"
    )
    result = run("bootstrap", "--replicates", 2, "--report", "r.json", stdin=frame.to_csv())
    assert set(report("r.json")["left_out"]) == {"", "note", "town", "day"} and "'note'" in result.err


def strengths_of(arcs):
    strength, direction = np.zeros((2, 3, 3))
    for (source, target), (value, share) in arcs.items():
        strength[source, target] = strength[target, source] = value
        direction[source, target], direction[target, source] = share, 1 - share
    return averaging.Strengths(strength, direction)


def test_a_cycle_loses_its_weakest_arc():
    dag, skipped = averaging.consensus(strengths_of({(0, 1): (0.6, 1), (1, 2): (0.95, 1), (2, 0): (0.8, 1)}), 0.5)
    assert np.argwhere(dag).tolist() == [[1, 2], [2, 0]] and skipped == [((0, 1), "cycle")]


def test_undirected_pairs_make_no_collider():
    dag, _ = averaging.consensus(strengths_of({(0, 2): (0.9, 0.5), (1, 2): (0.9, 0.5)}), 0.5)
    assert dag.sum() == 2 and dag.sum(0).max() == 1


@pytest.mark.parametrize(("strengths", "expected"), [([0, 0, 0.9], 0), ([0.1, 0.8, 0.9], 0.1), ([0.8, 0.9, 0.95], 0)])
def test_threshold_keeps_every_arc_above_a_half(strengths, expected):
    assert averaging.significance_threshold(np.array(strengths)) == expected


def test_resamples_stacked_or_in_a_folder():
    content = "n,code\n" + "".join(f"{n},0{n}\n" for n in range(50))
    stacked = run("bootstrap", "--emit", "resamples", "--replicates", 3, stdin=content).columns
    assert stacked["replicate"] == ["1"] * 50 + ["2"] * 50 + ["3"] * 50
    assert stacked["code"] == [f"0{n}" for n in stacked["n"]] and 25 < len(set(stacked["n"][:50])) < 40
    run("bootstrap", "--emit", "resamples", "--replicates", 2, "-o", "out/", stdin=content)
    files = [pd.read_csv(path, dtype=str).n.tolist() for path in sorted(Path("out").iterdir())]
    assert files == [stacked["n"][:50], stacked["n"][50:100]]


@pytest.mark.parametrize(("resampling", "spread"), [("bayesian", 1), ("perturb", 0.48)])
def test_resamples_by_weight(resampling, spread):
    table = bnprep.bootstrap(collider_data(5000), emit="resamples", replicates=1, resampling=resampling).table
    assert [table.weight.mean(), table.weight.std()] == pytest.approx([1, spread], abs=0.04)


def test_a_threshold_and_a_limit_on_parents_never_clash():
    options = {"threshold": 0.3, "max_parents": 1, "replicates": 50, "search": "hc"}
    network = bnprep.bootstrap(SAMPLES / "bodies.csv", **options).report["network"]
    assert len({arc["to"] for arc in network["arcs"]}) == len(network["arcs"]) > 5
    assert {arc["reason"] for arc in network["skipped"]} <= {"cycle", "max-parents"}


@pytest.mark.parametrize("search", ["hc", "order"])
def test_a_low_threshold_makes_no_table_too_large_to_score(search):
    codes = np.random.default_rng(0).choice(list("abcdefghij"), (600, 9))
    frame = pd.DataFrame(codes, columns=[*(f"x{number}" for number in range(8)), "y"])
    options = {"threshold": 0, "roots": "x*", "coefficient": 0.3, "replicates": 50, "search": search}
    network = bnprep.bootstrap(frame, **options).report["network"]
    assert len(network["arcs"]) == 3 and {arc["reason"] for arc in network["skipped"]} == {"size"}
    assert min(arc["strength"] for arc in network["arcs"]) >= max(arc["strength"] for arc in network["skipped"])


def test_the_vote_finds_room_for_an_edge_that_is_required_in_either_direction():
    """Arcs from 2 into 0 and into 1 would take the only place that each has for a parent."""
    strength, direction = 1.0 - np.eye(3), np.array([[0, 0.5, 0], [0.5, 0, 0], [1, 1, 0]])
    data = Dataset.of([Variable(name, ["x", "y"], np.array([0, 1], np.uint8)) for name in "abc"])
    constraints = build_constraints(data, {}, {(0, 1): "", (1, 0): ""}, [], [], 1)
    reference = np.array([[0, 1, 0], [0, 0, 0], [1, 0, 0]], bool)
    dag, skipped = averaging.consensus(averaging.Strengths(strength, direction), 0.5, reference, constraints)
    assert dag.tolist() == reference.tolist() and skipped == [((2, 1), "max-parents")]

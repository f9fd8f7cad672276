"""Gaps that depend on other columns invent no arcs, and take no real ones away."""

import numpy as np
import pandas as pd
import pytest
from support import skeleton_of

import bnprep
from bnprep.stats.lost_rows import Parts, plain_and_corrected


def collider(rows=3000, effect=0.0):
    generator = np.random.default_rng(0)
    a, b, noise, chance = *generator.normal(size=(3, rows)), generator.random(rows)
    b += effect * a
    return pd.DataFrame({"a": a, "b": b, "y": a + b + noise}), chance


def binned(frame, bins):
    return frame.apply(lambda column: pd.qcut(column, bins, labels=list("pqrs")[:bins]))


def always_blank(frame, _):
    return frame.assign(a=frame.a.mask(frame.y > 0))


def exclusive_or(_, chance):
    a, b, flipped = np.random.default_rng(1).random((3, len(chance))) < [[0.5], [0.4], [0.1]]
    y = a ^ b ^ flipped
    return pd.DataFrame({"a": np.where(y & (chance < 0.8), np.nan, a), "b": b, "y": y})


TABLES = {
    "measurements": always_blank,
    "mostly blank": lambda frame, chance: frame.assign(a=frame.a.mask((frame.y > 0) & (chance < 0.8))),
    "both blank": lambda frame, _: frame.assign(a=frame.a.mask(frame.y > 0), b=frame.b.mask(frame.y > 0)),
    "skewed": lambda frame, chance: np.exp(always_blank(frame, chance)),
    "bins": lambda frame, chance: binned(always_blank(frame, chance), 3),
    "mixed": lambda frame, chance: always_blank(frame, chance).assign(b=binned(frame, 3).b),
    "exclusive or": exclusive_or,
}


def strengths(report):
    return {"".join(sorted(arc["from"] + arc["to"])): arc["strength"] for arc in report["strengths"]}


@pytest.mark.parametrize("kind", TABLES)
def test_a_column_that_is_blank_according_to_its_child_is_not_joined_to_the_other_parent(kind):
    report = bnprep.bootstrap(TABLES[kind](*collider()), replicates=20).report
    found = strengths(report)
    assert found.get("ab", 0) < 0.3 and min(found["ay"], found["by"]) > 0.9
    (explained,) = report["explained_by_gaps"]
    assert "a" in explained["blank"] and explained["according_to"] == ["y"]


def test_priors_are_corrected_too_and_a_required_arc_stays():
    frame = always_blank(*collider())
    assert frozenset("ab") not in skeleton_of(bnprep.priors(frame, replicates=10).report["network"])
    assert strengths(bnprep.bootstrap(frame, replicates=5, require="a->b").report)["ab"] == 1


def test_an_arc_that_only_a_low_coefficient_would_find_is_checked_too():
    frame = always_blank(*collider())
    assert bnprep.bootstrap(frame, replicates=0, coefficient=0.5).report["explained_by_gaps"]
    # No trial network at the highest of these has the arc.
    found = bnprep.priors(frame, replicates=10, coefficient=40, coefficients="1,40").report
    assert [arc["according_to"] for arc in found["explained_by_gaps"]] == [["y"]]


def test_a_real_arc_between_the_parents_stays():
    frame = always_blank(*collider(effect=1.5))
    assert strengths(bnprep.bootstrap(frame, replicates=20).report)["ab"] > 0.9


def test_unrelated_gaps_change_nothing():
    frame, chance = collider(effect=0.1)
    assert not bnprep.bootstrap(frame.assign(a=frame.a.mask(chance < 0.5)), replicates=0).report["explained_by_gaps"]


def test_the_corrected_covariance_is_that_of_the_table_before_it_lost_cells():
    frame, _ = collider(50_000, effect=0.5)
    complete, columns = (frame.y < 0).to_numpy(), always_blank(frame, None).fillna(0).to_numpy()
    first, second, nothing = np.eye(3, dtype=bool)[0], np.eye(3, dtype=bool)[1], np.zeros(3, bool)
    ones = np.ones(len(frame))
    plain, corrected = plain_and_corrected(columns, Parts(first, second, nothing, first), complete, 1 * complete, ones)
    assert plain.correlation == pytest.approx(frame[complete].corr().a.b, abs=1e-4)
    assert (
        corrected.correlation == pytest.approx(frame.cov().a.b / frame[complete].std()[["a", "b"]].prod(), abs=0.02)
        and plain.correlation < 0.2
    )


def test_huge_counts_are_checked_like_small_ones():
    frame = binned(always_blank(*collider()), 4).assign(n=10**13)
    found = bnprep.bootstrap(frame, weights="n", weight_kind="count", replicates=0).report
    assert [arc["according_to"] for arc in found["explained_by_gaps"]] == [["y"]]

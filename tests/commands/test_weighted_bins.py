"""`discretize` with weights, against the rows that the weights stand for."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnprep

METHODS = [
    {"method": "quantile", "bins": 5},
    {"method": "interval"},
    {"method": "r2", "bins": 4, "min_share": 0.1},
    {"method": "r2", "bins": "auto"},
    {"method": "r2", "bins": 4, "log": "spiked", "isolate_zero": "spiked"},
    {"method": "hartemink"},
    {"method": "mdlp", "target": "kind"},
    {"method": "mdlp", "target": "kind", "bins": 4},
    {"method": "network"},
    {"method": "network", "bins": "auto"},
]


def table(rows=400):
    generator = np.random.default_rng(0)
    kind = generator.integers(3, size=rows)
    clustered = 5 * kind + generator.normal(size=rows)
    return pd.DataFrame(
        {
            "kind": np.array(list("abc"))[kind],
            "clustered": clustered,
            "rounded": (clustered + generator.normal(0, 3, rows)).round(),
            "spiked": generator.lognormal(kind) * (generator.random(rows) < 0.5),
        }
    ).mask(generator.random((rows, 4)) < 0.05)


def fitted(frame, key="cuts", **options):
    return {name: entry[key] for name, entry in bnprep.discretize(frame, **options).report["columns"].items()}


@pytest.mark.parametrize("options", METHODS, ids=str)
def test_counts_are_repeated_rows(options):
    frame = table()
    counts = np.random.default_rng(1).integers(0, 3 + 9 * (frame.clustered > 6))
    counted, expanded = frame.assign(w=counts), frame.loc[frame.index.repeat(counts)]
    weighted = options | {"weights": "w", "weight_kind": "count"}
    assert fitted(counted, **weighted) == fitted(expanded, **options)
    assert fitted(counted, **weighted) != fitted(frame, **options) or options["method"] == "interval"
    assert fitted(counted, "r2", **weighted) == pytest.approx(fitted(expanded, "r2", **options))


@pytest.mark.parametrize("options", METHODS, ids=str)
def test_the_scale_of_sampling_weights_does_not_matter(options):
    frame = table()
    weights = np.random.default_rng(1).lognormal(frame.clustered.fillna(0) / 5)
    one, other, equal = (fitted(frame.assign(w=w), weights="w", **options) for w in (weights, weights * 7e5, 2.7))
    assert one == other and equal == fitted(frame, **options)
    assert one != equal or options["method"] == "interval"


def test_bins_hold_equal_shares_of_the_population():
    values = np.random.default_rng(0).normal(size=5000)
    frame = pd.DataFrame({"x": values, "w": 1000 * np.exp(values / 2)})
    binned, found = bnprep.discretize(frame, bins=4, study={"columns": {"w": {"role": "weight"}}})
    assert list(frame.w.groupby(binned.x, observed=True).sum() / frame.w.sum()) == pytest.approx([0.25] * 4, abs=0.002)
    assert binned.w.equals(frame.w) and found["weights"] == {"column": "w", "kind": "survey"}
    assert bnprep.discretize(frame, bins=4, study={"learning": {"weights": "w"}}).table.equals(binned)
    assert bnprep.apply(frame, [found]).table.equals(binned)


def test_the_weights_cannot_be_binned():
    with pytest.raises(bnprep.UsageError, match="'w' is left out"):
        bnprep.discretize(table().assign(w=np.linspace(1, 2, 400)), weights="w", bins={"w": 3})


@given(
    st.lists(st.tuples(st.integers(-3, 9), st.sampled_from([0, 1e-12, 0.01, 0.5, 1])), min_size=6, max_size=30),
    st.sampled_from([options for options in METHODS if "log" not in options]),
)
def test_very_uneven_weights_still_give_bins(cells, options):
    frame = pd.DataFrame([(value / 7, weight) for value, weight in cells] + [(None, 1)] * 4, columns=["x", "w"])
    frame = frame.assign(kind=np.resize(["a", "b"], len(frame)))
    binned = bnprep.discretize(frame, numeric="x", weights="w", weight_kind="survey", **options).table
    assert binned.x.notna().equals(frame.x.notna()) and (binned.x.nunique() > 1) == (frame.x.nunique() > 1)

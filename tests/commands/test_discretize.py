import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from support import arcs_of, csv_of, noisy_copy, report, run

import bnprep

NA, INF = np.nan, np.inf


def fitted(values, **options):
    table, found = bnprep.discretize(pd.DataFrame({"x": values}), **options)
    return found["columns"]["x"] | {"cells": table.x.tolist()}


@pytest.mark.parametrize(
    ("values", "options", "labels", "counts"),
    [
        ([1, 2, 3, 4, 5, 6, NA], {"bins": 2}, ["[1,3.5]", "(3.5,6]"], [3, 3]),
        ([0] * 9 + [4, 15, 60], {}, ["[0,0]", "(0,15]", "(15,60]"], [9, 2, 1]),
        ([1, 2, 3, 3, 3], {"bins": 2}, ["[1,2]", "(2,3]"], [2, 3]),
        ([1, 2] + [5] * 9 + [8, 9], {}, ["[1,2]", "(2,5]", "(5,9]"], [2, 9, 2]),
        ([0, 0, 0, 0, 1, 2], {}, ["0", "1", "2"], [4, 1, 1]),
        ([3] * 4 + [8] * 4, {}, ["3", "8"], [4, 4]),
        ([2, 4, 6, 8, INF, INF], {}, ["[2,4]", "(4,6]", "(6,8]"], [2, 1, 3]),
        (
            [0.1, 0.2, 0.3, 0.4, 0.5],
            {"method": "interval", "bins": 4},
            ["[0.1,0.2]", "(0.2,0.3]", "(0.3,0.4]", "(0.4,0.5]"],
            [2, 1, 1, 1],
        ),
        ([-0.1, -0.05, 0.15, 0.2], {"method": "interval"}, ["[-0.1,0]", "(0,0.1]", "(0.1,0.2]"], [2, 0, 2]),
        ([0, 1.0000002, 1.0000004, 1.0000006, 2], {"bins": 2}, ["[0,1.0000004]", "(1.0000004,2]"], [3, 2]),
        ([1, 2, 3, 4], {"cuts": "x=1,2.5"}, ["[1,1]", "(1,2.5]", "(2.5,4]"], [1, 1, 2]),
        ([1, 2, 3, 4], {"cuts": {"x": [0, 9]}}, ["[-inf,0]", "(0,9]", "(9,inf]"], [0, 4, 0]),
        ([-1, 2, 3, 4], {"bins": 2, "labels": "safe"}, ["b1_-1_2.5", "b2_2.5_4"], [2, 2]),
        ([1, 2, 3, 4], {"bins": 2, "labels": "index"}, ["1", "2"], [2, 2]),
    ],
)
def test_bins(values, options, labels, counts):
    found = fitted(values, **options)
    assert (found["labels"], found["counts"]) == (labels, counts)
    assert [found["cells"].count(label) for label in labels] == counts


def test_many_index_labels_stay_categories():
    assert fitted(range(50), bins=12, labels="index")["labels"][::11] == ["01", "12"]


def test_rounding_moves_no_value():
    assert fitted(np.arange(1, 92), bins=10)["cells"][63] == "(55,64]"
    assert fitted(np.linspace(0, 2.1, 9), method="interval", bins=7)["cells"][-1] == "(1.8,2.1]"
    assert fitted(np.arange(1, 7) * 1e-10)["counts"] == [2, 2, 2]
    assert fitted([3] * 4 + [8] * 4)["bins"] == {"asked": 3, "made": 2}


numbers = st.floats(-1e300, 1e300) | st.integers(0, 3) | st.integers(0, 9).map(lambda n: 1e9 + n)


@given(
    st.lists(numbers, min_size=2, max_size=40),
    st.integers(2, 7),
    st.sampled_from(["quantile", "interval", "r2"]),
)
def test_labels_are_distinct_and_true_and_gaps_change_nothing(values, bins, method):
    values = [-1.5, 2.5, *map(float, values)]
    found = fitted(values, bins=bins, method=method)
    labels = found["labels"]
    assert 2 <= len(labels) == len(set(labels)) <= bins
    assert method == "interval" or (min(found["counts"]) > 0 and len(labels) == min(bins, len(set(values))))
    for value, label in zip(values, found["cells"]) if found["method"] != "states" else ():
        low, high = map(float, label[1:-1].split(","))
        assert (label == labels[0] or low < value) and (label == labels[-1] or value <= high)
    padded = fitted([None, *map(repr, values), "*"], bins=bins, method=method)
    assert padded["cuts"] == found["cuts"] and padded["cells"][1:] == [*found["cells"], "*"]


def test_quantiles_match_numpy():
    values = np.random.default_rng(0).lognormal(size=1001)
    found = fitted(values, bins=7)
    assert found["cuts"] == pytest.approx(np.quantile(values, np.arange(1, 7) / 7), rel=1e-14)
    means = pd.Series(values).groupby(np.array(found["cells"])).transform("mean")
    assert found["r2"] == pytest.approx(means.var() / values.var(ddof=1))
    assert found["histogram"]["counts"] == np.histogram(values, found["histogram"]["edges"])[0].tolist()


def test_constant_and_empty_columns_pass_through_with_a_note():
    result = run("discretize", stdin=csv_of(a=range(1, 7), b=[0] * 5 + [2], k=["7.0"] * 6, e=[""] * 6))
    assert [len(set(cells)) for cells in result.columns.values()] == [3, 2, 1, 1]
    assert result.columns["k"][0] == "7.0" and "'k'" in result.err and "'e'" in result.err


def test_a_late_fraction_is_read_as_it_is():
    run("discretize", "--report", "r.json", stdin="x\n" + "0\n1\n2\n1\n" * 50_000 + "2.6\n")
    assert report("r.json")["columns"]["x"]["range"] == [0, 2.6]


@pytest.mark.parametrize("stray", ["12,5", "abc"])
@pytest.mark.parametrize("values", [np.arange(1000), np.arange(1000) / 8, np.arange(1000) % 5])
def test_a_stray_word_is_an_error(stray, values):
    cells = [stray if row == 900 else str(value) for row, value in enumerate(values, 1)]
    message = run("discretize", stdin=csv_of(size=cells, other=range(1000)), code=1).err
    assert all(word in message for word in ("'size'", "row 900", stray))


def test_settings_by_column():
    content = csv_of(a=range(12), b=range(12), c=range(12), word=["x", "y"] * 6)
    flags = ["--bins", "4", "--bins", "a=2,b=5", "--method", "c=kmeans", "--report", "r.json"]
    run("discretize", *flags, stdin=content)
    found = [(entry["method"], entry["bins"]["made"]) for entry in report("r.json")["columns"].values()]
    assert found == [("quantile", 2), ("quantile", 5), ("r2", 4)]
    for bad in (
        ["--bins", "1"],
        ["--bins", "auto"],
        ["--bins", "word=2"],
        ["--cuts", "a=2,1"],
        ["--method", "mdlp"],
    ):
        assert bad[0] in run("discretize", *bad, stdin=content, code=2).err


def slow_hartemink(frame, bins, initial):
    """The definition, with every mutual information computed afresh."""
    cuts = {name: list(np.nanquantile(frame[name], np.arange(1, initial) / initial)) for name in frame}

    def information(name, own):
        total = 0
        for other in frame.columns.drop(name):
            both = frame[[name, other]].dropna()
            if len(both):
                total += mutual_info_score(np.searchsorted(own, both[name]), np.searchsorted(cuts[other], both[other]))
        return total

    for _, name in itertools.product(range(initial - bins), frame):
        merges = [cuts[name][:at] + cuts[name][at + 1 :] for at in range(len(cuts[name]))]
        scores = [information(name, merged) for merged in merges]
        cuts[name] = next(merged for merged, score in zip(merges, scores) if score > max(scores) - 1e-11)
    return cuts


@pytest.mark.parametrize("seed", range(3))
def test_hartemink_against_its_definition(seed):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.normal(size=(120, 4)).cumsum(1), columns=list("abcd"))
    frame = frame.mask(generator.random(frame.shape) < 0.1)
    frame.loc[:59, "a"] = frame.loc[60:, "b"] = NA
    found = bnprep.discretize(frame, method="hartemink", initial_bins=7).report["columns"]
    for name, cuts in slow_hartemink(frame, 3, 7).items():
        assert found[name]["cuts"] == pytest.approx(cuts)


def test_hartemink_starts_from_enough_bins_whatever_the_padding():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["a", "b"])
    plain, padded = (bnprep.discretize(f, method="hartemink").report for f in (frame, frame.reindex(range(51))))
    assert plain["columns"]["a"]["cuts"] == padded["columns"]["a"]["cuts"]
    assert bnprep.discretize(frame, method="hartemink", bins=6).table.a.nunique() == 6


def squared_error(ordered, starts):
    return sum(((part - part.mean()) ** 2).sum() for part in np.split(ordered, starts))


@pytest.mark.parametrize("seed", range(12))
def test_r2_against_brute_force(seed):
    generator = np.random.default_rng(seed)
    ordered, bins, share = np.sort(generator.lognormal(size=22).round(1)), 2 + seed % 3, [0, 0.18][seed % 2]
    places = np.flatnonzero(np.diff(ordered)) + 1
    allowed = [s for s in itertools.combinations(places, bins - 1) if np.diff([0, *s, 22]).min() >= share * 22]
    found = fitted(ordered, method="r2", bins=bins, min_share=share)
    best = min(squared_error(ordered, starts) for starts in allowed)
    assert squared_error(ordered, np.cumsum(found["counts"])[:-1]) == pytest.approx(best)


@pytest.mark.parametrize("shape", ["normal", "lognormal", "standard_cauchy", "random"])
def test_r2_with_pruning_against_the_plain_programme(shape, monkeypatch):
    monkeypatch.setattr("bnprep.binning.methods.r2._MANY_PLACES", 2000)
    ordered = np.sort(getattr(np.random.default_rng(1), shape)(size=4000))
    sums, edges = np.append(0, ordered.cumsum()), np.arange(4001)
    sizes = edges - edges[:, None]
    gain = np.where(sizes >= 40, (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1), -INF)
    best = gain[0]
    for _ in range(4):
        best = (best[:, None] + gain).max(0)
    found = fitted(ordered, method="r2", bins=5)
    assert min(found["counts"]) >= 40
    assert squared_error(ordered, np.cumsum(found["counts"])[:-1]) == pytest.approx(
        (ordered**2).sum() - best[-1], rel=1e-9
    )


def test_r2_on_a_log_scale_with_zero_apart():
    values = np.repeat([0, 1, 100, 10_000], 50) * np.random.default_rng(0).lognormal(0, 0.3, 200)
    assert fitted(values, method="r2", bins=4, log=True, isolate_zero=True)["counts"] == [50] * 4
    assert fitted([-9, -8, -1, 0, 0, 0.5, 1], method="r2", bins=4, isolate_zero="x")["counts"] == [2, 1, 2, 2]
    with pytest.raises(bnprep.DataError, match="--isolate-zero"):
        fitted(values, method="r2", log=True)


@pytest.mark.parametrize("rows", [150, 20_000])
def test_auto_finds_clusters_and_does_not_run_away(rows):
    generator = np.random.default_rng(0)
    for clusters in (2, 3, 5):
        values = 8 * generator.integers(clusters, size=rows) + generator.normal(size=rows)
        assert fitted(values, method="r2", bins="auto")["bins"] == {"asked": "auto", "made": clusters}
    for smooth in (generator.normal, generator.random, generator.lognormal):
        assert fitted(smooth(size=rows), method="r2", bins="auto")["bins"]["made"] == 3


def slow_mdlp(pairs):
    def entropy(part):
        shares = pd.Series([label for _, label in part]).value_counts(normalize=True)
        return -(shares * np.log2(shares)).sum(), len(shares)

    splits = [at for at in range(1, len(pairs)) if pairs[at - 1][0] < pairs[at][0]]
    if not splits:
        return []
    at = min(
        splits,
        key=lambda at: round(at * entropy(pairs[:at])[0] + (len(pairs) - at) * entropy(pairs[at:])[0], 9),
    )
    (whole, k), (left, k1), (right, k2), n = (
        entropy(pairs),
        entropy(pairs[:at]),
        entropy(pairs[at:]),
        len(pairs),
    )
    gain = whole - (at * left + (n - at) * right) / n
    if gain <= (math.log2(n - 1) + math.log2(3**k - 2) - k * whole + k1 * left + k2 * right) / n:
        return []
    return [*slow_mdlp(pairs[:at]), (pairs[at - 1][0] + pairs[at][0]) / 2, *slow_mdlp(pairs[at:])]


@pytest.mark.parametrize("classes", [2, 5])
def test_mdlp_against_its_definition(classes):
    generator = np.random.default_rng(classes)
    y = generator.integers(classes, size=200)
    frame = pd.DataFrame({"x": (y + generator.normal(0, 0.4, 200)).round(1), "noise": generator.random(200), "y": y})
    table, found = bnprep.discretize(frame, method="mdlp", target="y")
    assert found["columns"]["x"]["cuts"] == pytest.approx(slow_mdlp(sorted(zip(frame.x, y))))
    assert table.y.equals(frame.y) and "'noise'" in found["warnings"][0] and table.noise.nunique() == 2


def test_network_cuts_find_thresholds_that_no_histogram_shows():
    generator = np.random.default_rng(0)
    x = generator.random(3000)
    effect = noisy_copy(np.searchsorted([0.15, 0.4], x), 3, 0.2, generator)
    hidden = noisy_copy(effect, 3, 0.3, generator)
    frame = pd.DataFrame(
        {"x": x, "effect": np.array(list("abc"))[effect], "z": 6 * hidden + generator.normal(size=3000)}
    )
    frame.loc[::20, "x"] = NA
    table, found = bnprep.discretize(frame, method="network", bins="auto")
    assert found["columns"]["x"]["cuts"] == pytest.approx([0.15, 0.4], abs=0.03)
    assert found["columns"]["z"]["cuts"] == pytest.approx([3, 9], abs=1)
    assert len(arcs_of(bnprep.bootstrap(table, replicates=0).report["reference"])) == 2

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

import bnprep

NA = np.nan


def survivors(frame, **options):
    return list(bnprep.dedup(pd.DataFrame(frame), **options).table)


def related(seed, rows=80, columns=12, blank=0.15):
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(rows, 3)) @ generator.normal(size=(3, columns))
    frame = pd.DataFrame(values + generator.normal(0, 0.3, values.shape)).round(1).add_prefix("c")
    return frame.mask(generator.random(values.shape) < blank)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize(("seed", "columns"), [(0, 12), (1, 12), (2, 30), (3, 530)])
def test_against_pandas(method, seed, columns):
    frame = related(seed, columns=columns, blank=0.08 if columns < 100 else 0.01)
    correlations, kept = frame.corr(method), []
    for name in frame:
        kept += [name] * (not (correlations.loc[kept, name].abs() > 0.8).any())
    table, found = bnprep.dedup(frame, method=method, threshold=0.8)
    assert list(table) == kept and found["dropped"]
    for entry in found["dropped"]:
        assert entry["kept"] in kept
        assert entry["value"] == pytest.approx(correlations.loc[entry["kept"], entry["column"]], abs=1e-12)
        assert entry["overlap"] == len(frame[[entry["kept"], entry["column"]]].dropna())


def test_a_dropped_column_eliminates_nothing():
    a, c = np.random.default_rng(0).normal(size=(2, 500))
    chain = {"b": a + c, "a": a, "c": c}
    assert survivors({name: chain[name] for name in "abc"}, threshold=0.6) == ["a", "c"]
    assert survivors(chain, threshold=0.6) == ["b"]
    assert survivors(chain, threshold=0.6, prefer="fewest") == ["a", "c"]
    assert survivors(chain, threshold=0.6, keep="c") == ["a", "c"]


def test_two_shared_rows_prove_nothing():
    frame = {"a": [1, 2, 3, 9, NA, NA], "b": [NA, NA, 5, 1, 7, 2]}
    assert survivors(frame) == ["a", "b"]
    assert survivors(frame, min_overlap=2) == ["a"]


@pytest.mark.parametrize(("rows", "overlap"), [(4, 3), (12, 6), (500, 10)])
def test_default_minimum_overlap(rows, overlap):
    assert bnprep.dedup(related(0, rows, blank=0)).report["min_overlap"] == overlap


def test_no_cancellation_and_no_absolute_floor():
    noise = np.random.default_rng(0).normal(size=60)
    for values in (1e9 + noise * 1e-3, noise * 1e-170, noise * 1e170):
        assert survivors({"a": np.where(noise > 1, NA, values), "b": np.where(noise < -1, NA, values)}) == ["a"]
    assert survivors({"a": np.arange(1, 6) * 1e-5, "b": np.arange(1, 6) * 1e-5}) == ["a"]
    far = np.concatenate([np.full(200, 1e12), noise])
    assert survivors({"a": far, "b": np.where(far > 1e6, NA, far)}) == ["a"]


def test_threshold_is_strict_even_at_one():
    assert survivors({"a": [0.1, 0.2, 0.4], "b": [0.1, 0.2, 0.4]}, threshold=1) == ["a", "b"]


def test_filtered_cells_move_no_correlation():
    frame = related(4, blank=0.1)
    starred = frame.astype(object).where(frame.notna(), "*")
    assert bnprep.dedup(starred).report["dropped"] == bnprep.dedup(frame).report["dropped"] != []


@pytest.mark.parametrize("prefer", ["complete", "fewest"])
@pytest.mark.parametrize("seed", range(4))
def test_preferences_ignore_column_order(prefer, seed):
    frame = related(seed)
    table, found = bnprep.dedup(frame, prefer=prefer, threshold=0.7)
    assert set(table) == set(survivors(frame.iloc[:, ::-1], prefer=prefer, threshold=0.7))
    if prefer == "complete":
        assert all(frame[entry["kept"]].count() >= frame[entry["column"]].count() for entry in found["dropped"])
    else:
        close = frame.corr().abs().to_numpy() > 0.7
        larger = itertools.combinations(range(frame.shape[1]), table.shape[1] + 1)
        assert not any(close[np.ix_(subset, subset)].sum() == len(subset) for subset in larger)


def test_fewest_on_a_ring():
    sources = np.random.default_rng(0).normal(size=(7, 2000))
    ring = {f"c{n}": sources[n] + sources[n - 1] for n in range(7)}
    assert len(survivors(ring, prefer="fewest", threshold=0.3)) == 3


def test_nmi_finds_recodings():
    generator = np.random.default_rng(0)
    codes = generator.integers(5, size=300)
    frame = pd.DataFrame(
        {
            "name": np.array(list("vwxyz"))[codes],
            "code": (codes * 3) % 5,
            "other": generator.integers(5, size=300),
        }
    )
    frame.loc[:2, "code"] = (frame.code[:3] + 1) % 5
    (entry,) = bnprep.dedup(frame, method="nmi").report["dropped"]
    assert (entry["column"], entry["kept"]) == ("code", "name")
    assert entry["value"] == pytest.approx(normalized_mutual_info_score(frame.name, frame.code))


def test_idle_columns_stay_and_are_named():
    frame = pd.DataFrame({"id": [1, 2, 3, 4], "a": [1, 2, 3, 4], "k": 5, "e": NA, "w": list("abab")})
    table, found = bnprep.dedup(frame)
    assert list(table) == list(frame) and (found["constant"], found["empty"]) == (["k"], ["e"])


def dropped_for(frame, **options):
    return {entry["column"]: entry["kept"] for entry in bnprep.dedup(frame, **options).report["dropped"]}


@pytest.mark.parametrize("prefer", ["first", "complete", "fewest"])
def test_a_column_gives_way_only_to_one_that_covers_its_rows(prefer):
    values, rows = np.random.default_rng(0).normal(size=1000), np.arange(1000)
    sparse, other_half = np.where(rows < 40, values, np.nan), np.where(rows > 20, values, np.nan)
    assert dropped_for(pd.DataFrame({"sparse": sparse, "full": values}), prefer=prefer) == {"sparse": "full"}
    assert dropped_for(pd.DataFrame({"sparse": sparse, "rest": other_half}), prefer=prefer) == {}
    assert dropped_for(pd.DataFrame({"sparse": sparse, "full": values}), prefer=prefer, keep="sparse") == {}


@pytest.mark.parametrize(("rows", "wild"), [(12, 1), (200, 1), (200, 3), (5000, 30)])
def test_no_drop_rests_on_a_few_wild_rows(rows, wild):
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 5, size=(rows, 10)), columns=list("abcdefghij"))
    frame["twin"] = frame.a * 2
    frame.iloc[:wild] = 9999
    assert frame.corr().min().min() > 0.9 and dropped_for(frame) == {"twin": "a"}


def test_skewed_and_rare_duplicates_are_still_dropped():
    generator = np.random.default_rng(0)
    skewed, rare = generator.lognormal(0, 2, 5000), (generator.random(5000) < 0.005).astype(int)
    frame = pd.DataFrame({"a": skewed, "b": skewed * generator.normal(1, 0.1, 5000), "c": rare, "d": 1 - rare})
    assert dropped_for(frame) == {"b": "a", "d": "c"}


@pytest.mark.parametrize("threshold", [0.3, 0.6])
def test_nmi_over_several_blocks_against_scikit_learn(threshold, monkeypatch):
    monkeypatch.setattr("bnprep.commands.dedup.duplicates._BLOCK_LEVELS", 20)
    generator = np.random.default_rng(0)
    causes = generator.integers(30, size=(2500, 3))
    frame = pd.DataFrame({f"c{n:02}": causes[:, n % 3] * size // 30 for n, size in enumerate([2, 3, 5, 12, 15] * 4)})
    frame = frame.mask(generator.random(frame.shape) < 0.1, 0).map("v{}".format)
    frame = frame.mask(generator.random(frame.shape) < 0.03)
    kept = []
    for name in frame:
        pairs = (frame[[name, other]].dropna().to_numpy().T for other in kept)
        kept += [] if any(normalized_mutual_info_score(*pair) > threshold for pair in pairs) else [name]
    assert 2 < len(kept) < 18 and survivors(frame, method="nmi", threshold=threshold, prefer="first") == kept

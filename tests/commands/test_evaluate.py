import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.metrics import roc_auc_score
from support import SAMPLES, csv_of, noisy_copy, report, run

import bnprep
from bnprep.stats.held_out import ordered_pairs


def evaluate(frame, folds=5, **options):
    table, found = bnprep.evaluate(pd.DataFrame(frame), folds=folds, quiet=True, **options)
    return table.set_index("method"), found


def threshold_data(rows=2000):
    """y depends on whether x is in its top tenth, which no third of x shows."""
    generator = np.random.default_rng(0)
    x, other = generator.random((2, rows))
    return pd.DataFrame({"x": x, "other": other, "y": generator.random(rows) < np.where(x > 0.9, 0.9, 0.2)})


def test_the_method_that_can_find_the_cut_wins_and_comes_close_to_the_truth():
    frame = threshold_data()
    table, found = evaluate(frame, target="y", method="quantile,mdlp", bins=3)
    assert list(table.index) == ["mdlp", "quantile", "baseline"]
    truth = np.where(frame.x > 0.9, 0.9, 0.2)
    losses = -np.log(np.where(frame.y, truth, 1 - truth))
    assert table.log_loss["mdlp"] == pytest.approx(losses.mean(), abs=0.005)
    assert table.standard_error["mdlp"] == pytest.approx(losses.std() / np.sqrt(len(frame)), rel=0.05)
    assert table.auc["mdlp"] == pytest.approx(roc_auc_score(frame.y, truth), abs=0.03)
    assert table.accuracy["mdlp"] == pytest.approx(((truth > 0.5) == frame.y).mean(), abs=0.005)
    assert table.log_loss["baseline"] == pytest.approx(entropy(frame.y.value_counts()), abs=1e-3)
    assert table.auc["baseline"] == 0.5 and found["flags"] == "--method mdlp --bins 3 --target y"


@pytest.mark.parametrize("target", ["y", None])
def test_on_noise_nothing_beats_the_baseline(target):
    """Cuts that had seen the held-out targets would, among so many columns."""
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.lognormal(size=(150, 30))).assign(y=generator.random(150) < 0.5)
    table, found = evaluate(frame, target=target, coefficient=0.8)
    assert table.log_loss.min() > table.log_loss["baseline"] - 0.01 and found["chosen"]["method"] == "baseline"


def test_held_out_rows_move_no_cut():
    """The few wild values share a cluster, so only the folds that train on it get useless intervals."""
    frame = threshold_data(400).assign(y=lambda own: own.x > 0.5, site=np.arange(400) % 2)
    frame.loc[0, "x"] = 1e6
    table, _ = evaluate(frame, folds=2, target="y", method="interval", bins=2, cluster="site")
    assert 0.68 < table.accuracy["interval"] < 0.82


def test_whole_rows_get_their_density_in_the_units_of_the_data():
    frame = pd.DataFrame(np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 4000))
    table, _ = evaluate(frame, method="quantile", bins="2,12")
    apart = np.log(2 * np.pi * np.e)
    assert list(table.bins[:2]) == ["12", "2"] and table.auc.isna().all()
    assert table.log_loss["baseline"] == pytest.approx(apart, abs=0.08)
    assert table.log_loss.iloc[0] - table.log_loss["baseline"] == pytest.approx(np.log(1 - 0.81) / 2, abs=0.12)
    assert evaluate(frame * 100, method="quantile", bins="2,12")[0].log_loss.tolist() == pytest.approx(
        (table.log_loss + 2 * np.log(100)).tolist()
    )


def test_a_persons_rows_stay_in_one_fold():
    generator = np.random.default_rng(0)
    people = pd.DataFrame({"mark": generator.integers(25, size=60).astype(str), "y": generator.random(60) < 0.5})
    frame = people.assign(mark="m" + people.mark).loc[people.index.repeat(20)].reset_index(names="who")
    leaky, _ = evaluate(frame, target="y", exclude="who", cluster="")
    honest, found = evaluate(frame, folds=10, target="y", cluster="who", numeric="who")
    assert found["design"]["clusters"] == 60
    assert leaky.auc["none"] > 0.8 and found["chosen"]["method"] == "baseline"
    assert honest.standard_error["baseline"] > 3 * leaky.standard_error["baseline"]


def two_categories(rows=3000):
    generator = np.random.default_rng(0)
    x = generator.integers(3, size=rows)
    return pd.DataFrame({"x": x, "y": noisy_copy(x, 3, 0.5, generator)})


def test_a_table_of_counts_scores_as_its_cases_do():
    frame = two_categories()
    counted, _ = evaluate(frame.value_counts().rename("n").reset_index(), target="y", weights="n")
    plain, _ = evaluate(frame, target="y")
    assert counted.log_loss.tolist() == pytest.approx(plain.log_loss.tolist(), abs=0.005)
    assert counted.standard_error["none"] == pytest.approx(plain.standard_error["none"], rel=0.05)


def test_sampling_weights_count():
    frame = two_categories().assign(w=lambda own: np.where(own.y == 0, 4.5, 0.5))
    table, _ = evaluate(frame, target="y", weights="w")
    assert table.log_loss["baseline"] == pytest.approx(entropy(frame.groupby("y").w.sum()), abs=1e-3)


def test_copies_of_a_measured_row_stay_in_one_fold():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.random((300, 4))).assign(y=generator.random(300) < 0.5)
    _, found = evaluate(frame.assign(n=generator.integers(1, 9, 300)), target="y", weights="n", method="mdlp")
    assert found["chosen"]["method"] == "baseline"


def test_the_verdict_on_whole_rows_does_not_depend_on_their_scale():
    frame = pd.DataFrame(np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.4], [0.4, 1]], 600))
    plain, skewed = (evaluate(one, method="quantile", bins=3)[1]["chosen"] for one in (frame, np.exp(3 * frame)))
    assert skewed["method"] == "quantile" and skewed["standard_error"] == pytest.approx(plain["standard_error"], 0.05)


def test_a_class_of_one_row_neither_stops_the_run_nor_halves_the_area():
    frame = threshold_data(600).rename(columns={"y": 0})
    lone, stray = np.arange(600) == 0, np.where(np.arange(600), frame[0].astype(str), "stray")
    assert len(evaluate(frame.assign(z=lone), target="z", method="mdlp")[0]) == 2
    usual, _ = evaluate(frame, target=0, method="mdlp")
    frame[0] = stray
    assert evaluate(frame, target=0, method="mdlp")[0].auc["mdlp"] == pytest.approx(usual.auc["mdlp"], abs=0.04)


def test_a_missing_predictor_is_summed_out_and_a_gap_in_the_target_is_not_scored():
    frame = two_categories().astype(str)
    frame["far"] = noisy_copy(two_categories().x, 3, 0.1, np.random.default_rng(1))
    frame.loc[::2, "x"], frame.loc[:99, "y"], frame.loc[100:199, "y"] = None, None, "*"
    table, found = evaluate(frame, target="y")
    complete, _ = evaluate(two_categories(), target="y")
    assert found["scored_rows"] == 2800 and 0 < table.log_loss["none"] - complete.log_loss["none"] < 0.06


def test_a_measured_target_has_the_same_classes_for_every_method():
    frame = threshold_data().assign(y=lambda own: own.x + own.other)
    table, found = evaluate(frame, target="y", method="quantile,interval")
    assert table.log_loss["baseline"] == pytest.approx(np.log(3), abs=0.01) and "3 quantile" in found["warnings"][0]
    table, _ = evaluate(frame, target="y", method="r2", cuts={"y": [1]})
    assert table.log_loss["baseline"] == pytest.approx(np.log(2), abs=0.01)


def test_the_area_under_the_curve_matches_scikit_learn():
    scores, truth, weights = np.random.default_rng(0).integers(1, [[6], [3], [9]], (3, 300))
    ordered, whole = ordered_pairs(scores, truth == 2, weights)
    assert ordered / whole == pytest.approx(roc_auc_score(truth, scores, sample_weight=weights))


def test_the_summary_gives_flags_that_discretize_takes():
    study = ["--study", SAMPLES / "guests.toml"]
    marked = run("filter-values", SAMPLES / "guests.csv", *study).data
    done = run("evaluate", *study, "--target", "room", "--folds", 3, "--report", "r.json", stdin=marked)
    assert list(done.columns) == ["method", "bins", "log_loss", "standard_error", "auc", "accuracy"]
    flags = report("r.json")["flags"]
    assert flags.split()[1] in run("show", "r.json").out
    run("discretize", *study, *shlex.split(flags), stdin=marked)
    assert "has_pool" in run("evaluate", *study, "--target", "has_pool", "--folds", 2, stdin=marked).err


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ("--method mdlp", 2, "--target"),
        ("--method quantile --bins auto", 2, "auto"),
        ("--method best", 2, "quantile"),
        ("--target x --method mdlp", 2, "discretize it first"),
        ("--target same", 1, "constant"),
        ("--cuts y=1", 2, "measurements"),
        ("--folds 30", 1, "--folds 20"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(flags, code, cause):
    text = csv_of(x=np.arange(20) ** 0.5, y=list("ab" * 10), same=["k"] * 20)
    assert cause in run("evaluate", *flags.split(), stdin=text, code=code).err


def test_a_column_that_is_only_filtered_along_with_the_target_gives_nothing_away():
    generator = np.random.default_rng(0)
    target, along, behind = generator.choice(["a", "b"], (3, 600))
    target[:150] = along[:200] = "*"
    frame = pd.DataFrame({"target": target, "along": along, "behind": np.where(target == "a", behind, "*")})
    frame["young"] = np.repeat(["no", "yes", "no"], [150, 50, 400])
    message = run("evaluate", "--target", "target", "--folds", 2, stdin=frame.to_csv(index=False)).err
    assert "'behind'" in message and "'along'" not in message

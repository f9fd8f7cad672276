"""What imputation does to a table's statistics, against distributions that are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import bnprep
from bnprep.commands.impute.stored import load_imputer
from bnprep.network.dataset import Variable
from bnprep.network.imputation import fitting, regression, sampling, training
from bnprep.network.imputation.coding import fit_coding
from bnprep.network.imputation.rows import Rows


def with_gaps(frame, generator, share=0.3):
    return frame.mask(generator.random(frame.shape) < share)


def test_draws_mend_gaps_that_depend_on_another_column():
    generator = np.random.default_rng(0)
    x, noise, other = generator.normal(size=(3, 3000))
    truth = pd.DataFrame({"x": x, "y": np.exp(0.4 * x + 0.3 * noise), "spend": np.maximum(x + other, 0) * 10})
    is_blank = generator.random(3000) < 1 / (1 + np.exp(-1.5 * x))
    gappy = truth.assign(y=truth.y.mask(is_blank), spend=truth.spend.mask(is_blank))
    filled = bnprep.impute(gappy, draws=4).table.drop(columns="draw")
    assert gappy.y.mean() < 0.85 * truth.y.mean()
    np.testing.assert_allclose(filled.agg(["mean", "std"]), truth.agg(["mean", "std"]), rtol=0.08)
    np.testing.assert_allclose(filled.corr(), truth.corr(), atol=0.05)
    assert (filled.spend == 0).mean() == pytest.approx((truth.spend == 0).mean(), abs=0.03)


def test_draws_differ_by_as_much_as_the_data_leave_open():
    """With 40 of 400 cells observed, a completed column's mean varies by about 0.9 / sqrt(40), not 1 / sqrt(400)."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["x", "y"])
    frame.loc[40:, "y"] = np.nan
    spread = bnprep.impute(frame, draws=30).table.groupby("draw").y.mean().std() / frame.y.std()
    assert 0.1 < spread < 0.25


def test_draws_of_independent_columns_show_no_more_dependence_than_the_observed_pairs():
    generator = np.random.default_rng(1)
    gappy = with_gaps(pd.DataFrame(generator.normal(size=(1000, 8))), generator)
    filled = bnprep.impute(gappy, draws=4).table.drop(columns="draw")
    before, after = (np.linalg.norm(frame.corr().to_numpy()[np.triu_indices(8, 1)]) for frame in (gappy, filled))
    assert after < 1.2 * before


def test_the_best_guess_is_the_conditional_mean_even_where_near_copies_are_missing_together():
    generator = np.random.default_rng(0)
    covariance = np.array([[1, 0.99, 0.8, 0], [0.99, 1, 0.8, 0], [0.8, 0.8, 1, 0.3], [0, 0, 0.3, 1]])
    gappy = with_gaps(pd.DataFrame(generator.multivariate_normal(np.zeros(4), covariance, 1500)), generator)
    misses = []
    for row, guess in zip(gappy.to_numpy(), bnprep.impute(gappy, method="best").table.to_numpy(float)):
        gap = np.isnan(row)
        exact = covariance[np.ix_(gap, ~gap)] @ np.linalg.solve(covariance[np.ix_(~gap, ~gap)], row[~gap])
        misses += list(guess[gap] - exact)
    assert np.sqrt(np.mean(np.square(misses))) < 0.12


def test_measurements_that_determine_each_other_do_not_drift_when_missing_together(monkeypatch):
    generator = np.random.default_rng(0)
    height, bmi = 1.85 - generator.exponential(0.2, 1500).clip(0, 1), 14 + generator.lognormal(2.2, 0.6, 1500)
    truth = pd.DataFrame({"height": height, "bmi": bmi, "weight": bmi * height**2, "x": generator.normal(size=1500)})
    gappy = truth.copy()
    gappy.loc[:499, ["height", "bmi", "weight"]] = np.nan
    filled = bnprep.impute(gappy, draws=2).table.loc[lambda stack: np.tile(truth.index < 500, 2), truth.columns]
    np.testing.assert_allclose(filled.std(), truth.std(), rtol=0.15)
    monkeypatch.setattr(sampling, "_DRAW_SWEEPS", 20)
    assert bnprep.impute(gappy, draws=2).table.weight[filled.index].equals(filled.weight)


def test_the_network_gives_what_no_additive_model_can():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.integers(10, size=(3000, 2)), columns=["a", "b"])
    frame["c"] = generator.integers(3, size=(10, 10))[frame.a, frame.b]
    frame = frame.join(pd.DataFrame(generator.integers(3, size=(3000, 4))).add_prefix("noise"))
    filled = bnprep.impute(frame.assign(c=frame.c.mask(frame.index < 300)), method="best", replicates=2).table
    assert (filled.c == frame.c)[:300].mean() > 0.97


def test_a_gate_that_is_missing_with_all_its_answers_follows_the_other_columns():
    generator = np.random.default_rng(0)
    x = generator.normal(size=3000)
    is_open, is_blank = generator.logistic(size=3000) < 3 * x - 3, generator.random(3000) < 0.3
    amounts = np.where(is_open, generator.integers(50, size=3000).astype(str), "*")
    frame = pd.DataFrame({"x": x, "gate": np.where(is_open, "yes", "no"), "amount": amounts})
    frame.loc[is_blank, ["gate", "amount"]] = None
    filled = bnprep.impute(frame, draws=3).table.loc[lambda stack: np.tile(is_blank, 3)]
    assert np.corrcoef(filled.x, filled.gate == "yes")[0, 1] == pytest.approx(np.corrcoef(x, is_open)[0, 1], abs=0.04)
    assert (filled.gate[filled.x < -0.3] == "yes").mean() < 0.02


@pytest.mark.parametrize("kind", ["survey", "count"])
def test_weights_decide_whose_answers_count(kind):
    heavy = np.arange(600) % 4 == 0
    frame = pd.DataFrame({"w": np.where(heavy, 9, 1), "x": np.random.default_rng(0).normal(size=600)})
    frame["answer"] = pd.Series(np.where(heavy, "heavy", "light")).mask(frame.index < 100)
    filled = bnprep.impute(frame, method="best", replicates=3, weights="w", weight_kind=kind).table
    assert (filled.answer[:100] == "heavy").mean() > 0.9


def test_repeated_rows_make_draws_no_surer():
    generator = np.random.default_rng(0)
    homes = pd.DataFrame({"home": np.arange(200), "x": generator.normal(size=200), "y": generator.normal(size=200)})
    homes.loc[30:, "y"] = np.nan
    frame = homes.loc[homes.index.repeat(8)]
    spread = bnprep.impute(frame, draws=20, cluster="home").table.groupby("draw").y.mean().std() / frame.y.std()
    assert spread > 0.11  # 0.85 / sqrt(30) is right, and 240 independent rows would give 0.055


def test_no_cluster_is_stored_as_a_typical_row():
    homes = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["x", "y"]).assign(home=range(40))
    imputer = load_imputer(bnprep.impute(homes.loc[homes.index.repeat(12)], cluster="home").report["model"])
    own = imputer.codings[0].features(np.zeros(40, int), homes.x.to_numpy())[0]
    assert np.abs(imputer.members[0].prototypes[:, :1] - own).min() > 1e-5


def test_a_long_table_is_fitted_on_a_sample_that_has_every_state(monkeypatch):
    monkeypatch.setattr(fitting, "_MOST_ROWS", 300)
    monkeypatch.setattr(training, "_MOST_ROWS", 100)
    generator = np.random.default_rng(0)
    x = generator.normal(size=3000)
    truth = pd.DataFrame({"x": x, "y": x + generator.normal(0, 0.2, 3000), "rare": ["a", "b"] + [None] * 2998})
    filled = bnprep.impute(truth.assign(y=truth.y.mask(truth.index % 3 == 0)), method="best", replicates=2).table
    assert filled.notna().all().all() and (filled.y - truth.y)[::3].std() < 0.3


def test_each_case_is_left_out_of_the_tables_that_predict_it():
    codes = np.random.default_rng(0).integers(3, size=(3, 40)).astype(np.uint8)
    variables = [Variable(name, ["0", "1", "2"], own) for name, own in zip("abc", codes)]
    rows, dag = Rows.of([fit_coding(one, False, []) for one in variables], variables), np.triu(np.ones((3, 3), bool), 1)

    def trainer(weights, left_out):
        return training.Trainer(rows, training.Weights(weights, left_out), dag, np.zeros(0))

    quick = trainer(np.ones(40), np.ones(40)).posterior(1, np.arange(40))
    for row in range(40):
        exact = trainer(1.0 * (np.arange(40) != row), np.zeros(40)).posterior(1, np.array([row]))
        np.testing.assert_allclose(quick[:, row], exact[:, 0], atol=1e-5)


def test_logistic_regression_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    features, weights = generator.normal(size=(500, 4)), generator.exponential(size=500)
    classes = (features @ generator.normal(size=(4, 3)) + generator.gumbel(size=(500, 3))).argmax(1)
    design, offsets = np.column_stack([features, np.ones(500)]).astype(np.float32), np.zeros((3, 500))
    first = regression.first_logistic(3, regression.Groups(np.zeros(4, int), np.zeros(1, int)))
    model = regression.LogisticProblem(design, offsets, classes, weights, False).fit(first, None, None)
    ours = regression.softmax(regression.contrasts(3) @ (design @ model.coefficients).T)
    oracle = LogisticRegression(alpha=regression.FIRST_PENALTY).fit(features, classes, weights)
    np.testing.assert_allclose(ours.T, oracle.predict_proba(features), atol=0.01)

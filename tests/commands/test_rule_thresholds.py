"""Bins end where a study's skip rules change, so that the rules hold exactly."""

import numpy as np
import pandas as pd
import pytest
from agrum import exact, stored_networks

import bnprep


def marked(condition, ages=None):
    generator = np.random.default_rng(0)
    ages = np.resize(np.arange(90), 2700) if ages is None else ages
    frame = pd.DataFrame({"age": ages, "job": generator.choice(["a", "b"], len(ages))})
    frame["height"] = generator.normal(size=len(ages))
    study = {"rule": [{"filtered": f"job: if {condition}"}]}
    return bnprep.filter_values(frame, study=study).table, study


@pytest.mark.parametrize(
    ("condition", "cuts"),
    [
        ("age < 18", [17, 29, 59]),
        ("18 >= age", [18, 29, 59]),
        ("age < 5 or age > 62", [4, 29, 62]),  # 59 would leave a sliver
        ("not age in (40..49)", [29, 39, 49, 59]),
        ("age == 0", [0, 29, 59]),
        ("age == 44.5 or age > 200 or height > 1", [29, 59]),
    ],
)
def test_thresholds_are_added_to_the_cuts(condition, cuts):
    table, study = marked(condition)
    assert np.floor(bnprep.discretize(table, study=study).report["columns"]["age"]["cuts"]).tolist() == cuts


@pytest.mark.parametrize("method", ["quantile", "interval", "hartemink", "r2"])
def test_no_bin_is_partly_filtered(method):
    table, study = marked("age < 18 or age >= 70", np.random.default_rng(1).uniform(0, 90, 1000))
    binned = bnprep.discretize(table, study=study, method=method).table
    assert set((binned.job == "*").groupby(binned.age, observed=True).mean()) == {0, 1}


@pytest.mark.parametrize("method", ["quantile", "hartemink", "r2"])
def test_counts_give_the_cuts_of_repeated_rows(method):
    table, study = marked("age < 18", np.arange(90))
    counts = np.where(table.age.between(15, 24), 200, 1) * (table.age != 17)
    counted = bnprep.discretize(table.assign(n=counts), study=study, method=method, weights="n")
    repeated = bnprep.discretize(table.loc[table.index.repeat(counts)], study=study, method=method)
    assert counted.report["columns"]["age"]["cuts"] == repeated.report["columns"]["age"]["cuts"]


@pytest.mark.parametrize(
    ("step", "limit", "unseen"), [(7, 300, 299), (7, 299.5, 299), (0.07, 3, 2.99), (np.pi, 100, 99.99999)]
)
def test_a_new_value_just_under_a_threshold_is_binned_under_it(step, limit, unseen):
    ages = step * np.resize(np.arange(90), 900)
    table, study = marked(f"age < {limit}", ages if step == np.pi else ages.round(2))
    fitted = bnprep.discretize(table, study=study)
    new = pd.DataFrame({"age": [unseen, limit], "job": "a", "height": 0.0})
    under, over = bnprep.apply(new, fitted.report).table.age
    assert set(fitted.table.job[fitted.table.age == under]) == {"*"}
    assert set(fitted.table.job[fitted.table.age == over]) == {"a", "b"}


@pytest.mark.parametrize("sign", [1, -1])
def test_zero_keeps_the_bin_that_it_was_given(sign):
    table, study = marked("age in (-2..2)", sign * np.resize(np.arange(90), 2700))
    binned = bnprep.discretize(table, study=study, method="r2", isolate_zero="age").table
    assert set(table.age[binned.age == binned.age[0]]) == {0}
    assert set((binned.job == "*").groupby(binned.age, observed=True).mean()) == {0, 1}


@pytest.mark.parametrize("condition", ["age < 18", "age <= 17"])
def test_zero_keeps_its_cut_where_no_value_lies_between_it_and_a_threshold(condition):
    table, study = marked(condition, np.resize([0, *range(18, 90)], 2700))
    report = bnprep.discretize(table, study=study, method="r2", isolate_zero="age").report
    assert report["columns"]["age"]["labels"][0] == "[0,0]"


def test_a_threshold_among_unrounded_values_has_a_plain_label():
    table, study = marked("age < 0", np.random.default_rng(1).normal(size=900))
    assert bnprep.discretize(table, study=study).report["columns"]["age"]["labels"][1].endswith(",-1e-06]")


def test_cuts_that_were_given_stand_and_a_rule_whose_column_is_gone_does_not_count():
    table, study = marked("age < 18")
    assert bnprep.discretize(table, study=study, cuts={"age": [40]}).report["columns"]["age"]["cuts"] == [40]
    assert len(bnprep.discretize(table.drop(columns="job"), study=study).report["columns"]["age"]["cuts"]) == 2


def test_run_and_evaluate_keep_to_the_rule():
    table, study = marked("age < 18")
    bnprep.run(table, "results", study=study, replicates=2)
    for network in stored_networks("results/mixture.json"):
        filtered = [exact(network, "job", {"age": place})[-1] for place in range(4)]
        assert filtered == pytest.approx([1, 0, 0, 0], abs=1e-9)
    tried = [bnprep.evaluate(table, study=one, method="quantile", bins=3, folds=2).report for one in (study, None)]
    assert [max(one["mean_bins"] for one in report["candidates"]) for report in tried] == [3.5, 3]

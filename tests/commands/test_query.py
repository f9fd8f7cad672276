"""Ranges as evidence, and the plain share in the data beside each answer."""

import numpy as np
import pandas as pd
import pytest
from agrum import exact, stored_networks
from support import run

import bnprep


@pytest.fixture
def survey():
    generator = np.random.default_rng(0)
    age, works = generator.uniform(20, 80, 3000).round(1), generator.random(3000) < 0.6
    ill = generator.random(3000) < age / 200 + 0.3 * ~works
    frame = pd.DataFrame({"age": age, "works": np.where(works, "yes", "no"), "ill": np.where(ill, "yes", "no")})
    frame["shift"] = np.where(works, generator.choice(["day", "night"], 3000), "*")
    frame.loc[:199, "ill"] = None
    frame.to_csv("raw.csv", index=False)
    binned, _ = bnprep.discretize(frame, cuts={"age": [35, 50, 65]})
    binned.to_csv("binned.csv", index=False)
    bnprep.bootstrap(binned, replicates=20, mixture="bag.json")
    return frame


def ask(given, **options):
    table, report = bnprep.query("bag.json", target="ill", given=given, quiet=True, **options)
    return table.set_index("state").loc["yes"], report


@pytest.mark.parametrize(
    ("given", "likelihoods"),
    [
        ("age>=50", {"age": [0, 0, 1, 1]}),
        (["age > 35", "age<=65"], {"age": [0, 1, 1, 0]}),
        ({"age": "<35", "shift": "is observed"}, {"age": [1, 0, 0, 0], "shift": [1, 1, 0]}),
        ("shift is filtered", {"shift": [0, 0, 1]}),
        ("shift!=day", {"shift": [0, 1, 0]}),
    ],
)
def test_evidence_may_allow_several_states(survey, given, likelihoods):
    answer, report = ask(given)
    expected = exact(next(stored_networks("bag.json")), "ill", likelihoods)[1]
    assert answer.reference == pytest.approx(expected) and not report["warnings"]


def test_a_range_that_splits_a_bin_says_what_became_of_it(survey):
    for bound, same, fate in ((55, 50, "counted whole"), (60, 65, "left out"), (79, 65, "counted whole")):
        answer, report = ask(f"age>{bound}")
        assert answer.reference == ask(f"age>{same}")[0].reference and fate in report["warnings"][0]


def test_a_range_within_one_bin_is_that_bin_and_raises_no_false_alarm(survey):
    answer, report = ask(
        ["age>=35.1", "age<=38"], data=survey.assign(ill=survey.ill.mask(survey.age.between(35, 36), "no"))
    )
    assert answer.reference == ask("age=40")[0].reference and len(report["warnings"]) == 1
    assert answer.rows == survey.age.between(35.1, 38)[survey.ill.notna() | (survey.age <= 36)].sum()


def test_codes_that_were_left_in_the_data_are_warned_about(survey):
    _, report = ask("age>65", data=survey.assign(age=survey.age.mask(survey.index < 5, 999)))
    assert "5 values far outside" in report["warnings"][0]


@pytest.mark.parametrize("data", ["raw.csv", "binned.csv", None])
def test_the_plain_share_is_among_the_matching_rows_that_have_the_target(survey, data):
    answer, report = ask(["age>50", "shift is observed"], data=data or survey)
    matching = survey.ill[(survey.age > 50) & (survey.works == "yes")].dropna()
    assert (answer.observed, answer.rows) == (pytest.approx((matching == "yes").mean()), len(matching))
    assert not report["warnings"]
    assert ask("age=40", data=data or survey)[0].rows == survey.ill[(survey.age > 35) & (survey.age <= 50)].count()


def test_a_network_that_misses_the_dependence_is_warned_about(survey):
    run("bootstrap", "binned.csv", "--replicates", 10, "--max-parents", 0, "--mixture", "bag.json")
    done = run("query", "bag.json", "--target", "ill", "--given", "age>65", "--data", "raw.csv", "--report", "r.json")
    assert "disagree" in done.err and list(done.columns)[-2:] == ["observed", "rows"]
    assert "observed" in run("show", "r.json").out


def test_no_matching_row_leaves_the_share_empty(survey):
    answer, report = ask("age>65", data=survey[survey.age < 60])
    assert pd.isna(answer.observed) and answer.rows == 0 and "no row" in report["warnings"][0]


def test_evidence_and_data_that_do_not_fit_are_refused(survey):
    for given, error, cause in (
        ("works>3", bnprep.UsageError, "numbers or bins"),
        ("age>90", bnprep.DataError, "impossible"),
        ("age is filtered", bnprep.DataError, "impossible"),
    ):
        with pytest.raises(error, match=cause):
            ask(given)
    with pytest.raises(bnprep.DataError, match="no column 'age'"):
        ask("age=40", data=survey.drop(columns="age"))
    with pytest.raises(bnprep.DataError, match="bnprep apply"):
        ask("age=40", data=bnprep.discretize(survey).table)

"""Skip rules are found however the skip is spelled, and coincidences are not."""

import numpy as np
import pandas as pd
import pytest
from drafting import drafted, rules, states
from support import ROOT

import bnprep

ROWS = 2000


def questionnaire(seed):
    """Answers with gaps, and which of the gaps are skips."""
    generator = np.random.default_rng(seed)
    age, sex = generator.integers(0, 81, ROWS), generator.choice(["f", "m"], ROWS)
    ever, now = generator.choice([1, 5], (2, ROWS))
    frame = pd.DataFrame({"age": age, "sex": sex, "height": np.minimum(age, 18) * 6 + generator.normal(60, 8, ROWS)})
    frame = frame.assign(ever_smoked=ever, smokes=now, packs=generator.integers(1, 5, ROWS))
    frame = frame.assign(births=generator.poisson(2, ROWS), drugs=generator.choice(["no", "yes"], ROWS))
    skipped = pd.DataFrame(False, frame.index, frame.columns).assign(
        ever_smoked=age < 20,
        smokes=(age < 20) | (ever == 5),
        packs=(age < 20) | (ever == 5) | (now == 5),
        births=(age < 16) | (sex == "m"),
        drugs=(age < 18) | (age > 59),
    )
    lost = pd.DataFrame(False, frame.index, frame.columns)
    for name in ("height", "packs", "births", "drugs"):
        lost[name] = (generator.random(ROWS) < 0.05) & ~skipped[name]
    return frame.mask(skipped | lost), skipped, lost


@pytest.mark.parametrize("seed", range(4))
def test_chains_thresholds_and_several_gates(seed):
    frame, skipped, lost = questionnaire(seed)
    marked = states(frame)
    assert (marked == "filtered").equals(skipped) and (marked == "missing").equals(lost)
    assert not any("if height" in rule for rule in rules(frame))


def test_nothing_is_suggested_twice():
    frame = questionnaire(0)[0]
    study = drafted(frame)
    assert study["rule"] and drafted(frame, study=study) == {}
    assert rules(bnprep.filter_values(frame, study=study).table) == []
    assert rules(frame, study={"rule": [{"filtered": 'births: if sex == "m"'}]}).count("births: if age < 16") == 1


@pytest.mark.parametrize("spelling", ["n/a", "N/A", "Not applicable", ".n", -1, 99, 0])
@pytest.mark.parametrize("answers", [[1, 2, 3, 4, 5], list(range(14, 40))], ids=["rating", "age"])
def test_a_skip_spelled_as_a_value(spelling, answers):
    generator = np.random.default_rng(0)
    gate = generator.choice(["no", "yes"], 400)
    follow_up = [generator.choice(answers) if answer == "yes" else spelling for answer in gate]
    marked = states(pd.DataFrame({"tried": gate, "detail": list(map(str, follow_up))}))
    assert marked.detail.tolist() == np.where(gate == "no", "filtered", "observed").tolist()


def test_a_skip_spelled_as_text_among_words():
    generator = np.random.default_rng(0)
    gate = generator.choice(["no", "yes"], 400)
    brand = np.where((gate == "no") | (generator.random(400) < 0.03), "n/a", generator.choice(["fir", "oak"], 400))
    expected = np.select([gate == "no", brand == "n/a"], ["filtered", "missing"], "observed")
    assert states(pd.DataFrame({"owns": gate, "brand": brand})).brand.tolist() == expected.tolist()


@pytest.mark.parametrize("unticked, ticked", [("0", "1"), ("Unchecked", "Checked"), (None, "Checked")])
def test_boxes_that_were_never_shown(unticked, ticked):
    frame = pd.read_csv(ROOT / "tests/faults/redcap-checkbox.csv")
    boxes = [name for name in frame if "___" in name]
    frame[boxes] = frame[boxes].map({0: unticked, 1: ticked}.get)
    marked = states(frame)
    for name in ["per_day", *boxes]:
        assert marked[name].tolist() == np.where(frame.smoker == 0, "filtered", "observed").tolist()


def test_true_zeros_and_dummies_are_no_skips():
    generator = np.random.default_rng(0)
    region, parent = generator.integers(0, 4, ROWS), generator.choice(["no", "yes"], ROWS)
    frame = pd.DataFrame({"region": region, **{f"region_{code}": 1 * (region == code) for code in (1, 2, 3)}})
    frame = frame.assign(parent=parent, children=np.where(parent == "no", 0, generator.geometric(0.5, ROWS)))
    assert rules(frame) == []


def test_answers_given_anyway_are_kept():
    generator = np.random.default_rng(0)
    gate = generator.choice(["no", "never", "yes"], ROWS)
    frame = pd.DataFrame({"drives": gate, "miles": generator.normal(50, 9, ROWS)})
    frame["miles"] = frame.miles.mask((gate != "yes") & (generator.random(ROWS) > 0.01))
    assert states(frame).miles.tolist() == np.where(frame.miles.isna(), "filtered", "observed").tolist()


@pytest.mark.parametrize("seed", range(3))
def test_gaps_that_are_random_or_merely_correlated_get_no_rule(seed):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame({f"count{at}": generator.poisson(2, ROWS) for at in range(20)})
    frame["age"] = age = generator.integers(0, 81, ROWS)
    for at, share in enumerate([0.02, 0.3, 0.7, 0.95, 0.995] * 4):
        frame[f"x{at}"] = np.where(generator.random(ROWS) < share, np.nan, generator.integers(1, 6, ROWS))
    frame["onset"] = np.where(generator.random(ROWS) < (age / 80) ** 3, age - 1, np.nan)
    frame["pension"] = np.where(generator.random(ROWS) < (age - 30) / 25, generator.integers(1, 6, ROWS), np.nan)
    frame["x1_missing"] = 1 * frame.x1.isna()
    assert rules(frame) == []


def test_a_comment_on_a_lost_measurement_is_no_gate():
    note = np.random.default_rng(0).choice(["fine", "late", "tube broke"], 400)
    frame = pd.DataFrame({"level": np.where(note == "tube broke", np.nan, np.arange(400) % 37 + 0.5), "comments": note})
    assert rules(frame) == [] and rules(frame.rename(columns={"comments": "visit"}))


def test_a_question_that_one_wave_left_out_stays_missing():
    wave = np.tile([1, 2], 200)
    frame = pd.DataFrame({"wave": wave, "x": np.where(wave == 1, np.nan, np.arange(400) % 5)})
    (suggestion,) = bnprep.filter_values(frame, suggest=True).report["suggestions"]
    assert suggestion["rule"] == "x: if wave == 1" and not suggestion["confident"]


def test_a_cut_in_a_measurement_and_a_gate_far_away():
    generator = np.random.default_rng(1)
    frame = pd.DataFrame(generator.random((600, 700))).add_prefix("X")
    frame["X699"] = frame.X699.mask(frame.X50 > 0.7)
    assert rules(frame) == ["X699: if X50 > 0.7"]


CONVENTIONS = {  # for one, two and four digits: the code for a skip, then those for no answer
    "repeated digits": [(6, 7, 8, 9), (66, 77, 88, 99), (6666, 7777, 8888, 9999)],
    "leading nines": [(6, 7, 8, 9), (96, 97, 98, 99), (9996, 9997, 9998, 9999)],
    "nine for a skip": [(9, 8), (99, 98), (9999, 9998)],
    "sevens and nines": [(np.nan, 7, 9), (np.nan, 77, 99), (np.nan, 7777, 9999)],
    "minus one to nine": [(-1, -8, -9)] * 3,
    "minus one and two": [(-2, -1)] * 3,
}


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("seed", range(2))
def test_the_conventions_of_survey_agencies(convention, seed):
    generator, frame, expected = np.random.default_rng(seed), pd.DataFrame(), pd.DataFrame()
    for topic in ("work", "vote", "pets"):
        for item, width, low, high in (
            ("any", 0, 1, 2),
            ("kind", 0, 1, 3),
            ("rank", 1, 0, 10),
            ("year", 2, 1960, 2020),
        ):
            skip, *codes = CONVENTIONS[convention][width]
            skipped = np.zeros(ROWS, bool) if item == "any" else frame[f"{topic}_any"] == 2
            unknown = generator.random(ROWS) < 0.015
            answers = np.where(unknown, generator.choice(codes, ROWS), generator.integers(low, high + 1, ROWS))
            frame[f"{topic}_{item}"] = np.where(skipped, skip, answers)
            expected[f"{topic}_{item}"] = np.select([skipped, unknown], ["filtered", "missing"], "observed")
    assert states(frame).equals(expected), rules(frame)

"""Codes for no answer are found, and real values are left alone."""

import numpy as np
import pandas as pd
import pytest
from drafting import rules, states
from support import ROOT

ROWS = 800


def with_codes(generator, values, *codes, share=0.04):
    return np.where(generator.random(len(values)) < share, generator.choice(codes, len(values)), values)


def real_values(generator):
    """Columns that only look as if they held codes."""
    return {
        "pregnancies": generator.geometric(0.2, ROWS) - 1,
        "temperature": generator.normal(6, 6, ROWS).round(),
        "mild": generator.normal(9, 4, ROWS).round().clip(-1),
        "percent": generator.integers(0, 100, ROWS),
        "porch": np.where(generator.random(ROWS) < 0.45, 0, generator.integers(40, 400, ROWS)),
        "hours": np.where(generator.random(ROWS) < 0.3, 0, generator.normal(40, 6, ROWS).round()),
        "overtime_hours": with_codes(generator, generator.integers(0, 91, ROWS), 99),
        "vote": generator.integers(-1, 2, ROWS),
        "mood": generator.integers(-2, 3, ROWS),
        "nine_points": generator.integers(1, 10, ROWS),
        "odd_points": generator.choice([1, 3, 5, 7, 9], ROWS),
        "cylinders": generator.choice([3, 4, 5, 6, 8], ROWS, p=[0.01, 0.45, 0.01, 0.08, 0.45]),
        "claims": np.append(generator.poisson(0.6, ROWS - 1), 8),
    }


@pytest.mark.parametrize("seed", range(5))
def test_just_the_planted_codes_are_marked(seed):
    generator = np.random.default_rng(seed)
    planted = {
        "glucose": (generator.normal(120, 25, ROWS).round(), [0]),
        "age": (generator.integers(18, 90, ROWS), [97, 98, 99]),
        "likert": (generator.integers(1, 6, ROWS), [8, 9]),
        "married": (generator.choice([1, 5], ROWS), [7, 8, 9]),
        "seven_points": (generator.integers(1, 8, ROWS), [9]),
        "year": (generator.integers(1950, 2010, ROWS), [9997, 9998, 9999]),
        "visits": (generator.poisson(0.8, ROWS), [-1]),
        "trust": (generator.integers(0, 11, ROWS), [77, 88, 99]),
        "pay": (generator.lognormal(7, 1, ROWS).round(2), [-9, -8]),
    }
    coded = {name: with_codes(generator, values, *codes) for name, (values, codes) in planted.items()}
    frame = pd.DataFrame(coded | real_values(generator))
    marked = states(frame) != "observed"
    found = {name: sorted(set(frame[name][marked[name]])) for name in frame if marked[name].any()}
    assert found == {name: codes for name, (_, codes) in planted.items()}


def test_food_may_have_no_sodium_but_blood_has():
    generator = np.random.default_rng(0)
    food, blood = generator.uniform(50, 400, ROWS).round(), generator.normal(138, 5, ROWS).round()
    found = [rules(pd.DataFrame({"sodium": with_codes(generator, values, 0)})) for values in (food, blood)]
    assert found == [[], ["sodium: 0"]]


def test_a_convention_finds_a_code_that_one_column_alone_would_not_show():
    generator = np.random.default_rng(0)
    rare = pd.DataFrame({"follow_up": [1, 1, 5, 9, 9] + [np.nan] * (ROWS - 5)})
    others = {name: with_codes(generator, generator.choice([1, 5], ROWS), 8, 9) for name in "ab"}
    assert rules(rare) == []
    assert rules(rare.assign(**others)) == ["follow_up, a, b: 8, 9"]


def test_a_long_list_of_answers_keeps_its_8_and_9_in_later_mentions():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({name: with_codes(generator, generator.choice([1, 5], ROWS), 8, 9) for name in "ab"})
    frame["reason1"] = with_codes(generator, generator.integers(1, 10, ROWS), 99)
    frame["reason2"] = np.where(generator.random(ROWS) < 0.2, generator.choice([1, 2, 3, 4, 5, 9], ROWS), np.nan)
    assert rules(frame) == ["a, b: 8, 9", "reason1: 99"]


def test_codes_that_may_be_answers_are_left_to_the_user():
    generator = np.random.default_rng(0)
    days = with_codes(generator, generator.integers(1, 31, ROWS), 88, share=0.6)
    weeks = with_codes(generator, generator.integers(1, 41, ROWS), 995, share=0.3)
    frame = pd.DataFrame({"ill": with_codes(generator, days, 77, 99), "fed": with_codes(generator, weeks, 999)})
    assert rules(frame) == ["ill: 77, 99", "fed: 999"]


@pytest.mark.parametrize(
    "name, codes",
    [
        ("likert-8-9", ["-99", "-1", "8", "9"]),
        ("redcap-codes", ["UNK", "NASK"]),
        ("stata-majority", [".n"]),
        ("zero-cholesterol", ["0"]),
    ],
)
def test_a_tables_convention_holds_for_every_column(name, codes):
    path = ROOT / f"tests/faults/{name}.csv"
    assert (states(path) == "missing").equals(pd.read_csv(path, dtype=str).isin(codes))


def test_words_for_no_answer():
    gaps = {"Refused": "missing", "(8) Don’t know": "missing", "Does not apply": "filtered"}
    answers = ["Yes", "No", "Not sure", "None", "Unknown caller", *gaps] * 10
    frame = pd.DataFrame({"answer": answers, "country": ["DK", "SE", "FI", "DE", "FR"] * 16})
    marked = states(frame)
    assert marked.answer.tolist() == [gaps.get(answer, "observed") for answer in answers]
    assert set(marked.country) == {"observed"}

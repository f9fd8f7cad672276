import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from support import SAMPLES, run

import bnprep


def suggested(frame):
    text = bnprep.filter_values(frame, suggest=True).report["rules_file"]
    return [pair for rule in tomllib.loads(text).get("rule", []) for pair in rule.items()]


def test_suggestions_go_straight_into_rules():
    Path("rules.toml").write_bytes(run("filter-values", SAMPLES / "guests.csv", "--suggest").data)
    by_hand = ["--missing", "age,income: -1,999", "--filtered", "pool_*: if has_pool == no"]
    results = [
        run("filter-values", SAMPLES / "guests.csv", *flags).out for flags in (["--rules", "rules.toml"], by_hand)
    ]
    assert results[0] == results[1]


def test_codes_are_suggested_and_real_values_are_not():
    generator, rows = np.random.default_rng(0), 800

    def coded(values, *codes):
        return np.where(generator.random(rows) < 0.04, generator.choice(codes, rows), values)

    frame = pd.DataFrame(
        {
            "glucose": coded(generator.normal(120, 25, rows).round(), 0),
            "age": coded(generator.integers(18, 86, rows), 98, 99),
            "likert": coded(generator.integers(1, 6, rows), 9),
            "visits": coded(generator.poisson(0.8, rows), -1),
            "pregnancies": generator.geometric(0.2, rows) - 1,
            "temperature": generator.normal(6, 6, rows).round(),
            "mild": generator.normal(9, 4, rows).round().clip(-1),
            "percent": generator.integers(0, 100, rows),
            "porch": np.where(generator.random(rows) < 0.45, 0, generator.integers(40, 400, rows)),
            "vote": generator.integers(-1, 2, rows),
        }
    )
    assert sorted(rule for _, rule in suggested(frame)) == [
        "age: 98, 99",
        "glucose: 0",
        "likert: 9",
        "visits: -1",
    ]


def test_skip_rules_are_suggested_and_random_gaps_are_not():
    generator, rows = np.random.default_rng(1), 600
    frame = pd.DataFrame(generator.random((rows, 4)), columns=["X4", "X5", "noise", "mileage"])
    frame["drives\n'a' `b`"] = gate = generator.choice(["no", 'n"o', "yes"], rows)
    frame = frame.assign(
        X5=frame.X5.mask(frame.X4 > 0.7),
        noise=frame.noise.mask(generator.random(rows) < 0.3),
        mileage=frame.mileage.mask(gate != "yes"),
    )
    rules = suggested(frame)
    assert [state for state, _ in rules] == ["filtered"] * 2 and rules[0][1] == "X5: if X4 > 0.7"
    marked = bnprep.filter_values(frame, filtered=[rule for _, rule in rules]).table
    assert marked.mileage__filtered.equals(frame.mileage.isna())

"""The draft as a file: valid, private, and ready to run."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from drafting import drafted, states
from support import GUEST_RULES, SAMPLES, csv_of, run

import bnprep


def test_the_draft_runs_as_it_stands():
    guests = SAMPLES / "guests.csv"
    Path("study.toml").write_bytes(run("filter-values", guests, "--suggest", "--report", "r.json").data)
    assert run("filter-values", guests, "--study", "study.toml").out == run("filter-values", guests, *GUEST_RULES).out
    assert "guest_id" in run("show", "r.json").out


@pytest.mark.parametrize("text", ["a\n[[rule]]", "'a' `b` \"c\"", "x: if y, z*", "and", "1.5", "\\\x7f\u2028é#"])
def test_names_and_labels_stay_text(text):
    generator = np.random.default_rng(0)
    gate = generator.choice([f"no {text}.", "yes"], 300)
    rating = np.where(gate == "yes", generator.choice(["low", "mid", "high"], 300), None)
    frame = pd.DataFrame({text: gate, f"{text} 2": rating})
    study = drafted(frame)
    assert study["columns"] == {f"{text} 2": {"role": "categorical", "order": ["low", "mid", "high"]}}
    assert (states(frame)[f"{text} 2"] == "filtered").tolist() == (gate != "yes").tolist()


def test_no_value_of_a_private_column_is_quoted():
    generator, people = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    salary = generator.choice(np.arange(31_001, 90_000, 2), 400, replace=False)
    columns = {
        "patient_id": 7_000_100 + people,
        "email": [f"secret{person}@example.org" for person in people],
        "who": [f"secret {row // 8}" for row in range(400)],
        "salary": np.where(np.arange(400) % 20, salary, -1),
        "x": np.where(people < 10, "", generator.integers(1, 5, 400).astype(str)),
    }
    Path("t.csv").write_text(csv_of(**columns))
    text = run("filter-values", "t.csv", "--suggest", "--report", "r.json").out + Path("r.json").read_text()
    assert "salary: -1" in text and "secret" not in text and "70001" not in text
    assert not any(str(value) in text for value in salary)


@pytest.mark.parametrize("seed", range(60))
def test_on_any_table_a_condition_destroys_no_answer(seed):
    generator = np.random.default_rng(seed)
    rows = generator.choice([1, 2, 7, 60, 400])
    pools = [["0", "1"], ["0"], ["1", "5", "9"], ["-1", "0", "99", "1.5"], ["no", "yes", "n/a", "NA"], ["", "*", "x"]]
    pools += [["True", "true", "False"], ["01", "1", "1.0", "a"], ["inf", "7", "1e300", ".a"], ["Refused"], ["x", ""]]
    pools += [list(map(str, range(40))), ["a;b", "a", "b", "b;c", "a;c;b"], ["2024-01-02", "2025-03-04"], [""]]
    columns = {}
    for place in range(8):
        cells = generator.choice(pools[generator.integers(len(pools))], rows).astype(object)
        if columns and generator.random() < 0.6:
            gate = list(columns.values())[generator.integers(place)]
            cells[(gate == gate[0]) & (generator.random(rows) < generator.choice([0.99, 1]))] = generator.choice(
                ["", "0"]
            )
        columns[generator.choice(["q_", "wt", "hh_id", "psu", "bmi_"]) + str(place)] = cells
    Path("t.csv").write_text(csv_of(**columns))
    study = tomllib.loads(bnprep.filter_values("t.csv", suggest=True).report["rules_file"])
    for rule in bnprep.filter_values("t.csv", study=study).report["rules"]:
        assert rule["matches"]
        assert not rule["overwritten"] or ": if " not in rule["rule"] or rule["rule"].endswith(" == 0")

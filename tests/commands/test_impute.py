"""impute as users meet it: what it may touch, what it writes, and its replay."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import columns_of, report, run

import bnprep
from bnprep.commands.reports import load_report
from bnprep.commands.sections import sections_of
from bnprep.views import terminal

VARIABLES = ["age", "income", "works", "hours", "union", "dues", "grade"]


def workers(rows=600, seed=0):
    """Only adults are asked whether they work, only workers their hours and union, and only members their dues."""
    generator = np.random.default_rng(seed)
    age = generator.integers(8, 70, rows)
    works = np.where(age < 18, "*", generator.choice(["yes", "no"], rows, p=[0.6, 0.4]))
    union = np.where(works == "yes", generator.choice(["member", "not"], rows), "*")
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(rows)],
            "age": age.astype(str),
            "income": [f"{value:.2f}" for value in np.exp(age / 30 + generator.normal(0, 0.4, rows))],
            "works": works,
            "hours": np.where(works == "yes", generator.integers(5, 60, rows).astype(str), "*"),
            "union": union,
            "dues": np.where(union == "member", generator.choice(["low", "high"], rows), "*"),
            "grade": np.array(["01", "02", "03"])[age // 24],
            "note": [f"seen by the interviewer on visit number {number}, in the morning" for number in range(rows)],
        }
    )


def blanked(frame, names, share=0.2, seed=1):
    generator = np.random.default_rng(seed)
    return frame.assign(**{name: frame[name].mask(generator.random(len(frame)) < share, "") for name in names})


def frame_of(text):
    return pd.DataFrame(columns_of(text))


@pytest.fixture(scope="module", params=["draw", "best"])
def fitted(request, tmp_path_factory):
    folder, gappy = tmp_path_factory.mktemp("impute"), blanked(workers(), [*VARIABLES, "note"])
    gappy.to_csv(folder / "gappy.csv", index=False)
    done = run("impute", folder / "gappy.csv", "--method", request.param, "--report", folder / "report.json")
    return gappy, done, folder


def test_only_the_missing_cells_of_variables_change(fitted):
    gappy, done, folder = fitted
    filled, findings = frame_of(done.out), report(folder / "report.json")
    assert filled.where(gappy != "", "").equals(gappy) and filled.note.equals(gappy.note)
    for name in VARIABLES:
        new, entry = filled[name][gappy[name] == ""], findings["columns"][name]
        assert (entry["filled"], entry["filtered"]) == ((~new.isin(["", "*"])).sum(), (new == "*").sum())
        assert entry["filled"] + entry["filtered"] == len(new)
    assert findings["unfilled"] == {"note": (gappy.note == "").sum()} and "remain in 'note'" in done.err


def test_every_row_keeps_to_the_skip_rules(fitted):
    filled = frame_of(fitted[1].out)
    assert ((filled.age.astype(int) < 18) == (filled.works == "*")).all()
    assert ((filled.works != "yes") == (filled.hours == "*")).all()
    assert ((filled.works != "yes") == (filled.union == "*")).all()
    assert ((filled.union != "member") == (filled.dues == "*")).all()


def test_filled_values_look_like_their_columns(fitted):
    gappy, filled = fitted[0], frame_of(fitted[1].out)
    for name, pattern in {"age": r"\d+", "hours": r"\d+", "income": r"\d+(\.\d\d?)?"}.items():
        new, seen = filled[name][(gappy[name] == "") & (filled[name] != "*")], pd.to_numeric(gappy[name], "coerce")
        assert new.str.fullmatch(pattern).all() and new.astype(float).between(seen.min(), seen.max()).all()
    assert set(filled.grade) == {"01", "02", "03"}


def test_replay_and_threads_give_the_same_bytes(fitted):
    _, done, folder = fitted
    assert run("apply", folder / "gappy.csv", "-r", folder / "report.json", "--jobs", 1).data == done.data


def test_replay_predicts_a_blank_column_and_keeps_what_it_never_saw(fitted):
    truth = workers(200, seed=5)
    new = truth.assign(grade="", union=truth.union.replace("not", "lapsed"))
    done = run("apply", "-r", fitted[2] / "report.json", "--report", "applied.json", stdin=new.to_csv(index=False))
    filled = frame_of(done.out)
    assert (filled.grade == truth.grade).mean() > 0.85 and filled.union.equals(new.union)
    assert "filled 200 cells in 1 column" in run("show", "applied.json").out


def test_the_report_holds_no_rows_and_tells_predictable_columns_from_noise(fitted):
    gappy, _, folder = fitted
    text = (folder / "report.json").read_text()
    assert "interviewer" not in text and sum(value in text for value in gappy.income if len(value) > 3) < 100
    left = {
        name: one["hidden"]["error"] / one["hidden"]["baseline"] for name, one in json.loads(text)["columns"].items()
    }
    assert left["grade"] < 0.5 and left["age"] < 0.6 and left["hours"] > 0.9
    assert "Error on hidden cells" in run("show", folder / "report.json").out


def test_a_damaged_report_is_refused_or_usable(fitted):
    text, generator, refused = (fitted[2] / "report.json").read_text(), random.Random(0), 0
    for _ in range(40):
        document = json.loads(text)
        holder, key = document, generator.choice(["model", "model", "columns"])
        while isinstance(holder[key], dict | list) and holder[key]:
            holder = holder[key]
            key = generator.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = generator.choice([None, "", "AAAA", -1, 0, 3, 1e300, True, []])
        try:
            terminal.draw(sections_of([(load_report(document), "report")]))
            bnprep.apply(fitted[0][:30], document)
        except bnprep.BnprepError as error:
            refused += "damaged" in str(error)
    assert refused > 20


def test_draws_are_stacked_or_get_a_file_each():
    blanked(workers(150), VARIABLES).to_csv("gappy.csv", index=False)
    stacked = frame_of(run("impute", "gappy.csv", "--draws", 3, "--report", "report.json", "--jobs", 1).out)
    run("impute", "gappy.csv", "--draws", 3, "-o", "completed/", "--jobs", 2)
    files = [frame_of(Path(f"completed/draw_{number}.csv").read_text()) for number in (1, 2, 3)]
    assert list(stacked.draw) == list("1" * 150 + "2" * 150 + "3" * 150)
    assert stacked.drop(columns="draw").equals(pd.concat(files, ignore_index=True)) and not files[0].equals(files[1])
    again = bnprep.apply(pd.read_csv("gappy.csv", dtype=str).set_axis(range(500, 650)), "report.json").table
    assert list(again.index) == [*range(500, 650)] * 3 and list(again.works) == list(stacked.works)
    assert "only one best guess" in run("impute", "gappy.csv", "--draws", 3, "--method", "best", code=2).err


def test_typed_columns_keep_their_types():
    generator = np.random.default_rng(0)
    level = generator.integers(3, size=200)
    frame = pd.DataFrame(
        {
            "count": pd.array(level * 20 + generator.integers(20, size=200), "Int16"),
            "size": pd.Categorical.from_codes(level, ["small", "medium", "large"], ordered=True),
            "big": pd.array(level == 2, "boolean"),
            "mass": (level + generator.random(200)).astype(np.float32),
        }
    )
    pq.write_table(pa.Table.from_pandas(frame.mask(generator.random(frame.shape) < 0.1)), "typed.parquet")
    run("impute", "typed.parquet", "--method", "best", "-o", "filled.parquet", "--report", "report.json")
    filled = pd.read_parquet("filled.parquet")
    assert filled.dtypes.equals(frame.dtypes) and filled.notna().all().all()
    assert (filled["size"] == frame["size"]).mean() > 0.98 and (filled.big == frame.big).mean() > 0.98
    guessed = bnprep.apply(frame.assign(size=np.nan, mass=None), "report.json").table
    assert (guessed["size"] == frame["size"]).mean() > 0.9 and np.corrcoef(guessed.mass, frame.mass)[0, 1] > 0.85


def test_a_filled_value_is_never_a_code_for_missing():
    generator = np.random.default_rng(0)
    x = generator.integers(92, 106, 300)
    y = np.where(generator.random(300) < 0.3, 99, x)
    done = run("impute", "--na", 99, "-x", "x", stdin=pd.DataFrame({"x": x, "y": y, "z": x + 100}).to_csv(index=False))
    assert not {"99", ""} & set(done.columns["y"])


def test_categories_that_could_single_people_out_stay_out_of_the_report():
    frame = blanked(workers(120), ["age"])[["age", "income"]].assign(street=[f"Elm{n % 30}Way" for n in range(120)])
    table, findings = bnprep.impute(frame)
    assert "Elm" not in json.dumps(findings) and "street" in findings["left_out"] and table.age.notna().all()


@pytest.mark.parametrize("method", ["draw", "best"])
@pytest.mark.parametrize(
    "columns",
    [
        {"a": [1.5, 2.5, None], "b": ["x", None, "y"]},
        {"a": [1.5, 2.5, 4.5], "b": ["x", "y", "y"]},
        {"a": [1.5, 2.5] + [None] * 38, "b": [None] * 38 + ["x", "y"], "c": [None] * 40, "d": [7] * 39 + [None]},
        {"a": [0.0] * 97 + [None, 3.5, 1e12], "b": [None, *(1e9 + np.arange(99) * 1e-3)]},
        {"a": [None, *np.arange(50) * 1e-200], "b": [*np.arange(50) * -1e200, None]},
        {"a": [1.5, 2.5, "*"] * 30 + [None, 2.5], "b": ["on", "on", "off"] * 30 + ["on", None]},
    ],
    ids=["tiny", "complete", "never together", "spike and wild", "extreme units", "only a gate"],
)
def test_awkward_tables_are_filled_within_their_ranges(columns, method):
    frame = pd.DataFrame(columns)
    table, findings = bnprep.impute(frame, method=method, replicates=2, numeric="a")
    seen = pd.to_numeric(frame.a, errors="coerce")
    filled = pd.to_numeric(table.a[frame.a != "*"])
    assert table.b.notna().all() and filled.between(seen.min(), seen.max()).all()
    assert (
        terminal.draw(sections_of([(load_report(json.loads(json.dumps(findings, allow_nan=False))), "report")])) != ""
    )


@pytest.mark.parametrize(("section", "count", "networks"), [("learning", 2000, 8), ("impute", 2, 2)])
def test_only_its_own_section_of_a_study_sets_the_networks_behind_a_guess(section, count, networks):
    Path("study.toml").write_text(f"[{section}]\nreplicates = {count}")
    frame = blanked(workers(100)[["age", "grade"]], ["grade"])
    assert len(bnprep.impute(frame, method="best", study="study.toml").report["model"]["members"]) == networks

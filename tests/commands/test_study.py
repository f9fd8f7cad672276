"""The study file: one meaning for each column, and each command's options."""

import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, csv_of, report, run, shell

import bnprep
from bnprep.study.misspelling import looks_misspelt

STUDY = """
[columns]
mother = { role = "cluster" }
wt = { role = "weight" }
visits = { role = "numeric" }
region = { role = "categorical", labels = { 1 = "North", 2 = "South", 3 = "South" } }
comfort = { order = ["cold", "mild", "hot"] }
pets = { split = "," }
inches = { role = "numeric" }

[[rule]]
missing = "age: 999"

[filter-values]
where = "outcome == 1"

[discretize]
bins = 4
labels = "index"
cuts = { inches = [66] }

[learning]
tier = ["age,inches", "visits"]
replicates = 5
"""


@pytest.fixture
def survey():
    generator, rows = np.random.default_rng(0), 400
    height, weights = generator.normal(170, 9, rows).round(1), generator.uniform(500, 9000, rows).round()
    frame = pd.DataFrame(
        {
            "mother": generator.integers(1000, 1200, rows),
            "wt": weights,
            "budget": weights * 2,
            "age": np.where(generator.random(rows) < 0.05, 999, generator.integers(18, 80, rows)),
            "height": height,
            "inches": (height / 2.54).round(2),
            "visits": generator.integers(0, 3, rows),
            "region": generator.integers(1, 4, rows),
            "comfort": generator.choice(["cold", "mild", "hot"], rows),
            "pets": generator.choice(["dog", "cat, dog", "fish,cat", None, "*"], rows),
            "outcome": generator.choice([1, 1, 1, 2, None], rows),
        }
    )
    frame.to_csv("survey.csv", index=False)
    Path("study.toml").write_text(STUDY)
    return frame


def with_study(command, text, *flags, code=0):
    Path("other.toml").write_text(text)
    return run(command, "survey.csv", "--study", "other.toml", *flags, code=code)


def test_filter_values_applies_rules_the_row_filter_labels_and_splits(survey):
    marked = run("filter-values", "survey.csv", "--study", "study.toml", "--report", "1.json").columns
    kept = survey[survey.outcome == 1]
    assert marked["age"] == ["" if age == 999 else str(age) for age in kept.age]
    assert marked["region"] == ["North" if code == 1 else "South" for code in kept.region]
    assert [name for name in marked if "pets" in name] == ["pets_cat", "pets_dog", "pets_fish"]
    answers = {"dog": "no", "cat, dog": "yes", "fish,cat": "yes", "*": "*"}
    assert marked["pets_cat"] == [answers.get(pets, "") for pets in kept.pets]
    where = report("1.json")["where"]
    assert (where["removed"], where["undecided"]) == (len(survey) - len(kept), survey.outcome.isna().sum())


def test_one_study_serves_a_whole_pipe_and_apply_needs_only_the_reports(survey):
    done = shell("""
        export BNPREP_STUDY=study.toml
        bnprep filter-values survey.csv --report 1.json | bnprep dedup --report 2.json \\
          | bnprep discretize --report 3.json | tee clean.csv | bnprep bootstrap --report 4.json | bnprep priors""")
    assert done.returncode == 0, done.stderr
    assert [entry["column"] for entry in report("2.json")["dropped"]] == ["inches"]
    clean, learned = pd.read_csv("clean.csv"), report("4.json")
    kept = survey[survey.outcome == 1]
    assert list(clean.wt) == list(kept.wt) and list(clean.mother) == list(kept.mother) and clean.age.nunique() == 4
    assert learned["data"] == "discrete" and learned["replicates"] == 5
    assert not {"wt", "mother"} & set(learned["variables"]) and "'mother'" not in done.stderr
    assert learned["variables"]["comfort"]["levels"] == ["cold", "mild", "hot"]
    os.remove("study.toml")
    assert (
        run("apply", "survey.csv", "-r", "1.json", "-r", "2.json", "-r", "3.json", "--strict").out
        == Path("clean.csv").read_text()
    )


def test_apply_names_an_option_that_has_no_column(survey):
    run("filter-values", "survey.csv", "--study", "study.toml", "--report", "1.json")
    new = survey.assign(pets="dog,newt", outcome=1).to_csv(index=False)
    replayed = run("apply", "-r", "1.json", stdin=new)
    assert (
        "'newt'" in replayed.err
        and set(replayed.columns["pets_dog"]) == {"yes"}
        and set(replayed.columns["pets_cat"]) == {"no"}
    )
    run("apply", "-r", "1.json", "--strict", stdin=new, code=1)


def test_python_takes_a_path_or_a_dict_and_keeps_the_index(survey):
    marked = bnprep.filter_values(survey, study=Path("study.toml")).table
    assert list(marked.index) == list(survey.index[survey.outcome == 1])
    assert list(marked.region.cat.categories) == ["North", "South"]
    study = {"columns": {"region": {"labels": {3: "C", 1: "A", 2: "B"}}}}
    assert list(bnprep.filter_values(survey, study=study).table.region.cat.categories) == ["C", "A", "B"]


def test_a_flag_overrides_the_study(survey):
    binned = run("discretize", "survey.csv", "--study", "study.toml", "--bins", 2, "--categorical", "visits").columns
    assert len(set(binned["height"])) == 2 and set(binned["visits"]) == {"0", "1", "2"}
    environment = os.environ | {"BNPREP_STUDY": "study.toml"}
    assert len(set(run("discretize", "survey.csv", "--study", "", env=environment).columns["height"])) == 3


def test_roles_and_orders_travel_in_parquet(survey):
    run("filter-values", "survey.csv", "--study", "study.toml", "-o", "marked.parquet")
    run("discretize", "marked.parquet", "-o", "clean.parquet")
    run("bootstrap", "clean.parquet", "--replicates", 0, "--report", "b.json")
    assert report("b.json")["variables"]["comfort"]["levels"] == ["cold", "mild", "hot"]
    assert not {"wt", "mother"} & set(report("b.json")["variables"])


def test_a_stated_order_holds_for_numbers_too():
    frame = pd.DataFrame({"answer": [1, 5, 5, 3] * 20, "same": list("abbc") * 20})
    study = {"columns": {"answer": {"order": [5, 3, 1]}}}
    bnprep.bootstrap(frame, study=study, replicates=0, mixture="bag.json")
    answers = bnprep.query("bag.json", "answer", given={"same": "a"}).table
    assert list(answers.state) == ["5", "3", "1"] and answers.iloc[:, 2].idxmax() == 2


def test_a_condition_may_call_a_value_by_its_code_or_its_label(survey):
    labels = '[columns]\nregion = { labels = { 1 = "North", 2 = "South", 3 = "South" } }'
    for condition in ('region == "South"', "region > 1", "region != North"):
        assert (
            with_study("filter-values", labels, "--where", condition).columns["region"]
            == ["South"] * (survey.region > 1).sum()
        )


def test_labels_can_mend_a_measurement_and_name_the_options_of_a_split():
    Path("s.toml").write_text(
        '[columns]\nrooms = { role = "numeric", labels = { "4+" = 4 } }\n'
        'food = { split = ",", labels = { 1 = "egg", 4 = "ham" } }'
    )
    marked = run("filter-values", "--study", "s.toml", stdin="rooms\tfood\n1\t1,4\n4+\t4\n2\t1\n").columns
    assert marked == {"rooms": ["1", "4", "2"], "food_egg": ["yes", "no", "yes"], "food_ham": ["yes", "yes", "no"]}


@pytest.mark.parametrize(
    ("command", "text", "nearest"),
    [
        ("dedup", "[colums]\nage = { role = 'numeric' }", "columns"),
        ("dedup", "[columns]\nage = { rol = 'numeric' }", "role"),
        ("dedup", "[columns]\nage = { role = 'numerical' }", "numeric"),
        ("dedup", "[discretise]\nbins = 3", "discretize"),
        ("dedup", "[learning]\nmax_parent = 3", "max-parents"),
        ("dedup", "[columns]\nregoin = { role = 'categorical' }", "region"),
        ("dedup", "[columns]\nw = { role = 'weight' }", "wt"),
        ("dedup", "[columns]\ncomfort = { order = ['cold', 'mlid', 'hot'] }", "mild"),
        ("bootstrap", "[learning]\ntier = ['agee', 'visits']", "age"),
        ("filter-values", "[columns]\nregion_code = { role = 'categorical' }", "region"),
        ("filter-values", "[[rule]]\nmissing = 'ages: 999'", "age"),
        ("filter-values", "[filter-values]\nwhere = 'outcom == 1'", "outcome"),
    ],
)
def test_a_misspelling_is_an_error_with_the_nearest_name(survey, command, text, nearest):
    assert f"Did you mean '{nearest}'?" in with_study(command, text, code=2).err


@pytest.mark.parametrize(
    ("gone", "twin"), [("weight", "height"), ("bp2", "bp1"), ("temp_f", "temp_c"), ("age2", "age"), ("wgt", "hgt")]
)
def test_a_dropped_twin_is_no_misspelling(gone, twin):
    assert not looks_misspelt(gone, [twin])


def test_paths_start_at_the_study_file(survey):
    os.mkdir("plan")
    Path("plan/known.csv").write_text("from,to\nregion,comfort\n")
    Path("plan/study.toml").write_text(
        "[learning]\nwhitelist = 'known.csv'\nreplicates = 0\ncolumns = ['region', 'comfort']"
    )
    assert "region,comfort,1" in run("bootstrap", "survey.csv", "--study", "plan/study.toml").out


def test_rules_takes_a_drafted_study_but_not_one_whose_options_it_would_ignore(survey):
    Path("draft.toml").write_text("[columns]\nwt = { role = 'weight' }\n[[rule]]\nmissing = 'age: 999'")
    assert "999" not in run("filter-values", "survey.csv", "--rules", "draft.toml").columns["age"]
    assert "--study" in run("filter-values", "survey.csv", "--rules", "study.toml", code=1).err


def test_a_released_rules_file_is_a_study():
    stored = ROOT / "tests/released/0.1.0"
    (rules,) = stored.glob("*.toml")
    arguments = ("filter-values", stored / "new_guests.csv")
    assert run(*arguments, "--study", rules).data == run(*arguments, "--rules", rules).data != run(*arguments).data


def test_a_damaged_study_is_refused_or_usable(survey):
    generator, refused = random.Random(0), 0
    junk = ["1", "true", "''", "[]", "[[1]]", "{}", "{ a = 1 }", "-1.5", "nan", "1979-05-27", "'*'", "['age', 2]"]
    keys = ["role", "order", "labels", "split", "where", "cuts", "bins", "tier", "log", "weights", "blacklist", "na"]
    for _ in range(150):
        lines = STUDY.splitlines()
        place, key, value = generator.randrange(len(lines)), generator.choice(keys), generator.choice(junk)
        name = lines[place].split("=")[0] if "=" in lines[place] else key
        lines[place] = generator.choice([f"{name} = {value}", f"{name} = {{ {key} = {value} }}", f"{key} = {value}"])
        Path("damaged.toml").write_text("\n".join(lines))
        try:
            table = survey
            for step in (bnprep.filter_values, bnprep.discretize):
                table = step(table, study="damaged.toml").table
            bnprep.bootstrap(table, study="damaged.toml", replicates=0, restarts=0)
        except bnprep.BnprepError:
            refused += 1
    assert 50 < refused < 150


def test_a_row_filter_that_removes_nothing_gets_a_warning():
    content = csv_of(room=["cold", "hot", "cold"])
    assert "removes no row" in run("filter-values", "--where", 'room != "Cold"', stdin=content).err
    assert run("filter-values", "--where", 'room != "cold"', stdin=content).err == ""


def test_one_and_zero_label_true_and_false():
    Path("labels.toml").write_text('[columns]\nlamp = { labels = { 1 = "on", 0 = "off" } }')
    result = run("filter-values", "--study", "labels.toml", stdin=csv_of(lamp=["TRUE", "FALSE"]))
    assert result.columns == {"lamp": ["on", "off"]}


def test_cells_that_the_study_blanks_cast_no_doubt_on_na():
    frame = pd.DataFrame({"age": ["20", "30", "999", "40"] * 20, "home": ["own", "rent", "own", "own", "NA"] * 16})
    found = bnprep.filter_values(frame, suggest=True, study={"missing": "age: 999"}).report
    assert not [one for one in found["suggestions"] if "home" in one["rule"]]
    found = bnprep.filter_values(frame.replace("999", None), suggest=True).report
    assert [one for one in found["suggestions"] if "home" in one["rule"]]

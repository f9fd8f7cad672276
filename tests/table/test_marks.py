"""`?`, `NA` and `*`: when each is a gap, and when a value."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import GUEST_RULES, ROOT, SAMPLES, csv_of, report, run

import bnprep

FAULTS = ROOT / "tests/faults"


def cell_counts(values):
    entry = bnprep.filter_values(pd.DataFrame({"x": values})).report["columns"]["x"]
    return entry["observed"], entry["missing"], entry["filtered"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["red", "?", "blue", "#NULL!", "#DIV/0!", "#N/A", "why?"], (3, 4, 0)),
        (["1.5", "#VALUE!", "2", "?"], (2, 2, 0)),
        (["FR", "NA", "DE", ""], (3, 1, 0)),
        (["EU", "NA", "AS"], (3, 0, 0)),
        (["NY", "NA", "TX", "CA"], (3, 1, 0)),
        (["CC", "NA", "CG", "GG"], (3, 1, 0)),
        (["FR", "NA", "DE", "France"], (3, 1, 0)),
        (["*", "**", "***", ""], (3, 1, 0)),
        (["*", "ns", "**"], (3, 0, 0)),
        (["*", "low", "high"], (2, 0, 1)),
    ],
)
def test_states_of_marks(values, expected):
    assert cell_counts(values) == expected
    assert cell_counts(pd.Categorical(values, ordered=True)) == expected


def test_question_marks_invent_no_arc():
    run("bootstrap", FAULTS / "question-mark-text.csv", "--replicates", 20, "--report", "r.json")
    assert "?" not in report("r.json")["variables"]["employer"]["levels"]
    assert not report("r.json")["network"]["arcs"]


def test_our_own_question_marks_read_back():
    written = run("filter-values", "--na-out", "?", stdin="a,b\nx,1\n,2\ny,3\n").out
    assert run("filter-values", "--on-missing", "drop", stdin=written).out == "a,b\nx,1\ny,3\n"


def test_namibia_survives():
    source = FAULTS / "na-country.csv"
    assert run("filter-values", source, "--on-missing", "drop", "--report", "r.json").data == source.read_bytes()
    run("filter-values", source, "-o", "t.parquet")
    assert pd.read_parquet("t.parquet").cc.tolist() == ["NA", "FR", "DE"]
    assert run("apply", "-r", "r.json", stdin="cc,cover\nNA,Full\n").out == "cc,cover\nNA,Full\n"
    assert "NA" not in run("filter-values", source, "--na", "NA", "--on-missing", "drop").out


def test_star_ratings_keep_their_arc():
    generator = np.random.default_rng(0)
    stars = generator.choice(["*", "**", "***"], 300)
    returns = np.where(generator.random(300) < np.where(stars == "*", 0.1, 0.8), "yes", "no")
    Path("t.csv").write_text(csv_of(stars=stars, returns=returns))
    run("bootstrap", "t.csv", "--replicates", 10, "--report", "r.json")
    assert report("r.json")["variables"]["stars"]["levels"] == ["*", "**", "***"]
    assert len(report("r.json")["network"]["arcs"]) == 1
    assert "ratings" in run("filter-values", "t.csv", "--filtered", 'stars: if returns == "no"', code=1).err


def test_stars_that_nothing_explains_are_questioned():
    assert "--na '*'" in run("discretize", FAULTS / "tetrad-star.tsv").err
    assert not run("discretize", FAULTS / "tetrad-star.tsv", "--na", "*").err
    marked = run("filter-values", SAMPLES / "guests.csv", *GUEST_RULES, "--on-missing", "drop").data
    assert "--na" not in run("dedup", stdin=marked).err


def test_cells_that_filter_values_blanked_cast_no_doubt_on_na():
    content = csv_of(age=[20, 999, 31, 20, "NA", 31] * 9, sex=["f", "m", "NA", "f", "m", "m"] * 9)
    run("filter-values", "--missing", "age: 999", "-o", "marked.csv", stdin=content)
    assert "empty cells" not in run("bootstrap", "--replicates", "5", "marked.csv").err
    assert "empty cells" in run("filter-values", stdin=content.replace("999", "")).err
    Path("both.csv").write_text(content.replace("20,f", "20,", 1))
    assert "empty cells" in run("bootstrap", "--replicates", "5", "both.csv").err


def test_na_among_sales_regions_is_north_america():
    assert cell_counts(["NA", "EMEA", "APAC", "LATAM"] * 3) == (12, 0, 0)

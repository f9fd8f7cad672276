"""What a column is taken for when nobody says, which is the same for every command."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, SAMPLES, columns_of, csv_of, report, run, shell, skeleton_of

import bnprep

FAULTS = ROOT / "tests/faults"
NOISE = np.random.default_rng(0).normal(size=(4, 200)).round(3)


def roles(**columns):
    return bnprep.filter_values(pd.DataFrame(columns)).report["input"]["roles"]


def learned(text, *flags):
    run("bootstrap", "--replicates", 0, "--report", "b.json", *flags, stdin=text)
    return report("b.json")


def test_nominal_codes_are_not_merged_and_keep_their_arc():
    binned = run("discretize", FAULTS / "nominal-codes.csv")
    assert binned.columns["region"] == columns_of((FAULTS / "nominal-codes.csv").read_text())["region"]
    assert frozenset(("region", "buys")) in skeleton_of(learned(binned.data)["reference"])


@pytest.mark.parametrize(
    "flags", [["-c", "region"], ["--bins", "region=3"], ["--numeric", "region"], ["--cuts", "region=2,4"]]
)
def test_codes_are_binned_for_a_user_who_names_them(flags):
    assert len(set(run("discretize", FAULTS / "nominal-codes.csv", *flags).columns["region"])) == 3


@pytest.mark.parametrize("labels", ["interval", "index", "safe"])
@pytest.mark.parametrize(("values", "bins"), [([0, 0.5, 1], 3), ([0, 0.25, 0.5, 1], 5), (range(0, 24, 2), 12)])
def test_the_label_style_never_decides_whether_a_table_is_discrete(labels, values, bins):
    text = csv_of(dose=np.resize(list(values), 200), size=NOISE[0])
    found = learned(run("discretize", "--labels", labels, "--bins", bins, stdin=text).data)
    assert found["data"] == "discrete" and len(found["variables"]["dose"]["levels"]) == len(values)


def test_a_mostly_skipped_measurement_is_a_measurement_with_a_code_to_mark():
    assert "'.n'" in run("discretize", FAULTS / "stata-majority.csv", code=1).err
    marked = run("filter-values", FAULTS / "stata-majority.csv", "--filtered", "hours,pay: .n")
    assert len(set(run("discretize", stdin=marked.data).columns["hours"])) == 4


def test_a_repeating_identifier_passes_through_and_is_not_learned_on():
    binned = run("discretize", FAULTS / "repeated-rows.csv")
    assert binned.out == (FAULTS / "repeated-rows.csv").read_text()
    assert learned(binned.data)["left_out"] == {"patient_id": "an identifier"}


def test_row_counters_are_identifiers_even_with_rows_removed():
    some_rows = np.sort(np.random.default_rng(0).choice(600, 200, replace=False))
    assert roles(C1=range(1, 201), size=NOISE[0])["C1"] == "identifier"
    assert roles(visit=some_rows, size=NOISE[0])["visit"] == "identifier"
    assert roles(size=NOISE[0], seq=range(200))["seq"] == "identifier"


def test_sorted_measurements_and_time_are_no_counters():
    assert roles(year=range(1801, 2001), size=NOISE[0])["year"] == "numeric"
    assert roles(price=np.sort(NOISE[1] * 1000).round(), size=NOISE[0])["price"] == "numeric"


@pytest.mark.parametrize(
    ("name", "role"),
    [("WTMEC2YR", "weight"), ("sample_weight", "weight"), ("fnlwgt", "weight")]
    + [(name, "numeric") for name in ("weight", "wgt", "wt", "birthwgt_lb1", "final_weight")],
)
def test_weights_are_known_by_names_that_no_body_weight_has(name, role):
    assert roles(size=NOISE[0], **{name: np.exp(NOISE[1])})[name] == role


@pytest.mark.parametrize("name", ["Freq", "count", "n"])
def test_the_counts_of_a_contingency_table_are_never_binned(name):
    text = (FAULTS / "weights-binned.csv").read_text().replace("Freq", name)
    assert run("discretize", "--labels", "index", stdin=text).out == text


@pytest.mark.parametrize("flags", [[], ["--labels", "safe"], ["--labels", "index", "--to", "arrow"]])
def test_binned_weights_are_refused(flags):
    binned = run("discretize", FAULTS / "weights-binned.csv", "--numeric", "Freq", *flags)
    assert "holds bins" in run("bootstrap", "--weights", "Freq", stdin=binned.data, code=1).err


def test_tick_or_blank_is_yes_or_no_and_keeps_its_text():
    text = (FAULTS / "tick-or-blank.csv").read_text()
    assert learned(text)["variables"]["bus"]["levels"] == ["no", "yes"]
    assert run("filter-values", "--on-missing", "drop", "--report", "1.json", stdin=text).out == text
    nobody = csv_of(bus=["", ""], train=["Train", ""], town=["city", "city"], sex="mf")
    assert run("apply", "-r", "1.json", "--strict", stdin=nobody).out == nobody
    unticked = [cell == "" for cell in columns_of(text)["bus"]]
    for condition in ("bus is missing", "bus == no", 'bus == ""'):
        towns = run("filter-values", "--filtered", f"town: if {condition}", stdin=text).columns["town"]
        assert [town == "*" for town in towns] == unticked


def test_a_constant_with_gaps_is_no_checkbox():
    found = learned(csv_of(country=["US", ""] * 100, a=NOISE[0], b=NOISE[1]))
    assert found["left_out"] == {"country": "constant"}


def test_bins_and_stated_roles_travel_in_parquet():
    shell(f"bnprep discretize {SAMPLES}/bodies.csv | bnprep filter-values -o x.parquet").check_returncode()
    kind = pq.read_schema("x.parquet").field("age").type
    assert pa.types.is_dictionary(kind) and kind.ordered
    run("dedup", FAULTS / "nominal-codes.csv", "--numeric", "region", "-o", "y.parquet")
    assert len(set(run("discretize", "y.parquet").columns["region"])) == 3


def test_each_warning_is_said_once_in_a_pipe():
    with open("raw.csv", "w") as file:
        file.write(
            csv_of(
                id=range(200),
                size=NOISE[0],
                year=[2024] * 200,
                pool=["NA", "good", "", "poor"] * 50,
                town=["York", "york", "Bath", "Bath", "Hull"] * 40,
                price=[f"${number}" for number in range(200)],
            )
        )
    pipe = (
        "bnprep filter-values raw.csv | bnprep dedup --method nmi | bnprep discretize | bnprep bootstrap --replicates 0"
    )
    lines = shell(pipe).stderr.splitlines()
    for words, stage in [
        ("NA in", "filter-values"),
        ("carry units", "discretize"),
        ("only in case", "bootstrap"),
        ("'id'", "bootstrap"),
        ("'year'", "discretize"),
    ]:
        assert [line.split(":")[0] for line in lines if words in line] == [f"bnprep {stage}"]
    alone = run("discretize", "raw.csv", "-o", "out.csv").err
    assert "NA in" in alone and "carry units" in alone and "only in case" in alone


@pytest.mark.parametrize("name", ["Subject", "respondent", "participant", "pid", "USUBJID", "idnum"])
def test_repeating_numbers_that_stand_for_people_are_identifiers(name):
    assert roles(x=NOISE[0], **{name: np.repeat(np.arange(50) * 7, 4)})[name] == "identifier"
    assert roles(x=NOISE[0], **{name: [1, 2, 3, 4] * 50})[name] == "categorical"


@pytest.mark.parametrize(("name", "role"), [("HHID", "identifier"), ("PAID", "numeric"), ("BID", "numeric")])
def test_a_word_that_ends_in_id_is_no_identifier(name, role):
    assert roles(x=NOISE[0], **{name: np.repeat(np.arange(50) * 7, 4)})[name] == role


def test_serial_codes_are_identifiers_under_any_name():
    found = roles(
        who=[f"P{row // 2:04}" for row in range(200)],
        ward=[f"W{row % 12}" for row in range(200)],
        diagnosis=[f"{'EIJ'[row % 3]}{row % 30}" for row in range(200)],
        subject=[f"history {chr(97 + row % 25)}" for row in range(200)],
    )
    assert found == {"who": "identifier", "ward": "categorical", "diagnosis": "categorical", "subject": "categorical"}


def test_yes_or_blank_is_a_checkbox_unless_the_blanks_are_few():
    found = learned(csv_of(asthma=["Yes", ""] * 100, consent=["Yes"] * 197 + [""] * 3, a=list("uvvu") * 50))
    assert found["variables"]["asthma"]["levels"] == ["no", "yes"] and found["left_out"] == {"consent": "constant"}

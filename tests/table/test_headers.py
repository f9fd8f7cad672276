"""The rule that finds a header, and the exports of survey tools."""

import csv
import io
import re
from pathlib import Path

import pytest
from reading import FAULTS, cells, read, refusal
from support import report, run

ANSWERS = "".join(f"{['Agree', 'Neutral'][n % 2]},{['Yes', 'No'][n % 3 > 0]},{'ab'[n % 5 > 1]}\n" for n in range(12))
NUMBERS = "1.5,2,3\n4.5,5,7\n2.5,8,9\n"
QUESTIONS = '"How warm was\nthe room?",Would you return?,Which town\n'
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3)) + "\n"


def parsed(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("header", "rows", "names"),
    [
        (",grade\n", "ann,\nbob,\ncat,A+\ndan,B\neve,B\nfay,B\ngus,B\n", ["", "grade"]),
        (",,grade\n", "ann,,\nbob,x,\ncat,y,A+\ndan,x,B\neve,y,B\n", ["", "V2", "grade"]),
        ("id,,\n", NUMBERS, ["id", "V2", "V3"]),
        ("Title,,\na,b,c\n", ANSWERS, ["a", "b", "c"]),
        ("The title,,\nSubtitle,,\na,b,c\n", ANSWERS, ["a", "b", "c"]),
        ("Title,,\n,,\na,,c\n", NUMBERS, ["a", "V2", "c"]),
        ("Title\n\nExported,2024-01-02\nRows,3\n\na,b,c\n", NUMBERS, ["a", "b", "c"]),
        ("# made by a script, today\n# seed 1\na,b,c\n", NUMBERS, ["a", "b", "c"]),
        ("\n" * 300 + "a,b,c\n", NUMBERS, ["a", "b", "c"]),
        ("Dog,Cat\n", "Dog,\n,Cat\nDog,Cat\nDog,\n", ["Dog", "Cat"]),
        ("place,1/22/20,1/23/20\n", "x,1,2\ny,3,4\n", ["place", "1/22/20", "1/23/20"]),
        ("a,a,a_2,a\n", "1,2,3,4\n", ["a", "a_3", "a_2", "a_4"]),
        ("a,b,c\n", "Response,x,y\nResponse,z,y\nNo response,x,w\n", ["a", "b", "c"]),
        ("age,outcome\n", "51,Response\n" + "60,Stable\n" * 9, ["age", "outcome"]),
        ("age,b,c\n", "31,Is it far?,x\n40,No,y\n52,No,y\n", ["age", "b", "c"]),
    ],
)
def test_the_header_is_found(header, rows, names):
    result = read(header + rows)
    assert (result.names, result.rows) == (names, parsed(rows))


@pytest.mark.parametrize(
    ("header", "rows", "cause", "names"),
    [
        ("Title,,\nname,city,note\n", "Ann,Rome,late\nBob,Oslo,early\n", "may be line 1", ["name", "city", "note"]),
        ("Title,,\nRows,13,\na,b,c\n", "x,1,2\n" * 12 + "y,3,4\n", "--skip-rows 2", ["a", "b", "c"]),
        (",,grade\n", "ann,,\nbob,,\ncat,x,A+\n" + ANSWERS, "may be line 1", ["", "V2", "grade"]),
        ("name,,\n", "ann,,\ncat,x,A+\n" + ANSWERS, "may be line 1", ["name", "V2", "V3"]),
        ("a,b,c\nThe room,The food,The bed\n", ANSWERS, "two rows", ["a", "b", "c"]),
        ("Town,Rate,\n,Speed,Price\n", ANSWERS, "two rows", ["Town", "Rate - Speed", "Rate - Price"]),
        ("Pets,,n\nDog,Cat,\n", "Dog,,1\n,Cat,2\n" * 4, "two rows", ["Pets - Dog", "Pets - Cat", "n"]),
        ("a,b,c\n€,%,\n", NUMBERS, "two rows", ["a", "b", "c"]),
        ("", "2000,a\n" + "2600,a\n1500,b\n" * 3, "no header", ["V1", "V2"]),
        ("a,b,c\ncm,kg,s\n", NUMBERS, "two rows", ["a", "b", "c"]),
        ("Title\n\na,b,c\ncm,kg,s\n", NUMBERS, "two rows", ["a", "b", "c"]),
        ("Body,,Mind\na,b,c\n", ANSWERS, "two rows", ["Body - a", "Body - b", "Mind"]),
        ("", NUMBERS, "no header", ["V1", "V2", "V3"]),
        ("", ANSWERS, "no header", ["V1", "V2", "V3"]),
        ("Title\n", NUMBERS, "no header", ["V1", "V2", "V3"]),
        (
            "",
            "".join(f"guest{n},{row}\n" for n, row in enumerate(ANSWERS.split())),
            "no header",
            ["V1", "V2", "V3", "V4"],
        ),
        ("", "39,rare,7\n" + "50,usual,8\n" * 20, "no header", ["V1", "V2", "V3"]),
    ],
)
def test_a_doubt_is_refused_with_flags_that_settle_it(header, rows, cause, names):
    message = refusal(header + rows)
    assert cause in message
    outcomes = []
    for flags in re.findall(r"(?:--[a-z-]+ \d+ ?)+", message):
        options = {flag.replace("-", "_"): int(value) for flag, value in re.findall(r"--(\S+) (\d+)", flags)}
        outcomes.append(read(header + rows, **options)[1:3])
    assert (names, parsed(rows)) in outcomes


@pytest.mark.parametrize("rows", [ANSWERS, NUMBERS])
@pytest.mark.parametrize("last", [IMPORT_IDS, IMPORT_IDS.replace('""', "'"), ""])
def test_qualtrics(rows, last):
    for options in ({}, {"header_rows": 3 if last else 2}):
        result = read("Q1,Q2,Q3\n" + QUESTIONS + last + rows, **options)
        assert (result.names, result.rows) == (["Q1", "Q2", "Q3"], parsed(rows))
        descriptions = [column.description for column in result.table.columns]
        assert descriptions == ["How warm was the room?", "Would you return?", "Which town"]


def test_older_qualtrics_with_few_answers():
    result = read("V1,V8,V9,Q1,\nResponseID,StartDate,EndDate,Your town,\nR_1,2015-01-02,2015-01-02,Rome,\n")
    assert result.rows == cells("R_1|2015-01-02|2015-01-02|Rome") and result.table["Q1"].description == "Your town"


def test_questions_reach_the_report_and_the_page():
    result = run("discretize", FAULTS / "qualtrics-numeric.csv", "--report", "r.json")
    assert set(result.columns["Q2"]) == {"Yes", "No"}
    assert report("r.json")["input"]["descriptions"] == {"Q1_1": "How warm was the room?", "Q2": "Would you return?"}
    run("show", "r.json", "-o", "page.html")
    assert "How warm was the room?" in Path("page.html").read_text()


@pytest.mark.parametrize("options", [{}, {"header_rows": 2}])
def test_surveymonkey(options):
    path = FAULTS / "surveymonkey-text.csv"
    result = read(path, **options)
    assert result.names == ["Rate the service - Speed", "Rate the service - Price", "Would you return?"]
    assert result.rows == parsed(path.read_text())[2:]
    rows = "11,Dog,,\n12,,Cat,\n13,Dog,Cat,a fish\n"
    result = read("Respondent ID,Pets,,\n,Dog,Cat,Other (please specify)\n" + rows, **options)
    assert result.names == ["Respondent ID", "Pets - Dog", "Pets - Cat", "Pets - Other (please specify)"]
    assert result.rows == parsed(rows)


def test_a_stated_header_of_two_rows_is_not_a_title():
    result = read("Rate,,\na,b,c\n" + NUMBERS, header_rows=2)
    assert (result.names, result.rows) == (["Rate - a", "Rate - b", "Rate - c"], parsed(NUMBERS))


@pytest.mark.parametrize("resaved", [False, True])
def test_world_bank(resaved):
    rows = parsed((FAULTS / "worldbank-preamble.csv").read_text())
    # A spreadsheet pads every row, and drops the quotes.
    content = "".join(",".join((row + [""] * 5)[:5]) + "\n" for row in rows)
    result = read(content if resaved else FAULTS / "worldbank-preamble.csv")
    assert [result.names, *result.rows] == [row[:5] for row in rows[4:]]
    assert "up to line 3" in result.assumed


def test_notes_below_are_reported_and_sparse_rows_kept():
    result = read("a,b,c\nx,1,2\nNew York,,\n,,\nData from database: Example,,\nLast Updated: 2020,,\n")
    assert result.rows == cells("x|1|2 / New York||")
    assert "2 lines of notes" in result.assumed and "Last Updated" in result.warnings
    assert len(read("a,b,c\nx,1,2\n,,\nNew York,,\n").rows) == 3


def test_repeated_names_are_numbered_with_a_warning():
    result = run("filter-values", FAULTS / "repeat-names.csv")
    assert list(result.columns)[2:] == ["How was it?", "How was it?_2"] and "'How was it?_2'" in result.err


def test_redcap_labels():
    rows = "1,,,61,Complete,\n1,Visit,1,,,Complete\n2,,,47,Incomplete,\n"
    result = read("\ufeffRecord ID,Repeat Instrument,Repeat Instance,Age,Complete?,Complete?\n" + rows)
    assert result.names[-2:] == ["Complete?", "Complete?_2"] and result.rows == parsed(rows)


ROWS = "".join(f"{n},{'ab'[n % 2]},{n * 1.5}\n" for n in range(12))


@pytest.mark.parametrize(
    "header",
    [
        "n,g,x\n",
        "\ufeffn,g,x\n",
        '\ufeff"n","g","x"\n',
        ",g,x\n",
        "n , g , x\n",
        "My title,,\n\nn,g,x\n",
        "Q1,Q2,Q3\n" + QUESTIONS + IMPORT_IDS,
    ],
)
def test_exports_joined_end_to_end_give_only_their_rows(header):
    result = read((header + ROWS) * 3)
    assert result.rows == parsed(ROWS * 3)
    assert "repeating the header" in result.assumed and "repeating the header" in result.warnings


def test_a_repeated_header_is_found_in_any_batch_and_case():
    rows = ROWS.replace("a", "a" * 400)
    result = read("n,g,x\n" + rows * 2000 + "N,G,X\n" + rows)
    assert len(result.table.batch_rows) > 1 and result.rows == parsed(rows) * 2001


def test_a_repeated_header_in_another_order_is_refused():
    assert "row 13 repeats the header" in refusal(f"n,g,x\n{ROWS}g,n,x\n{ROWS}")


@pytest.mark.parametrize(
    "text", ["cat,dog\ncat,\n,dog\ncat,dog\n", "cat,dog\ncat,dog\n,\ncat,dog\n", "0,1\n0,1\n1,0\n"]
)
def test_a_row_that_merely_equals_the_names_stays(text):
    assert read(text, header_rows=1).rows == parsed(text)[1:]


def test_tabs_beside_an_empty_column_of_a_table_with_decimal_commas():
    assert read("note\tx\n\t1,5\n\t2,25\n\t0,75\n").rows == cells("|1.5 / |2.25 / |0.75")

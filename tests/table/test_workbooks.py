"""Excel and OpenDocument workbooks."""

import datetime
import io
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlwt
from reading import cells, read, refusal
from support import SAMPLES, report, run

from bnprep.errors import BnprepError

ROWS = [["a", "b"], [1, "x"], [2.5, "y"]]


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for place, value in rows.items() if isinstance(rows, dict) else ():
            sheet[place] = value
        for row in rows if isinstance(rows, list) else ():
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def old_workbook(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for number, row in enumerate(rows):
        for place, value in enumerate(row):
            sheet.write(number, place, None if pd.isna(value) else value)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_the_same_table_gives_the_same_bins(extension):
    frame = pd.read_csv(SAMPLES / "guests.csv", keep_default_na=False, na_values=[""], nrows=120).convert_dtypes()
    path = Path(f"t.{extension}")
    if extension == "xls":
        path.write_bytes(old_workbook([list(frame), *frame.astype(object).values.tolist()]))
    else:
        frame.to_excel(path, index=False)
    expected = run("discretize", stdin=frame.to_csv(index=False)).out
    assert run("discretize", "--report", "r.json", stdin=path.read_bytes()).out == expected
    assert report("r.json")["input"]["format"] == "workbook"


def test_cells_are_spelled_as_in_csv():
    day, moment = datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5)
    values = [
        3.0,
        0.1,
        123456789012345,
        True,
        "#DIV/0!",
        day,
        moment,
        datetime.time(3, 4),
        datetime.timedelta(hours=30),
    ]
    values += ["007", '"x\n1,2,3"', None, "é"]
    result = read(workbook(data=[[f"c{place}" for place in range(len(values))], values]))
    assert result.rows == cells(
        '3|0.1|123456789012345|TRUE|#DIV/0!|2024-01-02|2024-01-02 03:04:05|03:04:00|30:00:00|007|"x\n1,2,3"||é'
    )


def test_titles_margins_and_notes():
    rows = [[], ["Survey of 2024"], [], ["a", "b", "c"], [1, "x", 2], [], [2, "y", 3], [], ["Source: the desk"]]
    content = workbook(data=[[None, *row] for row in rows])
    for options in ({}, {"skip_rows": 3}):
        result = read(content, **options)
        assert [result.names, *result.rows] == cells("a|b|c / 1|x|2 / || / 2|y|3")


def test_choosing_a_sheet():
    assert read(workbook(["lists"], empty=[], data=ROWS, lists=[["z"]])).names == ["a", "b"]
    content = workbook(first=ROWS, empty=[], Second=[["c"], [1]])
    assert "'first', 'Second'. Choose one with --sheet" in refusal(content)
    assert run("filter-values", "--sheet", "second", stdin=content).out == "c\n1\n"
    assert "'first', 'empty', 'Second'" in run("filter-values", "--sheet", "third", stdin=content, code=2).err
    assert "empty" in refusal(content, sheet="empty") and "empty" in refusal(workbook(empty=[]))
    assert "not a workbook" in read("a,b\n1,2\n", sheet="first").warnings


def test_a_cell_in_the_far_corner_is_refused():
    assert "limit of 50,000,000 cells" in refusal(workbook(data={"A1": "a", "XFD1048576": 1}))
    assert "limit of 50,000,000 cells" in refusal(workbook(data={"XFD1048576": 1}))
    assert "row 5,001" in refusal(old_workbook([["a"], *[[]] * 4999, [None] * 255 + [1]]))


def test_a_workbook_that_expands_too_far_is_refused():
    stream = io.BytesIO(workbook(data=ROWS))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(130 << 20))
    assert "expands to 130 MB" in refusal(stream.getvalue())


def test_a_plain_zip_archive_is_named():
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("data.csv", "a,b\n1,2\n")
    assert "zip archive of 'data.csv'" in refusal(Path("t.zip"))


def test_a_damaged_workbook_gives_a_table_or_a_message():
    samples, refused = [workbook(data=ROWS), old_workbook(ROWS)], 0
    for seed in range(400):
        chance = random.Random(seed)
        content = bytearray(chance.choice(samples))
        for _ in range(chance.randint(1, 8)):
            content[chance.randrange(4, len(content))] = chance.randrange(256)
        try:
            read(bytes(content[: chance.choice([None, None, None, 2000])]))
        except BnprepError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("name", ["x.xlsx", "x.XLS", "x.xlsm", "x.xlsb", "x.ods", "x.arff", "x.xlsx.gz"])
def test_csv_is_not_written_under_another_name(name):
    assert "cannot write" in run("filter-values", "-o", name, stdin="a\n1\n", code=2).err
    assert not Path(name).exists()


def test_the_library_is_not_imported_for_text():
    script = "import sys, bnprep.table.io.read, bnprep.table.io.text.read; print('python_calamine' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"

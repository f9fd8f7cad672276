"""Weka's ARFF."""

import gzip
import io

import numpy as np
import pytest
from reading import FAULTS, cells, read, refusal
from scipy.io import arff
from support import report, run

HEADER = "@relation r\n@attribute a {x,y}\n@attribute b numeric\n@data\n"


def test_agrees_with_scipy():
    path = FAULTS / "weka.arff"
    expected = arff.loadarff(io.StringIO(path.read_text()))[0]
    table = read(gzip.compress(path.read_bytes())).table
    assert [table["sky"].levels[code] for code in table["sky"].all_codes()] == [sky.decode() for sky in expected["sky"]]
    np.testing.assert_array_equal(table["temp"].all_numbers(), expected["temp"])


def test_quotes_comments_dates_and_codes():
    text = "% it's a long note\r\n" * 400 + (
        "@RELATION 'a b'\n\n"
        "@ATTRIBUTE 'the size'\t{small, 'very, big', \"it's\", NA} % a comment\n"
        "@attribute code{3,1,2}\n"
        "@attribute note string\n"
        '@attribute day DATE "yyyyMMdd"\n'
        "@attribute share real [0,1]\n"
        "@DATA\n% rows follow\n"
        "'very, big', 1, '5% \\'off\\' \"now\"', 20240102, 0.5 % cheap\n\n"
        '"it\'s",3,?,?,?\n'
        "NA\t2\t''\t20240103\t1\n"
    )
    result = read(text, na="-9")
    assert result.names == ["the size", "code", "note", "day", "share"]
    assert result.rows == cells("very, big|1|5% 'off' \"now\"|20240102|0.5 / it's|3||| / NA|2||20240103|1")
    run("filter-values", "--report", "r.json", stdin=text)
    found = report("r.json")["input"]
    assert found["format"] == "arff" and [found["roles"][name] for name in ("code", "day")] == ["categorical", "date"]
    assert found["levels"]["code"] == ["3", "1", "2"] and "NA" in found["levels"]["the size"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + "x,1\n{0 y, 1 2}\n", "line 6 is sparse"),
        (HEADER + "x,1,{5}\n", "line 5 has a weight"),
        (HEADER + "x,1\n% note\ny\n", "line 7 has 1 field"),
        (HEADER + "z,1\n", "'a' holds 'z'"),
        (HEADER.replace("numeric", "relational"), "line 3: 'b' has the type 'relational'"),
        (HEADER.replace("@data\n", ""), "no @data"),
    ],
)
def test_refusals(text, words):
    assert words in refusal(text)

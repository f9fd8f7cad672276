"""Columns separated by spaces."""

import pytest
from reading import FAULTS, cells, read, refusal
from support import run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FAULTS / "space-separated.dat", "A|B|C / yes|low|no / no|high|no / yes|high|yes / no|low|no"),
        ("  a     b\r\n 1.5   x  \r\n\r\n10.5 \t y\r\n", "a|b / 1.5|x / 10.5|y"),
        ("# made today\na b c\n1 2 3\n4 5 6\n# the end\n", "a|b|c / 1|2|3 / 4|5|6"),
        ("a b c\n1  3\n 5 6\n7 8 \n", "a|b|c / 1||3 / |5|6 / 7|8|"),
        ("a b\n1,5 2,25\n3,5 4,75\n0,5 1\n", "a|b / 1.5|2.25 / 3.5|4.75 / 0.5|1"),
        ('"a" "b c"\n"1" 1.5 "x,  y"\n"2" NA "a \\"b\\" c"\n', '|a|b c / 1|1.5|x,  y / 2|NA|a "b" c'),
        ('"mpg"\n"Mazda RX4" 21\n"Fiat 128" 32.4\n', "|mpg / Mazda RX4|21 / Fiat 128|32.4"),
        ("mpg cyl\nMazda 21 6\nFiat 32.4 4\n", "|mpg|cyl / Mazda|21|6 / Fiat|32.4|4"),
        ('"a"\t"b"\n"x"\t1\t2\n"y"\t3\t4\n', "|a|b / x|1|2 / y|3|4"),
        ('a   b\n1   "two\n  lines"\n2   x\n', "a|b / 1|two\n  lines / 2|x"),
        ("A B C\n2 3 2\n0 2 1\n1 0 0\n1 1 0\n", "A|B|C / 0|2|1 / 1|0|0 / 1|1|0"),
        ("A B\n2 2\nyes no\nno no\nno yes\n", "A|B / yes|no / no|no / no|yes"),
        ("2\nA B\n2 2\n3\n0 1\n1 0\n1 1\n", "A|B / 0|1 / 1|0 / 1|1"),
        ("2\n2 2\n3\n0 1\n1 0\n1 1\n", "V1|V2 / 0|1 / 1|0 / 1|1"),
        ("A B\n2 2\n1 2\n2 1\n1 1\n", "A|B / 2|2 / 1|2 / 2|1 / 1|1"),
        ("name\nAnn Lee\nBob Ray\n", "name / Ann Lee / Bob Ray"),
        ("home town\nRome\nNew York\nOslo\nBern\n", "home town / Rome / New York / Oslo / Bern"),
        ("first name,age\nAnn Lee,3\nBob Ray,4\n", "first name|age / Ann Lee|3 / Bob Ray|4"),
    ],
)
def test_columns(text, expected):
    result = read(text)
    assert [result.names, *result.rows] == cells(expected)


def test_aligned_numbers_without_a_header():
    text = '18.0   8   307.0      130.0\t"ford t"\n15.0   8   350.0      ?\t"buick"\n9.0   4   97.0   88.0\t"vw"\n'
    assert "--header-rows 0" in refusal(text)
    assert read(text, header_rows=0).rows == cells(
        "18.0|8|307.0|130.0|ford t / 15.0|8|350.0|?|buick / 9.0|4|97.0|88.0|vw"
    )


def test_a_ragged_row_is_refused_with_its_line():
    assert "line 4 has 2 fields" in refusal("a  b  c\n1  2  3\n4  5  6\n7  8\n1  2  3\n")


def test_one_column_of_phrases_reads_back():
    written = run("filter-values", "--delimiter", ",", stdin="full name\nAnn Lee\nBob Ray\n").out
    assert read(written).rows == [["Ann Lee"], ["Bob Ray"]]


def test_arities_above_states_that_count_from_one_are_refused_until_settled():
    text = "A B C\n2 3 2\n1 2 1\n2 3 1\n1 1 2\n2 2 2\n1 1 1\n"
    assert "--header-rows 2" in refusal(text)
    result = read(text, header_rows=2)
    assert result.rows == cells("1|2|1 / 2|3|1 / 1|1|2 / 2|2|2 / 1|1|1") and "GOBNILP" in result.assumed
    assert read(text, header_rows=1).rows == [["2", "3", "2"], *result.rows]
    assert len(read(text.replace("2 3 2", "2 1 2")).rows) == 6

"""Text files as people save them."""

import bz2
import gzip
import lzma
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import FAULTS, read, refusal
from support import csv_of, report, run

ROWS = [["size", "city", "count"], *([f"{n}.5", ["Zürich", "Bern"][n % 2], str(n * 7)] for n in range(1, 9))]


def joined(rows=ROWS, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


CLEAN = joined()
SAME = {
    "decimal commas": joined(delimiter=";").replace(".", ","),
    "tabs": joined(delimiter="\t"),
    "pipes": joined(delimiter="|"),
    "sep line": "sep=;\n" + joined(delimiter=";"),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": joined(end="\r\n"),
    "cr": joined(end="\r"),
    "no last newline": CLEAN.rstrip(),
    "quoted": joined([[f'"{field}"' for field in row] for row in ROWS]),
    "spaces": joined(delimiter=" , "),
    "blank lines": "\n" + joined(end="\n\n") + "  \n",
    "bare separators below": CLEAN + ",,\n,,\n",
    "title": "Survey of 2024\n" + CLEAN,
    "padded title": "Survey of 2024,,\n,,\n" + CLEAN,
    "export notes": "Exported by,the desk\nFilter: none, all, any\n\n" + CLEAN,
    "padded notes": "Exported by,the desk,\n" + CLEAN,
    "trailing column": joined(end=",\n"),
    "trailing separator in rows only": joined(ROWS[:1]) + joined(ROWS[1:], end=",\n"),
    "whole numbers with zeros": CLEAN.replace(",14\n", ",14.0\n"),
    "totals": CLEAN + "40,Total,252\n",
    "notes below": CLEAN + "\nSource: the desk, 2024\nAll sizes in metres\n",
    "padded notes below": CLEAN + ",,\n,,\nData from database: Example,,\nLast Updated: 01/01/2020,,\n",
    "source line": CLEAN + "Source: the desk\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.fixture(scope="module")
def clean_result():
    result = run("discretize", stdin=CLEAN)
    assert result.columns["size"][0] == "[1.5,3.83333]"
    return result.out


@pytest.mark.parametrize("name", SAME)
def test_saved_another_way(name, clean_result):
    Path("DATA.CSV").write_bytes(SAME[name] if isinstance(SAME[name], bytes) else SAME[name].encode())
    assert run("discretize", "DATA.CSV").out == clean_result


def test_assumptions_are_reported():
    run("dedup", "--report", "r.json", stdin="A title\n" + SAME["decimal commas"] + ";;\n")
    assumed = " ".join(report("r.json")["input"]["assumed"])
    assert all(words in assumed for words in ("';'", "line 1", "decimal commas", "1 empty row"))


def test_one_category_however_it_is_spelled():
    run("filter-values", "--report", "r.json", stdin=csv_of(c=["é", "e\u0301", " é ", "12", "12.0", "x", "x"]))
    assert report("r.json")["input"]["levels"]["c"] == ["12", "x", "é"]


def test_categories_that_differ_in_case_are_named():
    assert "'Yes', 'yes'" in run("filter-values", "-o", "t.csv", stdin=csv_of(c=["yes", "Yes", "no", "no"])).err


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('a,b\n"1,234",1\n"2,345",2\n"3,456",3\n', ["'1,234'", "--decimal"]),
        ("a;b\n1.234;1,5\n2.345;2,5\n", ["1.234", "--decimal"]),
        ("age,height\nyears,cm\n1,2\n3,4\n5,6\n", ["two rows", "--header-rows"]),
        ("Body,,Mind,\na,b,c,d\n1,2,3,4\n5,6,7,8\n", ["two rows", "--skip-rows 1"]),
        ("1.5,2\n3.5,4\n5.5,6\n", ["no header", "--header-rows 0"]),
        ('a,b\n1,"x\ny"\n\n3,4,5\n6,7\n', ["line 5", "3 fields"]),
        ("name,city,note\nAnn,Rome,late\nBob,Oslo\nCy,Bern\nDi,Riga\n", ["line 3", "2 fields"]),
        ("city\nParis, France\nRome, Italy\nOslo, Norway\n", ["line 2", "2 fields"]),
        ("a,b,c\n1,2\n", ["line 2", "2 fields"]),
        ("a,b\nx,y,z\nx,y,z\nx,w,z\n", ["line 2", "3 fields"]),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', ["line 3", "never closed"]),
        ("a,b\n1,é\n".encode("cp1252"), ["line 2", "--encoding"]),
        ("a,b\n1,2\n".encode("utf-16"), ["--encoding"]),
        (b"a,b\n" + b"1,x\n" * 50_000 + b"2,\xe9\n", ["line 50,002", "--encoding"]),
        (b"PK\x03\x04" + bytes(40), ["workbook", "damaged"]),
        (lzma.compress(CLEAN.encode()), ["xz"]),
        ("", ["empty"]),
        ("\n\n", ["empty"]),
        (gzip.compress(CLEAN.encode())[:-12], ["cut short"]),
        (",".join(f"c{n}" for n in range(50_001)) + "\n", ["limit is 50,000"]),
        ("a,b\n1," + "x" * 9_000_000 + "\n", ["longer than"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_ambiguous_or_broken_file_names_the_cause(content, words):
    message = run("discretize", stdin=content, code=1).err
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ('a,b\n"1,234",x\n', ["--decimal", ","], "a,b\n1.234,x\n"),
        ('a,b\n"1,234",x\n', ["--decimal", "."], "a,b\n1234,x\n"),
        ('a,b\n"1,234.5",x\n"2,000",y\n', [], "a,b\n1234.5,x\n2000,y\n"),
        ("a;b\n1.234,5;1.000\n", ["--decimal", ","], "a,b\n1234.5,1000\n"),
        ('a,b\n"1,2",x\n"1,3",y\n', [], 'a,b\n"1,2",x\n"1,3",y\n'),
        ("a;b\n1,5;48\xa0000\n2,5;900\n", [], "a,b\n1.5,48000\n2.5,900\n"),
        ("a,b\nx,1\ny,2\nz,3\nTotal,4\n", [], "a,b\nx,1\ny,2\nz,3\nTotal,4\n"),
        ("name,city\nAnn,Rome,\nBob,Oslo,\nCy,Bern,\n", [], "name,city\nAnn,Rome\nBob,Oslo\nCy,Bern\n"),
        ("name,city,\nAnn,Rome\nBob,Oslo\nCy,Bern\n", [], "name,city\nAnn,Rome\nBob,Oslo\nCy,Bern\n"),
        ("name,\nAnn,Rome\nBob,Oslo\nCy,Bern\n", [], "name,V2\nAnn,Rome\nBob,Oslo\nCy,Bern\n"),
        ("g,n\n\na,4+\n\nb,1\n\na,2\n\nb,3\n", [], "g,n\na,4+\nb,1\na,2\nb,3\n"),
        ("Arcs\n\nfrom,to\nA,B\n", [], "from,to\nA,B\n"),
        ('name, city\nAnn, "Rome"\n', [], "name,city\nAnn,Rome\n"),
        (",0\n0,1.5\n1,2.5\n", [], '"","0"\n0,1.5\n1,2.5\n'),
        ('"A","B"\nA,B\nB,A\nA,A\nB,B\n', [], '"A","B"\nA,B\nB,A\nA,A\nB,B\n'),
        ('n,codes\n1,"250,401,272"\n2,250\n', [], 'n,codes\n1,"250,401,272"\n2,250\n'),
        ("n\tq\n1\t1,2\n2\t1,10\n", ["--categorical", "q"], 'n,q\n1,"1,2"\n2,"1,10"\n'),
        ("a\n1,5\n2\n", [], "a\n1.5\n2\n"),
        ("1,2\n3,4\n", ["--header-rows", "0"], "V1,V2\n1,2\n3,4\n"),
        ("a,b\ncm,kg\n1,2\n", ["--header-rows", "2"], "a,b\n1,2\n"),
        ("x,y\na,b\n1,2\n", ["--skip-rows", "1"], "a,b\n1,2\n"),
        ("a,b\n1,é\n".encode("cp1252"), ["--encoding", "cp1252"], "a,b\n1,é\n"),
        ("a\tb\n1\té\n".encode("utf-16"), ["--encoding", "utf-16"], "a,b\n1,é\n"),
        ("a,b\n-9,x\n-9.0,NA\n1,-9\n", ["--na", "-9"], "a,b\n,x\n,NA\n1,\n"),
        ("a,b\n,x\nnull,NA\n1,None\n", ["--na-out", "?"], "a,b\n?,x\n?,?\n1,None\n"),
        ("a\n1\n\n2\n\n\n", [], 'a\n1\n""\n2\n'),
        ('a,b\n1,2\n,\n3,4\n"",\n,\n', [], 'a,b\n1,2\n"",\n3,4\n"",\n'),
        ("a,b\n#1,x\n#2,y\n", [], "a,b\n#1,x\n#2,y\n"),
        ("a,b\n", [], "a,b\n"),
        ("name,2019,2020\nx,1.5,2\ny,3,4\n", [], '"name","2019","2020"\nx,1.5,2\ny,3,4\n'),
    ],
)
def test_reading(content, flags, expected):
    assert run("filter-values", *flags, stdin=content).out == expected


def test_untouched_text_is_unchanged():
    content = csv_of(
        code=["007", "07", "007"],
        price=["1.50", "2.00", "NA"],
        word=["None", "TRUE", "WD "],
        flag=[0, 1, 1],
        long=[12345678901234567890, 12345678901234567891, 12345678901234567890],
    )
    assert run("filter-values", "--report", "r.json", stdin=content).out == content
    levels = report("r.json")["input"]["levels"]
    assert set(levels["code"]) == {"007", "07"} and len(levels["long"]) == 2 and "None" in levels["word"]


def test_quoted_line_breaks_in_a_large_file():
    content = "n,note\n" + "".join(f'{n},"first, line\nsecond {"x" * 200}"\n' for n in range(230_000))
    assert len(content) > 50e6
    assert run("filter-values", stdin=content).out == content


def test_roles():
    rows = range(1, 31)
    content = csv_of(
        **{"": rows},
        guest_id=rows,
        age=rows,
        email=[f"g{n}@x.org" for n in rows],
        day=[f"{1 + n % 3}/1/2024" for n in rows],
        visit=[f"2024-01-0{1 + n % 3} 10:00" for n in rows],
        zip=[f"0{n % 3}0" for n in rows],
        children=[["0", "1", "2", "3+"][n % 4] for n in rows],
        score=[[n + 0.5, "n/a", "?", "2"][n % 4] for n in rows],
    )
    run("filter-values", "--report", "r.json", stdin=content)
    written = report("r.json")
    assert list(written["input"]["roles"].values()) == [
        *(
            "identifier",
            "identifier",
            "numeric",
            "identifier",
            "date",
            "date",
            "categorical",
            "categorical",
            "numeric",
        )
    ]
    assert written["columns"]["score"]["missing"] == 16


def test_na_beside_empty_cells_warns():
    assert "'pool'" in run("filter-values", stdin="pool,size\nNA,1\nGd,\n").err
    assert run("filter-values", stdin="pool,size\nNA,1\nGd,NA\n").err == ""


def test_numbers_with_units_are_named():
    assert "'€1.5'" in run("discretize", stdin=csv_of(price=[f"€{n}.5" for n in range(1, 9)], n=range(8))).err


def test_column_names():
    content = csv_of(**{"Lot Area": [1, 2, 3, 4], "a,b": [1, 2, 3, 4], "q1": [1, 2, 3, 4], "q2": [1, 2, 3, 4]})

    def binned(*flags):
        return [name for name, cells in run("discretize", *flags, stdin=content).columns.items() if cells[0] != "1"]

    assert binned("-c", "lot area,q*", "-x", "Q2") == ["Lot Area", "q1"]
    assert binned("-c", "a,b") == binned("-c", "`a,b`") == ["a,b"]
    assert "Did you mean 'Lot Area'" in run("discretize", "-x", "LotArea", stdin=content, code=2).err


@pytest.mark.parametrize("compress", [gzip.compress, lambda data: pa.compress(data, "zstd", asbytes=True)])
def test_a_file_that_expands_too_far_is_refused(compress):
    content = compress(b"a,b\n") + compress((b"1," + b"x" * 1000 + b"\n") * 1000) * 20_000
    assert "expands past 128 MB" in refusal(content)


def test_a_multi_select_stays_text_down_a_pipe():
    path = FAULTS / "multiselect-tsv.tsv"
    answers = [line.split("\t")[0] for line in path.read_text().splitlines()[1:]]
    assert run("discretize", path).columns["pets"] == answers
    assert run("discretize", stdin=run("filter-values", path).out).columns["pets"] == answers


@pytest.mark.parametrize(
    ("answers", "delimiter", "verdict"),
    [
        ("1 2 3 1,2 1,3 2,3", ";", "lists"),
        ("1 2 1,2,3 2,3", "\t", "lists"),
        ("1 2 3 1,2", "\t", "doubt"),
        ("1 2 3 3,1 1,2 2,3", "\t", "doubt"),
        ("1,2 1,3 2,3 2,4 3,4", "\t", "doubt"),
        ("1 1,5 2 2,5 3 4,5 5", "\t", "doubt"),
        ("1 1,5 2 2,5 3 4,5 5", ";", "numbers"),
        ("1,5 1,6 1,7 1,8 2", "\t", "numbers"),
        ("1 2 3 1,2 2,2 1,3", "\t", "numbers"),
        ("1 2 3 1,2 2,0 1,3", "\t", "numbers"),
    ],
)
def test_lists_of_answers_or_decimal_commas(answers, delimiter, verdict):
    content = joined([["q", "n"], *([answer, "7"] for answer in answers.split())], delimiter)
    result = read(content)
    column = result.table["q"]
    assert [row[0] for row in result.rows] == (answers.replace(",", ".") if verdict == "numbers" else answers).split()
    assert (column.role == "categorical") == (verdict == "lists")
    assert ("--decimal" in column.verdict.problem) == (verdict == "doubt")
    if verdict == "doubt":
        assert [row[0] for row in read(content, decimal=",").rows] == answers.replace(",", ".").split()
        assert [row[0] for row in read(content, decimal=",", categorical="q").rows] == answers.split()


def test_a_multi_select_beside_decimal_commas():
    content = "q;size\n1;0,5\n2;1,25\n3;2\n1,2;3\n1,3;3\n2,3;4\n"
    for options in ({}, {"decimal": ","}):
        assert read(content, **options).rows[1::2] == [["2", "1.25"], ["1,2", "3"], ["2,3", "4"]]


def test_na_out_keeps_a_country_among_categories():
    countries = pa.array(["NA", "DE", "FR", None]).dictionary_encode()
    pq.write_table(pa.table({"land": countries, "pool": pa.array(["NA", "a", "b", "a"]).dictionary_encode()}), "t.pq")
    assert run("filter-values", "t.pq", "--na-out", "?").out == "land,pool\nNA,?\nDE,a\nFR,b\n?,a\n"


def test_a_pipe_too_large_for_memory():
    assert run("filter-values", stdin=CLEAN, env=os.environ | {"BNPREP_MEMORY_MB": "0"}).out == CLEAN

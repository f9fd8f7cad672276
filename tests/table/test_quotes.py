"""Stray quotes never swallow rows in silence, and proper ones are read as written."""

import csv
import io
import random

import numpy as np
import pytest
from reading import cells, read, refusal
from support import run

from bnprep.table.io.text import blocks, byte_masks


def stays(delimiter, opens=10, closes=90, rows=100):
    notes = {opens: '"great stay', closes: 'bed was 72"'}
    table = [["id", "note", "nights"], *([str(n), notes.get(n, "fine"), str(n % 7)] for n in range(1, rows + 1))]
    return table, "".join(delimiter.join(row) + "\n" for row in table)


@pytest.mark.parametrize("delimiter", "\t,;|")
@pytest.mark.parametrize(("opens", "closes", "rows"), [(10, 90, 100), (1, 2, 3), (9000, 9001, 20_000)])
def test_swallowed_rows_are_refused_with_the_lines(delimiter, opens, closes, rows):
    table, text = stays(delimiter, opens, closes, rows)
    for options in ({}, {"delimiter": delimiter}):
        assert f"lines {opens + 1:,} to {closes + 1:,}" in refusal(text, **options)
    assert read(text, quotes="text").rows == table[1:]
    assert read(text, quotes="fields").rows == list(csv.reader(io.StringIO(text), delimiter=delimiter))[1:]


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ('a,b\n1,"x\n2,y\n3,"z"\n', "line 2"),
        ('a,b\n1,"x\n2,y"\n3,z\n', "lines 2 to 3"),
        ('a,b\n"x,1\n\ny,2\nz",3\nw,4\n', "lines 2 to 5"),
        ('a,"b\n1,x\n2,y"\n3,z\n4,z\n', "lines 1 to 3"),
        ('a,b\r\n1,x\r\n2,"y', "line 3"),
        ('a, b\n1, "x\n2, y\n3, z"\n4, w\n', "lines 2 to 4"),
        ('a b\n1 "x\n2 y\n3 z"\n4 w\n5 w\n', "lines 2 to 4"),
        ('note\nok\n"good\nfine\nbad\n72"\n', "lines 3 to 6"),
    ],
)
def test_other_strays(text, where):
    message = refusal(text)
    assert where in message and "--quotes text" in message


@pytest.mark.parametrize(
    "note",
    ["one\ntwo, three", "Dear all,\n\nthanks, and bye", "a\r\nb", "12 High St,\nLeeds, UK\nEurope", '"\n"', "\n"],
)
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("width", [2, 3])
def test_real_line_breaks_are_kept(note, place, width):
    rows = [[f"{name}{n}" for name in "xyz"[:width]] for n in range(4)]
    rows[1][place % width] = note
    stream = io.StringIO()
    csv.writer(stream).writerows([list("abc"[:width]), *rows])
    assert read(stream.getvalue()).rows == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a\tb\n1\t"Best" stay\n2\t72" bed\n', '1|"Best" stay / 2|72" bed'),
        ('a,b\n1,"say \\"hi\\", twice"\n2,"C:\\"\n', '1|say "hi", twice / 2|C:\\'),
        ('name, city, n\nAnn, "Rome, Italy" , 1\n "Ray, Bob", "a ""b""", 2\n', 'Ann|Rome, Italy|1 / Ray, Bob|a "b"|2'),
    ],
)
def test_quotes_within_a_line(text, expected):
    assert read(text).rows == cells(expected)


def test_a_quoted_delimiter_in_a_padded_header():
    assert read('n, "city, land"\n1, x\n2, y\n').names == ["n", "city, land"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_block_may_end_anywhere(end, monkeypatch):
    rows = [[str(n), f"line{'s' * (n % 5)}\r\nbreak"] for n in range(30)]
    text = "n,note" + end + "".join(f'{n},"{note}"{end}' for n, note in rows)
    for size in range(1 << 14, (1 << 14) + 25):
        monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
        assert read(text + text[len("n,note" + end) :] * 60).rows == rows * 61


def test_a_quoted_crlf_at_four_mebibytes():
    filler = "1,abcde\n" * ((1 << 19) - 1)
    for shift in (b"", b"x", b"xx", b"xxxx"):
        text = b"n,t\n" + filler.encode() + b'2,"' + shift + b'\r\nb"\n3,c\n'
        assert run("filter-values", stdin=text).data == text


@pytest.mark.parametrize("length", [1, 63, 64, 65, 1000])
def test_byte_masks_agree_with_plain_counting(length):
    block = bytearray(random.Random(length).choices(b'"abc', k=length))
    quotes, mask = [place for place, byte in enumerate(block) if byte == ord('"')], byte_masks.mask_of(block, b'"')
    counts = [block[:place].count(b'"') for place in range(length + 1)]

    def within(found):
        return [place for place in byte_masks.places(found) if place < length]

    assert within(mask) == quotes
    assert within(byte_masks.between_pairs(mask)) == [place for place in range(length) if counts[place + 1] % 2]
    assert within(byte_masks.beside(mask)) == [place for place in range(length) if {place - 1, place + 1} & set(quotes)]
    assert byte_masks.count_before(mask, np.arange(length + 1)).tolist() == counts

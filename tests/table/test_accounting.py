"""Every line of a text file becomes a row, is reported as skipped, or is named in a refusal."""

import csv
import io
import random
import re
from collections import Counter

from reading import FAULTS, read

from bnprep.errors import BnprepError

NOTES = ["fine", "ok", "late, cold", 'a 72" bed', "two\nlines", "one,\r\nand two", "a;b", "tab\there", '"quoted"']
KINDS = [
    lambda chance, row: str(chance.randrange(500)),
    lambda chance, row: f"{chance.gauss(0, 1):.2f}",
    lambda chance, row: chance.choice(["yes", "no", "A+"]),
    lambda chance, row: f"guest{row}",
    lambda chance, row: chance.choice(NOTES),
]


def drawn_table(chance):
    """A table that may have unnamed columns, and first rows with little in them."""
    kinds, length = chance.choices(KINDS, k=chance.randint(2, 5)), chance.choice([3, 8, 40, 150])
    names = [f"c{place}" if chance.random() < 0.8 else "" for place in range(len(kinds))]
    names[chance.randrange(len(names))] = "named"
    rows = [[kind(chance, row) for kind in kinds] for row in range(length)]
    for row in rows[: chance.choice([0, 0, 1, 2])]:
        for place in chance.sample(range(len(kinds)), len(kinds) - 1):
            row[place] = ""
    return names, rows


def written(rows, delimiter, end, quoting=csv.QUOTE_MINIMAL):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\r\n", quoting=quoting).writerows(rows)
    return (
        stream.getvalue()
        if end == "\r\n"
        else re.sub(r'("(?:[^"]|"")*")|\r\n', lambda m: m[1] or end, stream.getvalue())
    )


def test_titles_and_sparse_headers_lose_no_line():
    outcomes = Counter()
    for seed in range(1200):
        chance = random.Random(seed)
        names, rows = drawn_table(chance)
        padding = [""] * (len(names) - 1) * chance.randrange(2)
        titles = chance.choice([[], [], [["Survey of 2024", *padding]], [["Survey", *padding], ["By the desk"], []]])
        delimiter, end = chance.choice(",;\t"), chance.choice(["\n", "\r\n"])
        text = written([*titles, names, *rows], delimiter, end, chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        try:
            result = read(text)
        except BnprepError as error:
            assert re.search(r"lines? \d.*--", str(error)), (seed, error)
            assert read(text, skip_rows=len(titles), header_rows=1, quotes="fields").rows == rows, seed
            outcomes["refused"] += 1
            continue
        skipped = re.search(r"above the header, up to line (\d+)", result.assumed)
        lines = io.StringIO(text, newline="").readlines()[int(skipped[1]) if skipped else 0 :]
        below_titles = list(filter(any, csv.reader(lines, delimiter=delimiter, strict=True)))
        assert result.rows == below_titles[1:], seed
        outcomes["right" if result.rows == rows else "accounted for"] += 1
        assert titles or result.rows == rows, seed
    assert outcomes["right"] > 0.85 * outcomes.total(), outcomes


def test_stray_quotes_lose_no_line():
    outcomes = Counter()
    for seed in range(800):
        chance = random.Random(seed)
        width, delimiter = chance.randint(2, 5), chance.choice(",;\t")
        rows = [[f"r{row}", *(chance.choice(["a", "b c", "12"]) for _ in range(width - 1))] for row in range(30)]
        place = chance.randrange(width)
        for row in chance.sample(rows[chance.choice([0, 26]) :], chance.randint(1, 4)):
            place = place if chance.random() < 0.8 else chance.randrange(width)
            row[place] = chance.choice(['"{}', '{}"', '"{}"', '"{}" x', 'x "{}']).format(row[place])
        text = "".join(delimiter.join(row) + "\n" for row in [list("vwxyz"[:width]), *rows])
        try:
            result = read(text)
        except BnprepError as error:
            assert re.search(r"lines? \d", str(error)), (seed, error)
            assert read(text, quotes="text").rows == rows, seed
            outcomes["refused"] += 1
            continue
        for line, row, cells in zip(text.splitlines()[1:], result.rows, rows, strict=True):
            try:
                assert row == next(csv.reader([line], delimiter=delimiter, strict=True)), seed
            except csv.Error:
                assert row == cells, seed
        outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 100


def test_damaged_text_gives_a_table_or_a_message():
    samples = [path.read_bytes()[:700] for path in sorted(FAULTS.iterdir()) if path.suffix[1:] in "csv tsv dat arff"]
    samples += [b'"a" "b"\n"1" 1 "x \\"y\\""\n"2"  2 "z"\n', b"2\na b\n2 2\n3\n0 1\n1 0\n1 1\n", b'a, b\n1, "x"\n']
    pieces = [bytes([byte]) for byte in b'""\'\n\n\r,,;\t  \\%{}#0\0\xff'] + [
        b"\n\n",
        b"sep=",
        b"@data\n",
        "²".encode(),
    ]
    options = [{}] * 6 + [{"header_rows": rows} for rows in (0, 1, 2, 9)] + [{"skip_rows": 1}, {"quotes": "text"}]
    options += [{"delimiter": delimiter} for delimiter in " \\^]a"] + [{"decimal": ","}, {"encoding": "utf-16"}]
    outcomes = Counter()
    for seed in range(2500):
        chance = random.Random(seed)
        content = bytearray(chance.choice(samples)[: chance.choice([8, 30, 100, 700])])
        for _ in range(chance.randint(1, 5)):
            place = chance.randrange(len(content) + 1)
            content[place : place + chance.choice([0, 0, 1, 20])] = chance.choice(pieces)
        try:
            result = read(bytes(content), **chance.choice(options))
            assert len(result.rows) == result.table.rows and len(set(result.names)) == len(result.names) > 0, seed
            outcomes["read"] += 1
        except BnprepError as error:
            assert "\n" not in str(error), seed
            outcomes["refused"] += 1
    assert min(outcomes.values()) > 300

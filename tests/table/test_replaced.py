"""A reader that keeps only the numbers of some columns gives the same table as one that keeps everything."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from support import run

from bnprep.errors import DataError
from bnprep.runtime import Runtime
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.io.text import blocks

ROWS = 6000
ODD_CELLS = [
    *("", " ", '""', "NA", "nan", "NaN", "-nan", "nan(1)", "*", ".", "none", "word", "0x1A", "1_0", "1e", "--1", "+-1"),
    *("007", " 007", '"007"', "\t01.5", "+07", "-07", "+5", " 5 ", '"5"', ".5", "5.", "1E3", "1e999", "-Inf", "−3"),
]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 15)


def write(odd_cell=None, place=0, rows=ROWS, ending=""):
    generator = random.Random(0)
    cells = [[f"{generator.gauss(0, 9):.4f}", f"{generator.gauss(0, 9):.4f}", "ab"[row % 2]] for row in range(rows)]
    if odd_cell is not None:
        cells[rows // 2][place] = odd_cell
    Path("t.csv").write_text("x,y,group\n" + "".join(",".join(row) + "\n" for row in cells) + ending, "utf-8")
    return cells


def read(replaced, runtime=None, **options):
    hint = (lambda first_rows: ["x", "y"]) if replaced else None
    return read_table("t.csv", ReadOptions(**options), runtime or Runtime(1), replaced=hint)


def meaning(table):
    return [
        (column.verdict, [column.kinds(batch).tolist() for batch in column.batches], column.all_numbers().tobytes())
        for column in table.columns
    ]


def texts(column):
    return [cell or "" for batch in column.batches for cell in column.text(batch).to_pylist()]


@pytest.mark.parametrize("place", [0, 1])
def test_an_odd_cell_far_down_means_the_same(place):
    for cell in ODD_CELLS:
        write(cell, place)
        assert meaning(read(True)) == meaning(read(False)), cell


def test_a_stated_marker_far_down_is_missing_however_it_is_spelled():
    for marker in ("-999", "-inf", "1e9"):
        write(marker)
        assert read(True, na=marker)["x"].state_counts == [ROWS - 1, 1, 0]


def test_text_that_is_wanted_after_all_is_read_again_and_notes_are_not_repeated():
    cells, runtime = write("1.50", ending=",,\n,,\nSource: a survey\n"), Runtime(1)
    table = read(True, runtime)
    assert texts(table["x"]) == [row[0] for row in cells]
    assert table.origin == read(False).origin and len(runtime.warnings) == 1


@pytest.mark.parametrize("change", [lambda: write("1.5", rows=ROWS + 1), lambda: os.unlink("t.csv")])
def test_a_file_that_changed_meanwhile_gives_its_numbers_but_refuses_its_text(change):
    cells = write()
    table = read(True)
    change()
    assert table["y"].all_numbers().tolist() == [float(row[1]) for row in cells]
    with pytest.raises(DataError, match="changed while it was being read"):
        texts(table["y"])


@pytest.mark.parametrize("text", ["1\n" * 9 + "NA\n*\n2\n", "1.5\n2.5\n\n*\nword\n007\n-9\n" * 2])
def test_marked_and_picked_columns_inherit_what_reading_them_would_find(text):
    Path("t.csv").write_text("x,y\n" + text.replace("\n", ",a\n"))
    column = read(False)["x"]
    states = column.states(0).copy()
    states[[0, 1]] = 1, 2
    marked = column.with_states([states.copy])
    for made in (marked, marked.picked([(0, lambda: np.array([10, 1, 0, 5, 5]))])):
        afresh = made.with_chunks(made.chunks)
        assert made.kinds(0).tolist() == afresh.kinds(0).tolist()
        np.testing.assert_array_equal(made.numbers(0), afresh.numbers(0))


def test_a_piped_column_that_proves_to_be_text_passes_through_as_written():
    ids = [f"{number * 7919 % 1_000_003}.0" for number in range(400_000)]
    ids += [f"code{number}" for number in range(30_000)]
    content = "size,x\n" + "".join(f"{one},{row % 977}.1250000000000\n" for row, one in enumerate(ids))
    done = run("discretize", "--jobs", 1, stdin=content.encode(), env=os.environ | {"BNPREP_MEMORY_MB": "1"})
    assert done.columns["size"] == ids

"""The copies of a header that lie among the rows, where exports were joined end to end."""

from collections.abc import Collection, Iterable

import numpy as np

from bnprep.errors import DataError, counted
from bnprep.runtime import Runtime
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.io.text.evidence import shape_of
from bnprep.table.io.text.preamble import Preamble
from bnprep.table.table import Table


def without_repeated_headers(table: Table, preamble: Preamble, label: str, runtime: Runtime) -> Table:
    """Drop each row that repeats the names, with the titles above it and the rest of the header below it."""
    if not preamble.header or len(table.columns) < 2:
        return table
    names = _cells(preamble.header[0], table)
    are_names = _rows_holding(table, [set(names)] * len(names))
    if not are_names.any() or not _has_telling_name(table, names, are_names):
        return table
    repeats = _rows_holding(table, [{name} for name in names])
    if (reordered := np.flatnonzero(are_names & ~repeats)).size and sorted(_row(table, reordered[0])) == sorted(names):
        raise DataError(
            f"{label}: row {reordered[0] + 1:,} repeats the header with its columns in another order. "
            "Give the files the same order of columns before joining them."
        )
    if not repeats.any():
        return table
    starts, skipped = np.flatnonzero(repeats), np.zeros(table.rows, bool)
    for offset, fields in enumerate([*preamble.titles, *preamble.header], -len(preamble.titles)):
        rows = np.intersect1d(
            starts + offset, np.flatnonzero(_rows_holding(table, [{text} for text in _cells(fields, table)]))
        )
        skipped[rows] = True
    note = f"skipped {counted(int(skipped.sum()), 'row')} repeating the header, first at row {skipped.argmax() + 1:,}"
    table.origin["assumed"].append(note)
    runtime.warn(f"{note}.")
    spool = table.columns[0].spool
    return table.where([spool.put(np.flatnonzero(~part)) for part in table.in_batches(skipped)])


def _cells(fields: list[str], table: Table) -> list[str]:
    return ([text.strip() for text in fields] + [""] * len(table.columns))[: len(table.columns)]


def _row(table: Table, row: int) -> list[str]:
    starts = np.cumsum([0, *table.batch_rows])
    batch = int(np.searchsorted(starts, row, "right")) - 1
    texts = (column.text(batch)[int(row - starts[batch])].as_py() or "" for column in table.columns)
    return [text.strip().removeprefix("\ufeff").strip('"') for text in texts]


def _rows_holding(table: Table, allowed: Iterable[Collection[str]]) -> np.ndarray:
    """The rows in which each column holds one of its allowed texts. The first column rules out nearly all."""
    found = np.ones(table.rows, bool)
    for column, texts in zip(table.columns, allowed):
        # A later file brings its own byte-order mark, after which a quote is text.
        marked = [f"\ufeff{quote}{text}{quote}" for text in texts for quote in ("", '"') if column is table.columns[0]]
        found &= _holds(table, column, [*texts, *marked])
        if not found.any():
            break
    return found


def _holds(table: Table, column: Column, texts: list[str]) -> np.ndarray:
    spellings = {spell(text) for text in texts for spell in (str, str.lower, str.upper, str.capitalize)}
    initials = bytes({text.encode()[0] for text in spellings if text})

    are_words = cells.are_words(spellings, column.markers)

    def in_batch(batch: int) -> np.ndarray:
        # This spares a column of numbers the lookup.
        if are_words and not column.words_may_hold(batch, initials):
            return np.zeros(table.batch_rows[batch], bool)
        text = column.text(batch)
        return np.where(arrow.valid(text), arrow.is_in(arrow.trim(text), spellings), "" in texts)

    return np.concatenate([in_batch(batch) for batch in column.batches])


def _has_telling_name(table: Table, names: list[str], are_names: np.ndarray) -> bool:
    """Whether some name is a word that is foreign to its column. A checkbox may hold its own name."""
    return any(
        name
        and not shape_of(name)
        and not _holds(table, column, [name])[~are_names].any()
        and not _holds(table, column, [""])[~are_names].all()
        for column, name in zip(table.columns, names)
    )

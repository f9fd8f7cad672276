"""Turning blocks of rows into a table. One thread parses a block and reads its cells, while they are in its cache.

The text of a measurement takes more memory than its numbers. If the step says that it will replace such a column,
only the numbers are kept. Should the text be wanted after all, the input is read once more.
"""

import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.errors import counted
from bnprep.runtime import MANY_COLUMNS, Runtime, turns_for
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.io.formats import Needs
from bnprep.table.io.source import Source
from bnprep.table.io.text.blocks import Block
from bnprep.table.io.text.dialect import Dialect
from bnprep.table.io.text.parse import parse_block
from bnprep.table.scans import Chunk, Scan, scan_chunk
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_THREADS_IF_WIDE = 4  # more would each hold a large block, only to wait for their turns


class _Batch(NamedTuple):
    rows: int
    is_blank: bool  # every cell is empty
    chunks: list[Chunk | None]  # by column; None where the text was not kept
    scans: list[Scan | None]


@dataclass
class Body:
    """The rows below a header. Columns are known by their places, since their names may repeat."""

    source: Source
    blocks: Callable[[], Iterator[Block]]  # from the start, each time
    names: list[str]
    dialect: Dialect
    markers: cells.Markers
    spool: Spool
    runtime: Runtime
    tidy: Callable[[pa.Array], pa.Array] = lambda text: text

    _replaced: Collection[int] = ()  # the columns whose text is not kept
    _numeric: Collection[int] = ()  # those of them that are parsed straight to doubles, for as long as that works
    _texts: list[list[Chunk | None]] = field(default_factory=list)  # by batch and column, if read again
    _reading_again: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self._turn = turns_for(len(self.names))

    def read(self, needs: Needs) -> tuple[Table, list[str]]:
        """The table, and a note of any rows that were skipped."""
        threads = _THREADS_IF_WIDE if len(self.names) > MANY_COLUMNS else None
        stored = self.runtime.map(lambda one: self._stored(needs, *one), enumerate(self.blocks()), threads, bulky=True)
        batches = [*parts for parts in stored]
        blank_rows = 0
        while batches and batches[-1].is_blank:
            blank_rows += batches.pop().rows
        notes = [f"skipped {counted(blank_rows, 'empty row')} below the data"] if blank_rows else []
        return self._table(batches or [self._store([arrow.strings([])] * len(self.names), False, False, ())]), notes

    def _plan(self, first: _Batch, replaced: Callable[[Table], Collection[str]]) -> None:
        """Choose, from the first batch, the columns that can do without their text."""
        scans = [scan for scan in first.scans if scan]
        # A column is left unscanned if it may have decimal commas, and settling those takes every column's text.
        if len(scans) < len(self.names):
            return
        names = set(replaced(self._table([first])))
        self._replaced = {place for place, name in enumerate(self.names) if name in names}
        if self.markers == cells.Markers():
            self._numeric = {place for place in self._replaced if _has_plain_measurements(scans[place])}

    def _stored(self, needs: Needs, number: int, block: Block) -> list[_Batch]:
        # The first and the last rows keep their text, because the checks on a file's layout look at them.
        # So do any that another thread reads before the plan is made.
        replaced, numeric = ((), ()) if block.is_last else (self._replaced, self._numeric)
        parts = list(self._parsed(block, numeric))
        with self._turn:
            batches = [self._store(*part, needs.most_cells, replaced) for part in parts]
        if number == 0 and batches and not block.is_last and needs.most_cells and needs.replaced:
            self._plan(batches[0], needs.replaced)
        return batches

    def _parsed(self, block: Block, numeric: Collection[int]) -> Iterator[tuple[list[pa.Array], bool]]:
        """The columns of the block's rows, then those of any blank rows at its end, each with whether it is blank."""
        columns = parse_block(block, self.dialect, len(self.names), self.source.label, numeric).columns
        if any(columns[place].type == pa.string() for place in numeric):
            self._numeric = ()
        end = rows = len(columns[0])
        if rows and not any(column[-1].is_valid for column in columns):
            filled = np.flatnonzero(np.any([arrow.valid(column) for column in columns], axis=0))
            end = int(filled[-1]) + 1 if len(filled) else 0
        if end:
            yield [column[:end] for column in columns], False
        if end < rows:
            yield [column[end:] for column in columns], True

    def _store(self, columns: list[pa.Array], is_blank: bool, scanned: bool, replaced: Collection[int]) -> _Batch:
        batch = _Batch(len(columns[0]), is_blank, [], [])
        for place, array in enumerate(columns):
            is_text = array.type == pa.string()
            array = self._tidied(array) if is_text else array
            may_be_rewritten = is_text and self.dialect.delimiter != "," and arrow.holds_any(array, b",")
            scan = scan_chunk(array, self.markers, self.spool) if scanned and not may_be_rewritten else None
            if scan and scan.coded:
                batch.chunks.append(scan.coded.text)
            elif not is_text or (scan and place in replaced and not scan.counts[[cells.WORD, cells.PADDED]].any()):
                batch.chunks.append(None)
            else:
                batch.chunks.append(self.spool.put(array))
            batch.scans.append(scan)
        return batch

    def _tidied(self, text: pa.Array) -> pa.Array:
        return self.tidy(arrow.trim(text) if self.dialect.padded else text)

    def _table(self, batches: list[_Batch]) -> Table:
        columns = []
        for place, name in enumerate(self.names):
            chunks = [one.chunks[place] or partial(self._dropped_text, at, place) for at, one in enumerate(batches)]
            scans = {at: scan for at, one in enumerate(batches) if (scan := one.scans[place])}
            columns.append(
                Column(name, pa.string(), chunks, self.spool, markers=self.markers, untyped=True, scans=scans)
            )
        return Table(columns, [batch.rows for batch in batches])

    def _dropped_text(self, batch: int, place: int) -> pa.Array:
        def texts(block: Block) -> list[list[Chunk | None]]:
            return [
                [self.spool.put(self._tidied(text)) if at in self._replaced else None for at, text in enumerate(part)]
                for part, _ in self._parsed(block, ())
            ]

        with self._reading_again:
            if not self._texts:
                with self.source.unchanged():
                    texts_by_batch = [*parts for parts in self.runtime.map(texts, self.blocks(), bulky=True)]
                self._texts = texts_by_batch
        chunk = self._texts[batch][place]
        assert chunk
        return chunk()


def _has_plain_measurements(scan: Scan) -> bool:
    """Numbers that repeat are better kept as text, which is then coded."""
    return not scan.coded and scan.counts[[cells.NUMBER, cells.BLANK]].sum() == scan.rows

"""Tables with a row for each arc: bnlearn's lists, bootstrap's strengths, and priors."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.errors import BnprepError, DataError, shown
from bnprep.inputs import read_document
from bnprep.runtime import Runtime
from bnprep.table import arrow, names
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_source
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.io.source import Source, open_source
from bnprep.table.names import clean
from bnprep.table.table import Table


class ArcList(NamedTuple):
    table: Table
    where: Callable[[int], str]  # a row's place, for messages

    def has(self, *columns: str) -> bool:
        return all(names.lookup(name, self.table.by_name) for name in columns)

    def text(self, name: str) -> list[str]:
        column = self.table[names.lookup(name, self.table.by_name)[0]]
        return [clean(text or "") for batch in column.batches for text in column.text(batch).to_pylist()]

    def shares(self, name: str) -> np.ndarray:
        values = self.table[names.lookup(name, self.table.by_name)[0]].all_numbers()
        for row in np.flatnonzero(~((values >= 0) & (values <= 1)))[:1]:
            raise DataError(f"{self.where(row)}: {name} must be from 0 to 1, not {shown(self.text(name)[row])}.")
        return values

    def arcs(self, known: dict[str, int], once: bool = False) -> Iterator[tuple[int, int]]:
        """Each row's nodes, by the places that `known` gives them."""
        seen = set()
        for row, ends in enumerate(zip(self.text("from"), self.text("to"))):
            try:
                source, target = (end if end in known else names.find(end, known, "") for end in ends)
            except BnprepError as error:
                raise DataError(f"{self.where(row)}{error}") from None
            if once and (source == target or (source, target) in seen):
                problem = "joins a column to itself" if source == target else "is repeated"
                raise DataError(f"{self.where(row)}: {shown(source)} -> {shown(target)} {problem}; remove the row.")
            seen.add((source, target))
            yield known[source], known[target]


def read_arc_list(source: str | os.PathLike[str] | Table, option: str, *needed: str) -> ArcList:
    if isinstance(source, Table):
        return _with_columns(ArcList(source, lambda row: f"{option}, row {row + 1}"), option, needed)
    with open_source(os.fspath(source)) as opened:
        return arc_list_in(opened, option, *needed)


def arc_list_in(source: Source, option: str, *needed: str) -> ArcList:
    table = read_source(source, ReadOptions(na=""), Runtime(1))
    return _with_columns(ArcList(table, lambda row: f"{source.label}, {_line(source, table, row)}"), option, needed)


def _with_columns(given: ArcList, option: str, needed: tuple[str, ...]) -> ArcList:
    if not given.has("from", "to", *needed):
        raise DataError(f"{option} needs a table with the columns {', '.join(('from', 'to', *needed))}.")
    return given


def arc_table(node_names: list[str], arcs: list[tuple[int, int]], **columns: np.ndarray) -> Table:
    """A row for each arc, with its entry from each matrix."""
    sources, targets = np.array(arcs, int).reshape(-1, 2).T
    spelled = arrow.strings(node_names)
    ends = {"from": arrow.take(spelled, sources), "to": arrow.take(spelled, targets)}
    return from_arrow(
        pa.table(ends | {name: arrow.from_numpy(matrix[sources, targets]) for name, matrix in columns.items()})
    )


def _line(source: Source, table: Table, row: int) -> str:
    """Rows are counted back from the last line, since a title or blank lines may come before them."""
    try:
        lines = read_document(source.content).split("\n") if isinstance(source.content, str) else []
    except DataError:
        lines = []
    while lines and not lines[-1].strip(",;\t "):
        lines.pop()
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
    return f"line {numbers[row - table.rows]}" if len(numbers) > table.rows else f"row {row + 1}"

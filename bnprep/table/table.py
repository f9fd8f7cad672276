"""A table: named columns cut into the same batches of rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bnprep import limits
from bnprep.errors import DataError, listed
from bnprep.runtime import Runtime
from bnprep.table import cells
from bnprep.table.column import Column
from bnprep.table.scans import LazyArray

_WHOLE_COLUMN_BYTES = 384 << 20


@dataclass(eq=False)
class Table:
    columns: list[Column]
    batch_rows: list[int]  # never empty: a table with no rows has one batch of none
    origin: dict[str, Any] = field(default_factory=dict)  # what the reader found, for the report
    metadata: dict[bytes, bytes] = field(default_factory=dict)  # from a Parquet or Arrow schema
    source_rows: np.ndarray | None = None  # each row's index in the input, if some rows were dropped

    def __getitem__(self, name: str) -> Column:
        return self.by_name[name]

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def rows(self) -> int:
        return sum(self.batch_rows)

    @property
    def batches(self) -> range:
        return range(len(self.batch_rows))

    def in_batches(self, values: np.ndarray) -> list[np.ndarray]:
        """One value for each row, cut as the columns are."""
        return np.split(values, np.cumsum(self.batch_rows)[:-1])

    def map_columns[Value](
        self, function: Callable[[Column], Value], columns: Sequence[Column], runtime: Runtime
    ) -> Iterator[Value]:
        return runtime.map(function, columns, at_most=self.whole_column_threads)

    def scan(self, columns: Iterable[Column], runtime: Runtime) -> None:
        """Read these columns' cells now, side by side, rather than one by one when first asked."""
        waiting = [column for column in columns if len(column.scans) < len(self.batches)]
        list(runtime.map(lambda batch: [column.scan(batch) for column in waiting], self.batches))

    @property
    def whole_column_threads(self) -> int:
        """How many whole columns fit in memory side by side. Short columns are quicker on one thread."""
        return max(1, _WHOLE_COLUMN_BYTES // (24 * self.rows)) if self.rows > 10_000 else 1

    def rows_with_data(self, columns: Sequence[Column]) -> int:
        if any(column.state_counts[cells.OBSERVED] == self.rows for column in columns):
            return self.rows
        filled = (np.any([c.states(batch) == cells.OBSERVED for c in columns], axis=0) for batch in self.batches)
        return sum(int(np.count_nonzero(rows)) for rows in filled)

    def with_columns(self, columns: Iterable[Column]) -> Table:
        return replace(self, columns=list(columns))

    def with_changed(self, changed: Iterable[Column]) -> Table:
        """Replace the columns of these names, and add the others at the end."""
        return self.with_columns((self.by_name | {column.name: column for column in changed}).values())

    def where(self, kept: Sequence[LazyArray]) -> Table:
        """A table of fewer rows. `kept` gives, for each batch, the indices of its rows to keep."""
        places = np.concatenate([start + rows() for start, rows in zip(np.cumsum([0, *self.batch_rows]), kept)])
        return replace(
            self,
            columns=[column.picked(list(enumerate(kept))) for column in self.columns],
            batch_rows=[len(rows()) for rows in kept],
            source_rows=places if self.source_rows is None else self.source_rows[places],
        )

    def ambiguous_na(self, among: Iterable[Column]) -> list[Column]:
        """Text columns that hold `NA` in a table that also has empty cells: the two may differ in meaning."""
        suspects = [column for column in among if column.kind_counts[cells.NA] and not column.verdict.holds_numbers]
        return suspects if suspects and any(column.has_blanks for column in self.columns) else []


def check_names(column_names: Sequence[str], source: str, remedy: str = "rename one of each") -> None:
    if len(column_names) > limits.COLUMNS:
        raise DataError(
            f"{source} has {len(column_names):,} columns, and the limit is {limits.COLUMNS:,}. "
            "Variables go in columns and cases in rows: is the table transposed?"
        )
    repeated = [name for name, count in Counter(column_names).items() if count > 1]
    if repeated:
        raise DataError(f"{source} has repeated column names: {listed(repeated)}; {remedy}.")

"""Noticing a file in which `*` means missing, as in Tetrad's, rather than not applicable."""

import numpy as np

from bnprep.stats.information import joint_counts, total_entropy
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.table import Table

_ROWS, _TRIED = 2000, 20  # how far to look: rows, and columns with stars
_LEAST_ROWS, _LEAST_STARS = 30, 3
_GROUPS = 10  # into which a measurement is cut


def unexplained_stars(table: Table) -> list[str]:
    """The columns with filtered cells, if no column tells when any of them applies and nothing else is missing."""
    texts = {column: column.chunks[0]()[:_ROWS] for column in table.columns if column.untyped and not column.filtered}
    suspects = [column for column, text in texts.items() if len(text) >= _LEAST_ROWS and arrow.holds_any(text, b"*")]
    if not suspects:
        return []
    samples = {column: column.with_chunks([column.spool.put(text)]) for column, text in texts.items()}
    if any(sample.state_counts[cells.MISSING] for sample in samples.values()):
        return []
    starred = [samples[column] for column in suspects if samples[column].state_counts[cells.FILTERED] >= _LEAST_STARS]
    skipped = {column: (column.states(0) == cells.FILTERED).astype(np.int16) for column in starred[:_TRIED]}
    # Columns that are skipped together are the likeliest to explain each other, so they are tried first.
    for other in dict.fromkeys([*skipped, *samples.values()]):
        groups = _groups(other)
        if any(_explains(groups, flags) for column, flags in skipped.items() if column is not other):
            return []
    return [column.name for column in starred]


def _groups(column: Column) -> np.ndarray:
    """Each row's category or decile, with 0 for a filtered cell."""
    codes = np.zeros(len(column), int) if column.levels is None else column.codes(0).astype(int)
    count = len(column.levels or ())
    if count > 2 * _GROUPS:
        # So many categories would explain anything, so only their gaps count.
        codes = codes * _GROUPS // count if column.verdict.holds_numbers else np.zeros_like(codes)
    return np.where(column.states(0) == cells.OBSERVED, codes + 1, 0)


def _explains(groups: np.ndarray, flags: np.ndarray) -> bool:
    """Whether knowing the group removes half of the flags' entropy."""
    counts = joint_counts(groups, flags, (int(groups.max()) + 1, 2))
    return bool(total_entropy(counts).sum() <= total_entropy(counts.sum(0)) / 2)

"""Cheap looks at a column's numbers. They clear most columns, which then need not be sorted."""

import math

import numpy as np

from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column

# In a sample of this many, Cohen's h has a standard error of 0.007.
SAMPLE = 20_000
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def sorted_sample(column: Column) -> np.ndarray:
    """About `SAMPLE` of the numbers, from every batch alike. Golden-ratio steps follow no cycle in the rows."""
    share, parts = SAMPLE / column.state_counts[OBSERVED], []
    for numbers in map(column.numbers, column.batches):
        places = np.arange(math.ceil(share * len(numbers))) * _GOLDEN_RATIO % 1
        parts.append(numbers.take((places * len(numbers)).astype(np.intp)))
    sample = np.concatenate(parts)
    return np.sort(sample[~np.isnan(sample)])


def extremes(column: Column) -> np.ndarray:
    """The least and the greatest number of each batch."""
    ends = (np.fmin, np.fmax)
    return np.array([end.reduce(part, initial=np.nan) for part in map(column.numbers, column.batches) for end in ends])

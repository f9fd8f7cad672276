"""Bins of equal widths."""

from bnprep.binning.marginal import interval_cuts
from bnprep.binning.task import Cutter, Task


def cutter(task: Task) -> Cutter:
    return lambda column, sample: interval_cuts(sample.values, task.plans[column].fixed_bins)

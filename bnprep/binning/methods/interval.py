"""Bins of equal widths."""

from bnprep.binning.marginal import interval_cuts
from bnprep.binning.task import Cutter, Task


def cutter(task: Task) -> Cutter:
    return lambda column, ordered: interval_cuts(ordered, task.plans[column].fixed_bins)

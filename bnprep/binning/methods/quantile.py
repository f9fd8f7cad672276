"""Bins of equal counts."""

from bnprep.binning.marginal import quantile_cuts
from bnprep.binning.task import Cutter, Task


def cutter(task: Task) -> Cutter:
    return lambda column, ordered: quantile_cuts(ordered, task.plans[column].fixed_bins)

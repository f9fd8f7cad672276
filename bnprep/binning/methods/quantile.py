"""Bins of equal counts."""

from bnprep.binning.marginal import quantile_cuts
from bnprep.binning.task import Cutter, Task


def cutter(task: Task) -> Cutter:
    return lambda column, sample: quantile_cuts(sample, task.plans[column].fixed_bins)

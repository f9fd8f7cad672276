"""FLOP at its recommended penalty on resamples, one restart each, on every core: `SCRIPT bootstrap INPUT OUTPUT N`."""

import os
import sys
from multiprocessing import get_context

import flopsearch
import numpy as np


def replicate(seed):
    rows = np.random.default_rng(seed).integers(len(data), size=len(data))
    return np.asarray(flopsearch.flop(data[rows], 2.0, restarts=1)) > 0


_, _, source, target, replicates = sys.argv
data = np.loadtxt(source, delimiter=",", skiprows=1)
with get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    np.savetxt(target, np.mean(pool.map(replicate, range(int(replicates))), axis=0), "%g", ",")

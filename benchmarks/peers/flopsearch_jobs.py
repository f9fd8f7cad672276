"""FLOP at its recommended penalty: `SCRIPT JOB INPUT OUTPUT N`.

`learn` makes N restarts. `bootstrap` learns on N resamples, with one restart each, on every core.
"""

import os
import sys
from multiprocessing import get_context

import flopsearch
import numpy as np


def learn(rows, restarts):
    return np.asarray(flopsearch.flop(rows, 2.0, restarts=restarts)) > 0


def replicate(seed):
    return learn(data[np.random.default_rng(seed).integers(len(data), size=len(data))], 1)


_, job, source, target, count = sys.argv
data = np.loadtxt(source, delimiter=",", skiprows=1)
if job == "learn":
    edges = learn(data, int(count))
else:
    with get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        edges = np.mean(pool.map(replicate, range(int(count))), axis=0)
np.savetxt(target, edges, "%g", ",")

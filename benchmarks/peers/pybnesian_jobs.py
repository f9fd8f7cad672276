"""PyBNesian's bootstrap of discrete hill climbing, on every core: `SCRIPT bootstrap INPUT OUTPUT REPLICATES`."""

import os
import sys
from collections import Counter
from multiprocessing import get_context

import pandas as pd
import pybnesian


def replicate(seed):
    sample = data.sample(len(data), replace=True, random_state=seed, ignore_index=True)
    return pybnesian.hc(sample, bn_type=pybnesian.DiscreteBNType(), score="bic", operators=["arcs"]).arcs()


_, _, source, target, replicates = sys.argv
data = pd.read_csv(source).apply(lambda column: pd.Categorical(column, pd.Index(sorted(set(column)), dtype=object)))
with get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    counts = Counter(arc for arcs in pool.map(replicate, range(int(replicates))) for arc in arcs)
pd.Series(counts).to_csv(target)

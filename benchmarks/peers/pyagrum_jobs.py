"""pyAgrum's bootstrap of hill climbing, on every core: `SCRIPT bootstrap INPUT OUTPUT REPLICATES`."""

import os
import sys
from collections import Counter
from multiprocessing import get_context

import pandas as pd
import pyagrum


def replicate(seed):
    learner = pyagrum.BNLearner(data.sample(len(data), replace=True, random_state=seed))
    learner.useGreedyHillClimbing().useScoreBIC().setNumberOfThreads(1)
    dag = learner.learnDAG()
    return list(dag.arcs())


_, _, source, target, replicates = sys.argv
data = pd.read_csv(source)
with get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    counts = Counter(arc for arcs in pool.map(replicate, range(int(replicates))) for arc in arcs)
pd.Series(counts).to_csv(target)

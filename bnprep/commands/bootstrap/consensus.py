"""One network from the pairs that most replicates join."""

from dataclasses import replace

import numpy as np

from bnprep.commands.bootstrap.options import Options
from bnprep.network import averaging
from bnprep.network.averaging import Arc, Strengths
from bnprep.network.resampling import generator_for
from bnprep.network.search.learner import Learner


def find_consensus(
    learner: Learner, strengths: Strengths, threshold: float, reference: np.ndarray, options: Options, seed: int
) -> tuple[np.ndarray, list[tuple[Arc, str]]]:
    """A DAG, and the frequent pairs that it lacks, each with the reason.

    Voting on each direction alone would invent colliders, so the network is learned again, among those pairs only.
    """
    constraints = learner.constraints
    voted, obstacles = averaging.consensus(strengths, threshold, reference, constraints)
    frequent = strengths.frequent(threshold)
    # A user who chooses the threshold wants every pair above it, whatever it does to the score.
    joined = constraints.joined if options.threshold is None else constraints.joined | voted | voted.T
    narrowed = learner.with_constraints(replace(constraints, allowed=constraints.allowed & frequent, joined=joined))
    starts = [voted, reference & frequent]
    learned = [narrowed.learn(generator_for(seed), None, options.coefficient, options.restarts, one) for one in starts]
    dag = max(learned, key=lambda one: learner.score(one, options.coefficient).value)
    reasons = dict(obstacles)
    absent = [arc for arc in strengths.pairs() if frequent[arc] and not dag[arc] and not dag[arc[::-1]]]
    return dag, [(arc, reasons.get(arc, "score")) for arc in absent]

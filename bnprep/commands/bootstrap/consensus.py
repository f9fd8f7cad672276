"""One network from the pairs that most replicates join."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bnprep import limits
from bnprep.commands.bootstrap.options import Options
from bnprep.commands.learning.relearning import best_from
from bnprep.errors import UsageError
from bnprep.network import averaging
from bnprep.network.averaging import Arc, Strengths
from bnprep.network.dataset import GAP_FILTERED, Variable
from bnprep.network.search.learner import Learner
from bnprep.runtime import Runtime


def find_consensus(
    learner: Learner, strengths: Strengths, threshold: float, reference: np.ndarray, options: Options, runtime: Runtime
) -> tuple[np.ndarray, list[tuple[Arc, str]]]:
    """A DAG, and the frequent pairs that it lacks, each with the reason.

    Voting on each direction alone would invent colliders, so the network is learned again, among those pairs only.
    """
    constraints = learner.constraints
    voted, obstacles = averaging.consensus(strengths, threshold, reference, constraints)
    too_large = _past_table_limit(voted, learner, strengths)
    for arc in too_large:
        voted[arc] = False
    frequent = strengths.frequent(threshold)
    # A user who chooses the threshold wants every pair above it, whatever it does to the score.
    joined = constraints.joined if options.threshold is None else constraints.joined | voted | voted.T
    narrowed = learner.with_constraints(replace(constraints, allowed=constraints.allowed & frequent, joined=joined))
    dag = voted
    # A search may find no room for every joined pair, least of all from the reference. The vote has found it.
    for starts in ([voted, reference & frequent], [voted]):
        with suppress(UsageError):
            dag = best_from(starts, narrowed, options.coefficient, options.restarts, runtime)
            break
    reasons = dict(obstacles) | dict.fromkeys(too_large, "size")
    absent = [arc for arc in strengths.pairs() if frequent[arc] and not dag[arc] and not dag[arc[::-1]]]
    return dag, [(arc, reasons.get(arc) or reasons.get(arc[::-1], "score")) for arc in absent]


def _past_table_limit(dag: np.ndarray, learner: Learner, strengths: Strengths) -> list[Arc]:
    """The weakest arcs of the families that have too many cells to be scored."""
    variables, required = learner.scored.variables, learner.constraints.required

    def strata(variable: Variable) -> int:
        return len(variable.levels or [""]) + bool((variable.codes == GAP_FILTERED).any())

    of_measurement, of_category = [strata(one) for one in variables], [strata(one.binned or one) for one in variables]
    cells, past = learner.scored.states.tolist(), []
    arcs = [(source, target) for source, target in np.argwhere(dag).tolist()]
    for source, target in sorted(arcs, key=lambda arc: (not required[arc], -strengths.strength[arc])):
        grown = cells[target] * (of_category if variables[target].levels else of_measurement)[source]
        if grown > limits.FAMILY_CELLS:
            past.append((source, target))
        else:
            cells[target] = grown
    return past

"""Keeping a learner from the arcs that only the gaps make."""

from dataclasses import replace

from bnprep.network.dataset import GAP_MISSING
from bnprep.network.gap_arcs import GapArc, GapCheck
from bnprep.network.resampling import draw_weights, generator_for
from bnprep.network.search.learner import Learner
from bnprep.network.search.ranking import by_ranks
from bnprep.network.search.scores import SCORES

_MOST_ROUNDS = 4


def without_gap_arcs(learner: Learner, coefficient: float) -> tuple[Learner, list[GapArc]]:
    """Learn, forbid what the gaps explain, and learn again: a neighbour may stand in for what was forbidden.

    The `coefficient` is the lowest that will be used, as it finds the most arcs.
    """
    data = learner.data
    if not any((variable.codes == GAP_MISSING).any() for variable in data.variables):
        return learner, []
    ranked = learner.scored if SCORES[learner.score_name].uses_ranks else by_ranks(data)
    check, found, dag = GapCheck(ranked), list[GapArc](), None
    for number in range(_MOST_ROUNDS if check.pickers else 0):
        # Later rounds learn on resamples, which bring out the weaker arcs that replicates would find.
        generator, constraints = generator_for(0, number), learner.constraints
        weights = draw_weights("classic", generator, data.sampling) if number else None
        dag = learner.learn(generator, weights, coefficient, start=dag)
        stated = constraints.required | constraints.joined
        new = [arc for arc in check.explained(dag) if not stated[arc.source, arc.target]]
        if new:
            allowed = constraints.allowed.copy()
            for source, target, _, _ in new:
                allowed[source, target] = allowed[target, source] = dag[source, target] = False
            learner, found = learner.with_constraints(replace(constraints, allowed=allowed)), found + new
        elif number:
            break
    return learner, found

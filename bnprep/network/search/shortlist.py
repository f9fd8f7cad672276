"""The few arcs that are worth weighing near some network. Weighing them all is most of a search's work."""

from dataclasses import replace

import numpy as np

from bnprep.network.constraints import Constraints
from bnprep.network.search.engine import Engine, Prices

_BEST = 8  # candidates for each child beside its parents, and as many without them


def shortlisted(engine: Engine, arcs: np.ndarray, constraints: Constraints, prices: Prices) -> Constraints:
    """Allow only those arcs. They are chosen on the rows that the engine has taken, so a replicate has its own."""
    if constraints.allowed.sum(0).max() <= 2 * _BEST:
        return constraints
    wanted = arcs | arcs.T | constraints.joined
    for gains in engine.survey(arcs, constraints, prices):
        np.put_along_axis(wanted, np.argsort(-gains, 0, kind="stable")[:_BEST], True, 0)
    # To turn an arc round, each end may have to take the other's parents.
    steps = arcs.astype(np.float32)
    wanted |= steps @ (steps + steps.T) > 0
    return replace(constraints, allowed=constraints.allowed & wanted)

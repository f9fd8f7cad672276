"""What a network's arcs add to the score of the empty network: the gains of its parents, one after another.

With gaps the sum depends on the order in which parents are added, so the most complete always come first.
"""

from bnprep.native.marks import kernel
from bnprep.network.search.kernels.gains import weigh_candidates
from bnprep.network.search.kernels.memory import gain_from
from bnprep.network.search.kernels.state import IMPOSSIBLE, Memory, Problem, Search


@kernel
def total_gain(problem: Problem, memory: Memory, search: Search) -> float:
    """Of `search.arcs`, from remembered gains."""
    total = 0.0
    for child in range(len(search.arcs)):
        parents = search.parents[: list_parents(search, child)]
        for position in range(len(parents) - 1, -1, -1):
            gain = gain_from(problem, memory, child, parents[:position], parents[position])
            total += gain if gain > IMPOSSIBLE else 0.0
    return total


@kernel
def score_arcs(problem: Problem, search: Search) -> None:
    """Fill `search.scored`. The memory keeps only gains, so this weighs each family afresh."""
    candidates, gain, fit, cost = problem.candidates, 0.0, 0.0, 0.0
    for child in range(len(search.arcs)):
        parents = search.parents[: list_parents(search, child)]
        for position in range(len(parents) - 1, -1, -1):
            parent = parents[position]
            weigh_candidates(problem, child, parents[:position], parent)
            if candidates.gain[parent] > IMPOSSIBLE:
                gain += candidates.gain[parent]
                fit += candidates.fit[parent] * candidates.scale[parent]
                cost += candidates.cost[parent] * candidates.scale[parent]
    search.scored[0], search.scored[1], search.scored[2] = gain, fit, cost


@kernel
def list_parents(search: Search, child: int) -> int:
    """Fill `search.parents`, the most complete first, and return their number."""
    n_parents = 0
    for node in search.most_complete:
        if search.arcs[node, child]:
            search.parents[n_parents] = node
            n_parents += 1
    return n_parents

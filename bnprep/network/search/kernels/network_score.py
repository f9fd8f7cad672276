"""What a network's arcs add to the score of the empty network: the gains of its parents, one after another.

With gaps the sum depends on the order in which parents are added, so the most complete always come first.
"""

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.gains import Weigh
from bnprep.network.search.kernels.memory import family_key, look_up
from bnprep.network.search.kernels.state import IMPOSSIBLE, Memory, Problem, Search


@kernel
def total_gain(weigh: Weigh, problem: Problem, memory: Memory, search: Search) -> float:
    """Of `search.arcs`, from remembered gains."""
    total = 0.0
    for child in range(len(search.arcs)):
        parents = search.parents[: _list_parents(search, child)]
        for position in range(len(parents)):
            earlier = parents[:position]
            slot = look_up(weigh, problem, memory, family_key(memory, child, earlier), child, earlier)
            if memory.gains[slot, parents[position]] > IMPOSSIBLE:
                total += memory.gains[slot, parents[position]]
    return total


@kernel
def gain_fit_and_cost(weigh: Weigh, problem: Problem, search: Search) -> tuple[float, float, float]:
    """Of `search.arcs`. The memory keeps only gains, so this weighs each family afresh."""
    candidates, gain, fit, cost = problem.candidates, 0.0, 0.0, 0.0
    for child in range(len(search.arcs)):
        parents = search.parents[: _list_parents(search, child)]
        for position in range(len(parents)):
            weigh(problem, child, parents[:position])
            parent = parents[position]
            if candidates.gain[parent] > IMPOSSIBLE:
                gain += candidates.gain[parent]
                fit += candidates.fit[parent] * candidates.scale[parent]
                cost += candidates.cost[parent] * candidates.scale[parent]
    return gain, fit, cost


@inlined
def _list_parents(search: Search, child: int) -> int:
    """Fill `search.parents`, the most complete first, and return their number."""
    n_parents = 0
    for node in search.most_complete:
        if search.arcs[node, child]:
            search.parents[n_parents] = node
            n_parents += 1
    return n_parents

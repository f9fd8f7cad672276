"""The largest set of columns of which no two are duplicates."""

import numpy as np
lazy from scipy.optimize import Bounds, LinearConstraint, milp
lazy from scipy.sparse import coo_array

_NODE_LIMIT = 2_000


def largest_independent_set(neighbours: list[set[int]]) -> tuple[set[int], bool]:
    """The set, and whether it is proven largest. Earlier nodes are preferred where that costs nothing."""
    # Sets of nodes are also held as the bits of an integer, which makes the test for a clique quick.
    neighbour_bits = [sum(1 << other for other in others) for others in neighbours]
    undecided, chosen = set(range(len(neighbours))), set()
    undecided_bits, progress = (1 << len(neighbours)) - 1, True
    while progress:
        # A node whose neighbours all touch each other is in some largest set. This settles clusters and chains.
        progress = False
        for node in sorted(undecided):
            if node not in undecided:
                continue
            around = (neighbour_bits[node] | 1 << node) & undecided_bits
            others = neighbours[node] & undecided
            if all(around & ~neighbour_bits[other] == 1 << other for other in others):
                chosen.add(node)
                undecided -= {node} | neighbours[node]
                undecided_bits &= ~around
                progress = True
    if not undecided:
        return chosen, True
    solved, proven = _by_integer_programme(sorted(undecided), neighbours)
    return chosen | solved, proven


def _by_integer_programme(nodes: list[int], neighbours: list[set[int]]) -> tuple[set[int], bool]:

    place = {node: index for index, node in enumerate(nodes)}
    cliques = _covering_cliques(nodes, neighbours)
    rows = [row for row, clique in enumerate(cliques) for _ in clique]
    columns = [place[node] for clique in cliques for node in clique]
    at_most_one = LinearConstraint(coo_array((np.ones(len(rows)), (rows, columns))), ub=1)
    # A limit on nodes, not on time, keeps the result the same from run to run.
    solution = milp(
        -np.ones(len(nodes)),
        constraints=at_most_one,
        integrality=1,
        bounds=Bounds(0, 1),
        options={"node_limit": _NODE_LIMIT},
    )
    picked = np.flatnonzero(solution.x is not None and solution.x > 0.5)
    return {nodes[index] for index in picked}, solution.status == 0


def _covering_cliques(nodes: list[int], neighbours: list[set[int]]) -> list[list[int]]:
    """Cliques that cover every edge: far fewer and tighter constraints than one for each edge."""
    present = set(nodes)
    uncovered = {node: neighbours[node] & present for node in nodes}
    cliques = []
    for node in nodes:
        while uncovered[node]:
            clique, common = [node], neighbours[node] & present
            while common:
                clique.append(min(common & uncovered[node] or common))
                common &= neighbours[clique[-1]]
            for member in clique:
                uncovered[member].difference_update(clique)
            cliques.append(clique)
    return cliques

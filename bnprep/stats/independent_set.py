"""The largest set of columns of which no two are duplicates."""

import numpy as np

_NODE_LIMIT = 2_000


def largest_independent_set(neighbours: list[set[int]]) -> tuple[set[int], bool]:
    """The set, and whether it is proven largest. Earlier nodes are preferred where that costs nothing."""
    masks = [sum(1 << other for other in others) for others in neighbours]
    left, chosen = set(range(len(neighbours))), set()
    left_mask, progress = (1 << len(neighbours)) - 1, True
    while progress:
        # A node whose neighbours all touch each other is in some largest set. This settles clusters and chains.
        progress = False
        for node in sorted(left):
            around = (masks[node] | 1 << node) & left_mask
            if node in left and all(around & ~masks[other] == 1 << other for other in neighbours[node] & left):
                chosen.add(node)
                left -= {node} | neighbours[node]
                left_mask &= ~around
                progress = True
    if not left:
        return chosen, True
    solved, proven = _by_integer_programme(sorted(left), neighbours)
    return chosen | solved, proven


def _by_integer_programme(nodes: list[int], neighbours: list[set[int]]) -> tuple[set[int], bool]:
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    place = {node: at for at, node in enumerate(nodes)}
    cliques = _covering_cliques(nodes, neighbours)
    rows = [row for row, clique in enumerate(cliques) for _ in clique]
    columns = [place[node] for clique in cliques for node in clique]
    at_most_one = LinearConstraint(coo_array((np.ones(len(rows)), (rows, columns))), ub=1)
    # A limit on nodes, not on time, keeps the result the same from run to run.
    found = milp(
        -np.ones(len(nodes)),
        constraints=at_most_one,
        integrality=1,
        bounds=Bounds(0, 1),
        options={"node_limit": _NODE_LIMIT},
    )
    picked = np.flatnonzero(found.x is not None and found.x > 0.5)
    return {nodes[at] for at in picked}, found.status == 0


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

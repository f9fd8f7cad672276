"""Graphs as Boolean matrices, from by to. An undirected edge has both entries set."""

import numpy as np


def closure(arcs: np.ndarray) -> np.ndarray:
    """Which nodes lead to which, by one arc or more."""
    reach = arcs.copy()
    for via in np.flatnonzero(arcs.any(0) & arcs.any(1)):
        reach[reach[:, via]] |= reach[via]
    return reach


def find_path(arcs: np.ndarray, start: int, end: int) -> list[int]:
    """A shortest path of one arc or more, with both its ends; empty if there is none."""
    paths, seen = [[start]], set()
    for path in paths:
        for node in np.flatnonzero(arcs[path[-1]]).tolist():
            if node == end:
                return [*path, node]
            if node not in seen:
                seen.add(node)
                paths.append([*path, node])
    return []


def topological_order(arcs: np.ndarray, preference: np.ndarray | None = None) -> np.ndarray:
    """Parents before children; otherwise in the order of `preference`."""
    preference = np.arange(len(arcs)) if preference is None else preference
    if not arcs.any():
        return preference
    among = arcs[np.ix_(preference, preference)]
    waiting, order = among.sum(0), []
    for _ in preference:
        order.append(int(np.argmax(waiting == 0)))
        waiting -= among[order[-1]]
        waiting[order[-1]] = -1
    return preference[order]


def equivalence_class(dag: np.ndarray, reversible: np.ndarray | None = None) -> np.ndarray:
    """The CPDAG: arcs stay directed if a collider, a constraint or one of Meek's rules fixes them."""
    arcs = np.argwhere(dag).tolist()
    count = len(dag)
    parents, near = [0] * count, [1 << node for node in range(count)]
    for source, target in arcs:
        parents[target] |= 1 << source
        near[target] |= 1 << source
        near[source] |= 1 << target
    into, out_of = [0] * count, [0] * count

    def fix(source: int, target: int) -> None:
        into[target] |= 1 << source
        out_of[source] |= 1 << target

    def is_compelled(source: int, target: int) -> bool:
        if into[source] & ~near[target] or out_of[source] & into[target]:
            return True
        # The last two rules: a neighbour of the source points at the target, and something apart backs it.
        loose = near[source] & ~into[source] & ~out_of[source]
        via = near[source] & into[target]
        while via:
            other = (via & -via).bit_length() - 1
            via &= via - 1
            if loose >> other & 1 and loose & into[target] & ~near[other] or loose & into[other] & ~near[target]:
                return True
        return False

    free = []
    for source, target in arcs:
        if parents[target] & ~near[source] or (reversible is not None and not reversible[source, target]):
            fix(source, target)
        else:
            free.append((source, target))
    before = None
    while before != len(free):
        before, waiting, free = len(free), free, []
        for arc in waiting:
            fix(*arc) if is_compelled(*arc) else free.append(arc)
    result = dag.copy()
    for source, target in free:
        result[target, source] = True
    return result


def structural_hamming_distance(first: np.ndarray, second: np.ndarray) -> int:
    """The pairs of nodes that two graphs join differently."""
    differs = first != second
    return int(np.count_nonzero(differs | differs.T)) // 2

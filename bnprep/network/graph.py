"""Graphs as Boolean matrices, from by to. An undirected edge has both entries set."""

from collections.abc import Iterator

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
        order.append(waiting.argmin())
        waiting -= among[order[-1]]
        waiting[order[-1]] = 2 * len(arcs)
    return preference[order]


def equivalence_class(dag: np.ndarray, reversible: np.ndarray | None = None) -> np.ndarray:
    """The CPDAG: arcs stay directed if a collider, a constraint or one of Meek's rules fixes them."""
    # Sets of nodes are whole numbers, with one bit for each node: `&` intersects them, and `& ~` subtracts.
    arcs, count = np.argwhere(dag).tolist(), len(dag)
    parents, near = [0] * count, [1 << node for node in range(count)]  # `near`: a node and its neighbours
    for source, target in arcs:
        parents[target] |= 1 << source
        near[target] |= 1 << source
        near[source] |= 1 << target
    into, out_of = [0] * count, [0] * count  # by the arcs that are fixed so far

    def fix(source: int, target: int) -> None:
        into[target] |= 1 << source
        out_of[source] |= 1 << target

    def is_compelled(source: int, target: int) -> bool:
        """By the rules of Meek (1995)."""
        # Rule 1: x -> source, and x is not joined to the target.
        if into[source] & ~near[target]:
            return True
        # Rule 2: source -> x -> target.
        if out_of[source] & into[target]:
            return True
        undirected = near[source] & ~into[source] & ~out_of[source]
        for x in _members(near[source] & into[target]):
            # Rule 3: source - x -> target and source - y -> target, and x is not joined to y.
            if undirected & (1 << x) and undirected & into[target] & ~near[x]:
                return True
            # Rule 4: source - y -> x -> target, x is joined to the source, and y is not joined to the target.
            if undirected & into[x] & ~near[target]:
                return True
        return False

    free = []
    for source, target in arcs:
        in_collider = parents[target] & ~near[source]
        if in_collider or (reversible is not None and not reversible[source, target]):
            fix(source, target)
        else:
            free.append((source, target))
    waiting: list[tuple[int, int]] = []
    while len(free) != len(waiting):
        waiting, free = free, []
        for arc in waiting:
            if is_compelled(*arc):
                fix(*arc)
            else:
                free.append(arc)
    result = dag.copy()
    for source, target in free:
        result[target, source] = True
    return result


def _members(nodes: int) -> Iterator[int]:
    while nodes:
        highest = nodes.bit_length() - 1
        yield highest
        nodes ^= 1 << highest


def structural_hamming_distance(first: np.ndarray, second: np.ndarray) -> int:
    """The pairs of nodes that two graphs join differently."""
    differs = first != second
    return int(np.count_nonzero(differs | differs.T)) // 2

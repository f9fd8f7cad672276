"""What a search may and must do: forbidden and required arcs, roots, tiers and a limit on parents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bnprep import limits
from bnprep.errors import UsageError, require, shown
from bnprep.network import graph
from bnprep.network.dataset import Dataset

Arcs = dict[tuple[int, int], str]  # each arc, and the option that named it


@dataclass
class Constraints:
    """Each array has a flag for every ordered pair of nodes: from, to."""

    allowed: np.ndarray
    required: np.ndarray
    before: np.ndarray  # the first may never descend from the second, because of tiers or required arcs
    max_parents: int
    joined: np.ndarray  # symmetric: the edges that are required in either direction
    barred: np.ndarray  # symmetric: the pairs that the user left an arc, but in a direction that the score cannot take

    @property
    def reversible(self) -> np.ndarray:
        """The arcs whose direction is left to the data."""
        return self.allowed.T & ~self.required

    def among(self, nodes: np.ndarray) -> Constraints:
        block = np.ix_(nodes, nodes)
        return Constraints(
            self.allowed[block],
            self.required[block],
            self.before[block],
            self.max_parents,
            self.joined[block],
            self.barred[block],
        )

    def admit(self, dag: np.ndarray) -> bool:
        """Whether a DAG of allowed arcs also keeps to the tiers and the limit on parents."""
        in_order = not self.before.any() or not graph.closure(dag | self.before).diagonal().any()
        return in_order and dag.sum(0).max() <= self.max_parents


def build_constraints(
    data: Dataset,
    forbidden: Arcs | None = None,
    required: Arcs | None = None,
    roots: Sequence[int] = (),
    tiers: Sequence[Sequence[int]] = (),
    max_parents: int | None = None,
    measured_parents: bool = False,
) -> Constraints:
    """`measured_parents` says that the score lets a measurement be the parent of a category."""
    names, count = data.names, len(data.variables)
    unscored = np.outer(data.continuous, ~data.continuous) & (not measured_parents)
    forbidden, required = forbidden or {}, required or {}
    # As in bnlearn, an arc that is required both ways is an edge whose direction is left to the data.
    either_way = {arc: option for arc, option in required.items() if arc[::-1] in required and arc[0] != arc[1]}
    required = {arc: option for arc, option in required.items() if arc not in either_way}
    tier_of: dict[int, int] = {}
    for number, members in enumerate(tiers):
        for node in members:
            require(
                tier_of.setdefault(node, number) == number,
                f"{shown(names[node])} is in two tiers; choose one.",
            )
    ranks = np.array([tier_of.get(node, np.nan) for node in range(count)])
    earlier = ranks[:, None] < ranks

    for (source, target), option in required.items():
        arc = f"{option} asks for {shown(names[source])} -> {shown(names[target])}"
        require((source, target) not in forbidden, f"{arc}, which {forbidden.get((source, target))} forbids.")
        require(target not in roots, f"{arc}, but --roots gives {shown(names[target])} no parents.")
        require(
            not unscored[source, target],
            f"{arc}, but under this score a measurement cannot be the parent of a category; use --score auto.",
        )
    must = _matrix(count, required)
    before = graph.closure(must | earlier)
    if before.diagonal().any():
        node = int(np.argmax(before.diagonal()))
        cycle = graph.find_path(must | earlier, node, node)
        verbs = {True: " -> ", False: " is in an earlier --tier than "}
        steps = [
            shown(names[source]) + verbs[must[source, target]] + shown(names[target])
            for source, target in zip(cycle, cycle[1:])
        ]
        raise UsageError(f"the required arcs{' and tiers' * bool(tiers)} go round in a cycle: {'; '.join(steps)}.")
    most = limits.PARENTS if max_parents is None else min(max_parents, limits.PARENTS)
    busiest = int(np.argmax(must.sum(0)))
    require(
        must[:, busiest].sum() <= most,
        f"{shown(names[busiest])} has {must[:, busiest].sum()} required parents, but --max-parents is {most}.",
    )
    permitted = ~(_matrix(count, forbidden) | before.T | np.eye(count, dtype=bool))
    permitted[:, list(roots)] = False
    allowed = permitted & ~unscored
    for (source, target), option in either_way.items():
        require(
            allowed[source, target] or allowed[target, source],
            f"{option} joins {shown(names[source])} and {shown(names[target])}, but neither direction is allowed.",
        )
    barred = (permitted | permitted.T) & ~(allowed | allowed.T)
    return Constraints(allowed, must, before, most, _matrix(count, either_way), barred)


def _matrix(count: int, arcs: Arcs) -> np.ndarray:
    matrix = np.zeros((count, count), bool)
    for arc in arcs:
        matrix[arc] = True
    return matrix

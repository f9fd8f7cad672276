"""From many networks to arc strengths, a threshold and one acyclic consensus."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bnprep.network.constraints import Constraints

Arc = tuple[int, int]


class Strengths(NamedTuple):
    strength: np.ndarray  # the share of networks that join the pair, either way
    direction: np.ndarray  # among those, the share pointing this way; an undirected edge counts half

    @property
    def probability(self) -> np.ndarray:
        return self.strength * self.direction

    def frequent(self, threshold: float) -> np.ndarray:
        """The pairs over the threshold. One that every network joins always counts."""
        return (self.strength > threshold) | (self.strength == 1)

    def ranked(self) -> list[Arc]:
        """Both directions of every pair seen: the strongest pair first, its likelier direction first."""
        sources, targets = np.nonzero(self.strength)
        keys = (-self.direction[sources, targets], np.maximum(sources, targets), np.minimum(sources, targets))
        order = np.lexsort((*keys, -self.strength[sources, targets]))
        return list(zip(sources[order].tolist(), targets[order].tolist()))

    def pairs(self) -> list[Arc]:
        """Every pair seen, once, in its likelier direction."""
        return self.ranked()[::2]


def average(classes: Iterable[np.ndarray]) -> Strengths:
    halves, count = np.zeros((), np.int64), 0
    for edges in classes:
        halves = halves + edges + (edges & ~edges.T)
        count += 1
    both = halves + halves.T
    return Strengths(both / (2 * count), halves / np.maximum(both, 1))


def significance_threshold(strengths: np.ndarray) -> float:
    """Scutari and Nagarajan's L1 estimate, solved exactly: the largest strength of at most a half."""
    return float(strengths[strengths <= 0.5].max(initial=0))


def consensus(
    averaged: Strengths,
    threshold: float,
    reference: np.ndarray | None = None,
    constraints: Constraints | None = None,
) -> tuple[np.ndarray, list[tuple[Arc, str]]]:
    """A DAG of the pairs over the threshold, and the arcs that had to be skipped, each with the reason."""
    count = len(averaged.strength)
    dag = np.zeros((count, count), bool)
    leads_to = np.eye(count, dtype=bool) | (constraints.before if constraints else dag)
    required = constraints.required if constraints else dag.copy()
    skipped: list[tuple[Arc, str]] = []

    def obstacle(arc: Arc) -> str:
        if leads_to[arc[::-1]]:
            return "cycle"
        return "max-parents" if constraints and dag[:, arc[1]].sum() >= constraints.max_parents else ""

    def insert(arc: Arc) -> None:
        if reason := obstacle(arc):
            skipped.append((arc, reason))
        else:
            dag[arc] = True
            leads_to[leads_to[:, arc[0]]] |= leads_to[arc[1]]

    def awkwardness(arc: Arc) -> tuple[bool, bool, bool]:
        return bool(obstacle(arc)), reference is not None and not reference[arc], bool(dag[:, arc[1]].any())

    # An edge that is required in either direction goes first, as the reference has it, so it always finds room.
    if constraints and reference is not None:
        for source, target in np.argwhere(reference & constraints.joined).tolist():
            insert((source, target))
    frequent = averaged.frequent(threshold) & ~dag & ~dag.T
    significant = [arc for arc in averaged.pairs() if frequent[arc]]
    undirected = [arc for arc in significant if averaged.direction[arc] == 0.5]
    for arc in sorted(significant, key=lambda arc: not required[arc]):
        if averaged.direction[arc] > 0.5:
            insert(arc)
    # Undirected pairs always fit one way round. Working outward from placed arcs avoids inventing colliders.
    while undirected:
        has_parent = dag.sum(0).tolist()
        arc = next((arc for arc in undirected if has_parent[arc[0]] or has_parent[arc[1]]), undirected[0])
        undirected.remove(arc)
        insert(min(arc, (arc[1], arc[0]), key=awkwardness))
    return dag, skipped

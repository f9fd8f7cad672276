"""Smoothed probability tables for a discrete network.

A variable with filtered cells has `*` as its last state. The structure says nothing about when a variable
applies, so where another variable tells that, its *gate*, the tables take it as one more parent.
"""

import math
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import DataError, shown
from bnprep.network import graph
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset
from bnprep.stats.information import joint_counts, total_entropy

FILTERED_STATE = "*"


class Fitted(NamedTuple):
    parents: list[list[int]]
    tables: list[np.ndarray]  # an axis for each parent, then the variable's own


class Gate(NamedTuple):
    variable: int
    closed: np.ndarray | None  # for each of its states, if it decides the matter in every row


class Fitter:
    def __init__(self, data: Dataset, constraints: Constraints) -> None:
        self.data, self.before, self.allowed = data, constraints.before, constraints.allowed
        self.states, self.codes = [], []
        for variable in data.variables:
            levels, starred = variable.levels or [], variable.codes == GAP_FILTERED
            self.states.append([*levels, FILTERED_STATE] if starred.any() else levels)
            codes = np.where(starred, len(levels), variable.codes.astype(np.int16))
            self.codes.append(np.where(variable.codes == GAP_MISSING, np.int16(-1), codes))
        self.sizes = [len(states) for states in self.states]
        self.complete = [bool((codes >= 0).all()) for codes in self.codes]
        starred_nodes = np.flatnonzero(self.sizes > data.states).tolist()
        self.gates = {node: self._rank_gates(node, starred_nodes) for node in starred_nodes}

    def fit(self, dag: np.ndarray, weights: np.ndarray | None = None) -> Fitted:
        weights = self.data.weights if weights is None else weights
        dag, gates = self._place_gates(dag)
        fitted = Fitted([], [])
        for node in range(len(dag)):
            parents, gate = np.flatnonzero(dag[:, node]).tolist(), gates.get(node)
            family = parents + [gate.variable] * (gate.variable not in parents) if gate else parents
            if (cells := math.prod(self.sizes[at] for at in (*family, node))) > limits.TABLE_CELLS:
                raise DataError(
                    f"the probability table of {shown(self.data.names[node])} would have {cells:,} cells, and "
                    f"the limit is {limits.TABLE_CELLS:,}; lower --max-parents."
                )
            table = _smoothed(self._count(parents, node, weights)[..., : self.data.states[node]])
            if node in self.gates:
                skipped = self._chance_filtered(node, family, gate, weights)
                table = table.reshape(*table.shape[:-1], *[1] * (len(family) - len(parents)), -1) * (1 - skipped)
                table = np.concatenate([table, np.broadcast_to(skipped, (*table.shape[:-1], 1))], axis=-1)
            fitted.parents.append(family)
            fitted.tables.append(table)
        return fitted

    def _count(self, parents: list[int], node: int, weights: np.ndarray | None) -> np.ndarray:
        """From the rows where none of the family is missing."""
        family, cell = [*parents, node], np.zeros(self.data.rows, np.intp)
        shape = [self.sizes[member] for member in family]
        for member, size in zip(family, shape):
            cell *= size
            cell += self.codes[member]
        for member in family:
            if not self.complete[member]:
                cell[self.codes[member] < 0] = math.prod(shape)
        return np.bincount(cell, weights, math.prod(shape) + 1)[:-1].reshape(shape)

    def _chance_filtered(
        self, node: int, family: list[int], gate: Gate | None, weights: np.ndarray | None
    ) -> np.ndarray:
        given = [gate.variable] if gate else family
        if gate and gate.closed is not None:
            chance = gate.closed.astype(float)
        else:
            chance = _smoothed(self._count_filtered(given, node, weights))[..., 1]
        return chance.reshape([self.sizes[member] if member in given else 1 for member in family] + [1])

    def _count_filtered(self, given: list[int], node: int, weights: np.ndarray | None) -> np.ndarray:
        """A missing cell exists, so it counts among those that apply."""
        starred = self._count(given, node, weights)[..., -1]
        everything = self._count(given[:-1], given[-1], weights) if given else self.data.total(weights)
        return np.stack([np.maximum(everything - starred, 0), starred], axis=-1)

    def _rank_gates(self, node: int, starred_nodes: list[int]) -> list[Gate]:
        """The variables that explain most of when this one is filtered, best first."""
        starred, ranked = (self.codes[node] == self.sizes[node] - 1).astype(np.int16), []
        for other in np.flatnonzero(self.allowed[:, node] | self.before[node]).tolist():
            counts = joint_counts(self.codes[other], starred, (self.sizes[other], 2))
            whole, left = total_entropy(counts.sum(0)), total_entropy(counts).sum()
            if whole - left > max(whole / 2, self.sizes[other] * math.log(self.data.rows) / 2):
                closed = counts[:, 1] > 0 if not counts.min(1).any() else None
                ranked.append((round(left / whole, 9), other in starred_nodes, self.sizes[other], other, closed))
        return [Gate(other, closed) for *_, other, closed in sorted(ranked, key=lambda entry: entry[:4])]

    def _place_gates(self, dag: np.ndarray) -> tuple[np.ndarray, dict[int, Gate]]:
        """A gate that descends from its variable cannot be a parent, and becomes a child instead."""
        placed, dag, arcs = {}, dag.copy(), dag | self.before
        for node, candidates in self.gates.items():
            free = (gate for gate in candidates if not graph.find_path(arcs, node, gate.variable))
            if gate := next(free, None):
                placed[node], arcs[gate.variable, node] = gate, True
            elif candidates and self.allowed[node, candidates[0].variable]:
                dag[node, candidates[0].variable] = arcs[node, candidates[0].variable] = True
        return dag, placed


def _smoothed(counts: np.ndarray) -> np.ndarray:
    """One imaginary row for each configuration of the parents, spread evenly over the states."""
    return (counts + 1 / counts.shape[-1]) / (counts.sum(-1, keepdims=True) + 1)

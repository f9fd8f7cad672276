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
_EM_ROUNDS, _REPLICATE_ROUNDS = 40, 5


class Fitted(NamedTuple):
    parents: list[list[int]]
    tables: list[np.ndarray]  # an axis for each parent, then the variable's own


class Gate(NamedTuple):
    variable: int
    closed: np.ndarray | None  # for each of its states, if it decides the matter in every row


Structure = tuple[np.ndarray, dict[int, Gate]]


class Fitter:
    def __init__(self, data: Dataset, constraints: Constraints) -> None:
        self.data, self.before, self.allowed = data, constraints.before, constraints.allowed
        self.states, self.codes = [], []
        for variable in data.variables:
            levels, filtered = variable.levels or [], variable.codes == GAP_FILTERED
            self.states.append([*levels, FILTERED_STATE] if filtered.any() else levels)
            codes = np.where(filtered, len(levels), variable.codes.astype(np.int16))
            self.codes.append(np.where(variable.codes == GAP_MISSING, np.int16(-1), codes))
        self.sizes = [len(states) for states in self.states]
        self.missing = {node: np.flatnonzero(codes < 0) for node, codes in enumerate(self.codes) if codes.min() < 0}
        filtered_nodes = np.flatnonzero(self.sizes > data.states).tolist()
        self.gates = {node: self._rank_gates(node, filtered_nodes) for node in filtered_nodes}

    def fit(self, dag: np.ndarray) -> Fitted:
        """On the original data, by stochastic EM if cells are missing. Call this before `refit`."""
        generator, structure = np.random.default_rng(0), self._place_gates(dag)
        self.filled = [codes.copy() for codes in self.codes]
        for node, rows in self.missing.items():
            seen = self.codes[node][self.data.variables[node].codes < GAP_FILTERED]
            self.filled[node][rows] = generator.choice(seen, len(rows))
        rounds = [
            self._round(structure, self.data.weights, self.filled, generator) for _ in range(self._rounds(_EM_ROUNDS))
        ]
        settled = zip(*(fitted.tables for fitted in rounds[len(rounds) // 2 :]))
        return Fitted(rounds[0].parents, [np.mean(tables, axis=0) for tables in settled])

    def refit(self, dag: np.ndarray, weights: np.ndarray | None, generator: np.random.Generator) -> Fitted:
        """On a replicate, going on from the cells that `fit` drew."""
        codes = [own.copy() if node in self.missing else own for node, own in enumerate(self.filled)]
        structure = self._place_gates(dag)
        return [self._round(structure, weights, codes, generator) for _ in range(self._rounds(_REPLICATE_ROUNDS))][-1]

    def _rounds(self, wanted: int) -> int:
        return wanted if self.missing else 1

    def _round(
        self, structure: Structure, weights: np.ndarray | None, codes: list[np.ndarray], generator: np.random.Generator
    ) -> Fitted:
        """Count the tables, then draw each missing cell anew given its Markov blanket."""
        fitted = self._tables(*structure, weights, codes)
        for node, rows in self.missing.items():
            states = np.arange(self.data.states[node])[:, None]
            chance = np.ones((len(states), len(rows)))
            for child, (parents, table) in enumerate(zip(*fitted)):
                if child == node or node in parents:
                    cells = tuple(states if member == node else codes[member][rows] for member in (*parents, child))
                    chance *= table[cells] + 1e-12
                    chance /= chance.max(0)
            running = chance.cumsum(0)
            codes[node][rows] = (running[:-1] < generator.random(len(rows)) * running[-1]).sum(0)
        return fitted

    def _tables(
        self, dag: np.ndarray, gates: dict[int, Gate], weights: np.ndarray | None, codes: list[np.ndarray]
    ) -> Fitted:
        fitted = Fitted([], [])
        for node in range(len(dag)):
            parents, gate = np.flatnonzero(dag[:, node]).tolist(), gates.get(node)
            family = parents + [gate.variable] * (gate.variable not in parents) if gate else parents
            if (cells := math.prod(self.sizes[member] for member in (*family, node))) > limits.TABLE_CELLS:
                raise DataError(
                    f"the probability table of {shown(self.data.names[node])} would have {cells:,} cells, and "
                    f"the limit is {limits.TABLE_CELLS:,}; lower --max-parents."
                )
            table = _smoothed(self._count([*parents, node], weights, codes)[..., : self.data.states[node]])
            if node in self.gates:
                skipped = self._chance_filtered(node, family, gate, weights, codes)
                table = table.reshape(*table.shape[:-1], *[1] * (len(family) - len(parents)), -1) * (1 - skipped)
                table = np.concatenate([table, np.broadcast_to(skipped, (*table.shape[:-1], 1))], axis=-1)
            fitted.parents.append(family)
            fitted.tables.append(table)
        return fitted

    def _count(self, family: list[int], weights: np.ndarray | None, codes: list[np.ndarray]) -> np.ndarray:
        shape = [self.sizes[member] for member in family]
        cells = np.ravel_multi_index([codes[member] for member in family], shape)
        return np.bincount(cells, weights, math.prod(shape)).reshape(shape)

    def _chance_filtered(
        self, node: int, family: list[int], gate: Gate | None, weights: np.ndarray | None, codes: list[np.ndarray]
    ) -> np.ndarray:
        given = [gate.variable] if gate else family
        if gate and gate.closed is not None:
            chance = gate.closed.astype(float)
        else:
            counts = self._count([*given, node], weights, codes)
            chance = _smoothed(np.stack([counts[..., :-1].sum(-1), counts[..., -1]], axis=-1))[..., 1]
        return chance.reshape([self.sizes[member] if member in given else 1 for member in family] + [1])

    def _rank_gates(self, node: int, filtered_nodes: list[int]) -> list[Gate]:
        """The variables that explain most of when this one is filtered, best first."""
        filtered, ranked = (self.codes[node] == self.sizes[node] - 1).astype(np.int16), []
        for other in np.flatnonzero(self.allowed[:, node] | self.before[node]).tolist():
            counts = joint_counts(self.codes[other], filtered, (self.sizes[other], 2))
            whole, left = total_entropy(counts.sum(0)), total_entropy(counts).sum()
            if whole - left > max(whole / 2, self.sizes[other] * math.log(self.data.rows) / 2):
                closed = counts[:, 1] > 0 if not counts.min(1).any() else None
                ranked.append((round(left / whole, 9), other in filtered_nodes, self.sizes[other], other, closed))
        return [Gate(other, closed) for *_, other, closed in sorted(ranked, key=lambda entry: entry[:4])]

    def _place_gates(self, dag: np.ndarray) -> Structure:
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

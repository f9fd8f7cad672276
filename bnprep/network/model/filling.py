"""The cases with a state in every missing cell, which stochastic EM counts and draws anew in turn."""

import math
from typing import NamedTuple

import numpy as np

from bnprep.network import graph
from bnprep.network.model import sweeps
from bnprep.network.model.cases import Cases
from bnprep.network.model.fitted import arcs_of
from bnprep.network.model.skip_rules import SkipRule, gate_arcs
from bnprep.network.model.sweeps import Cells, Groups, Index, Lists, Scratch

_TINY = 1e-12  # so that a case that is impossible as it stands can still move


class Filled(NamedTuple):
    cells: Cells
    weights: np.ndarray

    @classmethod
    def by_shares(cls, cases: Cases, rules: dict[int, SkipRule], generator: np.random.Generator) -> Filled:
        """Each missing cell is drawn from its own column's shares."""
        weights = cases.weights
        states = np.empty((len(cases.codes), len(weights)), np.uint8)
        choices = np.zeros_like(states)
        for node, (codes, answers) in enumerate(zip(cases.codes, cases.answers)):
            states[node], missing = codes, np.flatnonzero(codes < 0)
            if not len(missing):
                continue
            seen = cases.observed(node)
            counts = np.bincount(codes[seen], weights[seen], answers) + _TINY
            states[node, missing] = generator.choice(answers, len(missing), p=counts / counts.sum())
            choices[node, missing] = answers
            if node in rules:
                # A missing cell is a question that applied, unless its gates are closed or unknown.
                gates = tuple(cases.codes[gate][missing] for gate in rules[node].gates)
                choices[node, missing] += rules[node].always[gates] | (np.min(gates, axis=0) < 0)
        return cls(Cells(states, choices), weights)

    def reweighted(self, weights: np.ndarray) -> Filled:
        """A copy, without the cases that have no weight."""
        kept = np.flatnonzero(weights)
        return Filled(Cells(*(own.take(kept, 1) for own in self.cells)), weights[kept].astype(float))


class Sweeper:
    """Passes over filled cases, for a network with these parents."""

    def __init__(self, parents: list[list[int]], cases: Cases, rules: dict[int, SkipRule]) -> None:
        self.shapes = [[cases.sizes[member] for member in (*given, node)] for node, given in enumerate(parents)]
        self.index = _index(parents, self.shapes)
        self.groups = _groups(parents, rules, cases.incomplete)
        self.places = np.empty((len(parents), sweeps.BLOCK + 16), np.uint32)  # rows a power of 2 apart would collide

    def count(self, filled: Filled) -> list[np.ndarray]:
        """For each variable, with an axis for each parent and then its own."""
        starts = self.index.table_starts.tolist()
        counts = np.zeros(starts[-1])
        sweeps.count(self.index, filled.cells.states, filled.weights, self.places, counts)
        return [counts[start:end].reshape(shape) for start, end, shape in zip(starts, starts[1:], self.shapes)]

    def redraw(self, filled: Filled, tables: list[np.ndarray], generator: np.random.Generator) -> None:
        """Each missing cell anew, given the rest of its case."""
        probabilities = np.concatenate(tables, axis=None) + _TINY
        chances, old_states = np.empty(max(shape[-1] for shape in self.shapes)), np.empty(len(tables), np.int64)
        scratch = Scratch(self.places, chances, old_states, generator.integers(2**64, size=1, dtype=np.uint64))
        sweeps.redraw(self.index, self.groups, probabilities, filled.cells, scratch)


def _index(parents: list[list[int]], shapes: list[list[int]]) -> Index:
    strides = [{node: 1} for node in range(len(parents))]  # by variable and table
    for child, (given, shape) in enumerate(zip(parents, shapes)):
        for axis, parent in enumerate(given):
            strides[parent][child] = math.prod(shape[axis + 1 :])
    return Index(
        np.cumsum([0, *map(math.prod, shapes)], dtype=np.int64),
        Lists.of([list(own) for own in strides]),
        Lists.of([list(own.values()) for own in strides]).items,
    )


def _groups(parents: list[list[int]], rules: dict[int, SkipRule], incomplete: list[int]) -> Groups:
    """One for each gate that has missing cells, as some of the variables behind it do."""
    arcs, is_incomplete = arcs_of(parents), np.isin(np.arange(len(parents)), incomplete)
    behind = graph.closure(gate_arcs(rules, len(parents))) & is_incomplete
    gates = np.flatnonzero(is_incomplete & behind.any(1)).astype(np.int64)
    order = graph.topological_order(arcs) if len(gates) else gates
    np.fill_diagonal(behind, True)
    return Groups(
        gates,
        Lists.of([order[behind[gate, order]].tolist() for gate in gates]),
        Lists.of([np.flatnonzero(arcs[behind[gate]].any(0) & ~behind[gate]).tolist() for gate in gates]),
    )

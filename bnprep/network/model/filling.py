"""Drawing the missing cells from a network, for stochastic EM and for imputation."""

import math

import numpy as np

from bnprep.network import graph
from bnprep.network.model.cases import Cases, flat_places
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.skip_rules import SkipRule, gate_arcs

_TINY = 1e-12  # so that a row that is impossible as it stands can still move


class Filler:
    def __init__(self, cases: Cases, rules: dict[int, SkipRule]) -> None:
        self.cases = cases
        self.missing = {node: np.flatnonzero(codes < 0) for node, codes in enumerate(cases.codes) if codes.min() < 0}
        self.may_be_filtered = {node: self._not_known_to_apply(rule) for node, rule in rules.items()}
        self.groups = []  # a gate and the variables behind it, with the rows where it and some of them are missing
        for gate, behind in enumerate(graph.closure(gate_arcs(rules, len(cases.sizes)))):
            members = [node for node in self.missing if behind[node]]
            if gate in self.missing and members:
                rows = self.missing[gate]
                rows = rows[np.any([cases.codes[node][rows] < 0 for node in members], axis=0)]
                self.groups.append(({gate, *members}, rows))

    def start(self, generator: np.random.Generator) -> list[np.ndarray]:
        """The codes, with each missing cell drawn from its own column's shares."""
        cases, codes = self.cases, [own.copy() for own in self.cases.codes]
        for node, rows in self.missing.items():
            seen = cases.observed(node)
            weights = None if cases.weights is None else cases.weights[seen]
            counts = np.bincount(codes[node][seen], weights, cases.observed_sizes[node]) + _TINY
            codes[node][rows] = generator.choice(len(counts), len(rows), p=counts / counts.sum())
        return codes

    def redraw(self, network: Fitted, codes: list[np.ndarray], generator: np.random.Generator) -> None:
        """Each missing cell anew, given its Markov blanket."""
        for node, rows in self.missing.items():
            chance = given_blanket(network, node, codes, rows) * self._open_states(node, rows)
            codes[node][rows] = draw_states(chance, generator)
        if self.groups:
            order = graph.topological_order(network.arcs).tolist()
            for members, rows in self.groups:
                families = [node for node in order if node in members or members.intersection(network.parents[node])]
                self._redraw_together(network, families, members, rows, codes, generator)

    def _redraw_together(
        self,
        network: Fitted,
        families: list[int],
        members: set[int],
        rows: np.ndarray,
        codes: list[np.ndarray],
        generator: np.random.Generator,
    ) -> None:
        """Neither a gate nor its variable can change alone, so they move together, by Metropolis-Hastings."""
        old = {member: codes[member][rows] for node in families for member in (*network.parents[node], node)}
        new, log_ratio = dict(old), np.zeros(len(rows))
        for node in families:
            if node not in members:
                family, table = [*network.parents[node], node], network.tables[node]
                before, after = (
                    table.take(flat_places([own[one] for one in family], table.shape)) for own in (old, new)
                )
                log_ratio += np.log((after + _TINY) / (before + _TINY))
                continue
            states = np.arange(self.cases.sizes[node])[:, None]
            possible = np.where(self.cases.codes[node][rows] < 0, self._open_states(node, rows), states == old[node])
            for sign, cells in ((-1, old), (1, new)):
                chance = _for_each_state(network, node, node, cells, len(rows)) * possible
                log_ratio += sign * np.log(chance.sum(0))
            new[node] = draw_states(chance, generator)
        accepted = log_ratio > -generator.standard_exponential(len(rows))
        for node in members:
            codes[node][rows[accepted]] = new[node][accepted]

    def _not_known_to_apply(self, rule: SkipRule) -> np.ndarray:
        gates = tuple(self.cases.codes[gate] for gate in rule.gates)
        return rule.always[gates] | (np.min(gates, axis=0) < 0)

    def _open_states(self, node: int, rows: np.ndarray) -> np.ndarray:
        """States by rows. A missing cell is a question that applied, unless its gates are closed or unknown."""
        chance = np.ones((self.cases.sizes[node], len(rows)))
        chance[self.cases.observed_sizes[node] :] = node in self.may_be_filtered and self.may_be_filtered[node][rows]
        return chance


def given_blanket(network: Fitted, node: int, codes: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """States by rows: how likely each is, given the rest of its row, as a share of the likeliest."""
    chance = np.ones((network.tables[node].shape[-1], len(rows)))
    for child, parents in enumerate(network.parents):
        if child == node or node in parents:
            cells = {one: codes[one][rows] for one in (*parents, child) if one != node}
            chance *= _for_each_state(network, child, node, cells, len(rows))
            chance /= chance.max(0)
    return chance


def _for_each_state(network: Fitted, child: int, node: int, cells: dict[int, np.ndarray], n_rows: int) -> np.ndarray:
    """States by rows: the entry of a child's table, were this member of its family in that state."""
    family, table = [*network.parents[child], child], network.tables[child]
    firsts = flat_places([np.zeros(n_rows, np.int8) if one == node else cells[one] for one in family], table.shape)
    axis = family.index(node)
    return table.take(firsts + math.prod(table.shape[axis + 1 :]) * np.arange(table.shape[axis])[:, None]) + _TINY


def draw_states(chance: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A state for each row, from chances (states by rows) that need not sum to 1."""
    running = chance.cumsum(0)
    return (running[:-1] <= generator.random(chance.shape[1]) * running[-1]).sum(0)

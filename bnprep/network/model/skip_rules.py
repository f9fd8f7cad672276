"""When a variable is filtered, according to the states of its *gates*. `gate_finding.py` reads that from the data."""

from typing import NamedTuple

import numpy as np


class SkipRule(NamedTuple):
    """The tables have an axis for each gate. Where neither holds, the variable is filtered in some rows only."""

    gates: list[int]
    always: np.ndarray
    never: np.ndarray

    def agrees_with(self, other: SkipRule) -> bool:
        """Whether the two always filter the same cases."""
        if set(self.gates) != set(other.gates) or not all((one.always | one.never).all() for one in (self, other)):
            return False
        return np.array_equal(self.always, other.always.transpose([other.gates.index(gate) for gate in self.gates]))

    def turns_on_answers(self, gate: int, answers: int) -> bool:
        """Whether it matters which answer a gate has, and not only whether the gate is filtered itself."""
        if gate not in self.gates:
            return False
        tables = np.stack([self.always, self.never], -1).take(range(answers), self.gates.index(gate))
        return bool((tables != tables.take([0], self.gates.index(gate))).any())


def gate_arcs(rules: dict[int, SkipRule], n_nodes: int) -> np.ndarray:
    """From each gate to the variable that it opens."""
    arcs = np.zeros((n_nodes, n_nodes), bool)
    for node, rule in rules.items():
        arcs[rule.gates, node] = True
    return arcs

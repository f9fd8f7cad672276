"""Keeping filled cells to the skip rules."""

import numpy as np

from bnprep.network import graph
from bnprep.network.dataset import GAP_FILTERED, Dataset
from bnprep.network.imputation.coding import UNKNOWN
from bnprep.network.model.skip_rules import SkipRule, gate_arcs

_MOST_THRESHOLDS = 30  # of one measurement
_LEAST_SURPRISE = 15.0  # in nats: that filtered cells should lie beyond every observed one by chance


class Gates:
    def __init__(self, rules: dict[int, SkipRule], answers: list[int]) -> None:
        """`answers` has each variable's number of states besides `*`, which is also the code of its `*`."""
        self.rules, self.answers = rules, answers
        is_gate = gate_arcs(rules, len(answers))
        # Gates come before their answers, and both before the variables that should see them agree.
        is_free = (is_gate.sum(0) + is_gate.sum(1) == 0).tolist()
        self.order: list[int] = sorted(graph.topological_order(is_gate).tolist(), key=lambda node: is_free[node])
        self.behind = [[node for node in self.order if row[node]] for row in graph.closure(is_gate)]
        self._always = {node: _with_unknown(rule.always) for node, rule in rules.items()}
        self._never = {node: _with_unknown(rule.never) for node, rule in rules.items()}

    def is_closed(self, node: int, states: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
        if node not in self.rules:
            return np.zeros(len(rows), bool)
        return self._always[node][tuple(states[gate][rows] for gate in self.rules[node].gates)]

    def allowed(self, node: int, given: list[np.ndarray], states: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
        """Answers by rows: those that contradict none of the `given` cells behind this gate, or else the fewest.

        `states` also has the cells that were filled so far.
        """
        supposed = {node: np.arange(self.answers[node])[:, None]}
        conflicts = np.zeros((self.answers[node], len(rows)), int)
        for other in self.behind[node]:
            gates = tuple(
                supposed[gate] if gate in supposed else states[gate][rows] for gate in self.rules[other].gates
            )
            is_closed, own, star = self._always[other][gates], given[other][rows], self.answers[other]
            conflicts += np.where(own == star, self._never[other][gates], is_closed & (own != UNKNOWN))
            # A missing answer would be filled after this gate, to suit it.
            supposed[other] = np.where(own != UNKNOWN, own, np.where(is_closed, star, UNKNOWN))
        return conflicts == conflicts.min(0)


def _with_unknown(table: np.ndarray) -> np.ndarray:
    """With one more place on each axis, which `UNKNOWN` picks: whether it holds for every state of that gate."""
    for axis in range(table.ndim):
        table = np.concatenate([table, table.all(axis, keepdims=True)], axis)
    return table


def find_thresholds(data: Dataset) -> list[list[float]]:
    """For each measurement, the values at which it may open or close a question, as age does at 18.

    Rules are read from bins, so they are exact only if a bin ends there.
    """
    thresholds: list[list[float]] = [[] for _ in data.variables]
    measured = [(node, one) for node, one in enumerate(data.variables) if one.levels is None]
    for variable in data.variables:
        filtered, answered = variable.codes == GAP_FILTERED, variable.codes < GAP_FILTERED
        while filtered.any() and measured:
            found = [(node, *_beyond(np.asarray(one.values), filtered, answered)) for node, one in measured]
            node, explained, cuts = max(found, key=lambda one: np.count_nonzero(one[1]))
            if not cuts:
                break
            thresholds[node] += cuts
            filtered = filtered & ~explained
    return [sorted(dict.fromkeys(own), key=own.count, reverse=True)[:_MOST_THRESHOLDS] for own in thresholds]


def _beyond(values: np.ndarray, filtered: np.ndarray, answered: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The filtered rows whose values lie outside those of all answered rows, and the cuts that set them apart."""
    is_known = ~np.isnan(values)
    among_answered, explained, cuts = values[answered & is_known], np.zeros(len(values), bool), []
    if len(among_answered):
        low, high = among_answered.min(), among_answered.max()
        surprise_each = np.log1p(len(among_answered) / (np.count_nonzero(filtered & is_known) or 1))
        for is_below, outside in ((True, filtered & (values < low)), (False, filtered & (values > high))):
            if np.count_nonzero(outside) * surprise_each > _LEAST_SURPRISE:
                explained |= outside
                cuts.append(float(values[values < low].max() if is_below else high))
    return explained, cuts

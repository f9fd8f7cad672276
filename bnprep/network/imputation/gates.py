"""Keeping filled cells to the skip rules."""

from typing import NamedTuple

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
    measured = {node: np.asarray(one.values) for node, one in enumerate(data.variables) if one.levels is None}
    for variable in data.variables:
        filtered = np.flatnonzero(variable.codes == GAP_FILTERED)
        if not len(filtered):
            continue
        answered = np.flatnonzero(variable.codes < GAP_FILTERED)
        spans = {node: span for node, values in measured.items() if (span := _span(values.take(answered)))}
        while spans:
            found = {node: _beyond(measured[node], filtered, span) for node, span in spans.items()}
            node = max(found, key=lambda one: np.count_nonzero(found[one][0]))
            explained, cuts = found[node]
            if not cuts:
                break
            thresholds[node] += cuts
            filtered = filtered[~explained]
    return [sorted(dict.fromkeys(own), key=own.count, reverse=True)[:_MOST_THRESHOLDS] for own in thresholds]


class _Span(NamedTuple):
    """Of a measurement, in the rows that answered some question."""

    low: float
    high: float
    rows: int


def _span(values: np.ndarray) -> _Span | None:
    known = len(values) - int(np.count_nonzero(np.isnan(values)))
    return _Span(np.fmin.reduce(values), np.fmax.reduce(values), known) if known else None


def _beyond(values: np.ndarray, filtered: np.ndarray, answered: _Span) -> tuple[np.ndarray, list[float]]:
    """Which of the filtered rows lie outside the answered ones, and the cuts that set them apart."""
    own, explained, cuts = values.take(filtered), np.zeros(len(filtered), bool), []
    surprise_each = np.log1p(answered.rows / (np.count_nonzero(~np.isnan(own)) or 1))
    for is_below, outside in ((True, own < answered.low), (False, own > answered.high)):
        if np.count_nonzero(outside) * surprise_each > _LEAST_SURPRISE:
            explained |= outside
            cuts.append(float(values[values < answered.low].max() if is_below else answered.high))
    return explained, cuts

"""Reading from the data when each variable is filtered.

A table keeps only the `*` that a rule left, so the rule is found again: as alternatives (or), each of them a few
conditions (and) under which the variable is never observed. The variables in those conditions are its *gates*.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bnprep.network import graph
from bnprep.network.model.cases import Cases
from bnprep.stats.information import total_entropy

_MOST_CONDITIONS, _MOST_PARTIAL_GATES = 4, 2
_MOST_CONFIGURATIONS = 20_000  # of one variable's gates
_KNOWN_SHARE = 0.75  # of the filtered rows, in which gates must not be missing to count as the explanation

Conditions = dict[int, np.ndarray]  # for each gate, which of its states meet the condition


class SkipRule(NamedTuple):
    """The tables have an axis for each gate. Where neither holds, the variable is filtered in some rows only."""

    gates: list[int]
    always: np.ndarray
    never: np.ndarray


def gate_arcs(rules: dict[int, SkipRule], n_nodes: int) -> np.ndarray:
    """From each gate to the variable that it opens."""
    arcs = np.zeros((n_nodes, n_nodes), bool)
    for node, rule in rules.items():
        arcs[rule.gates, node] = True
    return arcs


def find_skip_rules(cases: Cases, allowed: np.ndarray) -> dict[int, SkipRule]:
    """For the variables that have gates. No variable is a gate of its own gates."""
    finder = _Finder(cases, allowed)
    # A variable behind a gate that is itself filtered is mostly filtered more often, so it chooses first.
    nodes = sorted(cases.skippable, key=lambda node: -finder.filtered_totals[node])
    for node in nodes:
        finder.find_alternatives(node)
    rules = {node: finder.rule(node) for node in nodes}
    return {node: rule for node, rule in rules.items() if rule.gates}


class _Finder:
    def __init__(self, cases: Cases, allowed: np.ndarray) -> None:
        self.cases, self.allowed, self.is_gate = cases, allowed, np.zeros_like(allowed)
        self.filtered_totals = [cases.total(cases.filtered(node)) for node in range(len(allowed))]
        self.alternatives: dict[int, list[Conditions]] = {}
        self.log_rows = math.log(cases.total(np.ones(len(cases.codes[0]), bool)))

    def find_alternatives(self, node: int) -> None:
        """Less natural gates are tried only while filtered cells are left unexplained."""
        best, least, tried = list[Conditions](), math.inf, list[int]()
        for candidates in self._ever_wider(node):
            if least and candidates != tried:
                found, left = self._cover(node, tried := candidates)
                # A few cells may be left only because their gate is missing.
                is_mostly_covered = left <= (1 - _KNOWN_SHARE) * self.filtered_totals[node]
                left = self.cases.total(self._unexplained(node, found)) if is_mostly_covered else left
                best, least = (found, left) if left < least else (best, least)
        self.alternatives[node] = best
        self.is_gate[[gate for conditions in best for gate in conditions], node] = True

    def rule(self, node: int) -> SkipRule:
        found = self.alternatives[node]
        unexplained = self._unexplained(node, found)
        exempt = self._exemptions(node, unexplained) if unexplained.any() else [{}]
        gates = list(dict.fromkeys(gate for conditions in found + exempt for gate in conditions))
        self.is_gate[gates, node] = True
        always = self._table(gates, found)
        return SkipRule(gates, always, self._table(gates, exempt) & ~always)

    def _ever_wider(self, node: int) -> Iterator[list[int]]:
        others, totals = self._candidates(node), self.filtered_totals
        yield [other for other in others if self.allowed[other, node] and not totals[other]]
        # Of variables that are filtered together, the first finds the cause, and the rest may follow it.
        twins = {other for other in others if totals[other] and self._are_filtered_together(node, other)}
        followed = {twin for twin in twins if twin in self.alternatives and self._can_join(twin, node)}
        yield [one for one in others if self.allowed[one, node] and totals[one] < totals[node] and one not in twins]
        yield [other for other in others if other not in twins or other in followed]

    def _are_filtered_together(self, one: int, other: int) -> bool:
        filtered, observed = self.cases.filtered, self.cases.observed
        return not (filtered(one) & observed(other) | observed(one) & filtered(other)).any()

    def _unexplained(self, node: int, found: list[Conditions]) -> np.ndarray:
        """The filtered cells that are known to meet none of these alternatives."""
        rows = self.cases.filtered(node)
        for conditions in found:
            rows &= ~self._meeting(conditions) & self._known(conditions)
        return rows

    def _candidates(self, node: int) -> list[int]:
        """The most natural first, since the first of equals is chosen."""
        behind = graph.closure(self.is_gate)[node]
        others = [other for other in range(len(behind)) if other != node and not behind[other]]
        sizes = self.cases.sizes
        return sorted(others, key=lambda one: (not self.allowed[one, node], self.filtered_totals[one], sizes[one]))

    def _can_join(self, one: int, other: int) -> bool:
        return bool(self.allowed[one, other] or self.allowed[other, one])

    def _cover(self, node: int, candidates: list[int]) -> tuple[list[Conditions], float]:
        """Alternatives, and how many filtered cells they leave unexplained."""
        left, observed = self.cases.filtered(node), self.cases.observed(node)
        found: list[Conditions] = []
        while left.any() and (conditions := self._conditions(left, observed, candidates, _MOST_CONDITIONS)):
            conditions = self._widened(conditions, self.cases.filtered(node), observed)
            if not self._fits({gate for own in (*found, conditions) for gate in own}):
                break
            found.append(conditions)
            left &= ~self._meeting(conditions)
        return found, self.cases.total(left)

    def _conditions(self, filtered: np.ndarray, observed: np.ndarray, candidates: list[int], most: int) -> Conditions:
        """Some that many of these filtered rows meet, and none of the observed ones. Empty if there are none."""
        enough: Conditions = {}
        partial: Conditions = {}
        most_covered = best_gain = 0.0
        for gate, counts in self._counts(filtered, observed, candidates):
            closed = (counts[:, 0] == 0) & (counts[:, 1] > 0)
            if counts[closed, 1].sum() > most_covered * (1 + 1e-9) and self._is_no_accident(counts, closed):
                enough, most_covered = {gate: closed}, counts[closed, 1].sum()
            gain, likely = _likeliest_states(counts)
            if gain > best_gain * (1 + 1e-9) and counts[likely, 0].any() and self._is_no_accident(counts, likely):
                partial, best_gain = {gate: likely}, gain
        if most == 1 or not partial or (enough and self._meeting(enough)[filtered].all()):
            return enough
        within, others = self._meeting(partial), [gate for gate in candidates if gate not in partial]
        rest = self._conditions(filtered & within, observed & within, others, most - 1)
        is_better = rest and (not enough or self._meeting(partial | rest)[filtered].all())
        return partial | rest if is_better else enough

    def _widened(self, conditions: Conditions, filtered: np.ndarray, observed: np.ndarray) -> Conditions:
        """Each condition takes in every state that the others leave always filtered, or goes if it is not needed."""
        for gate in list(conditions):
            others = {other: states for other, states in conditions.items() if other != gate}
            within = self._meeting(others)
            if others and not (observed & within).any():
                conditions = others
            else:
                _, counts = next(self._counts(filtered & within, observed & within, [gate]))
                conditions = others | {gate: conditions[gate] | (counts[:, 0] == 0) & (counts[:, 1] > 0)}
        return conditions

    def _exemptions(self, node: int, filtered: np.ndarray) -> list[Conditions]:
        """Gates that explain these filtered cells in part, as bins do when a rule's threshold falls inside one.

        Each comes with the states, if any, in which the variable is never filtered.
        """
        observed, found = self.cases.observed(node), list[Conditions]()
        gates = set(np.flatnonzero(self.is_gate[:, node]).tolist())
        total = self.cases.total(filtered)
        for _ in range(_MOST_PARTIAL_GATES):
            usable = [
                gate for gate in self._candidates(node) if self._can_join(gate, node) and self._fits({gate, *gates})
            ]
            best, best_gain = Conditions(), 0.0
            for gate, counts in self._counts(filtered, observed, usable):
                gain, exempt = _gain(counts), (counts[:, 1] == 0) & (counts[:, 0] > 0)
                exempt &= self._is_no_accident(counts, exempt)
                is_telling = (
                    exempt.any() or gain > max(float(total_entropy(counts.sum(0))), len(counts) * self.log_rows) / 2
                )
                is_known = counts[:, 1].sum() >= _KNOWN_SHARE * total
                if is_telling and is_known and gain > best_gain * (1 + 1e-9):
                    best, best_gain = {gate: exempt}, gain
            if best:
                found.append(best)
                gates |= set(best)
            if not any(states.any() for states in best.values()):
                break
            observed = observed & ~self._meeting(best)
        return found

    def _counts(self, filtered: np.ndarray, observed: np.ndarray, gates: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        """For each state of each gate, the weight of the observed rows and of the filtered ones."""
        rows = np.flatnonzero(filtered | observed)
        weights = None if self.cases.weights is None else self.cases.weights[rows]
        offsets = filtered[rows].astype(np.int16) + 2  # the first two places take the rows where the gate is missing
        for gate in gates:
            counts = np.bincount(2 * self.cases.codes[gate][rows] + offsets, weights, 2 * self.cases.sizes[gate] + 2)
            yield gate, counts[2:].reshape(-1, 2)

    def _is_no_accident(self, counts: np.ndarray, states: np.ndarray) -> bool:
        """Whether setting these states apart saves more than it takes to name the gate, the states and a share."""
        cost = math.log(len(self.allowed) * len(states) * math.comb(len(states), int(states.sum()))) + self.log_rows / 2
        return _gain(np.stack([counts[states].sum(0), counts[~states].sum(0)])) > cost

    def _fits(self, gates: set[int]) -> bool:
        return math.prod(self.cases.sizes[gate] for gate in gates) <= _MOST_CONFIGURATIONS

    def _known(self, conditions: Conditions) -> np.ndarray:
        return self._meeting({gate: np.ones_like(states) for gate, states in conditions.items()})

    def _meeting(self, conditions: Conditions) -> np.ndarray:
        rows = np.ones(len(self.cases.codes[0]), bool)
        for gate, states in conditions.items():
            rows &= np.append(states, False)[self.cases.codes[gate]]
        return rows

    def _table(self, gates: list[int], alternatives: list[Conditions]) -> np.ndarray:
        table = np.zeros([self.cases.sizes[gate] for gate in gates], bool)
        for conditions in alternatives:
            everything = {gate: np.ones(self.cases.sizes[gate], bool) for gate in gates}
            table[np.ix_(*(everything | conditions).values())] = True
        return table


def _gain(counts: np.ndarray) -> float:
    """What the rows of a table tell about its columns, in nats."""
    return float(total_entropy(counts.sum(0)) - total_entropy(counts).sum())


def _likeliest_states(counts: np.ndarray) -> tuple[float, np.ndarray]:
    """The states that best gather the filtered rows, by Quinlan's FOIL gain, and that gain."""
    shares = np.divide(counts[:, 1], counts.sum(1), out=np.zeros(len(counts)), where=counts[:, 1] > 0)
    if not shares.any():
        return 0.0, shares > 0
    order = np.argsort(-shares, kind="stable")
    running = counts[order].cumsum(0)
    log_shares = np.log(running[:, 1] / running.sum(1))
    gains = running[:, 1] * (log_shares - log_shares[-1])
    return float(gains.max()), shares >= shares[order[gains.argmax()]]

"""Reading from the data when each variable is filtered.

A table keeps only the `*` that a rule left, so the rule is found again: as alternatives (or), each of them a few
conditions (and) under which the variable is never observed. The variables in those conditions are its *gates*.
`gate_evidence.py` tells them from chance, and from mere association.

A *pocket* is an alternative that only marks where answers are rare, and a *crumb* one that covers very few cells. An
*exemption* is a condition under which the variable is never filtered.
"""

import math
from collections.abc import Iterator

import numpy as np

from bnprep.network import graph
from bnprep.network.model.cases import Cases
from bnprep.network.model.gate_evidence import (
    Conditions,
    Evidence,
    besides,
    gain,
    likeliest_states,
    only,
)
from bnprep.network.model.skip_rules import SkipRule

_MOST_CONDITIONS, _MOST_PARTIAL_GATES = 4, 2
_FEW_CONFIGURATIONS, _MOST_CONFIGURATIONS = 24, 20_000  # of one variable's gates
_CRUMB = 0.05  # of the filtered rows
_KNOWN_SHARE = 0.75  # of the filtered rows, in which gates must not be missing to count as the explanation
_OBSERVED, _FILTERED = 0, 1  # the sides of counts


def find_skip_rules(cases: Cases, allowed: np.ndarray) -> dict[int, SkipRule]:
    """For the variables that have gates. No variable is a gate of its own gates."""
    if not cases.skippable:
        return {}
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
        self.evidence = Evidence(cases)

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
        self.is_gate[list(_gates(best)), node] = True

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
        twins = self._filtered_together(node, others)
        followed = {twin for twin in twins if twin in self.alternatives and self._can_join(twin, node)}
        yield [one for one in others if self.allowed[one, node] and totals[one] < totals[node] and one not in twins]
        yield [other for other in others if other not in twins or other in followed]

    def _filtered_together(self, node: int, others: list[int]) -> set[int]:
        """Those that have filtered cells, but never beside one of this variable's answers, nor the other way round."""
        counts = self.evidence.counts(self.cases.observed(node), self.cases.filtered(node), others)
        return {
            other
            for other, own, star in zip(others, counts, (self.cases.answers[other] for other in others))
            if self.filtered_totals[other] and not own[star, _OBSERVED] and not own[:star, _FILTERED].any()
        }

    def _unexplained(self, node: int, found: list[Conditions]) -> np.ndarray:
        """The filtered cells that are known to meet none of these alternatives."""
        rows = self.cases.filtered(node)
        for conditions in found:
            rows &= ~self.evidence.meeting(conditions) & self.evidence.known(conditions)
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
        found: list[Conditions] = []
        while conditions := self._next(node, found, candidates, _MOST_CONDITIONS):
            found.append(conditions)
        sound = self._without_pockets(node, found, candidates)
        # A pocket may have taken in all the rows of a true gate.
        if (misleading := _gates(found) - _gates(sound)) and (
            hidden := self._next(node, sound, [gate for gate in candidates if gate not in misleading], 1)
        ):
            sound = self._without_pockets(node, [*sound, hidden], candidates)
        sound = self._without_crumbs(node, sound)
        return sound, self.cases.total(self._uncovered(node, sound))

    def _next(self, node: int, found: list[Conditions], candidates: list[int], most: int) -> Conditions:
        """One more alternative, or none."""
        observed, left = self.cases.observed(node), self._uncovered(node, found)
        conditions = self._conditions(left, observed, candidates, most) if left.any() else {}
        conditions = self._widened(conditions, self.cases.filtered(node), observed)
        return conditions if self._fits(_gates([*found, conditions])) else {}

    def _without_pockets(self, node: int, found: list[Conditions], rivals: list[int]) -> list[Conditions]:
        """Where filtered cells are left unexplained, an alternative may be only a place where answers are rare."""
        observed = self.cases.observed(node)
        while self.cases.total(left := self._unexplained(node, found)):
            sound = []
            for place, conditions in enumerate(found):
                filtered = left | self._uncovered(node, found[:place]) & self.evidence.meeting(conditions)
                if self.evidence.is_a_jump(conditions, observed, filtered, rivals):
                    sound.append(conditions)
            if len(sound) == len(found):
                break
            found = sound
        return found

    def _without_crumbs(self, node: int, found: list[Conditions]) -> list[Conditions]:
        """Where a rule cannot be exact, many variables stand in for a little of it, and each multiplies a table."""
        kept = found[:1]
        for conditions in found[1:]:
            covered = self.cases.total(self._uncovered(node, kept) & self.evidence.meeting(conditions))
            is_cheap = self._fits(_gates([*kept, conditions]), _FEW_CONFIGURATIONS)
            if is_cheap or covered >= _CRUMB * self.filtered_totals[node]:
                kept.append(conditions)
        # Crumbs stay if they finish the rule. Their own gaps excuse only a few cells.
        left, total = self._unexplained(node, kept), self.cases.total
        is_finished = total(left & self._uncovered(node, found)) < (1 - _KNOWN_SHARE) * total(left)
        return found if is_finished and not total(self._unexplained(node, found)) else kept

    def _uncovered(self, node: int, found: list[Conditions]) -> np.ndarray:
        return self.cases.filtered(node) & ~np.any([*map(self.evidence.meeting, found)], axis=0)

    def _conditions(self, filtered: np.ndarray, observed: np.ndarray, candidates: list[int], most: int) -> Conditions:
        """Some that many of these filtered rows meet, and none of the observed ones. Empty if there are none."""
        evidence = self.evidence
        counts = evidence.counts(observed, filtered, candidates)
        closed = only(_FILTERED, counts)
        covered = (counts[..., _FILTERED] * closed).sum(1) * evidence.are_no_accident(counts, closed, candidates)
        enough = self._best(candidates, closed, covered)
        if most == 1 or (enough and evidence.meeting(enough)[filtered].all()):
            return enough
        likely, gains = likeliest_states(counts)
        is_partial = (counts[..., _OBSERVED] * likely).any(1) & evidence.are_no_accident(counts, likely, candidates)
        if not (partial := self._best(candidates, likely, gains * is_partial)):
            return enough
        within, others = evidence.meeting(partial), [gate for gate in candidates if gate not in partial]
        rest = self._conditions(filtered & within, observed & within, others, most - 1)
        is_better = rest and (not enough or evidence.meeting(partial | rest)[filtered].all())
        return partial | rest if is_better else enough

    def _best(self, gates: list[int], states: np.ndarray, merits: np.ndarray) -> Conditions:
        """The first of the gates with the most merit, if any has some, in its chosen states."""
        if not (merits > 0).any():
            return {}
        place = int(np.argmax(merits >= merits.max() * (1 - 1e-9)))
        return self.evidence.condition(gates[place], states[place])

    def _widened(self, conditions: Conditions, filtered: np.ndarray, observed: np.ndarray) -> Conditions:
        """Each condition takes in every state that the others leave always filtered, or goes if it is not needed."""
        for gate in list(conditions):
            others = besides(conditions, gate)
            within = self.evidence.meeting(others)
            if others and not (observed & within).any():
                conditions = others
            else:
                closed = only(_FILTERED, self.evidence.counts_of_one(observed & within, filtered & within, gate))
                conditions = others | {gate: conditions[gate] | closed}
        return conditions

    def _exemptions(self, node: int, filtered: np.ndarray) -> list[Conditions]:
        """Gates that explain these filtered cells in part, as bins do when a rule's threshold falls inside one.

        Each comes with the states, if any, in which the variable is never filtered.
        """
        evidence, observed, found = self.evidence, self.cases.observed(node), list[Conditions]()
        gates = set(np.flatnonzero(self.is_gate[:, node]).tolist())
        for _ in range(_MOST_PARTIAL_GATES):
            usable = [
                gate for gate in self._candidates(node) if self._can_join(gate, node) and self._fits({gate, *gates})
            ]
            counts = evidence.counts(observed, filtered, usable)
            gains, exempt = gain(counts), only(_OBSERVED, counts)
            gains *= counts[..., _FILTERED].sum(1) >= _KNOWN_SHARE * self.cases.total(filtered)
            exempt &= evidence.are_no_accident(counts, exempt, usable)[:, None]
            is_telling = evidence.are_telling(counts, usable) & (gains > 0)
            for place in np.flatnonzero(exempt.any(1) & ~is_telling):
                condition = evidence.condition(usable[place], exempt[place])
                exempt[place] &= evidence.is_a_jump(condition, filtered, observed, usable)
            if best := self._best(usable, exempt, gains * (is_telling | exempt.any(1))):
                found.append(best)
                gates |= set(best)
            if not any(states.any() for states in best.values()):
                break
            observed = observed & ~evidence.meeting(best)
        return found

    def _fits(self, gates: set[int], most: int = _MOST_CONFIGURATIONS) -> bool:
        return math.prod(self.cases.sizes[gate] for gate in gates) <= most

    def _table(self, gates: list[int], alternatives: list[Conditions]) -> np.ndarray:
        table = np.zeros([self.cases.sizes[gate] for gate in gates], bool)
        for conditions in alternatives:
            everything = {gate: np.ones(self.cases.sizes[gate], bool) for gate in gates}
            table[np.ix_(*(everything | conditions).values())] = True
        return table


def _gates(alternatives: list[Conditions]) -> set[int]:
    return {gate for conditions in alternatives for gate in conditions}

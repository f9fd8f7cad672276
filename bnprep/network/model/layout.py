"""Adding to a learned network the arcs that make its skip rules hold.

A gate is a parent of its variable where it can be. Otherwise the last of a rule's variables takes the others as
parents, and gives no chance to the states that would break the rule. Where the constraints forbid that too, the
learned arcs that are in the way give way. So do the weakest parents of a variable whose gates leave them no room.
"""

import math
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import UsageError, listed, shown
from bnprep.network import graph
from bnprep.network.constraints import Constraints
from bnprep.network.model.cases import Cases
from bnprep.network.model.fitted import Factor, product
from bnprep.network.model.skip_rules import SkipRule

_MOST_ADDED_TO_A_GATE = 2  # more parents would spread its rows too thinly
_MOST_CELLS_BY_REVERSAL = 5_000  # a variable with many children could otherwise get them all as parents
_MOST_GATED_CELLS = limits.FAMILY_CELLS  # in a table that gates have enlarged


class Layout(NamedTuple):
    learned: np.ndarray  # the network's own arcs, less or reversing any that gave way
    added: np.ndarray
    gated: dict[int, SkipRule]  # the variables whose gates are all parents
    possible: dict[int, Factor]  # for those that keep some other rule: 0 wherever it would be broken


class _Paths:
    """Which variables lead to which, as arcs are added."""

    def __init__(self, arcs: np.ndarray) -> None:
        self.leads = graph.closure(arcs) | np.eye(len(arcs), dtype=bool)

    def add(self, source: int, target: int) -> None:
        if not self.leads[source, target]:
            self.leads[self.leads[:, source]] |= self.leads[target]


def lay_out(
    dag: np.ndarray, rules: dict[int, SkipRule], cases: Cases, constraints: Constraints, is_compact: bool
) -> Layout:
    """`is_compact` leaves out the gates that change no probability, for a mixture, which holds hundreds of networks."""
    layout = _keeping_rules(dag, rules, cases, constraints)
    layout = _following_twins(layout, cases) if is_compact else layout
    return layout._replace(learned=_with_room_for_gates(layout, cases, constraints))


def _following_twins(layout: Layout, cases: Cases) -> Layout:
    """A variable needs no gates if a parent is filtered by the very same rule. No probability of a case changes."""
    added, gated = layout.added.copy(), dict(layout.gated)
    for node, rule in layout.gated.items():
        parents = np.flatnonzero(layout.learned[:, node]).tolist()
        twins = [parent for parent in parents if parent in layout.gated and rule.agrees_with(layout.gated[parent])]
        if twins and node not in layout.possible:
            is_filtered = np.arange(cases.sizes[twins[0]]) == cases.answers[twins[0]]
            added[:, node], gated[node] = False, SkipRule(twins[:1], is_filtered, ~is_filtered)
    return layout._replace(added=added, gated=gated)


def _with_room_for_gates(layout: Layout, cases: Cases, constraints: Constraints) -> np.ndarray:
    """The learned arcs, less the weakest wherever the added ones would make a table too large."""
    learned, sizes = layout.learned.copy(), np.array(cases.sizes, float)
    for node in np.flatnonzero((layout.added & ~learned).any(0)).tolist():
        spare = np.flatnonzero(learned[:, node] & ~layout.added[:, node] & ~constraints.required[:, node]).tolist()
        while spare and sizes[learned[:, node] | layout.added[:, node]].prod() * sizes[node] > _MOST_GATED_CELLS:
            weakest = min(spare, key=partial(cases.information, node))
            spare.remove(weakest)
            learned[weakest, node] = False
    return learned


def _keeping_rules(dag: np.ndarray, rules: dict[int, SkipRule], cases: Cases, constraints: Constraints) -> Layout:
    try:
        layout = _around(dag, rules, cases, constraints)
        if all(len(scope) <= 1 + _MOST_ADDED_TO_A_GATE for scope, _ in layout.possible.values()):
            return layout
    except UsageError:
        pass
    layout = _around(np.zeros_like(dag), rules, cases, constraints)
    return layout._replace(learned=_giving_way(dag, layout.added, list(rules), cases, constraints))


def _around(dag: np.ndarray, rules: dict[int, SkipRule], cases: Cases, constraints: Constraints) -> Layout:
    """The layout that leaves `dag` as it is."""
    arcs, added = dag | constraints.before, np.zeros_like(dag)
    if not rules:
        return Layout(dag, added, {}, {})
    paths = _Paths(arcs)

    def can_add(source: int, target: int) -> bool:
        return constraints.allowed[source, target] and not paths.leads[target, source]

    def add(source: int, target: int, ruled: int) -> None:
        if not can_add(source, target):
            names = cases.names
            raise UsageError(
                f"{shown(names[ruled])} is filtered according to {listed(names[gate] for gate in rules[ruled].gates)}. "
                f"Probabilities can keep to that only with an arc between {shown(names[source])} and "
                f"{shown(names[target])}, which the constraints rule out; allow it, or exclude one of the columns."
            )
        arcs[source, target] = added[source, target] = True
        paths.add(source, target)

    # Arcs that have no choice of direction go first.
    wanted = [(gate, node) for node, rule in rules.items() for gate in rule.gates]
    for gate, node in sorted(wanted, key=lambda arc: constraints.allowed[arc] and constraints.allowed[arc[::-1]]):
        source, target = (gate, node) if can_add(gate, node) else (node, gate)
        add(source, target, node)
    gated = {node: rule for node, rule in rules.items() if added[rule.gates, node].all()}
    if len(gated) == len(rules):
        return Layout(dag, added, gated, {})

    # Bucket elimination (Dechter 1999): whatever would leave a variable no state is ruled out for earlier ones.
    # Those that may have few parents come early, so that the arcs this takes lead out of them.
    order = graph.topological_order(arcs, np.argsort(constraints.allowed.sum(0), kind="stable")).tolist()
    buckets: dict[int, list[tuple[int, Factor]]] = defaultdict(list)
    possible = {}

    def hand_on(ruled: int, factor: Factor) -> None:
        if factor[0]:
            buckets[max(factor[0], key=order.index)].append((ruled, factor))

    for node in rules.keys() - gated.keys():
        hand_on(node, _as_factor(node, rules[node], cases))
    for node in filter(buckets.__contains__, reversed(order)):
        ruled, factors = buckets[node][0][0], [factor for _, factor in buckets[node]]
        factors += [_as_factor(node, gated[node], cases)] if node in gated else []
        members = {member for scope, _ in factors for member in scope}
        if math.prod(cases.sizes[member] for member in members) > limits.TABLE_CELLS:
            raise UsageError(
                f"the constraints put too many variables before their gate {shown(cases.names[node])} for one "
                "probability table; let it come before them."
            )
        for member in sorted(members - {node}):
            add(member, node, ruled)
        scope, table = possible[node] = product(factors)
        hand_on(ruled, _needed([member for member in scope if member != node], table.max(scope.index(node))))
    return Layout(dag, added, gated, possible)


def _as_factor(node: int, rule: SkipRule, cases: Cases) -> Factor:
    return [*rule.gates, node], np.stack([~rule.always] * cases.answers[node] + [~rule.never], -1).astype(float)


def _needed(scope: list[int], table: np.ndarray) -> Factor:
    """Without the variables that make no difference."""
    matters = [bool(np.ptp(table, axis).any()) for axis in range(len(scope))]
    kept = [member for member, needed in zip(scope, matters) if needed]
    return kept, table[tuple(slice(None) if needed else 0 for needed in matters)]


def _giving_way(
    dag: np.ndarray, added: np.ndarray, ruled: list[int], cases: Cases, constraints: Constraints
) -> np.ndarray:
    """An arc that would close a cycle is reversed, or dropped if the constraints or its new table have no room."""
    in_cycles = dag & graph.closure(dag | added | constraints.before).T & ~constraints.required
    kept, blocked = dag & ~in_cycles, []
    paths = _Paths(kept | added | constraints.before)
    for source, target in sorted(np.argwhere(in_cycles).tolist(), key=lambda arc: arc[0] in ruled):
        if paths.leads[target, source]:
            blocked.append((source, target))
        else:
            kept[source, target] = True
            paths.add(source, target)
    for source, target in blocked:
        family = [*np.flatnonzero(kept[:, source] | added[:, source]), source, target]
        is_small = math.prod(cases.sizes[member] for member in family) <= _MOST_CELLS_BY_REVERSAL
        has_room = constraints.joined[source, target] or (is_small and kept[:, source].sum() < constraints.max_parents)
        kept[target, source] = constraints.allowed[target, source] and has_room
    return kept

"""Compiled passes over the cases: counting every table, and drawing every missing cell anew.

All of a network's tables lie end to end in one flat array. A case has a *place* in each table: the cell that its
states pick. The passes take a block of cases at a time, so that its places stay in the processor's cache.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from bnprep.native.calling import compiled_when_called
from bnprep.native.marks import inlined, kernel

BLOCK = 512  # cases
_RESCALE = 1e100  # keeps a long product of probabilities from reaching 0


class Lists(NamedTuple):
    """List `n` is `items[starts[n] : starts[n + 1]]`."""

    starts: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Lists:
        return cls(np.cumsum([0, *map(len, lists)], dtype=np.int64), np.fromiter(chain.from_iterable(lists), np.int64))


class Index(NamedTuple):
    """Where each variable is in the flat array."""

    table_starts: np.ndarray
    tables: Lists  # for each variable: its own table, and then its children's
    strides: np.ndarray  # beside `tables.items`: how far the variable's next state moves a place in that table


class Groups(NamedTuple):
    """Variables that must move together."""

    gates: np.ndarray
    members: Lists  # each gate and the variables behind it, parents first
    children: Lists  # of the members, other than members


class Cells(NamedTuple):
    """Both are variables by cases."""

    states: np.ndarray
    choices: np.ndarray  # how many of its variable's states a missing cell may take; 0 for any other cell


class Scratch(NamedTuple):
    places: np.ndarray  # tables by the cases of a block
    chances: np.ndarray  # by state
    old_states: np.ndarray  # by variable
    random: np.ndarray  # one number, the state of the generator


@compiled_when_called
def count(index: Index, states: np.ndarray, weights: np.ndarray, places: np.ndarray, counts: np.ndarray) -> None:
    """Add each case's weight at its place in every table."""
    for first in range(0, len(weights), BLOCK):
        size = min(BLOCK, len(weights) - first)
        _find_places(index, states, first, size, places)
        for case in range(size):
            weight = weights[first + case]
            for table in range(len(places)):
                counts[places[table, case]] += weight


@compiled_when_called
def redraw(index: Index, groups: Groups, probabilities: np.ndarray, cells: Cells, scratch: Scratch) -> None:
    """One sweep of Gibbs sampling. No probability may be 0."""
    nodes, cases = cells.states.shape
    for first in range(0, cases, BLOCK):
        size = min(BLOCK, cases - first)
        _find_places(index, cells.states, first, size, scratch.places)
        for node in range(nodes):
            for case in range(first, first + size):
                if cells.choices[node, case]:
                    _draw(index, probabilities, cells, scratch, node, case, index.tables.starts[node + 1])
        for group, gate in enumerate(groups.gates):
            for case in range(first, first + size):
                if cells.choices[gate, case]:
                    _move_together(index, groups, probabilities, cells, scratch, group, case)


@kernel
def _find_places(index: Index, states: np.ndarray, first: int, size: int, places: np.ndarray) -> None:
    for table in range(len(places)):
        for case in range(size):
            places[table, case] = index.table_starts[table]
    for node in range(len(states)):
        own = states[node, first : first + size]
        for link in range(index.tables.starts[node], index.tables.starts[node + 1]):
            moved, stride = places[index.tables.items[link]], np.uint32(index.strides[link])
            for case in range(size):
                moved[case] += stride * own[case]


@inlined
def _draw(
    index: Index, probabilities: np.ndarray, cells: Cells, scratch: Scratch, node: int, case: int, links_end: int
) -> None:
    """A missing cell, in proportion to the product of its variable's tables, up to `links_end`."""
    choices, state, chances = np.int64(cells.choices[node, case]), np.int64(cells.states[node, case]), scratch.chances
    total = 0.0
    for choice in range(choices):
        chances[choice] = 1.0
    for link in range(index.tables.starts[node], links_end):
        stride, scale = index.strides[link], _RESCALE if 0 < total < 1 / _RESCALE else 1.0
        start, total = scratch.places[index.tables.items[link], case % BLOCK] - state * stride, 0.0
        for choice in range(choices):
            chances[choice] *= scale * probabilities[np.uint64(start + choice * stride)]
            total += chances[choice]
    left, drawn = _uniform(scratch.random) * total, 0
    for choice in range(choices - 1):
        left -= chances[choice]
        drawn += left >= 0
    _put(index, cells, scratch, node, case, drawn)


@inlined
def _put(index: Index, cells: Cells, scratch: Scratch, node: int, case: int, state: int) -> None:
    change = np.int64(state) - np.int64(cells.states[node, case])
    cells.states[node, case] = state
    for link in range(index.tables.starts[node], index.tables.starts[node + 1]):
        scratch.places[index.tables.items[link], case % BLOCK] += change * index.strides[link]


@kernel
def _move_together(
    index: Index, groups: Groups, probabilities: np.ndarray, cells: Cells, scratch: Scratch, group: int, case: int
) -> None:
    """Neither a gate nor its variable can change alone. So, by Metropolis-Hastings, each is drawn given its parents."""
    members = groups.members.items[groups.members.starts[group] : groups.members.starts[group + 1]]
    missing = 0
    for node in members:
        missing += cells.choices[node, case] > 0
    if missing < 2:
        return
    before = _log_support(groups, probabilities, cells, scratch, group, case)
    for node in members:
        scratch.old_states[node] = cells.states[node, case]
        if cells.choices[node, case]:
            _draw(index, probabilities, cells, scratch, node, case, index.tables.starts[node] + 1)
    after = _log_support(groups, probabilities, cells, scratch, group, case)
    if _uniform(scratch.random) >= np.exp(after - before):
        for node in members:
            _put(index, cells, scratch, node, case, scratch.old_states[node])


@kernel
def _log_support(
    groups: Groups, probabilities: np.ndarray, cells: Cells, scratch: Scratch, group: int, case: int
) -> float:
    """The log of a case's probability over that of proposing it, as far as either depends on the group."""
    log, product = 0.0, 1.0
    for lists, are_members in ((groups.members, True), (groups.children, False)):
        for node in lists.items[lists.starts[group] : lists.starts[group + 1]]:
            place = np.int64(scratch.places[node, case % BLOCK])
            if are_members and cells.choices[node, case]:
                start = place - cells.states[node, case]
                product *= probabilities[start : start + cells.choices[node, case]].sum()
            else:
                product *= probabilities[place]
            if product < 1 / _RESCALE:
                log, product = log + np.log(product), 1.0
    return log + np.log(product)


@inlined
def _uniform(state: np.ndarray) -> float:
    """From the high bits of a linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(state[0] >> np.uint64(11))) / 2.0**53

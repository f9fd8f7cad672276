"""Counting a network's tables, and reading them for one variable in many rows."""

import math
from collections.abc import Sequence

import numpy as np

from bnprep.network.model.fitted import Fitted

_TINY = 1e-12  # so that a row that is impossible as it stands can still move


def count_family(
    family: list[int], sizes: list[int], weights: np.ndarray | None, codes: list[np.ndarray]
) -> np.ndarray:
    shape = [sizes[member] for member in family]
    cells = _flat_places([codes[member] for member in family], shape)
    return np.bincount(cells, weights, math.prod(shape)).reshape(shape)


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
    firsts = _flat_places([np.zeros(n_rows, np.int8) if one == node else cells[one] for one in family], table.shape)
    axis = family.index(node)
    return table.take(firsts + math.prod(table.shape[axis + 1 :]) * np.arange(table.shape[axis])[:, None]) + _TINY


def draw_states(chance: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A state for each row, from chances (states by rows) that need not sum to 1."""
    running = chance.cumsum(0)
    return (running[:-1] <= generator.random(chance.shape[1]) * running[-1]).sum(0)


def _flat_places(states: Sequence[np.ndarray], shape: Sequence[int]) -> np.ndarray:
    """As `np.ravel_multi_index`, whose checks take most of its time."""
    places: np.ndarray = states[0].astype(np.int32 if math.prod(shape) < 2**31 else np.intp)
    for own, size in zip(states[1:], shape[1:]):
        places *= size
        places += own
    return places

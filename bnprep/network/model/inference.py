"""Exact inference by variable elimination, for many rows at once."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import DataError
from bnprep.network.model.fitted import Factor, Fitted, product

_ROWS = -1  # the first member of every factor here; its axis has length 1 where all rows are alike
_CELLS_AT_ONCE, _FACTORS_AT_ONCE = 1 << 21, 6
_TINY = 1e-300
HOPELESS = 10**12  # cells


def intractable(cells: int, limit: int) -> DataError:
    return DataError(
        f"this is intractable: exact inference needs {cells:,} cells or more, and the limit is {limit:,}. "
        "Use fewer variables or bins, or learn with a lower --max-parents."
    )


class Plan(NamedTuple):
    order: list[int]
    most_cells: int  # in one table
    all_cells: int


def log_joint(
    network: Fitted,
    families: Iterable[int],
    known: Mapping[int, np.ndarray],
    kept: int | None = None,
    plan: Plan | None = None,
) -> np.ndarray:
    """The log of the product of some nodes' tables, summed over the variables that are neither known nor kept.

    `known` has each row's state of some variables. The result is rows by the states of `kept`, or by 1.
    """
    members = [[*network.parents[node], node] for node in families]
    order, cells, _ = plan or plan_elimination(network, members, known, kept)
    if cells > limits.QUERY_CELLS:
        raise intractable(cells, limits.QUERY_CELLS)
    n_rows, step = max(map(len, known.values()), default=1), max(1, _CELLS_AT_ONCE // cells)
    parts = []
    for start in range(0, n_rows, step):
        states = {node: own[start : start + step] for node, own in known.items()}
        factors = [_given(own, network.tables[own[-1]], states) for own in members]
        parts.append(_eliminate(factors, order, min(step, n_rows - start)))
    return np.concatenate(parts)


def _given(family: list[int], table: np.ndarray, states: Mapping[int, np.ndarray]) -> Factor:
    fixed = [axis for axis, member in enumerate(family) if member in states]
    free = [axis for axis, member in enumerate(family) if member not in states]
    rows = tuple(states[family[axis]] for axis in fixed) or None
    return [_ROWS, *(family[axis] for axis in free)], table.transpose(fixed + free)[rows]


def _eliminate(factors: list[Factor], order: list[int], n_rows: int) -> np.ndarray:
    log_scale = np.zeros((n_rows, 1))
    with np.errstate(divide="ignore"):
        for node in order:
            touching = [factor for factor in factors if node in factor[0]]
            factors = [factor for factor in factors if node not in factor[0]]
            while touching:
                some, touching = touching[:_FACTORS_AT_ONCE], touching[_FACTORS_AT_ONCE:]
                scope, table = product(some, summed=None if touching else node)
                # A long product of probabilities would underflow, so each row's largest is taken out.
                largest = np.maximum.reduce(table, tuple(range(1, table.ndim)), keepdims=True, initial=_TINY)
                log_scale += np.log(largest).reshape(-1, 1)
                (touching or factors).insert(0, (scope, table / largest))
        return sum((np.log(table).reshape(len(table), -1) for _, table in factors), log_scale)


def plan_elimination(network: Fitted, families: list[list[int]], known: Container[int], kept: int | None) -> Plan:
    """Fewest new links first, then the smallest table. A plan that is hopeless is left unfinished."""
    sizes = [table.shape[-1] for table in network.tables]
    near: dict[int, set[int]] = {}
    for family in families:
        scope = [member for member in family if member not in known]
        for node in scope:
            near.setdefault(node, set()).update(scope)

    def cost(node: int) -> tuple[int, int, int]:
        around, links, cells = near[node], 0, 1
        for other in around:
            links += len(around - near[other])
            cells *= sizes[other]
        return links, cells, node

    costs, order, most_cells, all_cells = {node: cost(node) for node in near if node != kept}, [], 1, 0
    while costs and most_cells < HOPELESS:
        _, cells, node = min(costs.values())
        order.append(node)
        most_cells, all_cells = max(most_cells, cells), all_cells + cells
        del costs[node]
        around = near.pop(node) - {node}
        for other in around:
            near[other] |= around
            near[other].remove(node)
        costs.update((other, cost(other)) for other in around - {kept})
    return Plan(order, most_cells, all_cells)

"""Exact inference by variable elimination, for one piece of evidence or for many rows at once."""

from collections.abc import Iterable, Mapping

import numpy as np

from bnprep import limits
from bnprep.errors import DataError
from bnprep.network.model.fitted import Factor, Fitted, product

_ROWS = -1  # the first member of every factor here; its axis has length 1 where all rows are alike
_CELLS_AT_ONCE, _FACTORS_AT_ONCE = 1 << 21, 6
_TINY = 1e-300


def posterior(network: Fitted, target: int, evidence: dict[int, np.ndarray]) -> np.ndarray | None:
    """`evidence` flags the states that each variable may be in. None if it is impossible."""
    known = {node: np.flatnonzero(flags) for node, flags in evidence.items() if flags.sum() == 1 and node != target}
    among = {node: flags for node, flags in evidence.items() if node not in known}
    (logs,) = log_joint(network, _ancestors(network, [target, *evidence]), known, target, among)
    if logs.max() == -np.inf:
        return None
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def log_joint(
    network: Fitted,
    families: Iterable[int],
    known: Mapping[int, np.ndarray],
    kept: int | None = None,
    among: Mapping[int, np.ndarray] | None = None,
) -> np.ndarray:
    """The log of the product of some nodes' tables, summed over the variables that are neither known nor kept.

    `known` has each row's state of some variables, and `among` limits others to the flagged states. The result is
    rows by the states of `kept`, or by 1.
    """
    sizes = [table.shape[-1] for table in network.tables]
    members = [[*network.parents[node], node] for node in families]
    order, cells = _elimination_order([[one for one in own if one not in known] for own in members], kept, sizes)
    n_rows, step = max(map(len, known.values()), default=1), max(1, _CELLS_AT_ONCE // cells)
    parts = []
    for start in range(0, n_rows, step):
        states = {node: own[start : start + step] for node, own in known.items()}
        factors = [_given(own, network.tables[own[-1]], states) for own in members]
        factors += [([_ROWS, node], flags[None] * 1.0) for node, flags in (among or {}).items()]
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


def _ancestors(network: Fitted, nodes: list[int]) -> list[int]:
    """With the nodes themselves. Every other variable sums out to 1."""
    ancestors, waiting = set(nodes), list(nodes)
    while waiting:
        new = set(network.parents[waiting.pop()]) - ancestors
        ancestors |= new
        waiting += new
    return sorted(ancestors)


def _elimination_order(scopes: list[list[int]], target: int | None, sizes: list[int]) -> tuple[list[int], int]:
    """Fewest new links first, then the smallest table; and the cells of the largest. Too many are refused at once."""
    near: dict[int, set[int]] = {}
    for scope in scopes:
        for node in scope:
            near.setdefault(node, set()).update(scope)

    def cost(node: int) -> tuple[int, int, int]:
        around, links, cells = near[node], 0, 1
        for other in around:
            links += len(around - near[other])
            cells *= sizes[other]
        return links, cells, node

    costs, order, most_cells = {node: cost(node) for node in near if node != target}, [], 1
    while costs:
        _, cells, node = min(costs.values())
        if cells > limits.QUERY_CELLS:
            raise DataError(
                f"this is intractable: exact inference needs a table of {cells:,} cells, and the limit is "
                f"{limits.QUERY_CELLS:,}. Use fewer variables or bins, or learn with a lower --max-parents."
            )
        order.append(node)
        most_cells = max(most_cells, cells)
        del costs[node]
        around = near.pop(node) - {node}
        for other in around:
            near[other] |= around
            near[other].remove(node)
        costs.update((other, cost(other)) for other in around - {target})
    return order, most_cells

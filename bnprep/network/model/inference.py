"""Exact posteriors by variable elimination."""

import math

import numpy as np

from bnprep import limits
from bnprep.errors import DataError
from bnprep.network.model.fitted import Factor, Fitted, product


def posterior(network: Fitted, target: int, evidence: dict[int, int]) -> np.ndarray | None:
    """None if the evidence is impossible."""
    sizes = [table.shape[-1] for table in network.tables]
    fixed = {node: state for node, state in evidence.items() if node != target}
    factors: list[Factor] = []
    for node in _ancestors(network, [target, *evidence]):
        family = [*network.parents[node], node]
        table = network.tables[node][tuple(fixed.get(member, slice(None)) for member in family)]
        factors.append(([member for member in family if member not in fixed], table))
    if target in evidence:
        factors.append(([target], np.eye(sizes[target])[evidence[target]]))
    for node in _elimination_order(factors, target, sizes):
        scope, table = product([factor for factor in factors if node in factor[0]])
        factors = [factor for factor in factors if node not in factor[0]]
        factors.append(([member for member in scope if member != node], table.sum(scope.index(node))))
    weights = product(factors)[1]
    return weights / weights.sum() if weights.any() else None


def _ancestors(network: Fitted, nodes: list[int]) -> list[int]:
    """With the nodes themselves. Every other variable sums out to 1."""
    ancestors, waiting = set(nodes), list(nodes)
    while waiting:
        new = set(network.parents[waiting.pop()]) - ancestors
        ancestors |= new
        waiting += new
    return sorted(ancestors)


def _elimination_order(factors: list[Factor], target: int, sizes: list[int]) -> list[int]:
    """Fewest new links first, then the smallest table. An intractable query is refused before any work."""
    near: dict[int, set[int]] = {}
    for scope, _ in factors:
        for node in scope:
            near.setdefault(node, set()).update(scope)

    def cost(node: int) -> tuple[int, int, int]:
        links = sum(len(near[node] - near[other]) for other in near[node])
        return links, math.prod(sizes[other] for other in near[node]), node

    costs, order = {node: cost(node) for node in near if node != target}, []
    while costs:
        _, cells, node = min(costs.values())
        if cells > limits.QUERY_CELLS:
            raise DataError(
                f"this query is intractable: exact inference needs a table of {cells:,} cells, and the limit "
                f"is {limits.QUERY_CELLS:,}. Give less evidence, or learn with a lower --max-parents."
            )
        order.append(node)
        del costs[node]
        around = near.pop(node) - {node}
        for other in around:
            near[other] = (near[other] | around) - {node}
        costs.update((other, cost(other)) for other in around - {target})
    return order

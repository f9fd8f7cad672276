"""A discrete network with its probabilities, and the product of such tables."""

from typing import NamedTuple

import numpy as np

Factor = tuple[list[int], np.ndarray]  # some variables, and a table with an axis for each


class Fitted(NamedTuple):
    parents: list[list[int]]
    tables: list[np.ndarray]  # an axis for each parent, then the variable's own

    @property
    def arcs(self) -> np.ndarray:
        arcs = np.zeros((len(self.parents),) * 2, bool)
        for node, parents in enumerate(self.parents):
            arcs[parents, node] = True
        return arcs


def product(factors: list[Factor]) -> Factor:
    scope, table = factors[0]
    for members, other in factors[1:]:
        joined = scope + [member for member in members if member not in scope]
        axes = [joined.index(member) for member in members]
        scope, table = joined, np.einsum(table, range(len(scope)), other, axes, range(len(joined)))
    return scope, table

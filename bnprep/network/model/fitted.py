"""A discrete network with its probabilities, and the product of such tables."""

from typing import Any, NamedTuple

import numpy as np

Factor = tuple[list[int], np.ndarray]  # some variables, and a table with an axis for each


class Fitted(NamedTuple):
    parents: list[list[int]]
    tables: list[np.ndarray]  # an axis for each parent, then the variable's own

    @property
    def arcs(self) -> np.ndarray:
        return arcs_of(self.parents)


def arcs_of(parents: list[list[int]]) -> np.ndarray:
    arcs = np.zeros((len(parents),) * 2, bool)
    for node, given in enumerate(parents):
        arcs[given, node] = True
    return arcs


def product(factors: list[Factor], summed: int | None = None) -> Factor:
    """Over all their variables in the order that they come, but for one that is summed out."""
    axes: dict[int, int] = {}
    operands: list[Any] = []
    for members, table in factors:
        operands += table, [axes.setdefault(member, len(axes)) for member in members]
    scope = [member for member in axes if member != summed]
    return scope, np.einsum(*operands, [axes[member] for member in scope])

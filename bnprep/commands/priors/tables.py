"""Reading strengths from the tables that bootstrap and priors write, which a user may have edited."""

from collections.abc import Iterable

import numpy as np

from bnprep.commands.learning.arc_lists import ArcList, read_arc_list
from bnprep.commands.learning.options import TableSource
from bnprep.errors import DataError, shown
from bnprep.network.averaging import Strengths
from bnprep.table.table import Table


def read_strengths(given: ArcList) -> tuple[list[str], Strengths]:
    node_names = sorted({*given.text("from"), *given.text("to")})
    arcs = list(given.arcs({name: node for node, name in enumerate(node_names)}, once=True))
    strength = _matrix(len(node_names), arcs, given.shares("strength"))
    direction = _matrix(len(node_names), arcs, given.shares("direction") if given.has("direction") else 1)
    listed = _matrix(len(node_names), arcs, 1) > 0
    direction = np.where(listed.T & ~listed, 1 - direction.T, direction)
    # Two directions that claim more than the whole, or nothing, share it.
    both = direction + direction.T
    strengths = Strengths(
        np.maximum(strength, strength.T), np.divide(direction, both, np.full(both.shape, 0.5), where=both > 0)
    )
    return node_names, strengths


def read_priors(source: TableSource, table: Table, node_names: list[str]) -> Strengths:
    return read_probabilities(read_arc_list(source, "--use", "prob"), table.by_name, node_names)


def read_probabilities(given: ArcList, columns: Iterable[str], node_names: list[str]) -> Strengths:
    places = dict.fromkeys(columns, -1) | {name: node for node, name in enumerate(node_names)}
    probability = np.zeros((len(node_names), len(node_names)))
    for row, (arc, prob) in enumerate(zip(given.arcs(places, once=True), given.shares("prob"))):
        if min(arc) < 0:
            raise DataError(f"{given.where(row)}: this arc has a column that is left out of learning; remove the row.")
        probability[arc] = prob
        if prob + probability[arc[::-1]] > 1 + 1e-9:
            raise DataError(
                f"{given.where(row)}: the two directions between {shown(node_names[arc[0]])} and "
                f"{shown(node_names[arc[1]])} sum to {prob + probability[arc[::-1]]:g}; lower them to 1 or less."
            )
    both = probability + probability.T
    return Strengths(np.minimum(both, 1), np.divide(probability, both, np.zeros(both.shape), where=both > 0))


def _matrix(count: int, arcs: list[tuple[int, int]], values: np.ndarray | int) -> np.ndarray:
    matrix = np.zeros((count, count))
    matrix[tuple(np.array(arcs, int).reshape(-1, 2).T)] = values
    return matrix

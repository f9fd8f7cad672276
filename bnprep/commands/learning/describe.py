"""Networks and arcs as a report gives them."""

from typing import cast

import numpy as np

from bnprep.commands.learning.report import Arc, Network
from bnprep.network import graph
from bnprep.network.constraints import Constraints
from bnprep.network.search.learner import Learner


def describe_network(learner: Learner, dag: np.ndarray, coefficient: float, **values: np.ndarray) -> Network:
    """`values` are matrices to look each arc up in; the first puts the arcs in order."""
    data, compelled = learner.data, ~graph.equivalence_class(dag, learner.constraints.reversible).T
    score = learner.score(dag, coefficient)
    ranked, required = strongest_first(dag, *values.values()), required_arcs(learner.constraints)
    return {
        "arcs": describe_arcs(data.names, ranked, required, **values, compelled=compelled),
        "score": score.value,
        "log_likelihood": score.likelihood,
        "parameters": learner.scored.parameters(dag),
        "orphans": [data.names[node] for node in data.column_order if not (dag[node].any() or dag[:, node].any())],
        "several_parents": [data.names[node] for node in data.column_order if dag[:, node].sum() > 1],
    }


def strongest_first(arcs: np.ndarray, *values: np.ndarray) -> list[tuple[int, int]]:
    pairs = [(source, target) for source, target in np.argwhere(arcs).tolist()]
    return sorted(pairs, key=lambda arc: -values[0][arc]) if values else pairs


def required_arcs(constraints: Constraints) -> np.ndarray:
    return constraints.required | constraints.joined


def describe_arcs(
    node_names: list[str], arcs: list[tuple[int, int]], required: np.ndarray | None = None, /, **values: np.ndarray
) -> list[Arc]:
    described = [
        {"from": node_names[arc[0]], "to": node_names[arc[1]]}
        | {key: matrix[arc].item() for key, matrix in values.items()}
        | ({"required": True} if required is not None and required[arc] else {})
        for arc in arcs
    ]
    return cast(list[Arc], described)

"""Which variables each regression uses, and how it groups their features for its penalties."""

from typing import NamedTuple

import numpy as np

from bnprep.network.imputation.coding import Shape
from bnprep.network.imputation.regression import Groups
from bnprep.network.imputation.rows import Predictors, Rows

_MOST_FEATURES = 120  # beyond those of the Markov blanket
_NEARNESS = 4  # the kind of the prototypes' features, after the lines and bends outside and inside the blanket
_SHARPNESS = 16.0  # the features' relevances in all; with more, a row is near fewer prototypes
_BEND_RELEVANCE = 0.3  # beside that of the line
_SAMPLE_ROWS, _MOST_COMPARED = 5_000, 8  # features of one variable


class Neighbourhood(NamedTuple):
    predictors: Predictors
    groups: Groups


def find_neighbourhoods(rows: Rows, dag: np.ndarray, prototypes: int) -> list[Neighbourhood]:
    """The Markov blanket, and then the most correlated other variables, which are shrunk apart from it."""
    blankets = dag | dag.T | (dag.astype(np.float32) @ dag.T > 0)
    sizes, neighbourhoods = np.array([len(own) for own in rows.places]), []
    np.fill_diagonal(blankets, False)
    for node, (blanket, association) in enumerate(zip(blankets, _associations(rows))):
        chosen, room = np.flatnonzero(blanket).tolist(), _MOST_FEATURES
        for other in np.argsort(-association, kind="stable").tolist():
            if other != node and not blanket[other] and sizes[other] <= room:
                chosen.append(other)
                room -= sizes[other]
        chosen.sort()
        keys = [(other, shape) for other in chosen for shape in rows.codings[other].shapes.tolist()]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        kinds = [2 * (shape == Shape.BEND) + blanket[other] for other, shape in numbers]
        groups = Groups(
            np.array([numbers[key] for key in keys] + [len(kinds)] * prototypes), np.array([*kinds, _NEARNESS])
        )
        relevance = np.array(
            [association[other] ** 2 * (_BEND_RELEVANCE if shape == Shape.BEND else 1) for other, shape in keys],
            np.float32,
        )
        relevance *= _SHARPNESS / (relevance.sum() or 1)
        neighbourhoods.append(Neighbourhood(Predictors(chosen, relevance), groups))
    return neighbourhoods


def _associations(rows: Rows) -> np.ndarray:
    """For each pair of variables, the greatest correlation between their commonest features."""
    features = rows.features[:: 1 + len(rows) // _SAMPLE_ROWS]
    features = features - features.mean(0)
    norms = np.linalg.norm(features, axis=0)
    compared = [own[np.argsort(-norms[own], kind="stable")[:_MOST_COMPARED]] for own in rows.places]
    columns, firsts = np.concatenate(compared), np.cumsum([0, *map(len, compared)])[:-1]
    features = features[:, columns] / (norms[columns] + 1e-6)
    correlations = np.abs(features.T @ features)
    return np.maximum.reduceat(np.maximum.reduceat(correlations, firsts, 0), firsts, 1)

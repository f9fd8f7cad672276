"""Which variables each regression uses, and how it groups their features for its penalties."""

from typing import NamedTuple

import numpy as np

from bnprep.network.imputation.coding import Shape
from bnprep.network.imputation.gates import Gates
from bnprep.network.imputation.regression import Groups
from bnprep.network.imputation.rows import Predictors, Rows

_MOST_FEATURES = 120  # beyond those of the Markov blanket
_MOST_CROSSED = 7
_MOST_SIMPLE_ANSWERS = 3
_NEARNESS, _PRODUCT = 4, 5  # kinds of group, after the lines and bends outside and inside the blanket
_SHARPNESS = 16.0  # the features' relevances in all; with more, a row is near fewer prototypes
_BEND = 0.3  # a bend's relevance, beside that of its line
_SAMPLE_ROWS, _MOST_COMPARED = 5_000, 8  # features of one variable

Term = tuple[int, int]  # a feature's variable and shape


class Neighbourhood(NamedTuple):
    predictors: Predictors
    groups: Groups
    uses_network: bool


def find_neighbourhoods(rows: Rows, dag: np.ndarray, gates: Gates, prototypes: int) -> list[Neighbourhood]:
    """The Markov blanket, and then the most correlated other variables, which are shrunk apart from it."""
    blankets = dag | dag.T | (dag.astype(np.float32) @ dag.T > 0)
    np.fill_diagonal(blankets, False)
    neighbourhoods = []
    for node, (blanket, association) in enumerate(zip(blankets, _associations(rows))):
        # Missing answers are filled to suit their gate, so a gate that looked at them could never open or close.
        # Those that were given are heeded as constraints, which for a simple gate is all that they have to say.
        is_simple = not rows.codings[node].scale and rows.codings[node].answers <= _MOST_SIMPLE_ANSWERS
        unseen = set(gates.behind[node] if is_simple else ())
        chosen, room = list[int](), _MOST_FEATURES
        for other in np.lexsort((-association, ~blanket)).tolist():
            cost = 0 if blanket[other] else len(rows.places[other])
            if other != node and other not in unseen and cost <= room:
                chosen.append(other)
                room -= cost
        terms = [(other, shape) for other in chosen for shape in rows.codings[other].shapes.tolist()]
        predictors = _predictors(chosen, terms, association)
        groups = _groups(terms, blanket, prototypes, predictors.pairs)
        neighbourhoods.append(Neighbourhood(predictors, groups, uses_network=not unseen))
    return neighbourhoods


def _predictors(chosen: list[int], terms: list[Term], association: np.ndarray) -> Predictors:
    relevance = np.array([association[node] ** 2 * (_BEND if shape == Shape.BEND else 1) for node, shape in terms])
    relevance *= _SHARPNESS / (relevance.sum() or 1)
    owners = [node for node, _ in terms]
    return Predictors(chosen, relevance.astype(np.float32), [owners.index(node) for node in chosen[:_MOST_CROSSED]])


def _groups(terms: list[Term], blanket: np.ndarray, prototypes: int, pairs: int) -> Groups:
    """One for each shape of each predictor, one for all the prototypes, and one for each product."""
    numbers = {term: number for number, term in enumerate(dict.fromkeys(terms))}
    kinds = [2 * (shape == Shape.BEND) + blanket[node] for node, shape in numbers]
    of_products = range(len(kinds) + 1, len(kinds) + 1 + pairs)
    of_feature = [*(numbers[term] for term in terms), *[len(kinds)] * prototypes, *of_products]
    return Groups(np.array(of_feature), np.array([*kinds, _NEARNESS, *[_PRODUCT] * pairs]))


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

"""Rows whose missing cells are being filled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from bnprep.network.dataset import Variable
from bnprep.network.imputation.coding import UNKNOWN, Coding
from bnprep.network.imputation.prototypes import nearness


class Predictors(NamedTuple):
    """Of one variable."""

    nodes: list[int]
    relevance: np.ndarray  # of each of their features, to the nearness of a prototype
    crossed: list[int]  # the places among those features of the few whose products are features too

    @property
    def pairs(self) -> int:
        return math.comb(len(self.crossed), 2)


@cache
def _pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count, 1)


def feature_places(codings: Sequence[Coding]) -> list[np.ndarray]:
    """Where each variable's features are among those of all."""
    ends = np.cumsum([len(coding.shapes) for coding in codings])
    return np.split(np.arange(ends[-1]), ends[:-1])


@dataclass
class Rows:
    codings: Sequence[Coding]
    places: list[np.ndarray]
    given: list[np.ndarray]  # each variable's states in the data, with `UNKNOWN` where missing
    states: list[np.ndarray]  # the same, as filled so far
    values: list[np.ndarray]  # of the measurements
    features: np.ndarray  # rows by features, laid out a feature at a time, since each model reads only some
    is_tied: np.ndarray  # rows by variables; see `start.Completed`

    @classmethod
    def of(cls, codings: Sequence[Coding], variables: Sequence[Variable]) -> Rows:
        given = [coding.states_of(variable) for coding, variable in zip(codings, variables)]
        count, places = len(given[0]), feature_places(codings)
        values = [np.zeros(count) if one.values is None else one.values.copy() for one in variables]
        features = np.empty((count, places[-1][-1] + 1), np.float32, order="F")
        for coding, own, states, numbers in zip(codings, places, given, values):
            features[:, own[0] : own[-1] + 1] = coding.features(states, numbers).T
        return cls(
            codings, places, given, [own.copy() for own in given], values, features, np.zeros((count, len(given)), bool)
        )

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def missing(self) -> list[np.ndarray]:
        return [np.flatnonzero(own == UNKNOWN) for own in self.given]

    def answered(self, node: int) -> np.ndarray:
        return np.flatnonzero((self.given[node] != UNKNOWN) & (self.given[node] < self.codings[node].answers))

    def part(self, rows: np.ndarray) -> Rows:
        """A copy of some rows."""
        given, states, values = ([own[rows] for own in each] for each in (self.given, self.states, self.values))
        features = self.features.T.take(rows, 1).T
        return replace(self, given=given, states=states, values=values, features=features, is_tied=self.is_tied[rows])

    def put(self, node: int, states: np.ndarray, values: np.ndarray) -> None:
        """Into all of a variable's missing cells."""
        rows, own = self.missing[node], self.places[node]
        self.states[node][rows], self.values[node][rows] = states, values
        self.features[rows, own[0] : own[-1] + 1] = self.codings[node].features(states, values).T

    def design(self, rows: np.ndarray, predictors: Predictors, prototypes: np.ndarray) -> np.ndarray:
        """Rows by the predictors' features, their nearness to each prototype, their products, and ones."""
        columns = np.concatenate([np.zeros(0, int), *(self.places[node] for node in predictors.nodes)])
        starts = np.cumsum([0, len(columns), len(prototypes), predictors.pairs])
        design = np.empty((starts[-1] + 1, len(rows)), np.float32)
        features, near, products, ones = np.split(design, starts[1:])
        for feature, column in zip(features, columns.tolist()):
            self.features[:, column].take(rows, out=feature, mode="wrap")  # the default mode would fill a copy first
        near[:] = nearness(features.T, prototypes.take(columns, 1), predictors.relevance).T
        # Two outliers must not multiply into a far greater one.
        bounded, (first, second) = 2 * np.tanh(features[predictors.crossed] / 2), _pairs(len(predictors.crossed))
        products[:], ones[:] = bounded[first] * bounded[second], 1
        return design.T

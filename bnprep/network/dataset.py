"""The data that a network is learned from, as compact codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnprep.network.resampling import Sampling

GAP_FILTERED, GAP_MISSING = 254, 255


class Variable(NamedTuple):
    name: str
    levels: list[str] | None  # None for a continuous variable
    codes: np.ndarray  # a byte for each row: its level (0 if continuous), `GAP_FILTERED` or `GAP_MISSING`
    values: np.ndarray | None = None
    least_variance: float = 0.0  # as a share of its own, if more than its rounding implies
    binned: Variable | None = None  # what stands in for a measurement as the parent of a category


@dataclass
class Dataset:
    """Variables are sorted by name, so that nothing learned depends on the order of the columns."""

    variables: list[Variable]
    weights: np.ndarray | None
    column_order: np.ndarray  # the variables' places, in the order that they came
    clusters: np.ndarray | None = None  # each row's, numbered from 0
    design_effects: np.ndarray | None = None  # for each pair of variables, how many rows are worth an independent one
    are_counts: bool = False  # the weights were said to be numbers of cases

    @classmethod
    def of(cls, variables: Sequence[Variable], weights: np.ndarray | None = None) -> Dataset:
        by_name = sorted(range(len(variables)), key=lambda place: variables[place].name)
        return cls([variables[place] for place in by_name], weights, np.argsort(by_name))

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def rows(self) -> int:
        return len(self.variables[0].codes)

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.rows, self.weights, self.clusters, self.are_counts)

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(self.rows) if self.weights is None else self.weights

    @property
    def total_weight(self) -> float:
        return float(self.rows if self.weights is None else self.weights.sum())

    @property
    def effective_rows(self) -> float:
        """How many equal and independent rows would say as much about a typical pair of variables."""
        if self.design_effects is None:
            return self.total_weight
        return self.total_weight / float(np.median(self.design_effects[np.triu_indices(len(self.variables), 1)]))

    @property
    def continuous(self) -> np.ndarray:
        return np.array([variable.levels is None for variable in self.variables])

    @property
    def states(self) -> np.ndarray:
        return np.array([len(variable.levels or [""]) for variable in self.variables])

    @property
    def kind(self) -> str:
        return "gaussian" if self.continuous.all() else "mixed" if self.continuous.any() else "discrete"

    def parameters(self, arcs: np.ndarray) -> int:
        states, continuous = self.states, self.continuous
        bins = np.array([len((variable.binned or variable).levels or [""]) for variable in self.variables])
        groups = np.where(arcs, np.where(continuous, states[:, None], bins[:, None]), 1).prod(0, dtype=float)
        return int((groups * np.where(continuous, 2 + continuous @ arcs.astype(int), states - 1)).sum())


def gap_codes(codes: np.ndarray) -> np.ndarray:
    """A table's codes as bytes: -1 for missing and -2 for filtered wrap round to the two gap codes."""
    return codes.astype(np.uint8)

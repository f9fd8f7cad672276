"""A variable as the models see it: a state for the networks, and a few features for the regressions."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Variable
from bnprep.network.imputation.scales import Scale, fit_scale

UNKNOWN = -1


class Shape(IntEnum):
    """What a feature lets an effect look like. Each shape of each predictor has a penalty of its own."""

    LINE = 0  # in a measurement, or along ordered categories
    LOGARITHM = 1
    BEND = 2  # a departure from the line
    LEVEL = 3
    SKIPPED = 4


@dataclass(frozen=True)
class Coding:
    name: str
    levels: list[str]  # none for a measurement
    is_ordered: bool
    scale: Scale | None
    is_skippable: bool  # if so, its last state is `*`
    centres: np.ndarray  # these three standardise the features of observed cells
    slopes: np.ndarray  # of each bend on the line, which is taken out of it
    spreads: np.ndarray

    @property
    def answers(self) -> int:
        """How many states it has besides `*`."""
        return len(self.scale.ends if self.scale else self.levels)

    @property
    def size(self) -> int:
        return self.answers + self.is_skippable

    @property
    def has_trend(self) -> bool:
        return self.is_ordered and len(self.levels) > 2

    @cached_property
    def shapes(self) -> np.ndarray:
        if self.scale:
            shapes = [Shape.LINE] + [Shape.LOGARITHM] * (self.scale.origin is not None)
            shapes += [Shape.BEND] * (len(self.scale.knots) + (self.scale.spike is not None))
        elif self.has_trend:
            shapes = [Shape.LINE] + [Shape.BEND] * self.answers
        else:
            shapes = [Shape.LEVEL] * (self.answers if self.answers > 2 else 1)
        return np.array(shapes + [Shape.SKIPPED] * self.is_skippable)

    def features(self, states: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Features by rows. Those of a gap are 0, which is their mean, except for the one that marks `*`."""
        features = self._plain_features(states, values) - self.centres[:, None]
        features = (features - self.slopes[:, None] * features[0]) / self.spreads[:, None]
        features = np.where((states >= 0) & (states < self.answers), features, 0)
        return np.vstack([features, states == self.answers]) if self.is_skippable else features

    def _plain_features(self, states: np.ndarray, values: np.ndarray) -> np.ndarray:
        if not (scale := self.scale):
            indicators = states == np.arange(self.answers == 2, self.answers)[:, None]
            return np.vstack([states, indicators]) if self.has_trend else indicators
        line = scale.warped(values, False)
        logarithm = [] if scale.origin is None else [scale.warped(values, True)]
        bends = np.maximum(line - scale.warped(scale.knots, False)[:, None], 0)
        return np.array([line, *logarithm, *bends, *([] if scale.spike is None else [states == scale.spike])])

    def states_of(self, variable: Variable) -> np.ndarray:
        """`UNKNOWN` where a cell is missing, or is filtered although no fitted one was."""
        assert variable.values is not None or not self.scale
        states = (self.scale.bin_of(np.asarray(variable.values)) if self.scale else variable.codes).astype(np.int16)
        states[variable.codes == GAP_FILTERED] = self.answers if self.is_skippable else UNKNOWN
        states[variable.codes == GAP_MISSING] = UNKNOWN
        return states

    def binned(self, states: np.ndarray) -> Variable:
        codes = np.where(states == self.answers, GAP_FILTERED, np.where(states == UNKNOWN, GAP_MISSING, states))
        return Variable(self.name, [str(state) for state in range(self.answers)], codes.astype(np.uint8))


def fit_coding(variable: Variable, is_ordered: bool, thresholds: list[float]) -> Coding:
    observed, nothing = variable.codes < GAP_FILTERED, np.zeros(0)
    values = nothing if variable.values is None else variable.values[observed]
    scale = fit_scale(values, thresholds) if variable.levels is None else None
    is_skippable = bool((variable.codes == GAP_FILTERED).any())
    coding = Coding(variable.name, variable.levels or [], is_ordered, scale, is_skippable, nothing, nothing, nothing)
    features = coding._plain_features(coding.states_of(variable)[observed], values).astype(float)
    centres, shapes = features.mean(1), coding.shapes[: len(features)]
    features -= centres[:, None]
    slopes = np.where(shapes == Shape.BEND, features @ features[0] / (features[0] @ features[0] or 1), 0)
    spreads = (features - slopes[:, None] * features[0]).std(1)
    # A rare category's indicator is left small, so that its effect is shrunk the more.
    is_scaled = (spreads > 1e-6) & (bool(scale) | (shapes == Shape.LINE))
    return replace(coding, centres=centres, slopes=slopes, spreads=np.where(is_scaled, spreads, 0.5))

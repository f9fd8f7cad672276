"""One variable's distribution, given the rest of its row.

The network's posterior over the variable's states has the interactions within its Markov blanket. A regression weighs
that posterior, and adds what a sparse network of bins cannot hold: weak effects, and exact values.
"""

from typing import NamedTuple

import numpy as np

from bnprep.network.imputation.coding import Coding
from bnprep.network.imputation.regression import contrasts, softmax
from bnprep.network.imputation.scales import Scale

_LEAST_CHANCE = 1e-5  # to which the network's posterior is raised, so that it never has the last word


class Choice(NamedTuple):
    """A logistic model: of a category, or of whether a measurement is at its spike."""

    coefficients: np.ndarray  # features by contrasts
    trust: float  # the weight on the network's log odds

    def chances(self, design: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return softmax(contrasts(len(offsets)) @ (design @ self.coefficients).T + self.trust * offsets)


class Amount(NamedTuple):
    """A linear model of a measurement, on its warped scale. Its noise has the shape of the residuals."""

    coefficients: np.ndarray  # the first is for what the network expects
    by_logs: bool
    anchors: np.ndarray  # a few rising predictions
    residuals: np.ndarray  # for each of them, the quantiles of the residuals near it

    def outcomes(self, design: np.ndarray, posterior: np.ndarray, scale: Scale) -> np.ndarray:
        """Rows by equally likely values, in order, on the warped scale."""
        predicted = self.coefficients[0] * expected_place(posterior, scale, self.by_logs)
        predicted += design @ self.coefficients[1:]
        shares = np.array([np.interp(predicted, self.anchors, own) for own in np.eye(len(self.anchors))])
        return predicted[:, None] + shares.T @ self.residuals


class Local(NamedTuple):
    choice: Choice | None
    amount: Amount | None


def normalised(chance: np.ndarray, coding: Coding) -> np.ndarray:
    """The network's posterior among the answers, as answers by rows."""
    chance = chance[: coding.answers]
    return chance / chance.sum(0)


def log_odds(posterior: np.ndarray, coding: Coding) -> np.ndarray:
    """Classes by rows. A measurement's classes are off its spike, and on it."""
    if coding.scale:
        on_spike = posterior[coding.scale.spike]
        posterior = np.array([1 - on_spike, on_spike])
    logarithms = np.log(posterior + _LEAST_CHANCE)
    return logarithms - logarithms.mean(0)


def expected_place(posterior: np.ndarray, scale: Scale, by_logs: bool) -> np.ndarray:
    """What the network expects of a measurement that is off its spike, on a scale like that of the features."""
    counted = np.arange(len(scale.means)) != scale.spike
    places = scale.warped(scale.means[counted], by_logs)
    places = (places - places.mean()) / (places.std() or 1)
    posterior = posterior[counted] + _LEAST_CHANCE
    return places @ posterior / posterior.sum(0)

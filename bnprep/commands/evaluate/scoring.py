"""How well a network, or no network, predicts the rows that were held out."""

from typing import NamedTuple

import numpy as np

from bnprep.network.dataset import GAP_FILTERED, Variable
from bnprep.network.model.cases import state_codes
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.prediction import log_likelihoods, predict
from bnprep.network.model.smoothing import smoothed
from bnprep.stats.held_out import log_density, ordered_pairs


class Outcome(NamedTuple):
    losses: np.ndarray  # for each part that is held out
    hits: float = 0.0  # the weight of those whose class was the likeliest
    pairs: np.ndarray = np.zeros(2)  # `ordered_pairs`, summed over each class against the rest
    mean_bins: float = 0.0
    arcs: int = 0
    revealing: tuple[int, ...] = ()  # the variables that are filtered according to the target


class Scorer:
    """Scores some rows, which have their own weights. `training` is the weight of every row outside the fold."""

    def __init__(
        self, variables: list[Variable], training: np.ndarray, target: int | None, rows: np.ndarray, weights: np.ndarray
    ) -> None:
        self.variables, self.training, self.target, self.rows, self.weights = variables, training, target, rows, weights
        # One imaginary row's worth of the baseline keeps a row that breaks a skip rule from costing infinitely much.
        self.doubt = 1 / (training.sum() + 1)
        self.apart = sum(map(self._log_alone, variables if target is None else ()), np.zeros(len(rows)))

    def baseline(self) -> Outcome:
        if self.target is None:
            return Outcome(-self.apart)
        return self._of_classes(np.tile(self._class_shares(), (len(self.rows), 1)))

    def score(self, network: Fitted, variables: list[Variable]) -> Outcome:
        codes = np.array([state_codes(variable)[self.rows] for variable in variables])
        codes[codes >= np.array([[table.shape[-1]] for table in network.tables])] = -1  # filtered only in this fold
        if self.target is None:
            # Within its bin a value has its own column's density, so only the dependence sets preparations apart.
            alone = sum(self._log_share(variable, own) for variable, own in zip(variables, codes))
            dependence = np.logaddexp(log_likelihoods(network, codes) - alone, np.log(self.doubt))
            return Outcome(-self.apart - dependence + np.log1p(self.doubt))
        shares = self._class_shares()
        logs = predict(network, self.target, codes)[:, : len(shares)]
        chances = np.exp(logs - np.nan_to_num(logs.max(1, keepdims=True)))
        chances = chances / np.maximum(chances.sum(1, keepdims=True), 1) + self.doubt * shares
        return self._of_classes(chances / chances.sum(1, keepdims=True))

    def _of_classes(self, chances: np.ndarray) -> Outcome:
        assert self.target is not None
        truth = self.variables[self.target].codes[self.rows]
        pairs = [ordered_pairs(own, truth == state, self.weights) for state, own in enumerate(chances.T)]
        hits = float(self.weights @ (chances.argmax(1) == truth))
        return Outcome(-np.log(chances[np.arange(len(truth)), truth]), hits, np.sum(pairs, axis=0))

    def _class_shares(self) -> np.ndarray:
        assert self.target is not None
        target = self.variables[self.target]
        return smoothed(np.bincount(target.codes, self.training, 256)[: len(target.levels or ())])

    def _log_share(self, variable: Variable, states: np.ndarray) -> np.ndarray:
        """Of each of these states among the training rows, with filtered as one; 0 where it is missing."""
        counts = np.bincount(state_codes(variable) + 1, self.training, len(variable.levels or ()) + 2)[1:]
        applies = smoothed(np.array([counts[:-1].sum(), counts[-1]])) if counts[-1] else np.ones(2)
        return np.log([*smoothed(counts[:-1]) * applies[0], applies[1], 1])[states]

    def _log_alone(self, variable: Variable) -> np.ndarray:
        """The log density of a column's held-out cells, from that column alone."""
        if variable.values is None:
            return self._log_share(variable, state_codes(variable)[self.rows])
        has_value = (variable.codes < GAP_FILTERED) & np.isfinite(variable.values)
        fitted, new = has_value & (self.training > 0), has_value[self.rows]
        applies = Variable("", [""], np.where(variable.codes < GAP_FILTERED, 0, variable.codes))
        logs = self._log_alone(applies)
        logs[new] += log_density(variable.values[fitted], self.training[fitted], variable.values[self.rows][new])
        return logs

"""Fitting one network's tables, and the local models over them, to rows that have been filled."""

from typing import NamedTuple

import numpy as np

from bnprep.network.imputation import regression
from bnprep.network.imputation.local import Amount, Choice, Local, expected_place, log_odds, normalised
from bnprep.network.imputation.neighbourhoods import Neighbourhood
from bnprep.network.imputation.regression import Groups, Linear, Logistic, LogisticProblem
from bnprep.network.imputation.rows import Rows
from bnprep.network.imputation.scales import Scale
from bnprep.network.imputation.tables import count_family, given_blanket
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.smoothing import smoothed

_MOST_ROWS, _MOST_ROWS_TO_TUNE = 10_000, 3_000  # for one regression
_MOST_ANCHORS, _ROWS_AN_ANCHOR = 6, 200
_MOST_QUANTILES, _ROWS_A_QUANTILE = 32, 3


class Weights(NamedTuple):
    of_rows: np.ndarray
    of_cases: np.ndarray  # less than its row's, where a row stands for several cases


class Aim(NamedTuple):
    """What a fit is for."""

    tunes: bool  # the penalties, on the original rows; a replicate keeps them
    generator: np.random.Generator | None = None  # if the coefficients are to be a draw from their posterior


class LastFit(NamedTuple):
    """What the next fit of a variable goes on from."""

    logistic: Logistic | None = None
    linear: Linear | None = None
    by_logs: bool = False


class Trainer:
    def __init__(self, rows: Rows, weights: Weights, dag: np.ndarray, prototypes: np.ndarray) -> None:
        self.rows, self.weights, self.dag, self.prototypes = rows, weights, dag, prototypes
        sizes, parents = [coding.size for coding in rows.codings], [np.flatnonzero(own).tolist() for own in dag.T]
        self.counts = [
            count_family([*own, node], sizes, weights.of_rows, rows.states) for node, own in enumerate(parents)
        ]
        self.network = Fitted(parents, [smoothed(counts).astype(np.float32) for counts in self.counts])

    def fit(self, node: int, around: Neighbourhood, last: LastFit, aim: Aim) -> tuple[Local, LastFit]:
        """On the rows where the variable was observed."""
        coding, cells = self.rows.codings[node], self.rows.answered(node)
        if len(cells) > (most := _MOST_ROWS_TO_TUNE if aim.tunes else _MOST_ROWS):
            firsts = np.unique(self.rows.states[node][cells], return_index=True)[1]
            cells = cells[np.union1d(firsts, np.random.default_rng(node).permutation(len(cells))[:most])]
        states, weights = self.rows.states[node][cells], self.weights.of_rows[cells]
        design, posterior = self.rows.design(cells, around.predictors, self.prototypes), self.posterior(node, cells)
        varies = _hide_constants(design)
        scale, logistic, choice = coding.scale, last.logistic, None
        if not scale or scale.spike is not None:
            offsets, classes = log_odds(posterior, coding), states == scale.spike if scale else states
            problem = LogisticProblem(design, offsets * around.uses_network, classes, weights, coding.has_trend)
            logistic = logistic or regression.first_logistic(len(offsets), around.groups)
            logistic = problem.fit(logistic, around.groups if aim.tunes else None, aim.generator)
            choice = Choice(logistic.coefficients.astype(np.float32) * varies[:, None], float(logistic.trust))
        if not scale:
            return Local(choice, None), LastFit(logistic)
        off_spike = states != scale.spike
        values = self.rows.values[node][cells]
        measured = _Measured(
            scale, values[off_spike], design.T.compress(off_spike, 1).T, posterior[:, off_spike], weights[off_spike]
        )
        linear, by_logs, amount = measured.fit(around.groups, last, aim)
        return Local(choice, amount), LastFit(logistic, linear, by_logs)

    def posterior(self, node: int, cells: np.ndarray) -> np.ndarray:
        """As if each case had been left out of the tables. Otherwise the regression would trust them too much."""
        states, own = self.rows.states, self.weights.of_cases[cells]
        chance, correction = given_blanket(self.network, node, states, cells), np.ones(len(cells))
        for child in (node, *np.flatnonzero(self.dag[node])):
            counts, place = self.counts[child], tuple(states[one][cells] for one in self.network.parents[child])
            correction *= 1 - own / (counts[*place, states[child][cells]] + 1 / counts.shape[-1])
            if child != node:
                correction /= 1 - own / (counts.sum(-1)[place] + 1)
        chance[states[node][cells], np.arange(len(cells))] *= correction
        return normalised(chance, self.rows.codings[node])


class _Measured(NamedTuple):
    scale: Scale
    values: np.ndarray
    design: np.ndarray
    posterior: np.ndarray
    weights: np.ndarray

    def fit(self, groups: Groups, last: LastFit, aim: Aim) -> tuple[Linear, bool, Amount]:
        # What the network expects is one more feature, of a kind of its own.
        groups = Groups(np.append(0, groups.of_feature + 1), np.append(groups.kinds.max(initial=0) + 1, groups.kinds))
        penalties = last.linear.penalties if last.linear else regression.first_penalties(groups)
        varies = np.append(True, _hide_constants(self.design))
        total, fits = self.weights.sum(), []
        for by_logs in (False, True) if aim.tunes and self.scale.origin is not None else (last.by_logs,):
            expected = expected_place(self.posterior, self.scale, by_logs).astype(np.float32)
            design, target = np.vstack([expected, self.design.T]).T, self.scale.warped(self.values, by_logs)
            linear = regression.fit_linear(
                design, target, self.weights, penalties, groups if aim.tunes else None, aim.generator
            )
            predicted = design @ linear.coefficients.astype(np.float32)
            # A fit hides some of the noise, and twice as much in a replicate, where rows repeat.
            hidden = min(linear.freedom * (1 if aim.tunes else 2) / total, 0.75)
            residuals = (target - predicted) / np.sqrt(1 - hidden)
            stretch = self.weights @ self.scale.log_slopes(self.values) if by_logs else 0
            likelihood = stretch - total * np.log(self.weights @ residuals**2 + 1e-12) / 2
            fits.append((likelihood, linear, by_logs, predicted, residuals))
        _, linear, by_logs, predicted, residuals = max(fits, key=lambda fit: fit[0])
        coefficients = linear.coefficients.astype(np.float32) * varies
        return linear, by_logs, Amount(coefficients, by_logs, *_noise(predicted, residuals, self.weights))


def _hide_constants(design: np.ndarray) -> np.ndarray:
    """Returns which features are left. A question that one wave asked says nothing of the difference between waves."""
    varies = (design != design[0]).any(0)
    varies[-1] = True
    design[:, ~varies] = 0
    return varies


def _noise(predicted: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few typical predictions, and the quantiles of the residuals near each."""
    count = int(np.clip(len(predicted) // _ROWS_AN_ANCHOR, 1, _MOST_ANCHORS))
    quantiles = int(np.clip(len(predicted) // count // _ROWS_A_QUANTILE, 2, _MOST_QUANTILES))
    parts = np.array_split(np.argsort(predicted, kind="stable"), count)
    anchors = np.array([predicted[part].mean() for part in parts], np.float32)
    return anchors, np.array([_slices(residuals[part], weights[part], quantiles) for part in parts], np.float32)


def _slices(values: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """The means of equal slices of a distribution, spread out to have its variance."""
    order, shares = np.argsort(values), weights / weights.sum()
    reached, running = np.cumsum(shares[order]), np.cumsum((shares * values)[order])
    means = np.diff(np.interp(np.linspace(0, 1, count + 1), np.append(0, reached), np.append(0, running))) * count
    mean = running[-1]
    # Draws fall between neighbouring slices too, which takes a little more of the variance.
    kept = means.var() - np.square(np.diff(means)).sum() / (6 * count)
    return mean + (means - mean) * np.sqrt(shares @ (values - mean) ** 2 / kept if kept > 1e-18 else 1)

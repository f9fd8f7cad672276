"""Penalised linear and logistic regression, in which each group of features gets the penalty that the data support.

The penalties maximise the marginal likelihood, by MacKay's (1992) updates. Groups of one kind borrow from each
other, so that a predictor which seems useless by chance is shrunk rather than lost.

A bootstrap varies only what the data determine, so it understates the doubt about shrunk coefficients. Given a
generator, a fit shrinks them towards a draw from their prior instead of 0, which makes it a draw from the posterior.
"""

from typing import NamedTuple

import numpy as np

FIRST_PENALTY = 20.0
_FREE = 0.01  # the penalty of the intercept
_BORROWED = 3.0  # what a group's kind counts for, in well-determined coefficients
_UPDATES = 4
_LEAST_VARIANCE, _MOST_VARIANCE = 1e-7, 25.0  # of a coefficient
_STEPS, _SETTLED = 12, 0.3  # of the logistic fit; in nats
# The prior of the weight on the network's posterior. That weight is never negative: a posterior that leaves a row
# out leans away from the row's own answer, which a negative weight would learn to read.
_TRUST, _TRUST_PENALTY = 0.5, 4.0


class Groups(NamedTuple):
    """For all the features but the intercept, which comes last."""

    of_feature: np.ndarray
    kinds: np.ndarray  # of each group


def first_penalties(groups: Groups) -> np.ndarray:
    return np.append(np.full(len(groups.of_feature), FIRST_PENALTY), _FREE)


def _tuned(penalties: np.ndarray, coefficients: np.ndarray, inverse: np.ndarray, groups: Groups) -> np.ndarray:
    """One update. `coefficients` has a column for each outcome, and `inverse` is their posterior covariance."""
    determined = np.maximum(1 - penalties * inverse.diagonal(), 0)[:-1] * coefficients.shape[1]
    counts = np.bincount(groups.of_feature, determined)
    squares = np.bincount(groups.of_feature, np.square(coefficients[:-1]).sum(1))
    of_kind = (np.bincount(groups.kinds, squares) + 1e-12) / (np.bincount(groups.kinds, counts) + 1e-9)
    variances = (squares + _BORROWED * of_kind[groups.kinds]) / (counts + _BORROWED)
    return np.append(1 / variances.clip(_LEAST_VARIANCE, _MOST_VARIANCE)[groups.of_feature], _FREE)


def _from_prior(penalties: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A wide prior is narrowed: wherever the data do not overrule it, a draw from it would be wild."""
    return generator.standard_normal(penalties.shape) / np.sqrt(np.maximum(penalties, FIRST_PENALTY))


def _products(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighed = design * np.sqrt(weights, dtype=np.float32)[:, None]
    products = (weighed.T @ weighed).astype(float)
    # Single precision can leave the products of copies just short of positive definite.
    return products + np.diag(1e-5 * products.diagonal())


class Linear(NamedTuple):
    coefficients: np.ndarray
    penalties: np.ndarray  # relative to the residual variance
    freedom: float  # how many coefficients the data determined


def fit_linear(
    design: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    penalties: np.ndarray,
    groups: Groups | None,
    generator: np.random.Generator | None,
) -> Linear:
    """With `groups`, the penalties are tuned. The first feature is what the network expects; see `_TRUST`."""
    total = weights.sum()
    mean = weights @ target / total
    spread = np.sqrt(weights @ (target - mean) ** 2 / total) or 1.0
    target = (target - mean) / spread
    products, moments = _products(design, weights), (weights * target).astype(np.float32) @ design
    for updates_left in reversed(range(1 + _UPDATES * bool(groups))):
        inverse = np.linalg.inv(products + np.diag(penalties))
        if inverse[0] @ moments < 0:
            inverse -= np.outer(inverse[0], inverse[0]) / inverse[0, 0]  # which holds that coefficient at 0
        coefficients = inverse @ moments
        freedom = len(penalties) - penalties @ inverse.diagonal()
        left = total - coefficients @ (moments + penalties * coefficients)
        noise = max(left / max(total - freedom, 1), 1e-5)
        if groups and updates_left:
            penalties = noise * _tuned(penalties / noise, coefficients[:, None], inverse * noise, groups)
    if generator:
        coefficients += inverse @ (penalties * np.sqrt(noise) * _from_prior(penalties, generator))
    coefficients *= spread
    coefficients[-1] += mean
    return Linear(coefficients, penalties, freedom)


class Logistic(NamedTuple):
    """The classes' log odds are `contrasts(classes) @ coefficients.T @ features + trust * offsets`."""

    coefficients: np.ndarray  # features by contrasts
    trust: float
    penalties: np.ndarray  # for the first contrast, which is the trend along the classes, and for the others


def contrasts(classes: int) -> np.ndarray:
    """Classes by orthonormal contrasts."""
    return np.cos(np.outer(np.arange(classes) + 0.5, np.arange(1, classes)) * np.pi / classes) * np.sqrt(2 / classes)


def first_logistic(classes: int, groups: Groups) -> Logistic:
    penalties = first_penalties(groups)
    return Logistic(np.zeros((len(penalties), classes - 1)), _TRUST, np.array([penalties, penalties]))


def softmax(log_odds: np.ndarray) -> np.ndarray:
    odds = np.exp(np.maximum(log_odds - log_odds.max(0), -30))
    return odds / odds.sum(0)


class LogisticProblem:
    def __init__(
        self, design: np.ndarray, offsets: np.ndarray, classes: np.ndarray, weights: np.ndarray, has_trend: bool
    ) -> None:
        """`offsets` is classes by rows."""
        self.design, self.offsets, self.weights = design, offsets.astype(np.float32), weights.astype(np.float32)
        self.contrasts = contrasts(len(offsets)).astype(np.float32)
        self.observed = (classes == np.arange(len(offsets))[:, None]).astype(np.float32)
        self.parts = [slice(1), slice(1, None)] if has_trend else [slice(None)]  # of the contrasts, by penalty

    def fit(self, model: Logistic, groups: Groups | None, generator: np.random.Generator | None) -> Logistic:
        """Going on from `model`. With `groups`, the penalties are then tuned, and the coefficients follow them."""
        curvature = self._curvature(model)
        inverses = [np.linalg.inv(curvature + np.diag(own)) for own, _ in zip(model.penalties, self.parts)]
        model = self._descend(model, inverses, generator)
        if not groups:
            return model
        curvature, penalties = self._curvature(model), model.penalties.copy()
        for number, part in enumerate(self.parts):
            # Near its top, the likelihood is like that of a linear regression with these moments.
            moments = (curvature + np.diag(penalties[number])) @ model.coefficients[:, part]
            for updates_left in reversed(range(1 + _UPDATES)):
                inverses[number] = inverse = np.linalg.inv(curvature + np.diag(penalties[number]))
                if updates_left:
                    penalties[number] = _tuned(penalties[number], inverse @ moments, inverse, groups)
        return self._descend(model._replace(penalties=penalties), inverses, generator)

    def _log_odds(self, coefficients: np.ndarray, trust: float) -> np.ndarray:
        projected = self.design @ coefficients.astype(np.float32)
        return self.contrasts @ projected.T + np.float32(trust) * self.offsets

    def _curvature(self, model: Logistic) -> np.ndarray:
        """The Hessian of the likelihood for a typical contrast."""
        chance = softmax(self._log_odds(model.coefficients, model.trust))
        doubt = np.maximum(1 - np.square(chance).sum(0), 1e-3)
        return _products(self.design, self.weights * doubt / (len(chance) - 1))

    def _along(self, change: np.ndarray, chance: np.ndarray) -> float:
        """The second derivative of the loss along a change in the log odds."""
        return float((chance * np.square(change - (chance * change).sum(0))).sum(0) @ self.weights)

    def _descend(self, model: Logistic, inverses: list[np.ndarray], generator: np.random.Generator | None) -> Logistic:
        """Preconditioned conjugate gradients, on the coefficients and the trust, less their priors' means."""
        shape = model.coefficients.shape
        by_contrast = np.empty(shape)
        for part, own in zip(self.parts, model.penalties):
            by_contrast[:, part] = own[:, None]
        penalties = np.append(by_contrast, _TRUST_PENALTY)
        prior = np.append(_from_prior(by_contrast, generator) if generator else np.zeros(shape), _TRUST)
        point = np.append(model.coefficients, model.trust) - prior

        def evaluated(point: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, float]:
            chance = softmax(log_odds)
            misfit = -np.log((chance * self.observed).sum(0)) @ self.weights.astype(float)
            return chance, misfit + penalties @ np.square(point) / 2

        log_odds = self._log_odds(model.coefficients, model.trust)
        chance, loss = evaluated(point, log_odds)
        trust_curvature = self._along(self.offsets, chance) + _TRUST_PENALTY
        direction = last_scaled = np.zeros(len(point))
        last_size, calm_steps = np.inf, 0
        for _ in range(_STEPS):
            errors = (self.observed - chance) * self.weights
            slopes = (self.contrasts.T @ errors @ self.design).T
            downhill = np.append(slopes, np.vdot(errors, self.offsets)) - penalties * point
            slopes = downhill[:-1].reshape(shape)
            steps = np.hstack([inverse @ slopes[:, part] for inverse, part in zip(inverses, self.parts)])
            scaled = np.append(steps, downhill[-1] / trust_curvature)
            if (size := downhill @ scaled) < 1e-6:
                break
            direction = scaled + max((size - downhill @ last_scaled) / last_size, 0) * direction
            last_scaled, last_size = scaled, size
            change = self._log_odds(direction[:-1].reshape(shape), direction[-1])
            step = downhill @ direction / (self._along(change, chance) + penalties @ np.square(direction))
            for _ in range(10):
                new_point, new_log_odds = point + step * direction, log_odds + np.float32(step) * change
                new_chance, new_loss = evaluated(new_point, new_log_odds)
                if new_loss <= loss:
                    break
                step /= 3
            else:
                break
            calm_steps = (calm_steps + 1) * (loss - new_loss < _SETTLED)
            point, log_odds, chance, loss = new_point, new_log_odds, new_chance, new_loss
            if calm_steps == 2:
                break
        point = point + prior
        if point[-1] < 0 and self.offsets.any():
            self.offsets = np.zeros_like(self.offsets)
            return self._descend(model, inverses, generator)
        return Logistic(point[:-1].reshape(shape), point[-1] * self.offsets.any(), model.penalties)

"""What an association would have been, had some rows not been lost according to other columns.

The complete rows are first reweighted to stand for all. Where some kind of row is never complete, no weight can do
that, so the rest is made up by Pearson and Lawley's correction for selection: the columns with gaps are regressed on
those without, and the regression is carried over to all rows.
"""

from typing import NamedTuple

import numpy as np

_MOST_WEIGHT = 20.0  # the rows that one complete row may stand for
_UNSEEN_SLOPE = 0.5  # the prior spread of a slope, in standard deviations: all there is where no row is complete
_DRAWS = 40
_RIDGE = 1e-6


class Association(NamedTuple):
    """A partial correlation. Between categories it is that of the scores that bring it out most in complete rows.

    A corrected one is a covariance, in the standard deviations of the complete rows.
    """

    correlation: float
    variance: float

    @property
    def evidence(self) -> float:
        """In nats."""
        return self.correlation**2 / self.variance / 2


class Parts(NamedTuple):
    """Flags for the columns of a matrix."""

    first: np.ndarray
    second: np.ndarray
    given: np.ndarray
    has_gaps: np.ndarray


def plain_and_corrected(
    columns: np.ndarray,
    parts: Parts,
    complete: np.ndarray,
    strata: np.ndarray,
    weights: np.ndarray,
    most_left: float = np.inf,
) -> tuple[Association, Association] | None:
    """The association in the complete rows, and in all. Rows in one of the `strata` are complete equally often.

    If the correction leaves `most_left` of it or more, the slowest part is spared and the result is None.
    """
    own, own_weights = columns[complete], weights[complete]
    plain = _covariance(own, own_weights)
    plain_partial = _partial(plain, parts.given)
    scores = _canonical_scores(plain_partial, parts)
    correlation = float(_pair(plain_partial, scores)[0, 1])

    stands_for = (
        np.bincount(strata, weights)[strata[complete]] / np.bincount(strata[complete], own_weights)[strata[complete]]
    )
    factors = np.minimum(stands_for, _MOST_WEIGHT)
    effective_rows = (own_weights @ factors) ** 2 / (own_weights @ factors**2)
    reweighted = _covariance(own, own_weights * factors)

    gappy, whole = parts.has_gaps, ~parts.has_gaps
    among_complete = reweighted[np.ix_(whole, whole)]
    change = _covariance(columns[:, whole], weights) - among_complete
    spread = _spread_of_slopes(among_complete, effective_rows)
    slopes = effective_rows * spread @ spread.T @ reweighted[np.ix_(whole, gappy)]
    # The scale stays that of the complete rows: a wild extrapolation must not shrink the association by its spread.
    scale = np.sqrt(max(_pair(_partial(reweighted, parts.given), scores).diagonal().prod(), _RIDGE))

    def carried_over(stacked_slopes: np.ndarray) -> np.ndarray:
        loadings = np.zeros((len(stacked_slopes), len(change), len(plain)))
        loadings[:, :, whole], loadings[:, :, gappy] = np.eye(len(change)), stacked_slopes
        covariances = reweighted + loadings.transpose(0, 2, 1) @ change @ loadings
        return _pair(_partial(covariances, parts.given), scores)[:, 0, 1] / scale

    best = float(carried_over(slopes[None])[0])
    if best >= most_left * correlation:
        return None
    noise = np.random.default_rng(0).normal(size=(_DRAWS, *slopes.shape)) * np.sqrt(reweighted.diagonal()[gappy])
    others = carried_over(slopes + spread @ noise)
    return (
        Association(correlation, 1 / own_weights.sum()),
        Association(best, 1 / effective_rows + float(np.mean((others - best) ** 2))),
    )


def _spread_of_slopes(covariance: np.ndarray, rows: float) -> np.ndarray:
    """The Cholesky factor of their posterior covariance. With billions of rows, a plain inverse would have none."""
    variances, axes = np.linalg.eigh(covariance)
    upper = np.linalg.qr((axes / np.sqrt(rows * variances.clip(0) + 1 / _UNSEEN_SLOPE**2)).T).R
    return upper.T * np.sign(upper.diagonal())


def _covariance(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = weights / weights.sum()
    centred = columns - shares @ columns
    return centred.T * shares @ centred


def _partial(covariance: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Of a matrix, or of each in a stack."""
    with_given = covariance[..., given, :]
    among_given = with_given[..., given] + _RIDGE * np.eye(given.sum())
    return covariance - with_given.swapaxes(-1, -2) @ np.linalg.solve(among_given, with_given)


def _canonical_scores(covariance: np.ndarray, parts: Parts) -> np.ndarray:
    """Two rows of coefficients: the sums of the first columns and of the second that are most correlated."""
    first, second = (
        np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(side, side)] + _RIDGE * np.eye(side.sum())))
        for side in (parts.first, parts.second)
    )
    left, _, right = np.linalg.svd(first @ covariance[np.ix_(parts.first, parts.second)] @ second.T)
    scores = np.zeros((2, len(covariance)))
    scores[0, parts.first], scores[1, parts.second] = left[:, 0] @ first, right[0] @ second
    return scores


def _pair(covariance: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return scores @ covariance @ scores.T

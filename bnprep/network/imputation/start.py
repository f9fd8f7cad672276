"""Where sampling starts: one joint Gaussian of the features, conditioned exactly on each row's observed cells.

Moving one cell at a time, two missing cells that determine each other would stay wherever they began.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnprep.network.imputation.coding import UNKNOWN, Coding, Shape
from bnprep.network.imputation.gates import Gates
from bnprep.network.imputation.rows import Rows, feature_places

_MOST_FEATURES = 300
_BLOCK_CELLS = 1 << 18
_LEAST_EIGENVALUE = 0.01
_TIED_SHARE = 0.2  # of a cell's variance, that is left once the rest of its row is filled


class Completed(NamedTuple):
    centres: np.ndarray  # the rows' features, with those of unfilled cells at their conditional means
    drawn: np.ndarray  # and with them drawn
    is_tied: np.ndarray  # rows by variables: the missing measurements that other missing cells all but determine


class Start(NamedTuple):
    columns: np.ndarray  # the features that it has; the others start at their means
    means: np.ndarray
    covariance: np.ndarray

    def completed(self, rows: Rows, generator: np.random.Generator) -> Completed:
        is_unknown = _unknown_features(rows, self.columns)
        known = np.where(is_unknown, 0, rows.features[:, self.columns] - self.means)
        precision = np.linalg.inv(self.covariance.astype(float))
        pulls = -known @ precision
        noise = generator.standard_normal(pulls.shape) @ np.linalg.cholesky(precision).T
        pulls, both = np.stack([pulls, pulls + noise], -1), np.stack([known, known], -1)
        counts, variances = is_unknown.sum(1), np.zeros(known.shape)
        packed = np.ascontiguousarray(np.packbits(is_unknown, axis=1))
        patterns = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
        by_pattern = np.argsort(patterns, kind="stable")
        for count in set(counts.tolist()) - {0}:
            alike = by_pattern[counts[by_pattern] == count]
            for block in np.array_split(alike, min(len(alike), 1 + len(alike) * count**2 // _BLOCK_CELLS)):
                places = np.nonzero(is_unknown[block])[1].reshape(len(block), count)
                # Rows with the same gaps share one inverse.
                _, firsts, shared = np.unique(patterns[block], True, True)
                covariances = np.linalg.inv(precision[places[firsts, :, None], places[firsts, None]])[shared]
                cells = block[:, None], places
                both[cells], variances[cells] = covariances @ pulls[cells], covariances.diagonal(0, 1, 2)
        centres, drawn = rows.features.copy("F"), rows.features.copy("F")
        centres[:, self.columns], drawn[:, self.columns] = both.transpose(2, 0, 1) + self.means
        return Completed(centres, drawn, self._find_tied(rows, precision, variances))

    def _find_tied(self, rows: Rows, precision: np.ndarray, variances: np.ndarray) -> np.ndarray:
        is_tied = np.zeros((len(rows), len(rows.codings)), bool)
        for node, coding in enumerate(rows.codings):
            own = np.flatnonzero(np.isin(self.columns, rows.places[node]))
            if coding.scale and len(own):
                given_all_others = np.linalg.inv(precision[np.ix_(own, own)])[0, 0]
                is_tied[:, node] = given_all_others < _TIED_SHARE * variances[:, own[0]]
        return is_tied


def choose_columns(codings: Sequence[Coding], gates: Gates) -> np.ndarray:
    """Gates come first, then measurements, then the categories with the fewest levels."""
    places, chosen = feature_places(codings), list[int]()
    for node in sorted(
        range(len(codings)), key=lambda one: (not gates.behind[one], not codings[one].scale, len(places[one]))
    ):
        coding = codings[node]
        is_wanted = coding.shapes != (Shape.BEND if coding.scale else Shape.LINE)
        if len(chosen) + is_wanted.sum() <= _MOST_FEATURES:
            chosen += places[node][is_wanted].tolist()
    return np.array(sorted(chosen))


def first_start(rows: Rows, columns: np.ndarray, weights: np.ndarray) -> Start:
    """From each pair of features on the rows that have both."""
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    is_known = ~_unknown_features(rows, columns)
    means = weights @ rows.features[:, columns] / (weights @ is_known + 1e-9)
    centred, present = (rows.features[:, columns] - means.astype(np.float32)) * is_known * roots, is_known * roots
    eigenvalues, axes = np.linalg.eigh((centred.T @ centred).astype(float) / (present.T @ present + 1))
    # Pairs on different rows need not agree, and the most negative eigenvalue shows by how much.
    floor = max(_LEAST_EIGENVALUE, -eigenvalues[0] / 2)
    return Start(columns, means, axes * np.maximum(eigenvalues, floor) @ axes.T)


def fit_start(features: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> Start:
    """From complete features."""
    means = weights @ features[:, columns] / weights.sum()
    centred = (features[:, columns] - means) * np.sqrt(weights / weights.sum())[:, None]
    ridge = np.eye(len(columns)) * (1e-3 + 0.1 * len(columns) / weights.sum())
    covariance = centred.T @ centred + ridge
    return Start(columns, means.astype(np.float32), ((covariance + covariance.T) / 2).astype(np.float32))


def _unknown_features(rows: Rows, columns: np.ndarray) -> np.ndarray:
    owners = np.repeat(np.arange(len(rows.places)), [len(own) for own in rows.places])
    return np.array([states == UNKNOWN for states in rows.states])[owners[columns]].T

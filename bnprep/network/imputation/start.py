"""Where sampling starts: one joint Gaussian of the features, conditioned exactly on each row's observed cells.

Moving one cell at a time, two missing cells that determine each other would stay wherever they began.
"""

from collections.abc import Iterator, Sequence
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
    columns: np.ndarray  # the start's
    centres: np.ndarray  # rows by those features, with those of unfilled cells at their conditional means
    drawn: np.ndarray  # and with them drawn
    is_tied: np.ndarray  # rows by variables: the missing measurements that other missing cells all but determine

    def features(self, rows: Rows, node: int, are_drawn: bool) -> np.ndarray:
        """Of a variable's missing cells, as features by cells."""
        missing, places = rows.missing[node], rows.places[node]
        features, own = rows.features[np.ix_(missing, places)], np.flatnonzero(np.isin(self.columns, places))
        features[:, self.columns[own] - places[0]] = (self.drawn if are_drawn else self.centres)[np.ix_(missing, own)]
        return features.T


class Start(NamedTuple):
    columns: np.ndarray  # the features that it has; the others start at their means
    means: np.ndarray
    covariance: np.ndarray

    def completed(self, rows: Rows, generator: np.random.Generator) -> Completed:
        is_unknown, precision = _unknown_features(rows, self.columns), np.linalg.inv(self.covariance.astype(float))
        centres = np.ascontiguousarray(rows.features[:, self.columns])
        drawn, variances = centres.copy(), np.zeros_like(centres)
        for block, places, firsts, shared in _alike(is_unknown):
            cells = block[:, None], places
            known = np.where(is_unknown[block], 0, centres[block] - self.means)
            pulls = -np.take_along_axis(known @ precision, places, 1)[..., None]
            # Rows with the same gaps share one inverse. Noise with the precision as its covariance makes a draw.
            among_unknown = precision[places[firsts, :, None], places[firsts, None]]
            covariances = np.linalg.inv(among_unknown)[shared]
            noise = np.linalg.cholesky(among_unknown)[shared] @ generator.standard_normal(pulls.shape)
            both = covariances @ np.concatenate([pulls, pulls + noise], -1)
            centres[cells], drawn[cells] = both.transpose(2, 0, 1) + self.means[places]
            variances[cells] = covariances.diagonal(0, 1, 2)
        return Completed(self.columns, centres, drawn, self._find_tied(rows, precision, variances))

    def _find_tied(self, rows: Rows, precision: np.ndarray, variances: np.ndarray) -> np.ndarray:
        is_tied = np.zeros((len(rows), len(rows.codings)), bool)
        for node, coding in enumerate(rows.codings):
            own = np.flatnonzero(np.isin(self.columns, rows.places[node]))
            if coding.scale and len(own):
                given_all_others = np.linalg.inv(precision[np.ix_(own, own)])[0, 0]
                is_tied[:, node] = given_all_others < _TIED_SHARE * variances[:, own[0]]
        return is_tied


def _alike(is_unknown: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Blocks of rows that lack equally many features.

    With each come those features' places, the first row with each pattern of gaps, and each row's pattern.
    """
    counts, packed = is_unknown.sum(1), np.ascontiguousarray(np.packbits(is_unknown, axis=1))
    patterns = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    by_pattern = np.argsort(patterns, kind="stable")
    for count in sorted(set(counts.tolist()) - {0}):
        alike = by_pattern[counts[by_pattern] == count]
        cells = len(alike) * max(count**2, is_unknown.shape[1])
        for block in np.array_split(alike, min(len(alike), 1 + cells // _BLOCK_CELLS)):
            places = np.nonzero(is_unknown[block])[1].reshape(len(block), count)
            yield block, places, *np.unique(patterns[block], return_index=True, return_inverse=True)[1:]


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
    roots = np.sqrt(weights, dtype=np.float32)
    present, centred = ~_unknown_features(rows, columns) * roots[:, None], rows.features[:, columns]
    means = np.square(roots) @ centred / (roots @ present + 1e-9)
    centred -= means
    centred *= present
    eigenvalues, axes = np.linalg.eigh((centred.T @ centred).astype(float) / (present.T @ present + 1))
    # Pairs on different rows need not agree, and the most negative eigenvalue shows by how much.
    floor = max(_LEAST_EIGENVALUE, -eigenvalues[0] / 2)
    return Start(columns, means, axes * np.maximum(eigenvalues, floor) @ axes.T)


def fit_start(features: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> Start:
    """From these columns of complete features."""
    shares = (weights / weights.sum()).astype(np.float32)
    means = shares @ features
    centred = features - means
    centred *= np.sqrt(shares)[:, None]
    ridge = np.eye(len(columns)) * (1e-3 + 0.1 * len(columns) / weights.sum())
    covariance = centred.T @ centred + ridge
    return Start(columns, means, ((covariance + covariance.T) / 2).astype(np.float32))


def _unknown_features(rows: Rows, columns: np.ndarray) -> np.ndarray:
    owners = np.repeat(np.arange(len(rows.places)), [len(own) for own in rows.places])
    return np.array([states == UNKNOWN for states in rows.states])[owners[columns]].T

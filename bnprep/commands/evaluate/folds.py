"""Dealing rows into folds."""

from typing import NamedTuple

import numpy as np

from bnprep.errors import DataError, counted


class Folds(NamedTuple):
    """A *part* is a row's weight in one fold. Only a row that counts several separate cases has more than one."""

    row: np.ndarray
    fold: np.ndarray
    weight: np.ndarray
    unit: np.ndarray | None  # the row or cluster that each part was sampled with; None if weights count cases

    def weights_outside(self, fold: int, n_rows: int) -> np.ndarray:
        return np.bincount(self.row, self.weight * (self.fold != fold), n_rows)


def deal(
    n_folds: int,
    weights: np.ndarray,
    are_counts: bool,
    clusters: np.ndarray | None,
    classes: np.ndarray,
    generator: np.random.Generator,
) -> Folds:
    """Clusters stay whole, and each of the `classes` is spread as evenly as that allows."""
    rows = np.flatnonzero(weights)
    if are_counts and clusters is None and (weights % 1 == 0).all() and weights.max() > 1:
        # A row of a contingency table is the only one of its kind, so held out whole it could never be predicted.
        dealt = generator.multinomial(weights.astype(np.int64), np.full(n_folds, 1 / n_folds))
        _require_enough(int(weights.sum()), "case", n_folds)
        rows, folds = np.nonzero(dealt)
        return Folds(rows, folds, dealt[rows, folds].astype(float), None)
    _, firsts, units = np.unique(rows if clusters is None else clusters[rows], True, True)
    _require_enough(len(firsts), "row" if clusters is None else "cluster", n_folds)
    order = np.lexsort((generator.random(len(firsts)), classes[rows[firsts]]))
    return Folds(rows, np.argsort(order)[units] % n_folds, weights[rows], units)


def _require_enough(count: int, noun: str, n_folds: int) -> None:
    if count < n_folds:
        advice = f"; use --folds {count}" if count > 1 else ""
        raise DataError(f"the table has {counted(count, noun)}, too few for {n_folds} folds{advice}.")

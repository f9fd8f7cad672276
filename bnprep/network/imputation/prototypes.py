"""Typical rows. How near a row is to each is a feature, which lets a regression follow clumps and interactions."""

import numpy as np

from bnprep.network.imputation.regression import softmax

_MOST_PROTOTYPES, _ROWS_A_PROTOTYPE = 40, 12
_LEAST_ROWS = 5  # behind a prototype, so that none is a person
_ROUNDS, _SAMPLE_ROWS = 3, 3_000
_SIZE = 3.0  # of these features, beside standardised ones


def count_prototypes(rows: int) -> int:
    return int(np.clip(rows // _ROWS_A_PROTOTYPE, 1, _MOST_PROTOTYPES))


def find_prototypes(features: np.ndarray, rows: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """Prototypes by features: a few rounds of k-means, on some of these rows. A bag needs variety, not the optimum."""
    sample = features[generator.permutation(rows)[:_SAMPLE_ROWS]]
    prototypes = sample[np.arange(count) % len(sample)]
    for _ in range(_ROUNDS):
        distances = np.square(prototypes).sum(1, keepdims=True) - 2 * prototypes @ sample.T + np.square(sample).sum(1)
        members = distances.argmin(0) == np.arange(count)[:, None]
        np.put_along_axis(members, distances.argpartition(min(_LEAST_ROWS, len(sample)) - 1)[:, :_LEAST_ROWS], True, 1)
        prototypes = members.astype(np.float32) @ sample / members.sum(1, keepdims=True, dtype=np.float32)
    return prototypes


def nearness(features: np.ndarray, prototypes: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """Rows by prototypes. `relevance` is what each feature counts for in a squared distance."""
    pulls = prototypes * relevance
    return _SIZE * softmax(pulls @ features.T - (pulls * prototypes).sum(1, keepdims=True) / 2).T

"""Hartemink's merges are the same whether its counts are stored, or counted again from the rows."""

import numpy as np
import pytest

from bnprep.binning.methods.hartemink import surviving_cuts
from bnprep.stats import pair_counts


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_wide_short_table_is_recounted_to_the_same_cuts(is_weighted, monkeypatch):
    generator, sizes = np.random.default_rng(0), [12, 3, 15, 12, 9, 14]
    ranks = generator.normal(size=(6, 150)).cumsum(0).argsort().argsort()
    codes = np.where(generator.random(ranks.shape) < 0.1, -1, ranks * np.array(sizes)[:, None] // 150)
    weights = generator.integers(4, size=150) / 2 if is_weighted else None

    def cuts():
        batches = iter(np.split(codes, 2, axis=1))
        return [own.tolist() for own in surviving_cuts(batches, sizes, [3] * 6, 150, weights)]

    stored = cuts()
    monkeypatch.setattr(pair_counts, "_SMALL_CELLS", 0)
    monkeypatch.delattr(pair_counts, "_Stored")
    assert cuts() == stored

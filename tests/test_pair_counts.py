"""Hartemink's joint counts, against counting the rows afresh, however little room there is to remember them."""

import numpy as np
import pytest

from bnprep.binning.methods import hartemink
from bnprep.binning.methods.hartemink import surviving_cuts
from bnprep.stats import pair_counts
from bnprep.stats.information import x_log_x
from bnprep.stats.pair_counts import PairCounts
from bnprep.table.spool import Spool

SIZES, ROWS = [12, 3, 15, 12, 9, 14], 200  # a running total over six columns overflows the byte that holds it


@pytest.fixture(params=[0, 1500, 10**9], ids=["no room", "some room", "ample room"])
def room(request, monkeypatch):
    monkeypatch.setattr(pair_counts, "_ROOM_BYTES", request.param)
    monkeypatch.setattr(pair_counts, "_ROOM_BYTES_A_CELL", 0)
    monkeypatch.setattr(pair_counts, "_CELLS_AT_ONCE", 200)
    monkeypatch.setattr(hartemink, "_COUNTS_AT_ONCE", 300)
    return request.param


def table(is_weighted):
    generator = np.random.default_rng(0)
    ranks = generator.normal(size=(len(SIZES), ROWS)).cumsum(0).argsort().argsort()
    codes = ranks * np.array(SIZES)[:, None] // ROWS
    codes = np.where(generator.random(codes.shape) < 0.1, generator.integers(-2, 0, codes.shape), codes)
    weights = generator.integers(4, size=ROWS) / 2 if is_weighted else None
    counts = PairCounts(np.split(codes, 2, axis=1), SIZES, ROWS, weights, Spool())
    return codes, np.ones(ROWS) if weights is None else weights, counts


def information(first, second, weights):
    both = (first >= 0) & (second >= 0)
    shares = np.zeros((max(SIZES), max(SIZES)))
    np.add.at(shares, (first[both], second[both]), weights[both] / weights[both].sum())
    expected = np.outer(shares.sum(1), shares.sum(0))
    return (shares[shares > 0] * np.log(shares[shares > 0] / expected[shares > 0])).sum()


@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_merge_keeps_the_most_information(room, is_weighted):
    codes, weights, counts = table(is_weighted)
    cuts = [list(range(size - 1)) for size in SIZES]
    while any(len(own) > 2 for own in cuts):
        for column in (column for column, own in enumerate(cuts) if len(own) > 2):
            trials = [codes[column] - (codes[column] > cut) for cut in range(len(cuts[column]))]
            others = np.delete(codes, column, axis=0)
            best = np.argmax([sum(information(trial, other, weights) for other in others) for trial in trials])
            codes[column] = trials[best]
            del cuts[column][best]
    assert surviving_cuts(counts, SIZES, [3] * len(SIZES), x_log_x) == cuts


@pytest.mark.parametrize("is_weighted", [False, True])
def test_counts_are_those_of_the_rows(room, is_weighted):
    codes, weights, counts = table(is_weighted)
    members = np.array([own == code for own, size in zip(codes, SIZES) for code in range(size)])
    assert np.array_equal(counts.of_bins(2, 15, 30), (members[15:30] * weights) @ members.T)


def test_remembered_counts_stay_within_their_room(room):
    _, _, counts = table(is_weighted=False)
    surviving_cuts(counts, SIZES, [9] * len(SIZES), x_log_x)
    remembered = sum(totals.nbytes for totals in counts._totals if totals is not None)
    assert remembered <= room
    assert remembered > 0 or not room

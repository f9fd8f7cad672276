import numpy as np
import pytest

from bnprep.network.combinations import combinations


@pytest.mark.parametrize("n_members", [0, 1, 3, 40])
@pytest.mark.parametrize("n_rows", [0, 1, 700])
def test_rows_share_a_number_just_when_they_agree(n_members, n_rows):
    generator = np.random.default_rng(n_members)
    codes = generator.choice(np.array([0, 1, 254, 255], np.uint8), (50, 300)).repeat(4, 1)
    members, rows = generator.permutation(50)[:n_members], generator.permutation(1200)[:n_rows]
    firsts = {}
    for row in rows:
        firsts.setdefault(codes[members, row].tobytes(), row)
    found = combinations(codes, members, rows)
    assert found.examples.tolist() == list(firsts.values())
    assert found.examples[found.of_row].tolist() == [firsts[codes[members, row].tobytes()] for row in rows]

"""Inference for many rows at once against the whole joint table, and the smoothing of large tables."""

import numpy as np
import pytest
from scipy.special import softmax

from bnprep.network.model import inference, posterior
from bnprep.network.model.additive import additive_prior
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.prediction import log_likelihoods, predict
from bnprep.network.model.smoothing import smoothed


def random_network(generator, nodes=7):
    sizes, order = generator.integers(2, 4, nodes), generator.permutation(nodes).tolist()
    parents = [[one for one in order[: order.index(node)] if generator.random() < 0.35] for node in range(nodes)]
    return Fitted(parents, [generator.dirichlet(np.ones(size), sizes[own]) for size, own in zip(sizes, parents)])


def joint_of(network):
    operands = [part for node, (own, table) in enumerate(zip(*network)) for part in (table, [*own, node])]
    return np.einsum(*operands, range(len(network.tables)))


@pytest.mark.parametrize("seed", range(8))
def test_rows_with_gaps_get_their_exact_likelihoods_and_posteriors(seed, monkeypatch):
    monkeypatch.setattr(inference, "_CELLS_AT_ONCE", 20)
    generator = np.random.default_rng(seed)
    network = random_network(generator)
    joint = joint_of(network)
    codes = np.array([generator.integers(size, size=150) for size in joint.shape])
    codes[generator.random(codes.shape) < generator.random(150)] = -1
    places = [tuple(slice(None) if code < 0 else slice(code, code + 1) for code in row) for row in codes.T]
    assert log_likelihoods(network, codes) == pytest.approx(np.log([joint[place].sum() for place in places]))
    expected = np.array([joint[(slice(None), *place[1:])].reshape(len(joint), -1).sum(1) for place in places])
    assert softmax(predict(network, 0, codes), axis=1) == pytest.approx(expected / expected.sum(1, keepdims=True))


def test_hundreds_of_findings_do_not_underflow():
    weak = np.array([[0.01, 0.99], [0.01002, 0.98998]])
    network = Fitted([[], [0], *[[1]] * 400], [np.full(2, 0.5), np.eye(2), *[weak] * 400])
    found = posterior.posterior(network, 0, dict.fromkeys(range(2, 402), np.array([True, False])))
    assert found[1] / found[0] == pytest.approx(1.002**400)


def counts_of(chances, rows):
    generator = np.random.default_rng(0)
    return generator.multinomial(generator.poisson(rows, chances.shape[:-1]), chances).astype(float)


def test_a_thin_table_borrows_from_the_additive_model():
    slopes = np.random.default_rng(1).normal(size=(4, 4, 3))
    chances = softmax(sum(own[codes] for own, codes in zip(slopes, np.indices((4, 4, 4, 4)))), axis=-1)
    counts = counts_of(chances, 4)
    errors = [np.abs(smoothed(counts, prior) - chances).mean() for prior in (None, additive_prior(counts))]
    assert errors[1] < errors[0] / 2


def test_a_table_with_an_interaction_keeps_it():
    chances = np.array([[[0.95, 0.05], [0.05, 0.95]], [[0.05, 0.95], [0.95, 0.05]]])
    counts = counts_of(chances, 200)
    assert smoothed(counts, additive_prior(counts)) == pytest.approx(smoothed(counts), abs=0.002)


@pytest.mark.parametrize("seed", range(12))
def test_a_query_that_is_split_gets_the_answer_of_the_joint_table(seed, monkeypatch):
    monkeypatch.setattr(posterior, "_WORTH_SPLITTING", 4)
    monkeypatch.setattr("bnprep.limits.QUERY_CELLS", 8)
    generator = np.random.default_rng(seed)
    network = random_network(generator, 9)
    for table in network.tables:
        table *= (generator.random(table.shape) < 0.6) | (table == table.max(-1, keepdims=True))
        table /= table.sum(-1, keepdims=True)
    for target in range(9):
        joint = joint_of(network)
        evidence = {node: generator.permutation(joint.shape[node]) > 0 for node in generator.choice(9, 3).tolist()}
        for node, flags in evidence.items():
            joint = joint * flags[np.indices(joint.shape)[node]]
        expected, found = np.einsum(joint, range(9), [target]), posterior.posterior(network, target, evidence)
        assert found == pytest.approx(expected / expected.sum()) if expected.any() else found is None


def test_questions_behind_one_gate_are_tractable_though_they_all_meet():
    """Each of 16 questions is asked at one age only, and every pair of them has a child that is observed."""
    pairs = [[first, second] for first in range(1, 17) for second in range(1, first)]
    asked = [np.where(np.arange(16)[:, None] == age, [0.3, 0.7, 0], [0, 0, 1.0]) for age in range(16)]
    sign = np.stack([own := np.outer([0.9, 0.8, 1], [0.9, 0.8, 1]) / 2, 1 - own], -1)
    network = Fitted([[], *[[0]] * 16, *pairs], [np.full(16, 1 / 16), *asked, *[sign] * len(pairs)])
    found = posterior.posterior(network, 1, dict.fromkeys(range(17, 17 + len(pairs)), np.array([True, False])))
    answers = np.array([0.3 * 0.9**15, 0.7 * 0.8**15])
    assert found == pytest.approx([*answers / answers.sum() / 16, 15 / 16])

"""The compiled passes of stochastic EM against the whole joint table, and the digits that a mixture keeps."""

import json

import numpy as np
import pytest

from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.network.model.cases import Cases
from bnprep.network.model.filling import Filled, Sweeper
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.mixture import network_json
from bnprep.network.model.skip_rules import SkipRule

# `a` is the gate of `b`, which is the gate of `c`. `d` is a child of all three, and `e` a parent of `a`.
PARENTS, SIZES = [[4], [0], [1], [2, 0, 1], []], [2, 3, 3, 2, 3]
CLOSED = {1: np.array([True, False]), 2: np.array([True, False, True])}
RULES = {node: SkipRule([node - 1], closed, ~closed) for node, closed in CLOSED.items()}


def gated_tables(generator):
    tables = [generator.dirichlet(np.full(size, 2), [SIZES[one] for one in own]) for size, own in zip(SIZES, PARENTS)]
    for node, closed in CLOSED.items():
        tables[node] *= np.where(closed[:, None], [0, 0, 1], [1, 1, 0])
        tables[node] /= tables[node].sum(-1, keepdims=True)
    return tables


def cases_of(rows):
    """From states, with -1 for missing."""
    variables = []
    for node, states in enumerate(np.array(rows).T):
        answers = SIZES[node] - (node in RULES)
        codes = np.select([states < 0, states == answers], [GAP_MISSING, GAP_FILTERED], states).astype(np.uint8)
        variables.append(Variable("abcde"[node], list("xyz"[:answers]), codes))
    return Cases(Dataset.of(variables))


@pytest.mark.parametrize("given", [(-1, -1, -1, 1, -1), (-1, -1, 2, 0, 1), (1, -1, -1, -1, 2), (-1, 2, -1, -1, -1)])
def test_sweeps_draw_from_the_exact_posterior(given):
    generator, rows = np.random.default_rng(0), 20_000
    tables = gated_tables(generator)
    cases = cases_of([given] * rows + [(0, 2, 2, 0, 0), (1, 1, 0, 1, 1)])
    filled, sweeper = Filled.by_shares(cases, RULES, generator), Sweeper(PARENTS, cases, RULES)
    for _ in range(40):
        sweeper.redraw(filled, tables, generator)
    joint = np.einsum("ea,ab,bc,cabd,e->abcde", *tables)
    for axis, state in enumerate(given):
        joint *= (state < 0) | (np.indices(SIZES)[axis] == state)
    drawn = np.zeros(SIZES)
    np.add.at(drawn, tuple(filled.cells.states[:, :rows]), 1 / rows)
    assert drawn == pytest.approx(joint / joint.sum(), abs=0.012)


def test_tables_count_the_weight_of_each_case():
    generator = np.random.default_rng(0)
    states, weights = generator.integers(SIZES, size=(1300, 5)), generator.poisson(1, 1300) / 3
    cases = cases_of(states)
    counted = Sweeper(PARENTS, cases, {}).count(Filled.by_shares(cases, {}, generator).reweighted(weights))
    for node, counts in enumerate(counted):
        expected = np.zeros(counts.shape)
        np.add.at(expected, tuple(states.T[[*PARENTS[node], node]]), weights)
        assert counts == pytest.approx(expected)


def test_rounded_tables_keep_rare_states_zeros_and_their_sums():
    generator = np.random.default_rng(0)
    table = generator.dirichlet(np.full(12, 0.2), 500) * (generator.random((500, 12)) < 0.7) + [1e-9, *[0] * 11]
    table /= table.sum(1, keepdims=True)
    text = network_json(Fitted([[]], [table]), digits=4)
    kept = np.reshape(json.loads(text)["tables"], table.shape)
    assert kept == pytest.approx(table, rel=1e-3, abs=0) and kept.sum(1) == pytest.approx(1, abs=1e-7)
    assert len(text) < 0.5 * len(network_json(Fitted([[]], [table])))

"""Tables with more columns than a shortlist holds, and more lanes than a word."""

import math

import numpy as np
import pytest

from bnprep.network import graph
from bnprep.network.constraints import build_constraints
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.network.search.engine import Engine, Prices
from bnprep.network.search.learner import Learner


def dataset(columns):
    variables = [
        Variable(f"v{node:03}", list(map(str, range(codes[codes < GAP_FILTERED].max() + 1))), codes.astype(np.uint8))
        for node, codes in enumerate(columns)
    ]
    return Dataset.of(variables)


def copied(codes, share, generator):
    return np.where(generator.random(len(codes)) < share, codes, generator.permutation(codes))


def likelihood(codes, weights, members, child):
    def sum_of_terms(nodes):
        cells = np.unique([0 * codes[0], *codes[nodes]], return_inverse=True, axis=1)[1]
        counts = np.bincount(cells.ravel(), weights)
        return counts[counts > 0] @ np.log(counts[counts > 0])

    return sum_of_terms([*members, child]) - sum_of_terms(members)


@pytest.mark.parametrize("n_columns", [3, 6, 9, 14])
def test_every_candidates_gain_matches_a_plain_count(n_columns):
    generator, rows = np.random.default_rng(n_columns), 777
    states = generator.integers(2, 20, n_columns)
    codes = np.array([generator.permutation(rows) % count for count in states])
    codes[::2][generator.random(codes[::2].shape) < 0.1] = GAP_MISSING
    data, weights = dataset(codes), generator.poisson(1.0, rows).astype(float)
    arcs, constraints, engine = np.eye(n_columns, k=1, dtype=bool), build_constraints(data), Engine(data, "bic", 1.0)
    engine.take_rows(weights, constraints)
    # The gains without parents are counted from the rows that were merged for those with.
    beside, alone = engine.survey(arcs, constraints, Prices(1.0, 0.0))
    for child in range(n_columns):
        for gains, parents in ((beside, np.flatnonzero(arcs[:, child]).tolist()), (alone, [])):
            for candidate in set(range(n_columns)) - {child, *parents}:
                used = (codes[[child, candidate, *parents]] != GAP_MISSING).all(0)
                own = np.where(used, codes, 0)
                fit = likelihood(own, weights * used, [*parents, candidate], child)
                fit -= likelihood(own, weights * used, parents, child)
                parameters = states[parents].prod() * (states[candidate] - 1) * (states[child] - 1)
                expected = (fit - parameters * math.log(weights.sum()) / 2) * weights.sum() / (weights @ used)
                assert gains[candidate, child] == pytest.approx(expected, rel=1e-9)


def test_a_replicate_finds_an_arc_that_only_its_own_rows_show():
    generator = np.random.default_rng(0)
    codes, is_drawn = generator.integers(2, size=(60, 2000)), np.arange(2000) < 1000
    codes[59] = np.where(is_drawn, codes[40], 1 - codes[40])
    data = dataset(codes)
    learner = Learner(data, build_constraints(data), "order", "auto")
    reference = learner.learn(generator)
    replicate = learner.learn(generator, 2.0 * is_drawn, start=reference)
    assert not (reference | reference.T)[40, 59] and (replicate | replicate.T)[40, 59]


def test_the_reference_ends_with_every_arc_on_offer():
    # The last column has more parents than a shortlist holds.
    generator = np.random.default_rng(1)
    values = generator.normal(size=(29, 4000))
    values[28] = values[:28].sum(0) + generator.normal(size=4000)
    data = Dataset.of([Variable(f"v{node:02}", None, np.zeros(4000, np.uint8), own) for node, own in enumerate(values)])
    constraints = build_constraints(data, tiers=[list(range(28)), [28]])
    assert Learner(data, constraints, "order", "bic").learn(generator)[:28, 28].all()


@pytest.mark.parametrize("search", ["hc", "order"])
def test_a_long_chain_has_no_cycle_and_keeps_its_tiers(search):
    generator = np.random.default_rng(2)
    columns = [generator.integers(3, size=1500)]
    for _ in range(139):
        columns.append(copied(columns[-1], 0.8, generator))
    data = dataset(columns)
    dag = Learner(data, build_constraints(data, tiers=[[139], [0]]), search, "bic").learn(generator)
    reach = graph.closure(dag)
    assert (dag | dag.T).diagonal(1).all() and not reach.diagonal().any() and not reach[0, 139]


def test_many_required_parents_with_missing_cells_all_count_in_the_score():
    generator = np.random.default_rng(3)
    codes = generator.integers(2, size=(14, 3000))
    codes[:13, 0] = GAP_MISSING
    data, arcs = dataset(codes), np.zeros((14, 14), bool)
    learner, fits = Learner(data, build_constraints(data), "hc", "bic"), []
    for n_parents in (12, 13):
        arcs[:n_parents, 13] = True
        fits.append(learner.score(arcs).likelihood)
    keys = codes[:13, 1:].T @ 2 ** np.arange(13)
    merged = np.array([keys % 4096, keys, codes[13, 1:]])
    expected = likelihood(merged, np.ones(2999), [1], 2) - likelihood(merged, np.ones(2999), [0], 2)
    assert fits[1] - fits[0] == pytest.approx(expected * 3000 / 2999)


def test_more_restarts_never_find_a_worse_network():
    for seed in range(12):
        generator = np.random.default_rng(seed)
        columns = list(generator.integers(3, size=(2, 1000)))
        for node in range(2, 30):
            first, second = (copied(columns[parent], 0.7, generator) for parent in generator.choice(node, 2, False))
            columns.append(np.maximum(first, second) if node % 2 else np.minimum(first, second))
        data = dataset(np.where(generator.random((30, 1000)) < 0.1, GAP_MISSING, columns))
        learner = Learner(data, build_constraints(data), "order", "bic")
        # Given weights, no last climb follows the rounds of restarts.
        fewer, more = (learner.learn(np.random.default_rng(0), np.ones(1000), restarts=count) for count in (10, 30))
        assert learner.score(more).value >= learner.score(fewer).value - 1e-6


def test_a_climb_may_start_from_a_family_whose_cells_overflow_64_bits():
    generator = np.random.default_rng(4)
    data, start = dataset(generator.integers(16, size=(18, 300))), np.zeros((18, 18), bool)
    start[:16, 17] = True
    learner = Learner(data, build_constraints(data), "hc", "bic")
    assert not learner.learn(generator, coefficient=0.0, start=start)[16, 17]

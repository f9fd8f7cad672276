"""Scores and searches, against plain formulas and exhaustive search."""

import itertools
import math

import numpy as np
import pandas as pd
import pyagrum
import pytest
from scipy.special import gammaln
from support import arcs_of, collider_data, noisy_copy, skeleton_of

import bnprep
from bnprep.network import graph


def learned(frame, **options):
    return bnprep.bootstrap(frame, replicates=0, **options).report["reference"]


def family_score(frame, child, parents, score, coefficient):
    rows, levels = len(frame), frame.nunique()
    discrete = [name for name in parents if frame[name].dtype.kind != "f"]
    groups = [part for _, part in frame.groupby(discrete)] if discrete else [frame]
    configurations = math.prod(levels[discrete])
    if frame[child].dtype.kind == "f":
        slopes, fit = [name for name in parents if name not in discrete], 0
        for part in groups:
            design = np.column_stack([np.ones(len(part)), part[slopes]])
            freedom = len(part) - design.shape[1]
            variance = np.linalg.lstsq(design, part[child])[1][0] / freedom
            fit -= (len(part) * math.log(2 * math.pi * variance) + freedom) / 2
        cost = configurations * (len(slopes) + 2) * math.log(rows) / 2
    else:
        tables = [part[child].value_counts().to_numpy() for part in groups]
        fit = sum((counts * np.log(counts / counts.sum())).sum() for counts in tables)
        cost = configurations * (levels[child] - 1) * math.log(rows) / 2
        if score == "bde":
            row, cell = 1 / configurations, 1 / configurations / levels[child]
            cost = fit - sum(
                gammaln(row) - gammaln(row + n.sum()) + (gammaln(cell + n) - gammaln(cell)).sum() for n in tables
            )
    if score == "mdl":
        cost += math.log(frame.shape[1] * math.comb(frame.shape[1], len(parents)))
    return fit - coefficient * cost


def four_columns(kind, seed):
    frame, generator = collider_data(400, seed).drop(columns="e"), np.random.default_rng(seed)
    for name in {"discrete": "", "mixed": "cd", "gaussian": "abcd"}[kind]:
        frame[name] = frame[name] + generator.normal(0, 0.4, 400)
    return frame


@pytest.mark.parametrize("coefficient", [1.0, 0.3])
@pytest.mark.parametrize(
    ("kind", "score"),
    [
        ("discrete", "bic"),
        ("discrete", "bde"),
        ("discrete", "mdl"),
        ("gaussian", "bic"),
        ("gaussian", "mdl"),
        ("mixed", "bic"),
    ],
)
def test_the_default_search_finds_the_best_network(kind, score, coefficient):
    frame = four_columns(kind, 1)
    local = {
        (child, parents): family_score(frame, child, list(parents), score, coefficient)
        for child in frame
        for size in range(4)
        for parents in itertools.combinations(frame.columns.drop(child), size)
        if frame[child].dtype.kind == "f" or all(frame[name].dtype.kind != "f" for name in parents)
    }
    best = max(
        sum(
            max(value for (node, parents), value in local.items() if node == child and set(parents) <= set(order[:at]))
            for at, child in enumerate(order)
        )
        for order in itertools.permutations(frame)
    )
    found = learned(frame, score=score, coefficient=coefficient)
    own = sum(local[child, tuple(sorted(a for a, b in arcs_of(found) if b == child))] for child in frame)
    assert found["score"] == pytest.approx(own, rel=1e-10)
    assert found["score"] == pytest.approx(best, abs=0.05)


def tangled(seed, columns=12, rows=600):
    generator = np.random.default_rng(seed)
    data = list(generator.integers(2, size=(2, rows)))
    while len(data) < columns:
        first, second = generator.choice(len(data), 2, replace=False)
        data.append(noisy_copy((data[first] + data[second] + 1) // 2 % 3, 3, 0.3, generator))
    return pd.DataFrame(dict(zip("abcdefghijklmnop", data)))


@pytest.mark.parametrize("seed", range(3))
def test_order_search_ignores_column_order_and_beats_arc_moves(seed):
    frame = tangled(seed)
    found = learned(frame)
    assert found["arcs"] == learned(frame.sample(frac=1, axis=1, random_state=seed))["arcs"]
    assert (
        found["score"] + 1e-6 >= learned(frame, search="tabu")["score"] >= learned(frame, search="hc")["score"] - 1e-6
    )


def test_hill_climbing_settles_ties_by_column_order():
    frame = collider_data()[["c", "d"]]
    assert arcs_of(learned(frame, search="hc")) == {("c", "d")}
    assert arcs_of(learned(frame[["d", "c"]], search="hc")) == {("d", "c")}


@pytest.mark.parametrize("search", ["order", "hc", "tabu"])
@pytest.mark.parametrize("kind", ["discrete", "gaussian", "mixed"])
def test_constraints_hold(search, kind):
    frame = tangled(0)
    for name in {"discrete": "", "gaussian": "abcdefghijkl", "mixed": "efhi"}[kind]:
        frame[name] = frame[name] + np.random.default_rng(ord(name)).normal(0, 0.3, len(frame))
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03)
    lists = {
        "blacklist": pd.DataFrame({"from": ["c"], "to": ["d"]}),
        "whitelist": pd.DataFrame({"from": ["j"], "to": ["h"]}),
    }
    rules = {
        "forbid": "[ab]->*",
        "require": "l->a",
        "roots": "g",
        "tier": ["k,l", "c", "b,d"],
        "max_parents": 2,
    }
    table, found = bnprep.bootstrap(frame, search=search, replicates=10, coefficient=0.5, **lists, **rules)
    for network in (found["reference"], found["network"]):
        arcs = arcs_of(network)
        dag = np.array([[(source, target) in arcs for target in frame] for source in frame])
        reach = pd.DataFrame(np.linalg.matrix_power(dag + np.eye(12), 12) > 0, frame.columns, frame.columns)
        assert {("l", "a"), ("j", "h")} <= arcs and len(arcs) > 4 and ("c", "d") not in arcs
        assert not dag[:2].any() and not dag[:, 6].any() and dag.sum(0).max() <= 2
        assert not reach.loc[list("bcd"), list("kl")].any(axis=None) and not reach.loc[list("bd"), "c"].any()
        assert (reach & reach.T).to_numpy().sum() == 12
    assert table.set_index(["from", "to"]).loc["l", "a"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"require": "a->b", "forbid": "*->b"}, "--require 'a->b'.*--forbid"),
        ({"require": ["a->b", "b->c", "c->a"]}, "cycle: 'a' -> 'b'; 'b' -> 'c'; 'c' -> 'a'"),
        ({"require": ["c->e", "e->a"], "tier": ["a", "c"]}, "'a' is in an earlier --tier than 'c'"),
        ({"require": "a->b", "roots": "b"}, "--roots"),
        ({"require": "a,b->c", "max_parents": 1}, "--max-parents"),
        ({"tier": ["a", "a,b"]}, "two tiers"),
        ({"require": "a->b", "numeric": "a", "score": "bic"}, "--score auto"),
        ({"forbid": "a-b"}, "A->B"),
    ],
)
def test_contradictions_are_named(options, words):
    with pytest.raises(bnprep.UsageError, match=words):
        learned(collider_data(), **options)


def test_huge_families_are_never_allocated():
    frame = pd.DataFrame(np.random.default_rng(0).integers(150, size=(2000, 6))).map("v{}".format).add_prefix("c")
    assert max(np.unique([b for _, b in arcs_of(learned(frame, coefficient=1e-6))], return_counts=True)[1]) == 1
    with pytest.raises(bnprep.UsageError, match="cells"):
        learned(frame, require="c[1-5]->c0")


@pytest.mark.parametrize("kind", ["discrete", "mixed"])
def test_a_weight_counts_as_repeated_rows(kind):
    frame, weights = four_columns(kind, 2), np.arange(400) % 4
    repeated, weighted = (
        learned(frame.loc[frame.index.repeat(weights)]),
        learned(frame.assign(w=weights), weights="w"),
    )
    assert arcs_of(weighted) == arcs_of(repeated) and weighted["score"] == pytest.approx(repeated["score"], rel=1e-9)


@pytest.mark.parametrize("rows", [3, 8, 200])
def test_degenerate_columns_give_finite_scores(rows):
    x = np.random.default_rng(0).normal(size=rows)
    group = np.where(np.arange(rows) < 1, "rare", np.where(x > 0, "up", "down"))
    frame = pd.DataFrame(
        {"x": x, "copy": x, "twice": 2e9 * x + 1e12, "k": 1.5, "group": group, "flat": np.maximum(x, 0)}
    )
    found = bnprep.bootstrap(frame, replicates=10).report
    assert math.isfinite(found["reference"]["score"]) and found["left_out"] == {"k": "constant"}
    assert rows < 8 or not {"x", "copy", "twice"} & set(found["reference"]["orphans"])


def test_whole_numbers_with_few_values_are_categories():
    frame = pd.DataFrame({"ten": np.arange(99) % 10, "eleven": np.arange(99) % 11, "halves": np.arange(99) % 4 / 2})
    found = bnprep.bootstrap(frame, replicates=0).report
    assert [entry["type"] for entry in found["variables"].values()] == [
        "discrete",
        "continuous",
        "continuous",
    ]


@pytest.mark.parametrize("kind", ["discrete", "mixed", "gaussian"])
def test_no_row_needs_to_be_complete(kind):
    frame = pd.concat([four_columns(kind, seed) for seed in range(8)], ignore_index=True)
    blanked = frame.assign(e=np.arange(len(frame)) % 7 % 2).mask(np.arange(len(frame))[:, None] % 5 == np.arange(5))
    assert blanked.isna().any(axis=1).all()
    found = skeleton_of(learned(blanked))
    assert {frozenset(pair) for pair in ("ac", "bc", "cd")} <= found and not any("e" in pair for pair in found)


@pytest.mark.parametrize("seed", range(20))
def test_equivalence_class_against_pyagrum(seed):
    generator = np.random.default_rng(seed)
    order = generator.permutation(9)
    dag = np.triu(generator.random((9, 9)) < 0.3, 1)[np.ix_(order, order)]
    network = pyagrum.BayesNet()
    for node in range(9):
        network.add(f"n{node}", 2)
    for source, target in np.argwhere(dag).tolist():
        network.addArc(source, target)
    essential = pyagrum.EssentialGraph(network)
    expected = {*essential.arcs(), *essential.edges(), *(edge[::-1] for edge in essential.edges())}
    assert set(map(tuple, np.argwhere(graph.equivalence_class(dag)).tolist())) == expected

"""The kernels' gains against plain formulas, and the parts of the learner that a final network can hide."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import gammaln, log_softmax
from scipy.stats import norm

from bnprep.network import graph
from bnprep.network.constraints import build_constraints
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.network.priors import arc_coefficients
from bnprep.network.search.learner import Learner
from bnprep.network.search.scores import SCORES
from bnprep.network.search.stand_ins import stand_ins


def related(is_continuous, rows=900, gaps=0.0, weights=None, seed=0):
    generator, variables = np.random.default_rng(seed), []
    shared = generator.normal(size=rows)
    for node, continuous in enumerate(is_continuous):
        values, chance = shared + generator.normal(size=rows), generator.random(rows)
        codes = (np.zeros(rows) if continuous else np.digitize(values, [-0.8, 0.3])).astype(np.uint8)
        codes[chance < gaps] = GAP_MISSING
        codes[chance > 1 - 2 * gaps] = GAP_FILTERED
        variables.append(Variable(f"v{node}", None if continuous else list("abc"), codes, values))
    return Dataset.of(variables, weights)


def plain_score(data, weights, child, parents, rows):
    """A family's likelihood and, under BDeu, its marginal likelihood, on some rows."""
    own, members = data.variables[child], [data.variables[parent] for parent in parents]
    group = sum((member.codes.astype(int) * 256**digit for digit, member in enumerate(members)), np.zeros(data.rows))
    prior, fit, marginal = 1 / data.states[parents].prod(), 0, 0
    for inside in (rows & (group == number) for number in np.unique(group[rows])):
        weight = weights[inside]
        if own.levels:
            counts = np.bincount(own.codes[inside], weight)
            counts = counts[counts > 0]
            fit += counts @ np.log(counts / counts.sum())
            marginal += (gammaln(counts + prior / 3) - gammaln(prior / 3)).sum()
            marginal -= gammaln(counts.sum() + prior) - gammaln(prior)
        else:
            slopes = [one.values[inside] for one in members if not one.levels and one.codes[inside][0] == 0]
            design = np.column_stack([np.ones(len(weight)), *slopes]) * np.sqrt(weight)[:, None]
            residual = np.linalg.lstsq(design, own.values[inside] * np.sqrt(weight))[1][0]
            freedom = weight.sum() - design.shape[1]
            fit -= (weight.sum() * math.log(2 * math.pi * residual / freedom) + freedom) / 2
    return np.array([fit, marginal])


def plain_bde(data, child, parents, rows):
    """With ten imaginary rows, spread by the product of the variables' own shares."""

    def priors(nodes):
        prior = np.full(rows.sum(), 10.0)
        for codes in (data.variables[node].codes for node in nodes):
            counts = np.bincount(codes, data.weights)[:GAP_FILTERED]
            states = np.count_nonzero(counts)
            shares = np.append(0.9 * counts / counts.sum() + 0.1 / states, np.ones(256))
            prior *= np.where(codes[rows] == GAP_FILTERED, 1, shares[codes[rows]])
        return prior

    def terms(nodes):
        keys = np.array([data.variables[node].codes[rows] for node in nodes] + [np.zeros(rows.sum())])
        _, firsts, cells = np.unique(keys, True, True, axis=1)
        prior = priors(nodes)[firsts]
        return (gammaln(prior + np.bincount(cells.ravel(), data.weights[rows])) - gammaln(prior)).sum()

    return terms([*parents, child]) - terms(parents)


def plain_size_cost(groups, rows):
    fading = [room * math.log((room + 3 * groups) / (room + groups)) for room in (rows, rows / 10)]
    return 0.6 * fading[0] - 0.3 * fading[1]


def plain_additive_likelihood(data, child, parents, rows):
    """Of a multinomial logistic regression on the parents' indicators."""
    codes = np.array([data.variables[node].codes[rows] for node in (child, *parents)])
    cells, places = np.unique(codes, return_inverse=True, axis=1)
    weights = np.bincount(places.ravel(), data.weights[rows])
    design = np.hstack([own[:, None] == np.unique(own) for own in cells[1:]]) * 1.0
    outcomes = np.eye(3)[cells[0]]

    def loss(slopes):
        logs = log_softmax(design @ slopes.reshape(-1, 3), axis=1)
        return -weights @ (logs * outcomes).sum(1), (design.T * weights @ (np.exp(logs) - outcomes)).ravel()

    return -minimize(loss, np.zeros(3 * design.shape[1]), jac=True).fun


def plain_auto_cost(data, child, parents, rows, kept, may_be_additive=True):
    """Of a category's parents on some rows, as a table or additively, whichever is less."""
    total, codes = data.weights.sum(), np.array([variable.codes for variable in data.variables])

    def likelihood(members):
        return plain_score(data, data.weights, child, members, rows)[0]

    def table(members):
        own = [member for member in members if (codes[member][rows] == GAP_FILTERED).any()]
        others = [member for member in members if (codes[member][kept] != GAP_FILTERED).all() or member in own]
        filtered = {tuple(key) for key in codes[others].T[kept] if GAP_FILTERED in key} if own else ()
        added = [member for member in members if member not in others]
        groups = (data.states[others].prod() + len(filtered)) * data.states[added].prod()
        gained = plain_bde(data, child, members, rows) - plain_bde(data, child, [], rows)
        overfit = likelihood(members) - likelihood([]) - gained
        return (0.55 + 180 / total) * overfit + plain_size_cost(groups, total) - plain_size_cost(1, total)

    if len(parents) < 2 or not may_be_additive:
        return table(parents)
    deficit = likelihood(parents) - plain_additive_likelihood(data, child, parents, rows)
    return min(table(parents), deficit + sum(table([parent]) for parent in parents))


def as_auto_sees(data, child):
    """Measurements as the normal scores of their ranks or, for a categorical child, as four equal bins."""

    def seen(variable):
        if variable.levels:
            return variable
        rows = np.flatnonzero(variable.codes == 0)
        rows = rows[np.argsort(variable.values[rows])]
        shares, codes, values = (
            data.weights[rows] / data.weights[rows].sum(),
            variable.codes.copy(),
            np.zeros(data.rows),
        )
        ends = np.append(np.cumsum(shares)[:-1], 1)
        if data.variables[child].levels:
            bins = 4 if data.weights[rows].sum() < 10_000 else 5
            codes[rows] = bins * (ends - shares / 2) - 1e-9
            return Variable(variable.name, list("abcde")[:bins], codes)
        values[rows] = -np.diff(norm.pdf(norm.ppf(np.append(0, ends)))) / shares
        return variable._replace(values=values)

    return Dataset.of(list(map(seen, data.variables)), data.weights)


def plain_gain(data, child, parents, candidate, score, arc_charge=None):
    """The likelihood that one more parent adds and its cost, both scaled up for missing cells."""
    weights, codes = data.weights, np.array([variable.codes for variable in data.variables])
    kept = (codes[child] < GAP_FILTERED) & (codes[parents] != GAP_MISSING).all(0)
    rows = kept & (codes[candidate] < GAP_FILTERED)
    fit, marginal = plain_score(data, weights, child, [*parents, candidate], rows)
    fit, marginal = (fit, marginal) - plain_score(data, weights, child, parents, rows)
    filtered_groups = {tuple(key) for key in codes[parents].T[kept] if GAP_FILTERED in key}
    groups = data.states[parents].prod() + len(filtered_groups)
    per_group = 2 + data.continuous[parents].sum()
    bic = groups * (1 if data.continuous[candidate] else 2 * per_group) * math.log(weights.sum()) / 2
    naming = math.log(math.comb(len(codes), len(parents) + 1) / math.comb(len(codes), len(parents)))
    cost = {"bic": bic, "mdl": bic + naming, "bde": fit - marginal, "auto": bic + math.log(2 * 3)}[score]
    if score == "auto" and data.variables[child].levels:
        with_it, without = (
            plain_auto_cost(data, child, one, rows, kept, bool(arc_charge)) for one in ([*parents, candidate], parents)
        )
        cost = (arc_charge or math.log(2 * 3)) + with_it - without
    scale = weights[codes[child] != GAP_FILTERED].sum() / weights[kept].sum()
    scale *= weights[kept & (codes[candidate] != GAP_FILTERED)].sum() / weights[rows].sum()
    return min(scale, 4) * np.array([fit, cost])


KINDS = {"discrete": [0, 0, 0, 0], "gaussian": [1, 1, 1, 1], "mixed": [0, 1, 0, 1]}
CASES = [(kind, name) for kind in KINDS for name in SCORES if kind == "discrete" or not SCORES[name].needs_discrete]
KINDS["measured parents"] = [1, 0, 1, 0]
CASES.append(("measured parents", "auto"))


@pytest.mark.parametrize("unit", [None, 1.0, 0.37])
@pytest.mark.parametrize("gaps", [0.0, 0.08])
@pytest.mark.parametrize(("kind", "score"), CASES)
def test_gains_match_a_plain_formula(kind, score, gaps, unit):
    weights = np.random.default_rng(1).integers(1, 5, 6000) * unit if unit else np.ones(6000)
    data = related(KINDS[kind], 6000, gaps, weights)
    learner, arcs = Learner(data, build_constraints(data), "hc", score), np.zeros((4, 4), bool)
    arc_charge = learner.arc_charge if kind == "discrete" else None
    parents = sorted(range(3), key=lambda node: (data.variables[node].codes >= GAP_FILTERED).sum())
    for size, candidate in enumerate(parents):
        before = np.array(learner.score(arcs, 0.7))
        arcs[candidate, 3] = True
        fit, cost = plain_gain(
            as_auto_sees(data, 3) if score == "auto" else data, 3, parents[:size], candidate, score, arc_charge
        )
        # The additive model's fit stops once a round gains little.
        slack = 0.02 if score == "auto" and size else 1e-3
        assert learner.score(arcs, 0.7) - before == pytest.approx([fit - 0.7 * cost, fit, cost], rel=1e-4, abs=slack)


@pytest.mark.parametrize("heaviest", [1, 60_000, 70_000])
@pytest.mark.parametrize("n_states", [3, 16, 17, 40, 70, 90, 130])
def test_counts_are_exact_for_any_number_of_states_and_any_size(n_states, heaviest):
    """A candidate's states take from one word of bits to nine, and a count may or may not fit in 16 bits."""
    generator = np.random.default_rng(n_states)
    sizes, weights = (3, 7, n_states), np.ones(3000)
    codes = np.array([generator.integers(size, size=3000) for size in sizes], np.uint8)
    weights[0] = heaviest
    variables = [Variable(f"v{node}", list(map(str, range(sizes[node]))), codes[node]) for node in range(3)]
    data, arcs = Dataset.of(variables, weights), np.zeros((3, 3), bool)
    learner = Learner(data, build_constraints(data), "hc", "bic")
    empty, rows = learner.score(arcs).likelihood, np.ones(3000, bool)
    for parents in ([1, 2], [2], [1]):
        arcs[:, 0] = np.isin(range(3), parents)
        expected = plain_score(data, weights, 0, parents, rows)[0] - plain_score(data, weights, 0, [], rows)[0]
        assert learner.score(arcs).likelihood - empty == pytest.approx(expected, rel=1e-9)


def test_a_large_family_is_scored_whole_however_wide_the_table():
    codes = np.random.default_rng(0).integers(4, size=(400, 3000), dtype=np.uint8)
    variables = [Variable(f"v{node:03}", list("abcd"), own) for node, own in enumerate(codes)]
    data, arcs, rows = Dataset.of(variables, np.ones(3000)), np.zeros((400, 400), bool), np.ones(3000, bool)
    learner = Learner(data, build_constraints(data), "hc", "bic")
    empty = learner.score(arcs).likelihood
    arcs[1:8, 0] = True
    groups = codes[1:8].T @ 4 ** np.arange(7)
    _, of_cell, in_cell = np.unique(4 * groups + codes[0], return_inverse=True, return_counts=True)
    with_parents = np.log(in_cell[of_cell] / np.bincount(groups)[groups]).sum()
    expected = with_parents - plain_score(data, data.weights, 0, [], rows)[0]
    assert learner.score(arcs).likelihood - empty == pytest.approx(expected)


@pytest.mark.parametrize(("related_nodes", "n_arcs"), [(0, 0), (2, 1)])
def test_an_arc_is_charged_the_odds_against_it_in_the_data(related_nodes, n_arcs):
    codes = np.random.default_rng(0).integers(2, size=(10, 500), dtype=np.uint8)
    codes[:related_nodes, :400] = codes[0, :400]
    data = Dataset.of([Variable(f"v{node}", ["0", "1"], own) for node, own in enumerate(codes)])
    learner = Learner(data, build_constraints(data), score="auto")
    assert learner.arc_charge == pytest.approx(math.log(1 + 90 / (n_arcs + 1)))


def test_auto_pays_for_the_table_where_parents_interact():
    data = related(KINDS["discrete"], 3000, weights=np.ones(3000))
    first, second, _, child = (variable.codes for variable in data.variables)
    child[:2000] = (first + second)[:2000] % 3
    learner, arcs = Learner(data, build_constraints(data), "hc", "auto"), np.zeros((4, 4), bool)
    empty, everything = learner.score(arcs).cost, np.ones(3000, bool)
    arcs[:2, 3] = True
    expected = plain_auto_cost(data, 3, [0, 1], everything, everything) + 2 * learner.arc_charge
    assert learner.score(arcs).cost - empty == pytest.approx(expected) and expected < 100


def gain_of_last_parent(data, parents, coefficient=1.0):
    learner, arcs = Learner(data, build_constraints(data), "hc", "bic"), np.zeros((4, 4), bool)
    arcs[parents[:-1], 3] = True
    before = learner.score(arcs, coefficient).value
    arcs[parents[-1], 3] = True
    return learner.score(arcs, coefficient).value - before


def test_a_mostly_missing_parent_is_scaled_up_at_most_fourfold_and_never_added_to_another():
    data = related(KINDS["discrete"], 6000, weights=np.ones(6000))
    data.variables[1].codes[600:] = GAP_MISSING
    fit, cost = plain_gain(data, 3, [], 1, "bic")
    assert gain_of_last_parent(data, [1]) == pytest.approx(fit - cost)
    fit, cost = plain_gain(data, 3, [0], 1, "bic")
    assert fit > 0.3 * cost and gain_of_last_parent(data, [0, 1], 0.3) == pytest.approx(0)


def test_a_family_is_charged_at_the_mean_coefficient_of_its_arcs():
    data, coefficients = related(KINDS["discrete"], weights=np.ones(900)), np.ones((4, 4))
    coefficients[[0, 1], 3] = 0.4, 1.4
    first_cost, (fit, cost) = plain_gain(data, 3, [], 0, "bic")[1], plain_gain(data, 3, [0], 1, "bic")
    expected = fit - 0.9 * (first_cost + cost) + 0.4 * first_cost
    assert gain_of_last_parent(data, [0, 1], coefficients) == pytest.approx(expected)


def test_tabu_search_escapes_where_hill_climbing_stops():
    """No single arc gains when one variable is the XOR of two others."""
    first, second = np.random.default_rng(0).integers(2, size=(2, 400), dtype=np.uint8)
    data = Dataset.of(
        [Variable(name, ["0", "1"], codes) for name, codes in zip("abc", (first, second, first ^ second))]
    )
    for search, n_arcs in ("hc", 0), ("tabu", 2):
        assert Learner(data, build_constraints(data), search).learn(np.random.default_rng(0)).sum() == n_arcs


def stand_in_correlation(variables):
    return np.corrcoef([variable.values for variable in stand_ins(Dataset.of(variables))[0][1].variables])[0, 1]


def test_stand_ins_lose_the_effects_of_categories():
    generator = np.random.default_rng(0)
    group = generator.integers(2, size=2000, dtype=np.uint8)
    measured = [Variable(name, None, group * 0, 4 * group + generator.normal(size=2000)) for name in "xy"]
    assert abs(stand_in_correlation([*measured, Variable("g", ["0", "1"], group)])) < 0.1


def test_stand_ins_keep_correlations_across_gaps():
    assert stand_in_correlation(related([1, 1], 4000, gaps=0.1).variables) == pytest.approx(0.5, abs=0.06)


def test_a_prior_favours_its_own_direction():
    assert arc_coefficients(np.array([[0, 1.0], [0, 0]]), "bic") == pytest.approx(np.array([[1.5, 0.3], [0.42, 1.5]]))


def test_a_fixed_arc_orients_by_meeks_fourth_rule():
    """a - b, with a - c -> d -> b, a joined to d, and c apart from b."""
    a, b, c, d = range(4)
    dag, reversible = np.zeros((4, 4), bool), np.ones((4, 4), bool)
    dag[[a, a, a, c, d], [b, c, d, d, b]], reversible[c, d] = True, False
    edges = graph.equivalence_class(dag, reversible)
    assert not edges[b, a] and edges[c, a]

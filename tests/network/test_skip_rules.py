"""Skip rules hold in every network that is written, with pyAgrum as the judge."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest
from agrum import exact, stored_networks
from support import arcs_of, noisy_copy, run

import bnprep

# For each variable in turn: its gates, and whether their states filter it.
RULES = {
    "one gate": {"x": ("g", lambda g: g == "a")},
    "shared": {"x": ("g", lambda g: g == "a"), "y": ("g", lambda g: g == "a"), "z": ("g", lambda g: g != "c")},
    "or": {"x": ("gh", lambda g, h: g == "a" or h == "b"), "y": ("gh", lambda g, h: g == "a" or h == "b")},
    "and": {"x": ("gh", lambda g, h: g != "a" and h == "b")},
    "and, or": {"x": ("ghz", lambda g, h, z: (g == "a" and h != "b") or z == "c")},
    "chain": {"h": ("g", lambda g: g == "a"), "x": ("h", lambda h: h in "a*"), "y": ("x", lambda x: x in "b*")},
    "filtered gate": {"h": ("g", lambda g: g != "a"), "x": ("h", lambda h: h == "a")},
}


def survey(rules, generator, rows=1500):
    columns = {}
    for name in generator.permutation(list("ghxyzuv")):
        earlier = list(columns.values())[-1] if columns else generator.integers(3, size=rows)
        columns[str(name)] = noisy_copy(earlier, 3, 0.6, generator)
    frame = pd.DataFrame({name: np.array(list("abc"))[codes] for name, codes in columns.items()})
    for name, (gates, is_filtered) in rules.items():
        frame[name] = frame[name].mask(np.vectorize(is_filtered)(*(frame[gate] for gate in gates)), "*")
    return frame


def constraints_against(name, gate):
    return [
        {},
        {"forbid": f"{name}->{gate}"},
        {"forbid": f"{gate}->{name}"},
        {"require": [f"{name}->u", f"u->{gate}"]},
        {"require": f"{name}->{gate}", "max_parents": 1},
        {"tier": [name, gate]},
        {"tier": ["x,y,z", "u", "g,h"]},
        {"roots": name},
        {"roots": gate, "max_parents": 0},
    ]


def chance_filtered(network, name, evidence):
    """None if the evidence cannot arise."""
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(evidence)
    try:
        return engine.posterior(name).tolist()[-1] if engine.evidenceProbability() > 0 else None
    except pyagrum.GumException:
        return None


def named_arcs(network):
    return {(network.variable(a).name(), network.variable(b).name()) for a, b in network.arcs()}


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("kind", RULES)
def test_rules_hold_whatever_the_constraints(kind, seed):
    generator, rules = np.random.default_rng([seed, len(kind)]), RULES[kind]
    whole = survey(rules, generator)
    frame = whole.mask(generator.random(whole.shape) < 0.1 * generator.integers(2))
    constraints = constraints_against("x", rules["x"][0][0])[seed]
    found = bnprep.bootstrap(frame, replicates=3, search="hc", network="n.net", mixture="m.json", **constraints).report
    written = pyagrum.loadBN("n.net")
    for network in (written, *stored_networks("m.json")):
        for name, (gates, is_filtered) in rules.items():
            for states in itertools.product(*(sorted(set(whole[gate])) for gate in gates)):
                chance = chance_filtered(network, name, dict(zip(gates, states)))
                assert chance == pytest.approx(int(is_filtered(*states)), abs=1e-9), (name, states)
            assert exact(network, name, {})[-1] == pytest.approx((whole[name] == "*").mean(), abs=0.1)
        arcs = named_arcs(network)
        assert tuple(constraints.get("forbid", "").split("->")) not in arcs
        assert all(tuple(arc.split("->")) in arcs for arc in np.atleast_1d(constraints.get("require", [])))
        assert constraints.get("roots") not in {target for _, target in arcs}
    gates, turned, dropped = (arcs_of({"arcs": found["network_file"][key]}) for key in ("gates", "reversed", "dropped"))
    assert named_arcs(written) == arcs_of(found["network"]) - turned - dropped | gates | {arc[::-1] for arc in turned}


def smokers(rows=3000):
    """Whether `now` is filtered shows in `cough`, and so on to `ever`."""
    generator = np.random.default_rng(0)
    now = generator.integers(2, size=rows)
    cough = noisy_copy(now, 2, 0.3, generator)
    ever = noisy_copy(cough, 2, 0.5, generator)
    return pd.DataFrame({"now": np.where(ever, now.astype(str), "*"), "cough": cough, "ever": ever})


def test_a_learned_arc_gives_way_and_the_page_says_so():
    constraints = {"require": "cough->ever", "forbid": ["now->ever", "cough->now"]}
    found = bnprep.bootstrap(smokers(), replicates=0, network="n.net", **constraints).report
    assert found["network_file"]["dropped"] == [{"from": "now", "to": "cough"}]
    assert exact(pyagrum.loadBN("n.net"), "now", {"ever": "0"}) == [0, 0, 1]
    Path("r.json").write_text(json.dumps(found))
    assert "leaves out now -> cough" in " ".join(run("show", "r.json").out.split())


@pytest.mark.parametrize(
    "flags", [["--roots", "now,ever"], ["--forbid", "ever->now", "--tier", "ever", "--tier", "now"]]
)
def test_a_conflict_is_an_error(flags):
    content = smokers().to_csv(index=False)
    message = run("bootstrap", "--replicates", 0, "--network", "n.net", *flags, stdin=content, code=2).err
    assert "'now' is filtered according to 'ever'" in message and not Path("n.net").exists()


@pytest.mark.parametrize("constraints", [{}, {"roots": "job"}])
@pytest.mark.parametrize("threshold", [5, 18, 40])
def test_a_threshold_inside_a_bin(threshold, constraints):
    generator = np.random.default_rng(0)
    age = generator.integers(90, size=3000)
    frame = pd.DataFrame({"age": age, "job": np.where(age < threshold, "*", generator.choice(["a", "b"], 3000))})
    binned = bnprep.discretize(frame).table
    bnprep.bootstrap(binned, replicates=3, mixture="m.json", **constraints)
    shares = (binned.job == "*").groupby(binned.age, observed=True).mean()
    for network, (label, share) in itertools.product(stored_networks("m.json"), shares.items()):
        tolerance = 1e-9 if share in (0, 1) else 0.06
        assert exact(network, "job", {"age": label})[-1] == pytest.approx(share, abs=tolerance)


@pytest.mark.parametrize("constraints", [{}, {"roots": "now"}])
def test_rows_that_answered_neither_question_bias_nothing(constraints):
    frame = smokers()
    shares = frame.ever.value_counts(normalize=True).sort_index()
    frame = frame.astype(object)
    frame.loc[::2, ["now", "ever"]] = None
    bnprep.bootstrap(frame, replicates=0, mixture="m.json", **constraints)
    assert exact(next(stored_networks("m.json")), "ever", {}) == pytest.approx(shares.tolist(), abs=0.025)


def test_cells_filtered_at_random_have_no_gate():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.integers(6, size=(200, 30))).astype(str).add_prefix("v")
    frame = frame.mask(generator.random(frame.shape) < 0.3, "*")
    assert bnprep.bootstrap(frame, replicates=0, search="hc", network="n.net").report["network_file"]["gates"] == []


@pytest.mark.parametrize("gaps", [False, True])
def test_counts_give_the_probabilities_of_the_rows_that_they_stand_for(gaps):
    rows = smokers().astype(str)
    rows = rows.mask(gaps & (np.random.default_rng(1).random(rows.shape) < 0.3))
    counted = rows.value_counts(dropna=False).rename("n").reset_index()
    counted.loc[len(counted)] = ["1", "1", "0", 0]  # it would break the rule, but stands for nobody
    answers = []
    for frame, design in ((rows, {}), (counted, {"weights": "n", "weight_kind": "count"})):
        bnprep.bootstrap(frame, replicates=0, mixture="m.json", require=["cough->now", "cough->ever"], **design)
        network = next(stored_networks("m.json"))
        answers.append([*exact(network, "now", {"cough": "1"}), *exact(network, "now", {"ever": "0"})])
    assert answers[1] == pytest.approx(answers[0], abs=0.01 if gaps else 1e-12)


def test_sampling_weights_are_smoothed_at_their_effective_size():
    frame = smokers(60).assign(w=np.random.default_rng(0).lognormal(8, 1, 60))
    bnprep.bootstrap(frame, replicates=0, mixture="m.json", weights="w", roots="cough")
    rows = frame.w.groupby(frame.cough).sum() * frame.w.sum() / (frame.w**2).sum()
    assert exact(next(stored_networks("m.json")), "cough", {}) == pytest.approx(list((rows + 0.5) / (rows.sum() + 1)))


def test_a_heavy_row_with_gaps_is_not_filled_by_one_draw():
    counted = pd.DataFrame({"a": ["x", "y", None, "x", "y"], "b": list("pppqq"), "n": [300, 700, 4000, 500, 500]})
    bnprep.bootstrap(counted, replicates=20, mixture="m.json", weights="n", weight_kind="count", require="b->a")
    for network in stored_networks("m.json"):
        assert exact(network, "a", {"b": "p"}) == pytest.approx([0.3, 0.7], abs=0.05)


def gates_of(frame):
    found = bnprep.bootstrap(frame.astype(str), replicates=0, max_parents=0, network="n.net").report
    return {tuple(sorted(arc)) for arc in arcs_of({"arcs": found["network_file"]["gates"]})}


def houses(generator, rows):
    """The newer the district, the rarer an alley, until there is none. No rule says so."""
    district = generator.integers(12, size=rows)
    chance = np.array([0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0, 0, 0, 0])[district]
    alley = np.where(generator.random(rows) < chance, generator.choice(["gravel", "paved"], rows), "*")
    frame = pd.DataFrame({"district": np.array(list("abcdefghijkl"))[district], "alley": alley})
    return frame.assign(
        is_new=(district > 7) & (generator.random(rows) < 0.7), kind=generator.choice(list("pqrs"), rows)
    )


@pytest.mark.parametrize("rows", [3000, 30_000])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_the_far_end_of_a_trend_is_no_gate(rows, is_mirrored):
    frame = houses(np.random.default_rng(0), rows)
    if is_mirrored:
        frame["alley"] = np.where(frame.alley == "*", np.resize(["gravel", "paved"], rows), "*")
    assert gates_of(frame) == set()


def test_a_true_gate_is_found_beside_a_trend():
    frame = houses(np.random.default_rng(0), 6000)
    frame.loc[frame.kind == "p", "alley"] = "*"
    assert gates_of(frame) == {("alley", "kind")}


def test_a_few_answers_behind_a_gate_bring_in_no_other_gates():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.choice(list("abcd"), (3000, 6))).add_prefix("v")
    frame["shed"] = frame.v0.map({"a": "no", "b": "no", "c": "no", "d": "yes"})
    frame["size"] = np.where(frame.pop("v0") == "d", generator.choice(["small", "large"], 3000), "*")
    frame["kind"] = np.where((frame.shed == "no") & (frame.v1 == "a"), "flat", "house")  # no flat has a shed
    frame.loc[frame.index[(frame.shed == "no") & (frame.kind == "house")][:60:6], "size"] = "small"
    assert gates_of(frame) == {("shed", "size")}


def test_weak_parents_make_room_for_gates(monkeypatch):
    monkeypatch.setattr("bnprep.network.model.layout._MOST_GATED_CELLS", 3 * 3 * 4)
    generator = np.random.default_rng(0)
    gate, strong, weak = generator.integers(3, size=(3, 5000))
    answer = np.where(generator.random(5000) < 0.7, strong, weak).astype(str)
    frame = pd.DataFrame({"gate": gate, "strong": strong, "weak": weak, "x": np.where(gate, answer, "*")})
    found = bnprep.bootstrap(frame, replicates=0, roots="gate,strong,weak", network="n.net").report
    assert found["network_file"]["dropped"] == [{"from": "weak", "to": "x"}]
    assert named_arcs(pyagrum.loadBN("n.net")) == {("gate", "x"), ("strong", "x")}


def test_reversed_arcs_do_not_pile_up_in_one_table():
    generator = np.random.default_rng(0)
    ever, now = generator.integers(2, size=3000), generator.integers(3, size=3000)
    frame = pd.DataFrame({f"sign{number}": noisy_copy(now, 3, 0.6, generator) for number in range(8)})
    frame = frame.assign(ever=ever, now=np.where(ever, now.astype(str), "*"))
    constraints = {"require": "sign*->ever", "forbid": ["now->ever", "sign*->sign*"]}
    found = bnprep.bootstrap(frame, replicates=0, network="n.net", **constraints).report["network_file"]
    assert found["reversed"] and found["dropped"] and pyagrum.loadBN("n.net").cpt("now").domainSize() <= 5000


def test_a_threshold_inside_a_bin_gathers_no_crowd_of_stand_ins():
    generator = np.random.default_rng(0)
    age = generator.integers(90, size=9000)
    frame = pd.DataFrame({"age": age // 30, "job": np.where(age < 45, "*", generator.choice(["a", "b"], 9000))})
    for year in range(30, 36):
        frame[f"is_{year}"] = np.where(age == year, "yes", generator.choice(["no", "unsure"], 9000))
    gates = gates_of(frame)
    assert ("age", "job") in gates and len(gates) <= 3


def test_many_small_states_do_not_add_up_to_a_gate():
    """In a few hundred rows most districts show no alley, and so seem to settle half of the doubt."""
    chances = np.array([0.45, 0.4, 0.2, *[0.01] * 25])
    gated = 0
    for generator in map(np.random.default_rng, range(12)):
        district = generator.choice(28, 300, p=np.array([3, 3, 2, *[1] * 25]) / 33)
        alley = np.where(generator.random(300) < chances[district], generator.choice(["gravel", "paved"], 300), "*")
        gated += bool(gates_of(pd.DataFrame({"district": [f"d{one}" for one in district], "alley": alley})))
    assert gated <= 1


def test_a_rare_answer_that_falls_in_one_bin_by_luck_has_no_gate():
    frontage = np.repeat(["narrow", "middling", "wide"], [126, 113, 98])
    alley = np.where(np.arange(337) < 16, np.resize(["gravel", "paved"], 337), "*")
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(337, 70))).add_prefix("other")
    frame = frame.assign(frontage=frontage, alley=alley)
    assert gates_of(frame) == set()
    # In more rows the same shares are no luck.
    assert gates_of(pd.concat([frame] * 4)) == {("alley", "frontage")}


def test_in_a_mixture_a_parent_behind_the_same_gate_stands_for_it():
    frame = survey(RULES["or"], np.random.default_rng(0))
    options = {"replicates": 0, "require": "x->y", "roots": "g,h", "max_parents": 1}
    bnprep.bootstrap(frame, mixture="m.json", network="n.net", **options)
    compact, whole = next(stored_networks("m.json")), pyagrum.loadBN("n.net")
    assert named_arcs(whole) - named_arcs(compact) == {("g", "y"), ("h", "y")}
    for evidence in ({}, {"g": "a"}, {"g": "b", "h": "c"}, {"x": "b"}, {"x": "*", "h": "a"}):
        assert exact(compact, "y", evidence) == pytest.approx(exact(whole, "y", evidence), abs=1e-6)

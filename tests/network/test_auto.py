"""The default score finds no arc in noise, skew or survey design, and still finds those that are there."""

import numpy as np
import pandas as pd
import pytest
from support import arcs_of, collider_data, noisy_copy, report, run, skeleton_of

import bnprep


def learn(frame, replicates=0, **options):
    return bnprep.bootstrap(pd.DataFrame(frame), replicates=replicates, **options).report


NOISE = {
    "normal": lambda generator, shape: generator.normal(size=shape),
    "outliers": lambda generator, shape: generator.normal(size=shape) * np.where(generator.random(shape) < 0.01, 50, 1),
    "mostly zero": lambda generator, shape: generator.lognormal(size=shape) * (generator.random(shape) < 0.1),
    "often zero": lambda generator, shape: generator.lognormal(size=shape) * (generator.random(shape) < 0.6),
    "coins": lambda generator, shape: generator.integers(2, size=shape),
    "rare": lambda generator, shape: (generator.random(shape) < 0.02) * 1,
    "skewed beside categories": lambda generator, shape: np.hstack(
        [generator.lognormal(0, 2, shape)[:, :20], generator.integers(4, size=shape)[:, 20:]]
    ),
}


@pytest.mark.parametrize("kind", NOISE)
def test_independent_columns_get_next_to_no_arcs(kind):
    values = NOISE[kind](np.random.default_rng(0), (500, 60))
    assert len(learn(values, 20, restarts=2)["network"]["arcs"]) <= 2


def linear_network(rows=1000):
    generator, frame = np.random.default_rng(0), {}
    for name, parents in {"a": "", "b": "", "c": "ab", "d": "c", "e": "cd", "f": ""}.items():
        frame[name] = sum(0.7 * frame[parent] for parent in parents) + generator.normal(size=rows)
    return pd.DataFrame(frame)


def test_any_increasing_transform_gives_the_same_network():
    frame = linear_network().assign(group=lambda own: own.d + own.f > 0)
    plain, skewed = (
        bnprep.bootstrap(one, replicates=10).table for one in (frame, frame.assign(a=np.exp(3 * frame.a), c=frame.c**3))
    )
    pd.testing.assert_frame_equal(plain, skewed)
    assert skeleton_of(learn(np.exp(linear_network()))["reference"]) == set(
        map(frozenset, ["ac", "bc", "cd", "ce", "de"])
    )


def test_a_dependence_between_spiked_columns_is_found():
    frame = linear_network(2000)[["c", "d", "f"]].clip(lower=1)
    assert skeleton_of(learn(frame)["reference"]) == {frozenset("cd")}


def test_weak_parents_are_found_where_their_full_table_would_cost_too_much():
    generator = np.random.default_rng(0)
    causes = generator.integers([3, 3, 3, 3, 2], size=(3000, 5))
    effect = np.digitize((causes - 1) @ [0.9, 0.9, 0.3, 0.3, 0.5] + generator.logistic(size=3000), [-1, 0, 1])
    found = learn(pd.DataFrame(causes, columns=list("abcde")).assign(y=effect), roots="a,b,c,d,e")
    assert arcs_of(found["reference"]) == {(cause, "y") for cause in "abcde"}


def test_a_combination_of_parents_that_no_row_has_follows_their_separate_effects():
    generator = np.random.default_rng(0)
    a, b = generator.integers(2, size=(2, 4000))
    frame = pd.DataFrame({"a": a, "b": b, "y": (2 * (a + b - 1) + generator.logistic(size=4000) > 0) * 1})
    learn(frame[a + b < 2], mixture="m.json", require="a,b->y")
    found = bnprep.query("m.json", "y", given={"a": 1, "b": 1}).table
    assert found.reference[1] == pytest.approx(1 / (1 + np.exp(-2)), abs=0.04)


def patients():
    generator = np.random.default_rng(0)
    age, bmi, pulse = generator.normal(size=(3, 3000))
    return {"age": age, "bmi": np.exp(bmi), "pulse": pulse, "diabetes": age + bmi + generator.logistic(size=3000) > 2}


def test_measurements_can_be_the_parents_of_a_category():
    found = learn(patients(), tier=["age,bmi,pulse", "diabetes"])
    assert arcs_of(found["reference"]) == {("age", "diabetes"), ("bmi", "diabetes")} and not found["warnings"]
    assert ("pulse", "diabetes") in arcs_of(learn(patients(), require="pulse->diabetes")["reference"])


def test_a_pair_that_the_score_cannot_join_is_named():
    (warning,) = learn(patients(), tier=["age", "diabetes"], score="bic")["warnings"]
    assert "age -> diabetes" in warning and "bmi" not in warning
    assert not learn(patients(), tier=["age", "diabetes"], forbid="age->diabetes", score="bic")["warnings"]


def coins(rows, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).integers(2, size=(rows, 10)), columns=list("abcdefghij"))


def test_sampling_weights_count_at_their_effective_size_whatever_their_scale():
    weights = np.random.default_rng(1).lognormal(0, 1, 1500)
    frame = coins(1500).assign(k=lambda own: noisy_copy(own.a, 2, 0.4, np.random.default_rng(2)))
    for scale in (1e-6, 1, 5000):
        found = learn(frame.assign(w=weights * scale), 20, weights="w")
        assert skeleton_of(found["network"]) == {frozenset("ak")} and found["design"]["weight_kind"] == "survey"
        assert found["effective_rows"] == pytest.approx(weights.sum() ** 2 / (weights**2).sum(), abs=0.1)


def test_large_whole_weights_are_refused_until_their_kind_is_stated():
    text = coins(500).assign(w=np.random.default_rng(1).integers(1000, 9000, 500)).to_csv(index=False)
    assert "--weight-kind" in run("bootstrap", "--weights", "w", stdin=text, code=2).err
    run("bootstrap", "--weights", "w", "--weight-kind", "survey", "--replicates", 10, "--report", "r.json", stdin=text)
    assert not report("r.json")["network"]["arcs"]


def test_the_counts_of_a_contingency_table_stay_counts():
    rows = collider_data(5000)
    counted = learn(rows.value_counts().rename("w").reset_index(), weights="w")
    assert counted["effective_rows"] == 5000
    assert counted["reference"]["score"] == pytest.approx(learn(rows)["reference"]["score"])


def births():
    generator = np.random.default_rng(0)
    mothers = np.repeat(np.arange(300), generator.integers(1, 12, 300))
    frame = coins(300).iloc[mothers].reset_index(drop=True)
    smoked = generator.integers(2, size=len(frame))
    return frame.assign(mother=mothers + 1000, smoked=smoked, small=noisy_copy(smoked, 2, 0.85, generator))


def test_repeated_rows_are_no_new_evidence_but_what_varies_within_clusters_is():
    assert len(learn(births(), exclude="mother")["reference"]["arcs"]) > 5
    found = learn(births(), 40, cluster="mother")
    assert skeleton_of(found["network"]) == {frozenset(("smoked", "small"))}
    assert 150 < found["effective_rows"] < 300 and found["design"]["clusters"] == 300


def test_a_repeating_identifier_is_the_cluster_unless_the_user_says_none():
    frame = births().rename(columns={"mother": "mother_id"})
    found = learn(frame)
    assert found["design"]["cluster"] == "mother_id" and "300 clusters" in found["warnings"][0]
    assert learn(frame, cluster="")["design"]["cluster"] is None


def test_clusters_are_resampled_whole():
    frame = births()
    drawn = bnprep.bootstrap(frame, emit="resamples", replicates=1, cluster="mother").table
    times = drawn.mother.value_counts() / frame.mother.value_counts()
    assert (times.dropna() % 1 == 0).all() and times.sum() == 300 and times.isna().any()


@pytest.mark.parametrize("search", ["order", "hc", "tabu"])
def test_an_arc_that_is_required_both_ways_is_an_edge_in_either_direction(search):
    both = pd.DataFrame({"from": list("eacd"), "to": list("aedc")})
    found = learn(collider_data(), 5, whitelist=both, search=search)
    for network in (found["reference"], found["network"]):
        assert {frozenset((arc["from"], arc["to"])) for arc in network["arcs"] if arc.get("required")} == {
            frozenset("ae"),
            frozenset("cd"),
        }
        assert -1e4 < network["score"] < 0
    with pytest.raises(bnprep.UsageError, match="neither direction"):
        learn(collider_data(), whitelist=both, roots="a,e")


def test_an_exact_copy_does_not_split_its_originals_arcs():
    found = learn(collider_data().assign(twin=lambda own: own.c.map({0: "x", 1: "z", 2: "y"})), 20)
    assert found["copies"] == {"twin": "c"}
    assert skeleton_of(found["network"]) == set(map(frozenset, ["ac", "bc", "cd", ("c", "twin")]))


def test_the_consensus_invents_no_collider_in_a_chain():
    generator = np.random.default_rng(0)
    chain = {"v00": generator.integers(3, size=400)}
    for link in range(1, 20):
        chain[f"v{link:02}"] = noisy_copy(chain[f"v{link - 1:02}"], 3, 0.4, generator)
    network = learn(chain, 30)["network"]
    assert len(network["arcs"]) == 19 and not network["several_parents"]


def test_a_chosen_threshold_keeps_every_pair_above_it():
    found = learn(collider_data(60), 40, threshold=0.02)
    above = {frozenset((arc["from"], arc["to"])) for arc in found["strengths"] if arc["strength"] > 0.02}
    assert skeleton_of(found["network"]) == above > skeleton_of(found["reference"])


def test_iss_sets_the_imaginary_rows_of_bdeu():
    from scipy.special import gammaln

    frame = coins(200)[["a", "b"]]
    counts = np.array([frame[name].value_counts() for name in frame])
    expected = (gammaln(counts + 2.5) - gammaln(2.5)).sum() - 2 * (gammaln(205) - gammaln(5))
    assert learn(frame, score="bde", iss=5, max_parents=0)["reference"]["score"] == pytest.approx(expected)


def test_many_categories_get_their_arcs_or_a_refusal():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.integers(200, size=(2000, 430)))
    frame[1] = noisy_copy(frame[0], 200, 0.02, generator)
    assert skeleton_of(learn(frame.iloc[:, :6], categorical="*", search="hc")["reference"]) == {frozenset("01")}
    with pytest.raises(bnprep.DataError, match="categories in all"):
        learn(frame, categorical="*")

"""Network files and mixtures, with pyAgrum as the judge."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest
from agrum import exact, stored_networks
from support import arcs_of, awkward_data, collider_data, noisy_copy, run

import bnprep


@pytest.mark.parametrize("extension", ["net", "bif", "xmlbif"])
def test_pyagrum_opens_the_file_and_agrees(extension):
    frame, path = awkward_data(), f"n.{extension}"
    found = bnprep.bootstrap(frame, replicates=0, network=path, mixture="m.json").report
    Path(path).rename(path := path.replace("xmlbif", "bifxml"))
    network, names, labels = (
        pyagrum.loadBN(path),
        *(found["network_file"][key] for key in ("names", "labels")),
    )
    assert len(set(names.values())) == frame.shape[1]
    arcs = {(network.variable(a).name(), network.variable(b).name()) for a, b in network.arcs()}
    assert arcs == {(names[source], names[target]) for source, target in arcs_of(found["network"])} != set()
    given = frame.columns[2]
    for name in frame.columns.drop(given):
        assert list(network.variable(names[name]).labels()) == list(labels[name].values())
        ours = bnprep.query("m.json", [name], given={given: frame[given][0]}).table.reference
        theirs = exact(network, names[name], {names[given]: labels[given][frame[given][0]]})
        assert ours.tolist() == pytest.approx(theirs, abs=1e-6)


def test_names_and_labels_stay_recognisable():
    frame = collider_data()[["a", "b"]].set_axis(["пол", "lymph_node"], axis=1)
    frame = frame.assign(пол=np.where(frame["пол"], "≤5", "<=50"), lymph_node=np.where(frame.lymph_node, "*", "**"))
    for extension, stars in ("net", ["*", "**"]), ("bif", ["stars_1", "stars_2"]):
        spelled = bnprep.bootstrap(frame, replicates=0, network=f"n.{extension}").report["network_file"]
        assert spelled["names"] == {"пол": "pol", "lymph_node": "lymph_node_"}
        assert spelled["labels"]["пол"] == {"≤5": "le_5", "<=50": "le_50"}
        assert list(spelled["labels"]["lymph_node"].values()) == stars


def test_dot_keeps_names_as_text():
    frame = collider_data().rename(columns={"a": 'say "x"\\', "b": "<b>"}).assign(d=lambda data: data.d / 3)
    bnprep.bootstrap(frame, replicates=0, network="n.dot")
    text = Path("n.dot").read_text()
    assert '[label="say \\"x\\"\\\\"]' in text and '"lt_bgt_" -> "c"' in text


def test_under_bic_tables_are_smoothed_counts():
    frame = collider_data(300)
    bnprep.bootstrap(
        frame, replicates=0, score="bic", mixture="m.json", require=["a,b->c"], roots="a,b", forbid="d,e->c"
    )
    counts = frame.query("a == 1 and b == 0").c.value_counts().sort_index()
    found = bnprep.query("m.json", "c", given=["a=1", "b=0"]).table
    assert found.reference.tolist() == pytest.approx(((counts + 1 / 3) / (counts.sum() + 1)).tolist())


@pytest.mark.parametrize("evidence", [{}, {"d": "2"}, {"d": "0", "b": "1", "e": "1"}, {"a": "1"}])
def test_posteriors_against_pyagrum(evidence):
    bnprep.bootstrap(collider_data(200), replicates=30, mixture="m.json", coefficient=0.3)
    reference, *members = (exact(network, "a", evidence) for network in stored_networks("m.json"))
    found = bnprep.query("m.json", "a", given=evidence, quantiles=(0.1, 0.9)).table
    assert found.reference.tolist() == pytest.approx(reference, abs=1e-9)
    assert found["mean"].tolist() == pytest.approx(np.mean(members, 0), abs=1e-9)
    band = np.quantile(members, [0.1, 0.9], axis=0, method="hazen")
    assert pytest.approx(band, abs=1e-9) == found[["lower", "upper"]].to_numpy().T


def test_the_band_covers_the_truth():
    covered = []
    for seed in range(60):
        bnprep.bootstrap(collider_data(500, seed), replicates=100, mixture="m.json", search="hc", restarts=0)
        row = bnprep.query("m.json", "d", given="c=1").table.iloc[1]
        covered.append(row.lower <= 0.8 <= row.upper)
    assert 0.88 <= np.mean(covered) < 1


def test_several_mixtures_are_combined_by_weight():
    for name, seed in (("one", 1), ("two", 2)):
        bnprep.bootstrap(collider_data(200, seed).iloc[:, :: 3 - 2 * seed], replicates=5 * seed, mixture=name)
    one, two = (bnprep.query(name, "d", given="a=1").table[["reference", "mean"]] for name in ("one", "two"))
    both = bnprep.query(["one", "two"], "d", given="a=1", weights=[3, 1]).table[["reference", "mean"]]
    assert both.to_numpy() == pytest.approx((0.75 * one + 0.25 * two).to_numpy())
    bnprep.bootstrap(collider_data(200).drop(columns="e"), replicates=0, mixture="fewer")
    assert "'e'" in run("query", "one", "fewer", "--target", "d", code=1).err


@pytest.fixture
def hotel():
    generator = np.random.default_rng(0)
    age, has_pool = generator.integers(20, 80, 900), generator.random(900) < 0.6
    rating = noisy_copy((age > 50).astype(int), 2, 0.3, generator).astype(str)
    frame = pd.DataFrame(
        {"age": age, "pool": np.where(has_pool, "yes", "no"), "rating": np.where(has_pool, rating, "*")}
    )
    bnprep.bootstrap(bnprep.discretize(frame, cuts={"age": [50]}).table, replicates=5, mixture="m.json", roots="age")


def test_a_number_falls_into_its_bin(hotel):
    low, edge, high = (bnprep.query("m.json", "rating", given={"age": age}) for age in ("[20,50]", 50, 50.5))
    assert low.table.equals(edge.table) and high.report["evidence"] == {"age": "(50,79]"}


def test_a_gate_that_descends_from_its_variable_still_counts():
    frame = collider_data().astype(str).assign(a=lambda data: data.a.where(data.e == "1", "*"))
    bnprep.bootstrap(frame, replicates=0, require=["a->c", "c->e"], forbid="e->c,d", mixture="m.json", search="hc")
    assert bnprep.query("m.json", "a", given="e=1").table.reference.iloc[-1] < 0.01


def test_a_gate_decides_whether_a_variable_applies(hotel):
    chances = [bnprep.query("m.json", "rating", given={"pool": state}).table.iloc[-1] for state in ("yes", "no")]
    assert [(row.state, row.reference) for row in chances] == [("*", 0), ("*", 1)]
    assert [row["mean"] for row in chances] == pytest.approx([0, 1], abs=0.005)


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--target", "ratign"], 2, "Did you mean 'rating'"),
        (["--target", "age", "--given", "pool=maybe"], 2, "'no', 'yes'"),
        (["--target", "age", "--given", "pool=no", "--given", "rating=1"], 1, "impossible"),
        (["--target", "age", "--given", "pool=no", "--given", "pool=yes"], 1, "impossible"),
        (["--target", "age", "--weights", "1,2"], 2, "--weights"),
    ],
)
def test_bad_query(hotel, flags, code, words):
    assert words in run("query", "m.json", *flags, code=code).err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "newer"),
        ({"format": "x"}, "not a mixture"),
        ({"reference": {"parents": [], "tables": []}}, "damaged"),
    ],
)
def test_unusable_mixture(hotel, change, words):
    Path("m.json").write_text(json.dumps(json.loads(Path("m.json").read_text()) | change))
    assert words in run("query", "m.json", "--target", "age", code=1).err


def test_an_intractable_query_is_refused():
    pairs = [[first, second] for first in range(17) for second in range(first)]
    variables = [{"name": f"v{node}", "states": list("abcd" if node < 17 else "ab")} for node in range(17 + len(pairs))]
    reference = {"parents": [[]] * 17 + pairs, "tables": [[0.25] * 4] * 17 + [[0.5] * 32] * len(pairs)}
    document = {
        "format": "bnprep-mixture",
        "version": 1,
        "variables": variables,
        "reference": reference,
        "replicates": [],
    }
    Path("m.json").write_text(json.dumps(document))
    with pytest.raises(bnprep.DataError, match="intractable"):
        bnprep.query("m.json", "v0", given={variable["name"]: "a" for variable in variables[17:]})


@pytest.mark.parametrize("flags", [["--mixture", "m.json"], ["--network", "n.bif"], ["--score", "bde"]])
def test_continuous_data_must_be_discretized_first(flags):
    content = (collider_data() + np.random.default_rng(0).random((1500, 5))).to_csv(index=False)
    assert "discretize first" in run("bootstrap", "--replicates", 100_000, *flags, stdin=content, code=1).err


@pytest.mark.parametrize("arc", ["p->q", "q->p"])
def test_gaps_that_depend_on_another_column_bias_nothing(arc):
    generator = np.random.default_rng(0)
    q = generator.integers(2, size=3000)
    frame = pd.DataFrame({"q": q, "p": noisy_copy(q, 2, 0.2, generator)})
    shares = [1 - frame.p.mean(), frame.p.mean(), 1 - q.mean(), q.mean()]
    frame["p"] = frame.p.mask((q == 1) & (generator.random(3000) < 0.6))
    bnprep.bootstrap(frame, replicates=20, require=arc, mixture="m.json")
    found = bnprep.query("m.json", "p,q").table
    assert found.reference.tolist() + found["mean"].tolist() == pytest.approx(shares * 2, abs=0.015)

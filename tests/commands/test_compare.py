"""compare names real changes between networks, and lets resampling noise pass."""

import json
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, collider_data, noisy_copy, report, run, shell

import bnprep

STORED = ROOT / "tests/released/0.1.0"


def arcs(text):
    return [tuple(pair) for pair in text.split()]


def strengths(**pairs):
    """As bootstrap writes them, from a strength and a direction for each pair."""
    rows = [
        (*ends, strength, share)
        for pair, (strength, direction) in pairs.items()
        for ends, share in ((pair, direction), (pair[::-1], 1 - direction))
    ]
    return pd.DataFrame(rows, columns=["from", "to", "strength", "direction"])


def changes(before, after):
    table = bnprep.compare(before, after).table
    return dict(zip(table["from"] + table["to"], table.change))


@pytest.fixture(scope="module")
def learned():
    return [bnprep.bootstrap(collider_data(400, seed), replicates=100, score="bic") for seed in range(6)]


def test_lists_of_known_arcs():
    Path("before.csv").write_text("from,to\na,c\nb,c\nc,d\nx,y\n")
    result = run("compare", "before.csv", "-", "--report", "r.json", stdin="From;To\nA;c\nc;b\nc;d\nd;NA\nd;e\n")
    assert result.out.splitlines() == [
        "from,to,before,after,change",
        *("d,NA,0,1,gained", "d,e,0,1,gained", "x,y,1,0,lost", "c,b,1,1,reversed", "A,c,1,1,same", "c,d,1,1,same"),
    ]
    found = report("r.json")
    assert (found["distance"], found["precision"], found["recall"]) == (6, 3 / 5, 3 / 4)
    screen = " ".join(run("show", "r.json").out.split())
    assert "2 gained, 1 lost, 1 reversed" in screen and "differ in 6 pairs" in screen
    run("show", "r.json", "-o", "page.html")
    assert "<svg" in Path("page.html").read_text()


def test_equivalent_networks_are_the_same():
    for other in ("ba cb", "ba bc", "ab ba bc cb", "ab ab bc"):
        table, found = bnprep.compare(arcs("ab bc"), arcs(other), strict=True)
        assert set(table.change) == {"same"} and (found["distance"], found["precision"], found["recall"]) == (0, 1, 1)


def test_the_distance_is_zero_just_when_the_skeletons_and_colliders_agree():
    def signature(dag):
        skeleton = {frozenset(arc) for arc in dag}
        meeting = ((a, b, c) for (a, c), (b, d) in combinations(sorted(dag), 2) if c == d)
        return skeleton, {(a, b, c) for a, b, c in meeting if frozenset((a, b)) not in skeleton}

    generator, outcomes = np.random.default_rng(0), set()
    for _ in range(100):
        pairs = [pair for pair in combinations("abcde", 2) if generator.random() < 0.5]
        orders = ("".join(generator.permutation(list("abcde"))) for _ in range(2))
        first, second = ([tuple(sorted(pair, key=order.index)) for pair in pairs] for order in orders)
        outcomes.add((bnprep.compare(first, second).report["distance"] == 0, signature(first) == signature(second)))
    assert outcomes == {(True, True), (False, False)}


def test_only_differences_beyond_noise_are_changes():
    before = strengths(ab=(1, 0.5), cd=(0.02, 0.5), ef=(0.7, 0.5), gh=(0.45, 0.5), ij=(1, 1), kj=(1, 1), mn=(0.6, 0.5))
    after = strengths(cd=(1, 0.5), ef=(0.3, 0.5), gh=(0.9, 0.5), ij=(1, 0), il=(1, 0), kj=(1, 0.5), mn=(1, 0.5))
    found = changes(before, after)
    assert (found["ab"], found["cd"], found["ji"]) == ("lost", "gained", "reversed")
    assert (found["ef"], found["gh"], found.get("kj") or found["jk"], found["mn"]) == (*["unsure"] * 3, "same")


def test_more_doubtful_pairs_need_more_evidence():
    doubtful = dict.fromkeys(map("".join, combinations("cdefghijkl", 2)), (0.5, 0.5))
    for others, expected in (({}, "lost"), (doubtful, "unsure")):
        assert changes(strengths(ab=(0.98, 0.9), **others), strengths(ab=(0.03, 0.9), **others))["ab"] == expected


def test_near_even_directions_invent_no_collider():
    assert bnprep.compare(arcs("ab bc"), strengths(ab=(1, 0.53), cb=(1, 0.52))).report["distance"] == 0


def test_a_result_is_scored_against_known_arcs():
    result = strengths(ac=(1, 1), bc=(1, 1), cd=(0.01, 0.5), de=(0.3, 0.5), ae=(0.7, 0.5), fg=(0.99, 0.5))
    expected = {"fg": "gained", "cd": "lost", "de": "unsure", "ae": "unsure", "ac": "same", "bc": "same"}
    assert changes(arcs("ac bc cd de"), result) == expected


def test_samples_of_one_network_pass_and_a_new_cause_fails(learned):
    for first, second in combinations(learned, 2):
        bnprep.compare(first.table, second.table, strict=True)
    data = collider_data(400, 9)
    changed = bnprep.bootstrap(
        data.assign(e=noisy_copy(data.d, 3, 0.3, np.random.default_rng(0))), replicates=100, score="bic"
    )
    assert sum(changes(before, changed)["de"] == "gained" for before in learned) >= len(learned) - 1
    with pytest.raises(bnprep.DataError, match="gained 'd' -> 'e'"):
        bnprep.compare(learned[1].report, changed.table, strict=True)


def test_a_table_its_report_and_the_truth_agree(learned):
    table, own = learned[0]
    for before in (table, own, arcs("ac bc cd"), bnprep.priors(table).table, bnprep.priors(table).report):
        found = bnprep.compare(before, table).report
        assert found["distance"] == 0 and {arc["change"] for arc in found["arcs"]} == {"same"}
    assert bnprep.compare(table, own).report["after"]["replicates"] == 100


def test_the_two_directions_of_a_prior_add_up_without_rounding_error():
    priors = "from,to,prob\na,b,0.57\nb,a,0.36\nc,d,0.666666666666\nd,c,0.333333333333\n"
    Path("known.csv").write_text("from,to\na,b\nc,d\n")
    assert run("compare", "known.csv", "-", stdin=priors).columns["after"] == ["0.93", "1"]


def test_a_pipe_a_folder_and_a_report_on_stdin(learned):
    Path("results/reports").mkdir(parents=True)
    Path("results/reports/bootstrap.json").write_text(json.dumps(learned[0].report))
    learned[1].table.to_parquet("arcs.parquet")
    done = shell(
        """cat results/reports/bootstrap.json | bnprep compare - arcs.parquet --strict
        bnprep compare results <(printf 'from,to\\na,c\\nb,c\\n') --strict -o out.csv"""
    )
    assert done.returncode == 1 and done.stdout.count("same") == 3 and not Path("out.csv").exists()
    assert "1 arc changed: lost 'c' -> 'd'" in done.stderr
    failed = shell("bnprep bootstrap absent.csv | bnprep compare results -")
    assert failed.returncode == 1 and len(failed.stderr.splitlines()) == 1 and "absent.csv" in failed.stderr
    assert "is an input" in run("compare", "results", "arcs.parquet", "-o", "arcs.parquet", code=2).err


def test_released_files_compare_with_the_warnings_that_they_need():
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    for name in ("arcs.csv", "priors.json", "converted.json"):
        assert bnprep.compare("bootstrap.json", name, strict=True).report["recall"] > 0
    assert "more --replicates" in bnprep.compare("bootstrap.json", "priors.json").report["warnings"][0]
    assert "without replicates" in bnprep.compare("reference.json", "arcs.csv").report["warnings"][0]


def test_doubts_are_voiced(learned):
    def warned(before, after):
        return " ".join(bnprep.compare(before, after).report["warnings"])

    assert "has a cycle" in warned(arcs("ab bc ca"), arcs("ab bc"))
    assert "'z', which AFTER does not name" in warned(arcs("ac cz"), learned[0].report)
    assert "more rows reveal" in warned(learned[0].report | {"effective_rows": 4000}, learned[1].report)
    assert not warned(learned[0].report, learned[1].report)


def test_no_arcs():
    table, found = bnprep.compare([], strengths(ab=(0.1, 0.5)))
    assert list(table.columns) == ["from", "to", "before", "after", "change"] and table.empty
    assert (found["distance"], found["precision"], found["recall"]) == (0, None, None)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("source,target\na,b\n", "the columns from, to"),
        ("from,to\na,c\nb,b\n", "line 3: an arc needs two different names"),
        ("from,to\na,\n", "line 2: an arc needs two"),
        ("from,to,strength\na,b,7\n", "from 0 to 1"),
        ("from,to,before,after,change\na,b,0,1,gained\n", "that compare wrote"),
        ("from,to\np,q\n", "no variable in common"),
        ("from,to\n" + "".join(f"a,n{number}\n" for number in range(1000)), "the limit is 1,000"),
        ('{"schema": 1', "not JSON"),
        ((STORED / "dedup.json").read_text(), "no network in it"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_input(learned, content, words):
    Path("bad").write_text(content)
    with pytest.raises(bnprep.DataError, match=words):
        bnprep.compare("bad", learned[0].report)


def test_bad_usage():
    assert "only one" in run("compare", "-", "-", code=2).err
    with pytest.raises(bnprep.UsageError, match="pairs"):
        bnprep.compare(3, [])


def test_a_run_is_the_same_as_its_own_table():
    """The consensus may skip a frequent pair, which the table cannot know."""
    strengths, learned = bnprep.bootstrap(collider_data(), replicates=20)
    learned["network"]["arcs"].pop()
    table, found = bnprep.compare(strengths, learned)
    assert found["distance"] == 0 and set(table.change) == {"same"}

import io
import os
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from support import GUEST_RULES, SAMPLES, run
from threadpoolctl import threadpool_info, threadpool_limits

import bnprep
from bnprep.commands.runner import Run


@pytest.fixture
def guests():
    return pd.read_csv(SAMPLES / "guests.csv", dtype={"pool_rating": "Int64"}).set_index("guest_id")[::-1]


def test_the_same_result_as_the_commands(guests):
    before = guests.copy(deep=True)
    marked, first = bnprep.filter_values(guests, missing=GUEST_RULES[1], filtered=GUEST_RULES[3])
    kept, second = bnprep.dedup(marked)
    binned, third = bnprep.discretize(kept, method="hartemink")
    piped = run("filter-values", *GUEST_RULES, stdin=guests.to_csv()).data
    piped = run("discretize", "--method", "hartemink", stdin=run("dedup", stdin=piped).data).out
    assert binned.to_csv() == piped
    assert binned.pool_hours.cat.ordered and binned.pool_hours.cat.categories[-1] == "*"
    assert (binned.pool_rating == "*").equals(guests.has_pool == "no") and binned.pool_rating.isna().any()
    pd.testing.assert_frame_equal(bnprep.apply(guests, [first, second, third]).table, binned)
    outcomes = [bnprep.dedup(marked), bnprep.discretize(kept, method="hartemink")]
    pd.testing.assert_frame_equal(bnprep.apply(marked, outcomes).table, binned)
    pd.testing.assert_frame_equal(guests, before)
    arcs = pd.read_csv(io.StringIO(run("bootstrap", "--replicates", 10, stdin=piped).out))
    pd.testing.assert_frame_equal(bnprep.bootstrap(binned, replicates=10).table, arcs)


def test_index_labels_and_untouched_columns_survive():
    frame = pd.DataFrame(
        {
            0: [1, 2, -1, 4],
            "when": pd.date_range("2024-01-01", periods=4, tz="UTC"),
            "objects": [{1}, None, "a", 2.5],
            "kind": pd.Categorical([3, 1, 3, 1]),
            "flag": [True, False, True, True],
        },
        pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2), ("b", 3)]),
    ).rename_axis(columns="question")
    marked = bnprep.filter_values(frame, missing="0: -1", filtered="flag: False").table
    assert marked[0].dtype == "Int64" and marked.flag__filtered.tolist() == [False, True, False, False]
    dropped = bnprep.filter_values(frame, missing="0: -1", on_missing="drop", exclude="objects").table
    pd.testing.assert_frame_equal(dropped, frame.iloc[[0, 1, 3]])


def test_the_result_shares_nothing_with_the_input():
    frame = pd.DataFrame({"a": np.arange(5.0), "b": [1.0, 9, 2, 8, 3]})
    result = bnprep.filter_values(frame, missing="b: 9").table
    result.iloc[0] = 99
    assert frame.iloc[0].tolist() == [0, 1]


def test_keyword_order_is_rule_order():
    frame, rules = pd.DataFrame({"a": [9], "b": ["x"]}), {"missing": "a: 9", "filtered": "b: if a is missing"}
    assert bnprep.filter_values(frame, **rules).table.b[0] == "*"
    assert bnprep.filter_values(frame, **dict(reversed(rules.items()))).table.b[0] == "x"


def test_warnings_and_errors(guests):
    with pytest.warns(bnprep.BnprepWarning, match="matches nothing"):
        bnprep.filter_values(guests, missing="age: 12345")
    with pytest.raises(bnprep.UsageError, match="pearson"):
        bnprep.dedup(guests, method="kendall")
    with pytest.raises(bnprep.UsageError, match="true or false"):
        bnprep.filter_values(guests, indicators="no")
    with pytest.raises(bnprep.UsageError, match="a path or a list"):
        bnprep.filter_values(guests, rules=3)
    with pytest.raises(TypeError, match="treshold"):
        bnprep.dedup(guests, treshold=0.5)


def test_blas_has_one_thread_during_a_call_and_its_own_number_after(guests, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    during, execute = [], Run.execute
    monkeypatch.setattr(Run, "execute", lambda *arguments: during.append(threads()) or execute(*arguments))
    with threadpool_limits(2):
        bnprep.dedup(guests)
        assert (during, threads()) == ([{1}], {2})


def test_a_page_leaves_the_users_matplotlib_alone(guests):
    environment = dict(os.environ)
    bnprep.run(guests, "plain", replicates=2, columns="age,income")
    with matplotlib.rc_context({"font.size": 30}):
        settings = matplotlib.rcParams.copy()
        bnprep.run(guests, "styled", replicates=2, columns="age,income")
        assert dict.items(matplotlib.rcParams) == dict.items(settings)
    assert dict(os.environ) == environment
    assert Path("styled/report.html").read_bytes() == Path("plain/report.html").read_bytes()

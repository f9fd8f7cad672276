"""apply tells a wave that has changed from one that differs by chance."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from support import ROOT, report, run

import bnprep
from bnprep.stats.shares import Part, log_p_value
from bnprep.stats.tails import upper_tail

STORED = ROOT / "tests/released/0.1.0"


def wave(rows, seed, cluster_size=1):
    generator = np.random.default_rng(seed)

    def trait(values):
        return np.repeat(values, cluster_size)[:rows]

    has_pool = trait(generator.random(rows)) < 0.6
    frame = pd.DataFrame(
        {
            "age": trait(np.rint(19 + 60 * generator.beta(2, 3, rows))),
            "income": trait(np.where(generator.random(rows) < 0.1, np.nan, generator.lognormal(10, 1, rows).round())),
            "height": generator.normal(170, 9, rows).round(1),
            "hours": np.where(has_pool, generator.exponential(2, rows).round(2).astype(str), "*"),
            "region": trait(generator.choice(["north", "south", "west"], rows, p=[0.4, 0.35, 0.25])),
        }
    )
    return frame.assign(mother_id=trait(np.arange(rows))) if cluster_size > 1 else frame


def fit(frame, **options):
    return bnprep.discretize(frame, **options).report


def shifts(frame, reports, **options):
    return [(one["column"], one["kind"]) for one in bnprep.apply(frame, reports, **options).report["shifts"]]


@pytest.fixture(scope="module")
def fitted():
    return fit(wave(1000, 0))


def test_the_test_of_shares_is_fishers():
    generator = np.random.default_rng(0)
    for size in (5, 40, 3000) * 20:
        a, b, c, d = (generator.integers(1, size, 4) - [1, 0, 1, 0]).tolist()
        tail = min(fisher_exact([[a, b], [c, d]], side).pvalue for side in ("less", "greater"))
        assert math.exp(log_p_value(Part(a, a + b), Part(c, c + d))) == pytest.approx(min(1, 2 * tail), rel=1e-6)


def test_the_chance_of_a_far_value_is_honest_for_a_heavy_tail():
    generator, log_ps = np.random.default_rng(0), []
    for _ in range(1000):
        tail, largest = upper_tail(np.sort(generator.pareto(1.5, 100))), generator.pareto(1.5, 500).max()
        log_ps.append(tail.log_p_value(largest, 1, 500 / 101) if largest > tail.end else 0)
    assert 0.002 < np.mean(np.array(log_ps) < math.log(0.05)) < 0.06


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda new: new.assign(height=np.nan), [("height", "missing")]),
        (lambda new: new.assign(height=170), [("height", "constant")]),
        (lambda new: new.assign(region="west"), [("region", "constant")]),
        (lambda new: new.replace({"region": {"west": "south"}}), [("region", "category")]),
        (lambda new: new.assign(height=new.height + 5), [("height", "distribution")]),
        (lambda new: new.assign(height=170 + (new.height - 170) / 2), [("height", "distribution")]),
        (lambda new: new.assign(height=new.height.mask(new.index < 120, 171)), [("height", "distribution")]),
        (lambda new: new.assign(hours=new.hours.mask(new.index < 300, "*")), [("hours", "filtered")]),
        (lambda new: new.replace({"hours": {"*": None}}), [("hours", "filtered"), ("hours", "missing")]),
        (lambda new: new.assign(age=new.age.mask(new.index < 3, 999)), [("age", "far")]),
        (lambda new: new.assign(age=new.age.mask(new.index < 1, 999)), [("age", "far")]),
        (lambda new: new.assign(age=new.age.mask(new.index < 100, 999)), [("age", "far")]),
        (lambda new: new.assign(age=new.age.mask(new.index < 2, np.inf)), [("age", "far")]),
        (lambda new: new.assign(income=new.income.mask(new.index < 3, -1)), [("income", "far")]),
        (lambda new: new.assign(hours=new.hours.mask(new.index < 3, "-9")), [("hours", "far")]),
        (lambda new: new.drop(columns="region"), [("region", "absent")]),
    ],
)
def test_each_fault_is_named_and_nothing_else(fitted, spoil, expected):
    assert sorted(shifts(spoil(wave(800, 1)), fitted)) == expected


def test_a_ruined_wave_fails_and_its_shifts_come_worst_first(fitted):
    Path("fit.json").write_text(json.dumps(fitted))
    new = wave(800, 1).assign(height=np.nan, age=40).replace({"region": {"west": "south"}}).to_csv(index=False)
    warned = run("apply", "-r", "fit.json", "--report", "r.json", stdin=new).err.splitlines()
    assert [line.split("'")[1] for line in warned] == ["height", "age", "region"]
    assert [shift["column"] for shift in report("r.json")["shifts"]] == ["height", "age", "region"]
    assert "always 40" in warned[1] and "lost the category 'west'" in warned[2]
    message = run("apply", "-r", "fit.json", "--strict", "-o", "out.csv", stdin=new, code=1).err
    assert all(f"'{name}'" in message for name in ("height", "age", "region")) and not Path("out.csv").exists()
    assert "height missing 0% 100%" in " ".join(run("show", "r.json").out.split())


def test_values_just_past_the_range_are_counted_but_pass(fitted):
    found = bnprep.apply(wave(20_000, 1), fitted, strict=True).report
    assert found["out_of_range"] > 50 and not found["warnings"]


def test_a_change_too_small_to_matter_passes_however_sure():
    big, new = fit(wave(40_000, 0)), wave(40_000, 1)
    assert not shifts(new.assign(height=new.height + 0.9), big)


@pytest.mark.parametrize(("fitted_rows", "cluster_size"), [(40, 1), (600, 1), (600, 12)])
def test_sound_waves_pass(fitted_rows, cluster_size):
    failures = 0
    for seed in range(20):
        reports = fit(wave(fitted_rows, seed, cluster_size))
        failures += sum(bool(shifts(wave(rows, [seed, rows], cluster_size), reports)) for rows in (1, 36, 2400))
    assert failures <= 2


def test_clusters_are_allowed_for_even_if_the_wave_lacks_their_column_and_hide_no_fault():
    reports = fit(wave(2400, 0, 12))
    assert not any(
        shifts(wave(240, seed, 12).drop(columns="mother_id"), reports, ignore="mother_id") for seed in (1, 2, 3)
    )
    new = wave(600, 1, 12)
    assert shifts(new.assign(height=new.height + 5), reports) == [("height", "distribution")]


def test_a_tail_rests_on_the_clusters_and_not_on_their_copies():
    mothers = wave(100, 0).assign(mother_id=range(100))
    once, copied = (fit(one)["input"]["baseline"]["columns"]["income"] for one in (mothers, pd.concat([mothers] * 12)))
    assert all(once["numbers"][end] == copied["numbers"][end] for end in ("low", "high"))


def test_counts_stand_for_their_cases():
    table = pd.DataFrame({"sex": list("ffmm"), "smokes": ["yes", "no"] * 2, "Freq": [100, 400, 100, 400]})
    reports = bnprep.filter_values(table).report
    assert not shifts(table.assign(Freq=[11, 39, 9, 42]), reports)
    assert shifts(table.assign(Freq=[250, 250, 250, 250]), reports) == [("smokes", "category")]


def test_new_numbers_pass_where_few_rows_made_a_count_look_like_categories():
    nights = [1] * 12 + [2] * 12 + [3] * 8 + [4] * 6 + [5] * 2
    reports = bnprep.filter_values(pd.DataFrame({"nights": nights, "rating": [1, 2, 3, 4, 5] * 8})).report
    new = pd.DataFrame({"nights": [1, 2, 6], "rating": [1, 2, 3]})
    assert "--numeric" in bnprep.apply(new, reports, strict=True).report["warnings"][0]
    for spoiled in (new.assign(rating=[1, 2, 6]), new.assign(nights=[1, 999, 999])):
        with pytest.raises(bnprep.DataError, match="--strict"):
            bnprep.apply(spoiled, reports, strict=True)


def test_columns_that_are_ignored_left_out_or_dropped_are_not_checked(fitted):
    new = wave(800, 1)
    assert not shifts(new.assign(height=170, region="east"), fitted, ignore="height,reg*", strict=True)
    assert not shifts(new, fitted, exclude="region")
    with pytest.raises(bnprep.UsageError, match="Did you mean 'height'"):
        bnprep.apply(new, fitted, ignore="hieght")
    dropping = bnprep.dedup(new.assign(inches=new.height / 2.54), keep="height").report
    assert not shifts(new, dropping) and not shifts(new.assign(inches=0), dropping)


def test_gaps_are_judged_before_they_are_dropped_or_given_a_state():
    new = wave(800, 1)
    for action in ("drop", "state"):
        reports = bnprep.filter_values(wave(1000, 0), on_missing=action).report
        assert shifts(new.assign(region=new.region.mask(new.index < 200)), reports) == [("region", "missing")]


def test_text_among_numbers_is_a_shift_even_if_no_step_reads_them():
    new = wave(50, 1).astype({"height": object})
    new.loc[3, "height"] = "tall"
    assert shifts(new, bnprep.filter_values(wave(200, 0)).report) == [("height", "text")]


def test_the_baseline_holds_no_telephone_numbers():
    phones = 5_550_100_000 + np.random.default_rng(0).choice(9999, 200, replace=False)
    assert "555010" not in json.dumps(bnprep.dedup(wave(200, 0).assign(phone=phones)).report)


def test_released_reports_are_checked_on_what_they_hold():
    reports = [STORED / f"{name}.json" for name in ("filter-values", "dedup", "discretize", "state")]
    guests = pd.read_csv(ROOT / "sample_data/guests.csv")[150:]
    assert not shifts(guests, reports, strict=True) and not shifts(guests, reports[0])
    spoiled = guests.assign(purpose=None, nights=3, age=guests.age.mask(guests.index < 155, -9))
    assert shifts(spoiled, reports) == [("purpose", "missing"), ("nights", "constant"), ("age", "far")]
    assert shifts(guests.assign(pool_hours=guests.pool_hours * 3), reports[0]) == [("pool_hours", "mean")]


def test_a_baseline_that_contradicts_itself_is_refused(fitted):
    damaged = json.loads(json.dumps(fitted))
    damaged["input"]["baseline"]["columns"]["age"]["numbers"]["cuts"].pop()
    with pytest.raises(bnprep.DataError, match="damaged"):
        bnprep.apply(wave(5, 1), damaged)


@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e200, 1.7e308])
def test_extreme_units(scale):
    values = np.linspace(-1, 1, 200) * scale
    reports = bnprep.dedup(pd.DataFrame({"x": values[50:150]})).report
    assert shifts(pd.DataFrame({"x": values}), reports)
    assert not shifts(pd.DataFrame({"x": values}), bnprep.dedup(pd.DataFrame({"x": values})).report)


def test_a_tall_wave_is_held_to_the_same_least_size_whatever_the_order_of_its_rows():
    generator = np.random.default_rng(0)
    reports = fit(pd.DataFrame({"x": generator.normal(size=50_000)}))
    values = generator.normal(size=200_000)
    assert shifts(pd.DataFrame({"x": values + 0.2}), reports) == []
    assert shifts(pd.DataFrame({"x": values + 0.3}), reports) == [("x", "distribution")]
    # Under 1% beyond the range is too small to matter, and 2% is not.
    for rows in (slice(7, None, 50), slice(-4000, None)):
        spoilt = values.copy()
        spoilt[rows] = 5.5
        assert shifts(pd.DataFrame({"x": spoilt}), reports) == [("x", "distribution")]
    values[123_456] = 1e6
    assert shifts(pd.DataFrame({"x": values}), reports) == [("x", "far")]

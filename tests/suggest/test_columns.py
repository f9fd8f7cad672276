"""The roles, orders and splits of a drafted study."""

import numpy as np
import pandas as pd
import pytest
from drafting import entries

import bnprep

SCALES = [
    ["Strongly disagree", "Disagree", "Somewhat disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
    ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Somewhat satisfied", "Very satisfied"],
    ["Never", "Rarely", "Sometimes", "Often", "Always"],
    ["Never", "Less than once a month", "Monthly", "Once a week", "Several times a week", "Every day"],
    ["Poor", "Fair", "Good", "Very good", "Excellent"],
    ["Not at all important", "Slightly important", "Moderately important", "Very important", "Extremely important"],
    ["low", "medium", "high"],
    ["cold", "mild", "hot"],
    ["Less than high school", "High school graduate", "Some college", "Bachelor's degree", "Master's degree", "PhD"],
    ["0-4999", "5000-9999", "10000-14999", "more 99999"],
    ["Under $5,000", "$5,000 to $19,999", "$20,000 or more"],
    ["None", "<10k", "10-20k", "20k+"],
    ["Less than 6 months", "6-11 months", "1-2 years", "More than 2 years"],
    ["1 - worst", "2", "9", "10 - best"],
]


def roles(frame, **options):
    return {name: entry["role"] for name, entry in entries(frame, **options).items()}


@pytest.mark.parametrize("scale", SCALES, ids=lambda scale: scale[-1])
def test_scales_are_ordered_without_their_codes(scale):
    answers = np.random.default_rng(0).choice([*scale, "Don't know"], 300)
    assert entries(pd.DataFrame({"q": answers})) == {"q": {"role": "categorical", "order": scale}}


@pytest.mark.parametrize(
    "labels",
    [
        ["red", "green", "blue"],
        ["low", "high", "other"],
        ["Paris, France", "Lyon, France", "Paris, Texas", "Lyon, Texas", "Austin, Texas", "Texas"],
        ["Yes, often", "Yes, once", "No, never", "No"],
        ["10-50", "20-30", "5-25"],
    ],
)
def test_other_labels_get_no_order_and_no_split(labels):
    assert entries(pd.DataFrame({"q": labels * 30})) == {}


def test_a_files_own_order_is_kept_unless_the_study_states_one():
    order = ["seed", "sapling", "tree", "log"]
    frame = pd.DataFrame({"stage": pd.Categorical(order * 9, order, ordered=True)})
    assert entries(frame)["stage"]["order"] == order
    assert entries(frame, study={"columns": {"stage": {"order": order[::-1]}}}) == {}


@pytest.mark.parametrize("separator", [";", ", ", "|"])
@pytest.mark.parametrize("options", [["cat", "dog", "fish"], ["1", "2", "3", "4"], list("abcdefghijklmn")])
def test_multi_selects(separator, options):
    generator = np.random.default_rng(0)
    cells = [separator.join(option for option in options if generator.random() < 0.5) or None for _ in range(200)]
    frame, entry = pd.DataFrame({"pets": cells}), {"pets": {"split": separator.strip()}}
    assert entries(frame) == entry
    assert entries(frame, study={"columns": entry}) == {}


def survey():
    generator, mothers = np.random.default_rng(0), np.repeat(np.arange(400), 3)
    weight = generator.lognormal(0, 0.6, 400)[mothers]
    return pd.DataFrame(
        {
            "birth_id": np.arange(1200) + 5000,
            "mother": mothers,
            "clinic_id": mothers // 10,
            "weight": generator.normal(3.4, 0.5, 1200),
            "state": generator.integers(1, 51, 1200),
            "phone_wt": np.where(mothers % 2, weight * 4000, np.nan),
            "norm_wt": weight / weight.mean(),
            "stratum": mothers % 30,
            "psu": mothers // 30 % 2,
        }
    )


def test_one_cluster_and_one_complete_weight():
    set_aside = dict.fromkeys(["birth_id", "clinic_id", "phone_wt", "stratum", "psu"], "identifier")
    assert roles(survey()) == set_aside | {"mother": "cluster", "norm_wt": "weight", "state": "categorical"}


def test_a_stated_weight_or_cluster_gets_no_rival():
    stated = {"clinic_id": {"role": "cluster"}, "weight": {"role": "weight"}, "state": {"role": "numeric"}}
    found = roles(survey(), study={"columns": stated})
    assert set(found.values()) == {"identifier"} and not set(found) & set(stated)


def test_only_a_contingency_table_has_counts():
    grid = pd.MultiIndex.from_product([["f", "m"], ["n", "y"], ["a", "b", "c"]], names=["sex", "ill", "town"])
    table = grid.to_frame(index=False).assign(n=np.arange(12) * 7)
    assert roles(table) == {"n": "count"}
    assert roles(table[["sex", "n", "ill", "town"]].assign(id=range(12))) == {"n": "count", "id": "identifier"}
    assert roles(pd.concat([table] * 3)) == {}
    # The same layout could be an experiment's, so a bare `weight` is left to the user.
    draft = bnprep.filter_values(table.rename(columns={"n": "weight"}), suggest=True).report["rules_file"]
    assert '# weight = { role = "count" }' in draft


def test_a_few_people_who_all_differ_are_no_contingency_table():
    grid = pd.MultiIndex.from_product([list("fm"), list("ABCDE"), list("pqrs"), list("uvwxy")], names=list("abcd"))
    people = grid.to_frame(index=False).sample(20, random_state=0).assign(weight=np.arange(50, 110, 3))
    assert roles(people) == {} and "weight" in bnprep.discretize(people).report["columns"]
    assert roles(people.rename(columns={"weight": "n"})) == {"n": "count"}
    assert roles(grid.to_frame(index=False).assign(n=range(len(grid)))) == {"n": "identifier"}

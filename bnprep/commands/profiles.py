"""What a transform's report says of each column's cells, so that `apply` can tell when new data have shifted."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from bnprep.binning.marginal import bin_edges, finite_part
from bnprep.commands.design import COUNT, clusters_of, weights_of
from bnprep.commands.options import Selection, WeightOptions
from bnprep.errors import BnprepError
from bnprep.runtime import Runtime
from bnprep.stats.clustering import Clustering, clustering
from bnprep.stats.correlation import ranks
from bnprep.stats.tails import upper_tail
from bnprep.table.cells import FILTERED, MISSING, OBSERVED
from bnprep.table.column import Column
from bnprep.table.identifiers import are_personal
from bnprep.table.roles import Role
from bnprep.table.table import Table
lazy from bnprep.commands.envelope import Baseline, Numbers, Profile, StoredTail

Aspect = Literal["missing", "filtered", "values"]
ASPECTS: tuple[Aspect, ...] = ("missing", "filtered", "values")

_MOST_BINS, _LEAST_IN_A_BIN = 20, 5
_FLAG_VALUES = 3  # a column with no more values is no measurement
_RARE = 3  # a value that so few rows or clusters have could as well have been missed
_MOST_SCORES = 20  # the commonest categories stand for the rest when clustering is measured


class Cases(NamedTuple):
    """What the rows stand for. Sampling weights play no part: a shift is in the data as they were collected."""

    counts: np.ndarray | None = None  # of each row's cases
    clusters: np.ndarray | None = None  # of each row

    def tally(self, codes: np.ndarray, size: int) -> list[float]:
        """The cases with each code. Negative codes are gaps."""
        return np.bincount(codes + FILTERED, self.counts, size + FILTERED)[FILTERED:].tolist()

    def states(self, column: Column) -> list[float]:
        return list(column.state_counts) if self.counts is None else self.tally(column.all_states(), 3)

    def in_order(self, column: Column) -> tuple[np.ndarray, np.ndarray | None]:
        """A column's numbers in order, and the cases of each."""
        numbers = column.all_numbers()
        if self.counts is None:
            numbers.sort()
            return numbers[: np.searchsorted(numbers, np.nan)], None
        rows = np.flatnonzero(~np.isnan(numbers) & (self.counts > 0))
        rows = rows[np.argsort(numbers[rows])]
        return numbers[rows], self.counts[rows]

    def extremes(self, column: Column, sign: int) -> np.ndarray:
        """Each cluster's largest finite value after multiplying by `sign`, in order. These are independent."""
        assert self.clusters is not None
        numbers, largest = sign * column.all_numbers(), np.full(self.clusters.max(initial=0) + 1, -np.inf)
        rows = np.isfinite(numbers) & (True if self.counts is None else self.counts > 0)
        np.maximum.at(largest, self.clusters[rows], numbers[rows])
        return np.sort(largest[largest > -np.inf])

    def clustering(self, column: Column, aspect: Aspect, cautious: bool) -> Clustering:
        """Few clusters say little about their likeness, so a `cautious` estimate allows for more than they show."""
        if self.clusters is None:
            return Clustering()
        states, counts = column.all_states(), np.ones(len(column)) if self.counts is None else self.counts
        among = {"missing": states != FILTERED, "filtered": True, "values": states == OBSERVED}[aspect] & (counts > 0)
        if aspect == "values":
            scores = _scores(column, among)
        else:
            scores = [states[among] == (MISSING if aspect == "missing" else FILTERED)]
        others, likeness = clustering(scores, self.clusters[among], counts[among], counts[among])
        if not cautious or not others:
            return Clustering(others, likeness)
        # By about this much, a far quantile of Student's t squared exceeds the normal one.
        margin = 1 + 8 / max(int(np.count_nonzero(np.bincount(self.clusters[among]))) - 1, 1e-9)
        return Clustering(others, min(1.0, float((1 + others * likeness) * margin - 1) / others))


def baseline(
    table: Table, columns: list[Column], listable: Iterable[Column], options: Selection, runtime: Runtime
) -> Baseline:
    """Categories are named only for the `listable` columns."""
    cases, count, cluster = _design(table, options)
    named = set(listable)
    rows_each = 1 if cases.clusters is None else table.rows / (int(cases.clusters.max()) + 1)

    def describe(column: Column) -> Profile:
        observed, missing, filtered = cases.states(column)
        profile: Profile = {"observed": observed, "missing": missing, "filtered": filtered}
        if column in named and column.levels:
            profile["categories"] = dict(zip(column.levels, cases.tally(column.all_codes(), len(column.levels))))
        is_measured = column.role == Role.NUMERIC or (column.has_magnitudes and _has_more_values(profile, rows_each))
        if is_measured and _has_listable_numbers(column) and (numbers := describe_numbers(*cases.in_order(column))):
            if cases.clusters is not None:
                numbers["clusters"] = len(cases.extremes(column, 1))
                numbers["low"], numbers["high"] = (_stored_tail(cases.extremes(column, sign)) for sign in (-1, 1))
            profile["numbers"] = numbers
        if cluster:
            aspects = ASPECTS if "categories" in profile or "numbers" in profile else ASPECTS[:2]
            measured = {aspect: cases.clustering(column, aspect, cautious=True) for aspect in aspects}
            profile["clustering"] = {
                aspect: {"others": one.others, "likeness": one.likeness} for aspect, one in measured.items()
            }
        return profile

    profiles = table.map_columns(describe, columns, runtime)
    return {"columns": dict(zip((column.name for column in columns), profiles)), "count": count, "cluster": cluster}


def describe_numbers(ordered: np.ndarray, counts: np.ndarray | None = None) -> Numbers | None:
    finite = finite_part(ordered)
    values, counts = ordered[finite], None if counts is None else counts[finite]
    if not len(values):
        return None
    bins = max(2, min(_MOST_BINS, len(values) // _LEAST_IN_A_BIN))
    quantiles = values[(np.arange(1, bins) * len(values) - 1) // bins].tolist()
    cuts = sorted({cut for cut in quantiles if cut < values[-1]})
    return {
        "cuts": cuts,
        "counts": count_between(values, counts, cuts),
        "infinite": len(values) < len(ordered),
        "low": _stored_tail(-values[::-1]),
        "high": _stored_tail(values),
    }


def count_between(ordered: np.ndarray, counts: np.ndarray | None, cuts: list[float]) -> list[float]:
    """The cases in each bin. A value on a cut is in the lower one."""
    edges = bin_edges(ordered, np.array(cuts))
    return np.diff(edges if counts is None else np.append(0, counts.cumsum())[edges]).tolist()


def _has_listable_numbers(column: Column) -> bool:
    """Quantiles are real values, so there are none for telephone numbers, nor for a row or two."""
    if column.verdict.problem or column.state_counts[OBSERVED] < _LEAST_IN_A_BIN:
        return False
    return not are_personal(column.name, [str(number) for number in column.first_numbers()])


def _has_more_values(profile: Profile, rows_each: float) -> bool:
    """Whether the numbers that were seen are probably not all that there are, as with nights stayed by 50 guests."""
    counts = profile.get("categories", {}).values()
    return len(counts) > _FLAG_VALUES and min(counts) <= _RARE * rows_each


def _stored_tail(ordered: np.ndarray) -> StoredTail:
    end, centre, heaviness, values, is_bound = upper_tail(ordered)
    return {"end": end, "centre": centre, "heaviness": heaviness, "values": values, "is_bound": is_bound}


def _scores(column: Column, rows: np.ndarray) -> Iterable[np.ndarray]:
    if column.role == Role.NUMERIC:
        return [ranks(column.all_numbers()[rows])]
    codes = column.all_codes()[rows]
    return (codes == code for code in np.argsort(-np.bincount(codes), kind="stable")[:_MOST_SCORES])


def _design(table: Table, options: Selection) -> tuple[Cases, str | None, str | None]:
    """The cases, and the names of their columns, as a learner would find them. It is the learner that complains."""

    def stated(option: str) -> str | None:
        given = getattr(options, option, None)
        return options.stated.sections.get("learning", {}).get(option) if given is None else given

    cases, count, cluster = Cases(), None, None
    guessed = next((column.name for column in table.columns if column.role == Role.COUNT), None)
    with suppress(BnprepError):
        weights = weights_of(
            table, WeightOptions(weights=stated("weights") or guessed, weight_kind=stated("weight_kind"))
        )
        if weights and weights.kind == COUNT:
            cases, count = cases._replace(counts=weights.values), weights.column.name
    with suppress(BnprepError):
        if clusters := clusters_of(table, stated("cluster"), Runtime(1)):
            cases, cluster = cases._replace(clusters=clusters.of_row), clusters.column.name
    return cases, count, cluster

"""Holding new data to what the fitted steps saw: which comparisons to make, and how strict each must be."""

import math
from collections.abc import Collection
from contextlib import suppress
from copy import copy
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from bnprep.commands.apply.checks import Checks
from bnprep.commands.apply.released import Moments, moments_in, pieced_baseline
from bnprep.commands.apply.report import Kind, Shift
from bnprep.commands.design import clusters_of, numbered_clusters
from bnprep.commands.profiles import Cases
from bnprep.errors import BnprepError, counted, shown
from bnprep.runtime import Runtime
from bnprep.table.cells import WORD
from bnprep.table.column import Column
from bnprep.table.table import Table

FALSE_ALARMS = 0.02  # the chance that a sound wave shows any shift, at most; it is shared among the columns


class Watched(NamedTuple):
    """One column, as the first step that recorded each thing about it saw it."""

    gaps: Checks
    values: Checks | None = None
    mean: tuple[Checks, Moments] | None = None


class Watch:
    def __init__(self) -> None:
        self.columns: dict[str, Watched] = {}
        self.described: dict[str, None] = {}  # in order

    def add(self, report: Any, table: Table) -> None:
        """One step's report, and the new data in the state in which that step described the fitted data."""
        stored = report["input"].get("baseline")
        baseline, moments = (stored, {}) if stored else (pieced_baseline(report), moments_in(report))
        cases = Cases(_counts(table, baseline["count"]))
        clustered = cache(lambda: cases._replace(clusters=_clusters(table, baseline["cluster"], not stored)))
        self.described |= dict.fromkeys([*baseline["columns"], *report["input"]["levels"]])
        for name, profile in baseline["columns"].items():
            if name not in table.by_name:
                continue
            column = table[name]
            checks = Checks(column, profile, cases, clustered)
            watched = self.columns.get(name) or Watched(checks)
            if not watched.values and ("numbers" in profile or "categories" in profile):
                watched = watched._replace(values=checks)
            if not watched.mean and name in moments:
                watched = watched._replace(mean=(checks, moments[name]))
            self.columns[name] = watched

    def expects_new_numbers(self, name: str) -> bool:
        """Whether the column was taken for categories only because few rows showed few of its numbers."""
        if name not in self.columns or not (values := self.columns[name].values):
            return False
        return {"numbers", "categories"} <= values.profile.keys() and values.column.verdict.holds_numbers

    def shifts(
        self, result: Table, expected: Collection[str], ignored: Collection[str], runtime: Runtime
    ) -> list[Shift]:
        """Worst first, among the columns that reach the `result`, or were `expected` to."""
        kept = [name for name in self.columns if name in result.by_name and name not in ignored]
        level = FALSE_ALARMS / max(len(kept), 1)
        found = runtime.map(lambda name: _compare(self.columns[name], level), kept, result.whole_column_threads)
        absent = [name for name in self.described if name in expected and name not in result.by_name]
        shifts = [*(_absence(name) for name in absent if name not in ignored), *(one for own in found for one in own)]
        return sorted(shifts, key=lambda shift: -shift["size"])


def _compare(watched: Watched, level: float) -> list[Shift]:
    tests = [watched.gaps.missing, watched.gaps.filtered]
    if watched.values and "categories" not in watched.values.profile and watched.values.column.verdict.problem:
        return [_text_among_numbers(watched.values.column)]
    if watched.values:
        # A copy, whose sorted values are let go when this column is done.
        values = copy(watched.values)
        tests.append(values.categories if "categories" in values.profile else values.numbers)
        tests += [values.far_values] if "numbers" in values.profile and values.column.verdict.holds_numbers else []
    elif watched.mean:
        tests.append(partial(watched.mean[0].mean, watched.mean[1]))
    found = {shift["kind"]: shift for test in tests if (shift := test(level / len(tests)))}
    if "far" in found and "distribution" in found and not found["distribution"]["fitted"]:
        # Both are about values outside the range, which are mostly far or mostly not.
        del found["distribution" if 2 * found["far"]["new"] > found["distribution"]["new"] else "far"]
    return list(found.values())


def _certain(name: str, kind: Kind, what: str, share: float, message: str) -> Shift:
    """A change that needs no test."""
    return {
        "column": name,
        "kind": kind,
        "what": what,
        "fitted": 0.0,
        "new": share,
        "size": math.pi,
        "p_value": 0.0,
        "message": message,
    }


def _absence(name: str) -> Shift:
    return _certain(name, "absent", "absent", 1.0, f"{shown(name)} was fitted, but the new data lack it")


def _text_among_numbers(column: Column) -> Shift:
    words = int(column.kind_counts[WORD])
    message = f"{shown(column.name)} held only numbers, and now has text in {counted(words, 'cell')}"
    return _certain(column.name, "text", "not a number", words / len(column), message)


def _counts(table: Table, name: str | None) -> np.ndarray | None:
    if name is None or name not in table.by_name:
        return None
    counts = table[name].all_numbers()
    return np.where((counts > 0) & (counts < 2**62), counts, 0)


def _clusters(table: Table, name: str | None, may_guess: bool) -> np.ndarray | None:
    if name is not None and name in table.by_name:
        return numbered_clusters(table[name]).of_row
    with suppress(BnprepError):
        if may_guess and (clusters := clusters_of(table, None, Runtime(1))):
            return clusters.of_row
    return None

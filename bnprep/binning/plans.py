"""Working out what the options ask for each column."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from bnprep.binning.methods import METHODS
from bnprep.binning.options import (
    CHOOSING_METHODS,
    DEFAULT_METHOD,
    BinningOptions,
    PerColumn,
    parse_bins,
    parse_cuts,
    parse_method,
    per_column,
)
from bnprep.binning.task import MANUAL, Plan
from bnprep.errors import UsageError, require, shown
from bnprep.options import flag_of
from bnprep.table.column import Column
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table


class Said(NamedTuple):
    """What the user said about columns, beyond the binning options."""

    find: Callable[[Names | None, str], list[str]]  # from an option's patterns and its name to columns
    selected_by_name: bool
    measurements: Collection[str]  # so called by a study file, which later stages will read too


def make_plans(table: Table, selected: list[Column], options: BinningOptions, said: Said) -> dict[Column, Plan]:
    """A plan for each column that is to be binned."""
    columns = [column for column in selected if column.has_magnitudes]
    singled_out = set(columns if said.selected_by_name else ())

    def settings(value: PerColumn | None, option: str, default: Any = None) -> dict[Column, Any]:
        pairs = per_column(value, lists=option == "cuts")
        for_all = [default, *(setting for patterns, setting in pairs if patterns is None)][-1]
        by_column = dict.fromkeys(columns, for_all)
        for patterns, setting in pairs:
            matches = named(patterns, option)
            singled_out.update(matches)
            by_column |= dict.fromkeys(matches, setting)
        return by_column

    def named(patterns: Names | bool | None, option: str) -> list[Column]:
        if isinstance(patterns, bool):
            return columns if patterns else []
        matches = [table[name] for name in said.find(patterns, option)]
        if matches and not any(column in columns for column in matches):
            why = "is left out" if matches[0].has_magnitudes else f"has the role {matches[0].role}, not numeric"
            raise UsageError(
                f"{flag_of(option)}: {shown(matches[0].name)} {why}; see --columns, --target and --numeric."
            )
        return matches

    methods, bins = settings(options.method, "method", DEFAULT_METHOD), settings(options.bins, "bins")
    cuts = settings(options.cuts, "cuts")
    logged, isolated = set(named(options.log, "log")), set(named(options.isolate_zero, "isolate_zero"))
    plans = {}
    for column in columns:
        stated = column.name in said.measurements
        if cuts[column] is not None:
            manual = np.array(parse_cuts(cuts[column]))
            plans[column] = Plan(MANUAL, len(manual) + 1, manual, False, False, stated)
            continue
        method = parse_method(methods[column])
        count = parse_bins(bins[column]) if bins[column] else METHODS[method].default_bins
        require(count or METHODS[method].chooses_bins, f"--bins auto needs --method {CHOOSING_METHODS}, not {method}.")
        plan = Plan(method, count, None, column in logged, column in isolated, stated)
        # A few numbers that repeat are categories already: they are merged only for a user who names them.
        if column.role == Role.NUMERIC or column in singled_out or len(column.levels or ()) <= plan.fixed_bins:
            plans[column] = plan
    return plans

"""Working out what the options ask for each column."""

from typing import Any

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
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table


def make_plans(table: Table, selected: list[Column], options: BinningOptions, chosen: bool) -> dict[Column, Plan]:
    """A plan for each column that is to be binned. `chosen` says that the user named the selected columns."""
    columns = [column for column in selected if column.has_magnitudes]
    singled_out = set(columns if chosen else ())

    def settings(value: PerColumn | None, flag: str, default: Any = None) -> dict[Column, Any]:
        pairs = per_column(value, lists=flag == "--cuts")
        for_all = [default, *(setting for patterns, setting in pairs if patterns is None)][-1]
        by_column = dict.fromkeys(columns, for_all)
        for patterns, setting in pairs:
            matches = named(patterns, flag)
            singled_out.update(matches)
            by_column |= dict.fromkeys(matches, setting)
        return by_column

    def named(patterns: Names | bool | None, flag: str) -> list[Column]:
        if isinstance(patterns, bool):
            return columns if patterns else []
        matches = [table[name] for name in names.select(patterns, table.by_name, flag)]
        if matches and not any(column in columns for column in matches):
            why = "is left out" if matches[0].has_magnitudes else f"has the role {matches[0].role}, not numeric"
            raise UsageError(f"{flag}: {shown(matches[0].name)} {why}; see --columns, --target and --numeric.")
        return matches

    methods, bins = settings(options.method, "--method", DEFAULT_METHOD), settings(options.bins, "--bins")
    cuts = settings(options.cuts, "--cuts")
    logged, isolated = set(named(options.log, "--log")), set(named(options.isolate_zero, "--isolate-zero"))
    plans = {}
    for column in columns:
        if cuts[column] is not None:
            manual = np.array(parse_cuts(cuts[column]))
            plans[column] = Plan(MANUAL, len(manual) + 1, manual, False, False)
            continue
        method = parse_method(methods[column])
        count = parse_bins(bins[column]) if bins[column] else METHODS[method].default_bins
        require(count or METHODS[method].chooses_bins, f"--bins auto needs --method {CHOOSING_METHODS}, not {method}.")
        plan = Plan(method, count, None, column in logged, column in isolated)
        # A few numbers that repeat are categories already: they are merged only for a user who names them.
        if column.role == Role.NUMERIC or column in singled_out or len(column.levels or ()) <= plan.fixed_bins:
            plans[column] = plan
    return plans

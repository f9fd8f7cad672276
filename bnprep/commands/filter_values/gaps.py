"""The statistics in a filter-values report: posteriors, patterns of gaps, and what predicts the gaps."""

from typing import Any, cast

import numpy as np

from bnprep.binning import marginal
from bnprep.binning.sample import Sample
from bnprep.runtime import Runtime
from bnprep.stats import gaps
from bnprep.stats.posterior import gaussian_posterior
from bnprep.table.cells import FILTERED, MISSING, OBSERVED
from bnprep.table.column import Column
from bnprep.table.roles import Role
from bnprep.table.table import Table
lazy from bnprep.commands.filter_values.report import ColumnCells, Gaps, Pattern, Predictor

_PATTERNS = 10
_SAMPLE_ROWS = 20_000
_PREDICTOR_LEVELS = 50


def describe_gaps(table: Table, columns: list[Column], mean_prior: Any, precision_prior: Any, runtime: Runtime) -> Gaps:
    def describe(column: Column) -> ColumnCells:
        observed, missing, filtered = column.state_counts
        entry: ColumnCells = {"role": str(column.role), "observed": observed, "missing": missing, "filtered": filtered}
        if not column.has_magnitudes or column.verdict.problem:
            return entry
        numbers = column.all_numbers()
        finite = np.isfinite(numbers)
        posterior = gaussian_posterior(numbers if finite.all() else numbers[finite], mean_prior, precision_prior)
        return {**entry, "posterior": cast(Any, posterior)}

    entries = dict(zip([column.name for column in columns], table.map_columns(describe, columns, runtime)))
    for name, predictors in _predictors(table, columns, runtime).items():
        entries[name]["predictors"] = predictors
    return {"columns": entries, "patterns": _patterns(table, columns)}


def _patterns(table: Table, columns: list[Column]) -> list[Pattern]:
    gappy = [column for column in columns if column.state_counts[OBSERVED] < table.rows]
    commonest = gaps.commonest_patterns((column.all_states() for column in gappy), table.rows, _PATTERNS)
    rows = [row for row, _ in commonest]
    states = {column.name: column.all_states()[rows] for column in gappy}
    return [
        {
            "rows": count,
            "missing": [name for name, state in states.items() if state[rank] == MISSING],
            "filtered": [name for name, state in states.items() if state[rank] == FILTERED],
        }
        for rank, (_, count) in enumerate(commonest)
    ]


def _predictors(table: Table, columns: list[Column], runtime: Runtime) -> dict[str, list[Predictor]]:
    targets = [place for place, column in enumerate(columns) if column.state_counts[MISSING]]
    if not targets:
        return {}
    rows = np.sort(np.random.default_rng(0).choice(table.rows, min(table.rows, _SAMPLE_ROWS), replace=False))
    states = np.array([columns[place].all_states()[rows] for place in targets])
    codes = list(table.map_columns(lambda column: _coarse_codes(column, rows), columns, runtime))
    ranked = gaps.predictors(states == MISSING, states != FILTERED, codes, targets, runtime.map)
    return {
        columns[target].name: [{"column": columns[place].name, "explained": share} for place, share in best]
        for target, best in zip(targets, ranked)
    }


def _coarse_codes(column: Column, rows: np.ndarray) -> np.ndarray:
    """Quartiles or categories, with each kind of gap as one more category."""
    states = column.all_states()[rows]
    codes = np.zeros(len(rows), np.int16)
    if column.role == Role.NUMERIC:
        numbers = column.all_numbers()[rows]
        codes = marginal.assign(numbers, marginal.quantile_cuts(Sample(np.sort(numbers[np.isfinite(numbers)])), 4))
    elif column.role == Role.CATEGORICAL and column.levels and len(column.levels) <= _PREDICTOR_LEVELS:
        codes = column.all_codes()[rows]
    codes = np.where(states == OBSERVED, codes + 3, states)
    return (np.cumsum(np.bincount(codes) > 0) - 1).astype(np.int8).take(codes)

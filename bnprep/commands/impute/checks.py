"""What the report says about a filling: how it compares with the observed values, and its error on hidden ones."""

from dataclasses import replace

import numpy as np

from bnprep.commands.impute.report import Distribution, Trial
from bnprep.commands.impute.training import Training
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Variable
from bnprep.network.imputation.completion import complete
from bnprep.network.resampling import generator_for
from bnprep.network.subsets import in_rows

_HIDDEN_SHARE, _MOST_HIDDEN = 0.1, 500  # of a column's observed cells
_MOST_MEMBERS = 4
_HIDING = 4  # after the generator of fitting


def observed_values(variable: Variable) -> np.ndarray:
    return _cells(variable)[variable.codes < GAP_FILTERED]


def distribution(values: np.ndarray, levels: list[str] | None) -> Distribution:
    """Of measurements, or of places among the levels."""
    if levels:
        return {"shares": dict(zip(levels, (np.bincount(values, minlength=len(levels)) / len(values)).tolist()))}
    mean = float(np.sum(values / len(values)))
    return {"mean": mean, "sd": _root_mean_square(values - mean)}


def try_on_hidden_cells(training: Training) -> dict[str, Trial]:
    """Everything is learned anew without the hidden cells, so that none of them helps to guess itself."""
    data, runtime = training.task.data, training.runtime
    generator = generator_for(runtime.seed, _HIDING)
    # The same rows are tried in every column, so that a long table need not be filled again.
    tried = generator.permutation(data.rows)[: int(4 * _MOST_HIDDEN / _HIDDEN_SHARE)]
    hidden = [_choose_hidden(variable, tried, generator) for variable in data.variables]
    if not any(map(len, hidden)):
        return {}
    gappy = list(map(_without, data.variables, hidden))
    members = min(max(training.options.replicates, 1), _MOST_MEMBERS)
    imputer = training.imputer(replace(data, variables=gappy), members, is_to_draw=False)
    rows = np.unique(np.concatenate(hidden))
    (guesses,) = complete(imputer, [in_rows(variable, rows) for variable in gappy], False, runtime)
    trials: dict[str, Trial] = {}
    for variable, left, own, filled in zip(data.variables, gappy, hidden, guesses):
        if len(own):
            truth, known, places = _cells(variable)[own], observed_values(left), np.searchsorted(rows[filled.rows], own)
            if variable.levels is None:
                mean = distribution(known, None)["mean"]
                errors = [_root_mean_square(guess - truth) for guess in (filled.values[places], mean)]
            else:
                errors = [
                    float(np.mean(guess != truth)) for guess in (filled.states[places], np.bincount(known).argmax())
                ]
            trials[variable.name] = {"cells": len(own), "error": errors[0], "baseline": errors[1]}
    return trials


def _cells(variable: Variable) -> np.ndarray:
    return variable.codes if variable.values is None else variable.values


def _choose_hidden(variable: Variable, tried: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    is_candidate = variable.codes < GAP_FILTERED
    # The column must not be left constant.
    rows, values = np.flatnonzero(is_candidate), observed_values(variable)
    is_candidate[[rows[0], rows[np.argmax(values != values[0])]]] = False
    candidates = tried[is_candidate[tried]]
    return np.sort(generator.permutation(candidates)[: min(int(_HIDDEN_SHARE * len(candidates)), _MOST_HIDDEN)])


def _without(variable: Variable, rows: np.ndarray) -> Variable:
    codes = variable.codes.copy()
    codes[rows] = GAP_MISSING
    values = None if variable.values is None else np.where(codes == 0, variable.values, np.nan)
    return variable._replace(codes=codes, values=values)


def _root_mean_square(values: np.ndarray) -> float:
    largest = np.abs(values).max() or 1
    return float(largest * np.sqrt(np.mean(np.square(values / largest))))

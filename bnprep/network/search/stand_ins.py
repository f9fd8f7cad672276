"""Simpler data sets that steer the order search when measurements have gaps or categories beside them.

Comparing orders takes thousands of families, and for such data each needs a slow, noisy pass over the rows.
Stand-ins only propose a starting network: every arc is then judged on the real, observed cells.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bnprep.network.dataset import Dataset, Variable
from bnprep.network.search.encoding import standardize

_EM_ROUNDS = 20
_MOST_INDICATORS = 1000
_CHUNK_ROWS = 4096


def stand_ins(data: Dataset) -> list[tuple[np.ndarray, Dataset]] | None:
    """Each with the places of its variables; None if the data need none.

    The stand-ins put the categories first, so that their network can be searched for on its own.
    """
    measured, categorical = np.flatnonzero(data.continuous), np.flatnonzero(~data.continuous)
    measurements, categories = ([data.variables[node] for node in places] for places in (measured, categorical))
    if not measurements or not (categories or any(variable.codes.any() for variable in measurements)):
        return None
    values = np.array([standardize(variable)[0] for variable in measurements]).T.copy()
    gaps = [np.flatnonzero(variable.codes) for variable in measurements]
    _remove_effects(values, gaps, categories)
    _draw_gaps(values, gaps)
    complete = np.zeros(data.rows, np.uint8)
    filled = [Variable(variable.name, None, complete, column) for variable, column in zip(measurements, values.T)]
    parts = ((measured, filled), (categorical, categories))

    def part(places: np.ndarray, variables: list[Variable]) -> Dataset:
        effects = None if data.design_effects is None else data.design_effects[np.ix_(places, places)]
        return replace(Dataset.of(variables, data.weights), design_effects=effects)

    return [(places, part(places, variables)) for places, variables in parts if len(places) > 1]


def _remove_effects(values: np.ndarray, gaps: list[np.ndarray], categories: list[Variable]) -> None:
    """Replace the values by their residuals after the categories' additive effects, as categories come first."""
    room, used = min(len(values) // 4, _MOST_INDICATORS), []
    for variable in sorted(categories, key=lambda variable: len(variable.levels or ())):
        room -= len(variable.levels or ())
        used += [variable] * (room >= 0)
    if not used:
        return

    def chunks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start in range(0, len(values), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            indicators = [one.codes[rows] == np.arange(len(one.levels or ()))[:, None] for one in used]
            yield np.vstack(indicators).astype(float), values[rows]

    products = np.asarray(sum(indicators @ indicators.T for indicators, _ in chunks()))
    # Gaps count as residuals of 0, which shrinks the effects. Each further round removes most of what is left.
    for _ in range(3 if any(map(len, gaps)) else 1):
        totals = np.asarray(sum(indicators @ part for indicators, part in chunks()))
        effects = np.linalg.solve(products + 1e-3 * np.eye(len(products)), totals)
        for indicators, part in chunks():
            part -= indicators.T @ effects
        for column, rows in enumerate(gaps):
            values[rows, column] = 0


def _draw_gaps(values: np.ndarray, gaps: list[np.ndarray]) -> None:
    """Fill the gaps from a joint Gaussian, fitted by stochastic EM."""
    generator, ridge = np.random.default_rng(0), np.eye(len(gaps)) * len(gaps) / len(values) / 20
    for _ in range(_EM_ROUNDS if any(map(len, gaps)) else 0):
        values -= values.mean(0)
        precision = np.linalg.inv(values.T @ values / len(values) + ridge)
        for column, rows in enumerate(gaps):
            own = precision[column, column]
            expected = values[rows, column] - values[rows] @ precision[column] / own
            values[rows, column] = expected + generator.normal(size=len(rows)) / np.sqrt(own)

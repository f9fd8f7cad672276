"""Filling a whole table, a block of rows at a time."""

from typing import NamedTuple

import numpy as np

from bnprep.network.dataset import Variable
from bnprep.network.imputation import sampling
from bnprep.network.imputation.coding import UNKNOWN
from bnprep.network.imputation.imputer import Imputer
from bnprep.network.imputation.rows import Rows
from bnprep.network.resampling import generator_for
from bnprep.network.subsets import in_rows
from bnprep.runtime import Runtime

_BLOCK_FEATURES, _BLOCK_ROWS = 1 << 23, 20_000
_FILLING = 4  # after the generators that draw, search and fit a replicate


class Filled(NamedTuple):
    """One variable's missing cells."""

    rows: np.ndarray
    states: np.ndarray
    values: np.ndarray  # of a measurement


def complete(imputer: Imputer, variables: list[Variable], draws: bool, runtime: Runtime) -> list[list[Filled]]:
    """A draw from each member, or else one best guess from them all. The variables are coded as the imputer's were."""
    is_incomplete = np.zeros(len(variables[0].codes), bool)
    for coding, variable in zip(imputer.codings, variables):
        is_incomplete |= coding.states_of(variable) == UNKNOWN
    incomplete = np.flatnonzero(is_incomplete)
    size = min(_BLOCK_ROWS, _BLOCK_FEATURES // sum(len(coding.shapes) for coding in imputer.codings))
    blocks = np.array_split(incomplete, 1 + len(incomplete) // size)
    tasks = [(draw, block) for draw in range(len(imputer.members) if draws else 1) for block in range(len(blocks))]

    def fill(task: tuple[int, int]) -> list[Filled]:
        draw, block = task
        rows = Rows.of(imputer.codings, [in_rows(variable, blocks[block]) for variable in variables])
        generator = generator_for(runtime.seed, draw, _FILLING, block)
        if draws:
            sampling.draw(imputer, imputer.members[draw], rows, generator)
        else:
            sampling.fill_best(imputer, rows, generator)
        return [
            Filled(blocks[block][own], states[own].astype(np.uint8), values[own])
            for own, states, values in zip(rows.missing, rows.states, rows.values)
        ]

    done = []
    with runtime.progress("Filling", len(tasks)) as advance:
        for filled in runtime.map(fill, tasks):
            done.append(filled)
            advance()
    return [
        [Filled(*map(np.concatenate, zip(*parts))) for parts in zip(*done[first : first + len(blocks)])]
        for first in range(0, len(done), len(blocks))
    ]

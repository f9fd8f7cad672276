"""Some of a data set's rows. They are given as places, or as a flag for each row."""

from dataclasses import replace

import numpy as np

from bnprep.network.dataset import Dataset, Variable


def in_rows(variable: Variable, rows: np.ndarray) -> Variable:
    return variable._replace(
        codes=variable.codes[rows],
        values=None if variable.values is None else variable.values[rows],
        binned=variable.binned and in_rows(variable.binned, rows),
    )


def data_in_rows(data: Dataset, rows: np.ndarray) -> Dataset:
    weights, clusters = (None if whole is None else whole[rows] for whole in (data.weights, data.clusters))
    return replace(data, variables=[in_rows(one, rows) for one in data.variables], weights=weights, clusters=clusters)

"""Which columns a network is learned on, and as what."""

import numpy as np

from bnprep import limits
from bnprep.commands.design import COUNT, Clusters, Weights
from bnprep.commands.step import inspect
from bnprep.errors import DataError, listed, shown
from bnprep.network.dataset import Dataset, Variable, gap_codes
from bnprep.network.design_effects import design_effects
from bnprep.runtime import Runtime, Stage
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.roles import VARIABLES, WEIGHTS, Role
from bnprep.table.table import Table

_NO_VARIABLES = {
    Role.IDENTIFIER: "an identifier",
    Role.CLUSTER: "a cluster",
    Role.WEIGHT: "a weight",
    Role.COUNT: "a count of cases",
    Role.DATE: "a date",
    Role.TEXT: "free text",
    Role.NESTED: "nested",
}


def build_dataset(
    table: Table, selected: list[Column], weights: Weights | None, clusters: Clusters | None, runtime: Runtime
) -> tuple[Dataset, dict[str, str]]:
    """The data set, and the reason for each column that is left out."""
    design_columns = [part.column for part in (weights, clusters) if part]
    columns = [column for column in selected if column not in design_columns]
    inspect(table, columns, runtime)
    reasons = {column.name: _why_unusable(column) for column in columns}
    left_out = {name: reason for name, reason in reasons.items() if reason}
    # What the user has called an identifier or a weight is no news.
    news = {name: why for name, why in left_out.items() if not table[name].declared or table[name].role in VARIABLES}
    for reason in dict.fromkeys(news.values()):
        named = [name for name in news if news[name] == reason]
        hint = "; --weights would use it" if table[named[0]].role in WEIGHTS and weights is None else ""
        # discretize names the numeric columns that are constant or empty.
        is_repeat = all(table[name].has_magnitudes for name in named)
        runtime.warn(f"left out of learning ({reason}): {listed(named)}{hint}.", Stage.BINNING if is_repeat else None)
    columns = [column for column in columns if column.name not in left_out]
    if not 2 <= len(columns) <= limits.LEARNING_VARIABLES:
        others = "".join(f"; {shown(name)} is {reason}" for name, reason in list(left_out.items())[:5])
        raise DataError(
            f"a network needs 2 to {limits.LEARNING_VARIABLES:,} variables, and this table gives {len(columns):,}"
            f"{others}. See --columns, --categorical and --numeric."
        )
    states = sum(len(column.levels or ()) for column in columns if column.role == Role.CATEGORICAL)
    if states > limits.LEARNING_STATES:
        raise DataError(
            f"the variables have {states:,} categories in all, and the limit is {limits.LEARNING_STATES:,}; "
            "merge rare categories, or choose fewer columns with --columns."
        )

    def variable(column: Column) -> Variable:
        if column.role == Role.CATEGORICAL:
            return Variable(column.name, column.levels, gap_codes(column.all_codes()))
        values = column.all_numbers()
        if np.isinf(values).any():
            raise DataError(
                f"{shown(column.name)} is infinite in row {np.argmax(np.isinf(values)) + 1:,}; discretize it, "
                "or mark inf as missing with filter-values."
            )
        return Variable(column.name, None, gap_codes(-column.all_states().astype(np.int16)), values)

    variables = list(table.map_columns(variable, columns, runtime))
    data = Dataset.of(variables, weights.values if weights else None)
    data.are_counts = weights is not None and weights.kind == COUNT
    if clusters:
        data.clusters, data.design_effects = clusters.of_row, design_effects(data, clusters.of_row)
        left_out[clusters.column.name] = _NO_VARIABLES.get(clusters.column.role, "a cluster")
    return data, left_out


def _why_unusable(column: Column) -> str:
    if column.role in _NO_VARIABLES:
        return _NO_VARIABLES[column.role]
    if not column.state_counts[OBSERVED]:
        return "empty"
    if column.is_constant:
        return "constant"
    too_many = column.role == Role.CATEGORICAL and (not column.levels or len(column.levels) > limits.LEARNING_LEVELS)
    return f"text with over {limits.LEARNING_LEVELS} values" if too_many else ""

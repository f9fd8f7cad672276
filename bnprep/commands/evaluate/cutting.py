"""Binning a table by cuts that only its training rows decide."""

import numpy as np
import pyarrow as pa

from bnprep.binning import marginal
from bnprep.binning.fitting import fit_bins
from bnprep.binning.methods import DEFAULT_BINS, METHODS
from bnprep.binning.options import BinningOptions
from bnprep.binning.task import MANUAL, Plan
from bnprep.commands.evaluate.options import Preparation
from bnprep.network.dataset import GAP_FILTERED, Variable
from bnprep.runtime import Runtime
from bnprep.study.rules.syntax import Span
from bnprep.table import arrow
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.roles import Role
from bnprep.table.table import Table


class Cutting:
    """A variable with values is a measurement. By node, `fixed` has the user's cuts, and `gating` a `Plan`'s."""

    def __init__(
        self,
        variables: list[Variable],
        weights: np.ndarray,
        fixed: dict[int, np.ndarray],
        gating: dict[int, list[Span]],
        target: int | None,
        seed: int,
    ) -> None:
        self.fixed, self.gating, self.target, self.runtime = fixed, gating, target, Runtime(1, seed)
        self.rows, self.weights = weights > 0, weights[weights > 0]
        self.variables = list(variables)
        self.table = self._training_table()
        if target is not None and variables[target].values is not None:
            # Every preparation must predict the same classes.
            self.variables[target] = self._cut([target], Preparation("quantile", DEFAULT_BINS))[target]
            self.table = self._training_table()

    def binned(self, preparation: Preparation) -> list[Variable]:
        return self._cut(self.measured, preparation) if self.measured else self.variables

    @property
    def measured(self) -> list[int]:
        return [node for node, one in enumerate(self.variables) if one.values is not None]

    def _training_table(self) -> Table:
        table = from_arrow(pa.table({str(node): self._training(one) for node, one in enumerate(self.variables)}))
        return table.with_columns(
            column.with_role(Role.CATEGORICAL if variable.values is None else Role.NUMERIC)
            for column, variable in zip(table.columns, self.variables)
        )

    def _cut(self, nodes: list[int], preparation: Preparation) -> list[Variable]:
        table = self.table
        target = None if self.target is None else table.columns[self.target]
        if (
            preparation.method in METHODS
            and METHODS[preparation.method].supervised
            and target is not None
            and len(target.levels or ()) < 2
        ):
            preparation = Preparation("quantile", 2)  # as mdlp does wherever no cut predicts the target
        plans = {table.columns[node]: self._plan(node, preparation) for node in nodes}
        binnings = fit_bins(table, table.columns, plans, target, BinningOptions(), self.runtime, self.weights)
        variables = list(self.variables)
        for node in nodes:
            (name, _, codes, values, *_), cuts = variables[node], np.array(binnings[table.columns[node]]["cuts"])
            assert values is not None
            bins = np.where(codes < GAP_FILTERED, marginal.assign(values, cuts), codes).astype(np.uint8)
            variables[node] = Variable(name, [str(number) for number in range(len(cuts) + 1)], bins)
        return variables

    def _plan(self, node: int, preparation: Preparation) -> Plan:
        if node in self.fixed:
            return Plan(MANUAL, len(self.fixed[node]) + 1, self.fixed[node], False, False)
        return Plan(preparation.method, preparation.bins, None, False, False, gating=self.gating.get(node, ()))

    def _training(self, variable: Variable) -> pa.Array:
        cells = variable.codes if variable.values is None else variable.values
        return arrow.from_numpy(cells[self.rows].astype(float), gaps=variable.codes[self.rows] >= GAP_FILTERED)

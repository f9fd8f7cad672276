from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bnprep.commands.design import COUNT
from bnprep.commands.impute import cells, checks
from bnprep.commands.impute.options import Options
from bnprep.commands.impute.report import Filling, Fitted, Summary
from bnprep.commands.impute.stored import load_imputer, store_imputer
from bnprep.commands.impute.training import Training
from bnprep.commands.selection import prepare
from bnprep.commands.step import Applied, Result, Transform, needed
from bnprep.errors import listed
from bnprep.network.imputation.completion import Filled, complete
from bnprep.network.imputation.imputer import Imputer
from bnprep.runtime import Stage
from bnprep.table.cells import MISSING, OBSERVED
from bnprep.table.column import Column
from bnprep.table.table import Table

_DOUBTFUL_SHARE = 0.5  # of the cells that apply, to be filled


class _Completion(NamedTuple):
    table: Table  # as it came
    imputer: Imputer
    draws: list[list[Filled]]  # for each variable

    def stacked(self, is_numbered: bool) -> Table:
        stack = cells.with_filled(self.table, self.imputer.codings, self.draws)
        return cells.numbered(stack, len(self.draws)) if is_numbered else stack

    def single(self, draw: list[Filled]) -> Table:
        return cells.with_filled(self.table, self.imputer.codings, [draw])

    def counts(self) -> dict[str, Filling]:
        counts: dict[str, Filling] = {}
        for coding, filled in zip(self.imputer.codings, self.draws[0]):
            skipped = int(np.count_nonzero(filled.states == coding.answers))
            counts[coding.name] = {"filled": len(filled.rows) - skipped, "filtered": skipped}
        return {name: counts[name] for name in self.table.by_name if name in counts}


class Impute(Transform[Options, Fitted]):
    SHOWS_PROGRESS = True
    STAGE = Stage.DROPPING  # it goes after the gaps are marked, and mostly before binning

    def fit(self, table: Table, selected: list[Column], options: Options) -> Fitted:
        self.training = Training.of(table, selected, options, self.runtime)
        task = self.training.task
        members = (options.replicates if options.method == "best" else options.draws) or 1
        unfilled = {name: table[name].state_counts[MISSING] for name in task.left_out}
        return {
            "method": "best" if options.method == "best" else "draw",
            "draws": options.draws,
            "left_out": task.left_out,
            "unfilled": {name: count for name, count in unfilled.items() if count},
            "effective_rows": round(task.data.effective_rows, 1),
            "design": task.describe_design(),
            "model": store_imputer(self.training.imputer(task.data, members, options.method == "draw")),
        }

    def apply(self, fitted: Fitted, table: Table) -> Applied:
        completion = self._complete(fitted, table)
        summary: Summary = {"columns": completion.counts()}
        return Applied(completion.stacked(fitted["draws"] is not None), summary)

    def run(self, table: Table, options: Options) -> Result:
        """As for any transform, but the report also describes the filled cells, and draws can have a file each."""
        table, selected = prepare(table, options)
        fitted = self.fit(table, selected, options)
        completion = self._complete(fitted, table)
        counts, width = completion.counts(), len(str(len(completion.draws)))
        self._warn(fitted, counts, table)
        return Result(
            completion.stacked(options.draws is not None),
            {"columns": counts, **fitted},
            lambda: {**self.details(table, selected, options), "columns": self._describe(completion)},
            parts={
                f"{cells.DRAW}_{number:0{width}}": partial(completion.single, draw)
                for number, draw in enumerate(completion.draws, 1)
            },
        )

    def _complete(self, fitted: Fitted, table: Table) -> _Completion:
        imputer = load_imputer(fitted["model"])
        columns = needed(table, (coding.name for coding in imputer.codings))
        table.scan(columns, self.runtime)
        variables = list(map(cells.as_variable, columns, imputer.codings))
        draws = complete(imputer, variables, fitted["method"] == "draw", self.runtime)
        return _Completion(table, imputer, [list(map(cells.only_missing, draw, columns)) for draw in draws])

    def _describe(self, completion: _Completion) -> Mapping[str, Any]:
        imputer, trials = completion.imputer, checks.try_on_hidden_cells(self.training)
        entries = {}
        for node, (coding, variable) in enumerate(zip(imputer.codings, self.training.task.data.variables)):
            _, states, values = map(np.concatenate, zip(*(draw[node] for draw in completion.draws)))
            filled = (values if coding.scale else states)[states != coding.answers]
            rule = imputer.gates.rules.get(node)
            entry = {
                "observed_values": checks.distribution(checks.observed_values(variable), variable.levels),
                "filled_values": checks.distribution(filled, variable.levels) if len(filled) else None,
                "hidden": trials.get(coding.name),
                "gates": rule and [imputer.codings[gate].name for gate in rule.gates],
            }
            entries[coding.name] = {key: value for key, value in entry.items() if value}
        return entries

    def _warn(self, fitted: Fitted, counts: dict[str, Filling], table: Table) -> None:
        if fitted["unfilled"]:
            self.runtime.warn(f"missing cells remain in {listed(fitted['unfilled'])}, which took no part in learning.")
        applying = {name: table[name].state_counts[OBSERVED] + own["filled"] for name, own in counts.items()}
        if mostly := [name for name, own in counts.items() if own["filled"] > _DOUBTFUL_SHARE * applying[name]]:
            self.runtime.warn(
                f"over half of {listed(mostly)} was filled. Where a blank means not applicable, mark it first with "
                "filter-values; see its --suggest."
            )
        if fitted["design"]["weight_kind"] == COUNT and fitted["method"] == "draw":
            self.runtime.warn("all the cases that a row stands for share one draw, which adds noise to their counts.")


STEP = Impute

"""From a table to an imputer: choosing its variables, and learning a bag of networks for it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnprep.commands.design import COUNT
from bnprep.commands.impute.options import Options
from bnprep.commands.learning import bag
from bnprep.commands.learning.task import Task, task_for
from bnprep.errors import DataError, listed
from bnprep.network.dataset import Dataset
from bnprep.network.imputation.fitting import Fitting
from bnprep.network.imputation.imputer import Imputer, Member
from bnprep.network.resampling import generator_for
from bnprep.network.search.loading import start_learner
from bnprep.runtime import Runtime
from bnprep.table import levels
from bnprep.table.column import Column
from bnprep.table.table import Table

_UNLISTED = "categories that could single people out"
_FITTING = 3  # after the generators that draw a replicate, search it and fit its tables


class Training(NamedTuple):
    task: Task
    ordered: set[str]  # the variables whose categories have an order
    options: Options
    runtime: Runtime

    @classmethod
    def of(cls, table: Table, selected: list[Column], options: Options, runtime: Runtime) -> Training:
        task = _without_unlisted(task_for(table, selected, options, runtime, will_bin=True), runtime)
        return cls(task, {name for name in task.data.names if _is_ordered(table[name])}, options, runtime)

    def imputer(self, data: Dataset, members: int, is_to_draw: bool) -> Imputer:
        """`data` is the task's, perhaps with more gaps."""
        task, options, runtime = self.task, self.options, self.runtime
        are_counts = task.weights is not None and task.weights.kind == COUNT
        jobs = [bag.Job(runtime.seed, options.coefficient, options.replicate_restarts, n) for n in range(members)]
        with bag.workers(options.scheduler, runtime) as learn:
            with runtime.progress("Finding skip rules", None):
                fitting = Fitting(data, self.ordered, are_counts, generator_for(runtime.seed, _FITTING))
            # An arc that only the gaps make is not looked for: here it would be just one more predictor to weigh.
            learner = start_learner(
                fitting.binned, task.constraints, options.search, options.score, runtime, options.iss or 1.0
            )
            reference, *networks = learn(learner, [bag.Job(runtime.seed, options.coefficient, options.restarts), *jobs])
        with runtime.progress("Tuning the regressions", None):
            fitting.settle(reference.dag, runtime.map)

        def member(number: int) -> Member:
            drawn = jobs[number].draw(fitting.data.sampling)
            assert drawn is not None
            generator = generator_for(runtime.seed, number, _FITTING)
            # Several members keep the threads busy by themselves.
            return fitting.member(
                networks[number].dag, drawn, is_to_draw, generator, map if members > 1 else runtime.map
            )

        fitted = []
        with runtime.progress("Fitting the regressions", members) as advance:
            for one in runtime.map(member, range(members)):
                fitted.append(one)
                advance()
        return fitting.imputer._replace(members=fitted)


def _is_ordered(column: Column) -> bool:
    """Numbers may be mere codes. If so, the regressions find no trend along them, and little is lost."""
    is_stated = bool(column.order) or getattr(column.type, "ordered", False)
    return is_stated or column.verdict.holds_numbers or levels.are_bins(column.levels or [""])


def _without_unlisted(task: Task, runtime: Runtime) -> Task:
    """A report that is to fill new rows must name every category."""
    data, unlisted = task.data, sorted(task.unlisted)
    if not unlisted:
        return task
    kept = np.array([node for node, name in enumerate(data.names) if name not in unlisted])
    if len(kept) < 2:
        raise DataError(f"imputing needs 2 variables besides {listed(unlisted)}, with {_UNLISTED}; merge rare ones.")
    runtime.warn(f"left out of learning ({_UNLISTED}): {listed(unlisted)}.")
    data = replace(
        data,
        variables=[data.variables[node] for node in kept],
        column_order=np.searchsorted(kept, data.column_order[np.isin(data.column_order, kept)]),
        design_effects=None if data.design_effects is None else data.design_effects[np.ix_(kept, kept)],
    )
    left_out = task.left_out | dict.fromkeys(unlisted, _UNLISTED)
    return task._replace(data=data, constraints=task.constraints.among(kept), left_out=left_out, copies={})

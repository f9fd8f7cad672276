"""From a table and the options to a trial: its variables, its folds and the preparations to try."""

from dataclasses import replace
from functools import partial

import numpy as np

from bnprep.binning import marginal
from bnprep.binning.methods import DEFAULT_BINS, METHODS
from bnprep.binning.task import binned_codes, sorted_values
from bnprep.commands.design import COUNT
from bnprep.commands.evaluate.folds import Folds, deal
from bnprep.commands.evaluate.options import Options, Preparation
from bnprep.commands.evaluate.report import UNBINNED
from bnprep.commands.evaluate.trial import Learning, Trial
from bnprep.commands.learning.task import Task, task_for
from bnprep.commands.selection import Finder, prepare
from bnprep.commands.step import inspect, require_rows
from bnprep.errors import DataError, listed, require, shown
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING
from bnprep.network.resampling import generator_for
from bnprep.runtime import Runtime
from bnprep.study.rules.thresholds import gating_spans
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.roles import WEIGHTS, Role
from bnprep.table.table import Table

_STAND_IN_BINS = 5


def set_up(table: Table, options: Options, runtime: Runtime) -> tuple[Task, Trial]:
    table, selected = prepare(table, options)
    require_rows(table)
    target = names.find(options.target, table.by_name, "--target") if options.target else None
    selected += [table[target]] if target is not None and table[target] not in selected else []
    inspect(table, selected, runtime)
    find = Finder(table, options)
    cuts = {name: np.array(own) for named, own in options.named_cuts for name in find(named, "cuts")}
    measurements = _measurements(table, selected, cuts, options)
    with_stand_ins = table.with_changed(_stand_in(table[name]) for name in measurements)
    task = task_for(with_stand_ins, [with_stand_ins[column.name] for column in selected], options, runtime)
    unusable = [name for name in cuts if name not in measurements]
    require(not unusable, f"--cuts is for the measurements in use, which {listed(unusable)} is not; see --numeric.")

    node, preparations = _target_node(task, target), options.preparations
    if target is not None and target in measurements:
        preparations = _for_a_measurement(target, target in cuts, options, runtime)
    if not set(measurements).intersection(task.data.names) - cuts.keys() - {target}:
        preparations = [Preparation(UNBINNED, None)]
    variables = [
        one._replace(values=table[one.name].all_numbers()) if one.name in measurements else one
        for one in task.data.variables
    ]
    spans = gating_spans(options.stated, table)
    folds, is_scored = _deal(task, node, bool(measurements), options.folds, runtime.seed)
    return task, Trial(
        replace(task.data, variables=variables),
        task.constraints,
        {place: cuts[name] for place, name in enumerate(task.data.names) if name in cuts},
        {place: spans[name] for place, name in enumerate(task.data.names) if name in spans and name != target},
        node,
        folds,
        is_scored,
        preparations,
        Learning(options.search, options.score, options.iss or 1.0, options.coefficient, options.restarts),
        runtime.seed,
    )


def _measurements(table: Table, selected: list[Column], cuts: dict[str, np.ndarray], options: Options) -> list[str]:
    """The columns that each fold bins. Weights and clusters hold numbers too, but are not among them."""
    flags = {"--weights": options.weights, "--cluster": options.cluster}
    design = {names.find(named, table.by_name, flag) for flag, named in flags.items() if named}
    design |= {column.name for column in selected if column.declared in (*WEIGHTS, Role.CLUSTER)}
    return [
        column.name
        for column in selected
        if column.name not in design
        and (column.role == Role.NUMERIC or (column.has_magnitudes and column.name in cuts))
    ]


def _stand_in(column: Column) -> Column:
    """Some bins, so that the constraints and the design are set up as for a binned table. No fold learns on them."""
    values = sorted_values(column, None)
    if not len(values.finite) or values.finite[0] == values.finite[-1]:
        return column
    cuts = marginal.quantile_cuts(values.sample, _STAND_IN_BINS)
    labels = [f"bin {number}" for number in range(len(cuts) + 1)]
    binned = column.as_categories(labels, partial(binned_codes, column, cuts))
    return binned.with_role(Role.CATEGORICAL)


def _target_node(task: Task, target: str | None) -> int | None:
    if target is None:
        return None
    if target not in task.data.names:
        raise DataError(
            f"--target {shown(target)} is {task.left_out.get(target, 'the weights')}, "
            "so it cannot be predicted; choose another, or see --categorical and --numeric."
        )
    return task.data.names.index(target)


def _for_a_measurement(target: str, has_cuts: bool, options: Options, runtime: Runtime) -> list[Preparation]:
    """The preparations that `discretize` could repeat, when the target is a measurement."""
    usable = [one for one in options.preparations if not METHODS[one.method].supervised]
    require(
        len(usable) == len(options.preparations) or not options.method,
        f"--method mdlp needs classes to predict, and {shown(target)} is a measurement; discretize it first.",
    )
    if not has_cuts:
        runtime.warn(
            f"{shown(target)} is a measurement, so its {DEFAULT_BINS} quantile bins are predicted; "
            "--cuts sets other classes."
        )
    return usable


def _deal(task: Task, target: int | None, has_measurements: bool, n_folds: int, seed: int) -> tuple[Folds, np.ndarray]:
    """The folds, and which rows are scored."""
    data = task.data
    if target is None:
        classes, is_scored = np.zeros(data.rows), np.any([one.codes != GAP_MISSING for one in data.variables], axis=0)
    else:
        classes = data.variables[target].codes
        is_scored = classes < GAP_FILTERED
    # Cases that share exact measurements are too alike to be held out from each other.
    are_counts = task.weights is not None and task.weights.kind == COUNT and not has_measurements
    folds = deal(n_folds, data.row_weights, are_counts, data.clusters, classes, generator_for(seed))
    if len(set(folds.fold[is_scored[folds.row]].tolist())) < 2:
        subject = "the table" if target is None else f"--target {shown(data.names[target])}"
        raise DataError(f"{subject} is observed in too few rows or clusters to both fit on and hold out.")
    return folds, is_scored & (data.row_weights > 0)

import shlex
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.binning import marginal
from bnprep.binning.methods import DEFAULT_BINS, METHODS
from bnprep.binning.task import binned_codes, sorted_values
from bnprep.commands.design import COUNT, clusters_of, weights_of
from bnprep.commands.evaluate.folds import deal
from bnprep.commands.evaluate.options import Options, Preparation
from bnprep.commands.evaluate.report import BASELINE, UNBINNED, Candidate, Findings
from bnprep.commands.evaluate.scoring import Outcome
from bnprep.commands.evaluate.trial import Learning, Trial, run_fold
from bnprep.commands.learning.spreading import spreading
from bnprep.commands.learning.task import Task, task_for
from bnprep.commands.selection import Finder, prepare
from bnprep.commands.step import Result, Step, inspect, require_rows
from bnprep.errors import DataError, listed, require, shown
from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING
from bnprep.network.resampling import generator_for
from bnprep.network.search.loading import start_learner
from bnprep.runtime import Stage
from bnprep.stats.held_out import standard_error
from bnprep.table import names
from bnprep.table.cells import FILTERED
from bnprep.table.column import Column
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.levels import spell_number
from bnprep.table.roles import Role
from bnprep.table.table import Table

_STAND_IN_BINS = 5
_WRITTEN = {"method": pa.string(), "bins": pa.string()} | dict.fromkeys(
    ("log_loss", "standard_error", "auc", "accuracy"), pa.float64()
)


class Evaluate(Step[Options]):
    SHOWS_PROGRESS = True
    STAGE = Stage.LEARNING

    def run(self, table: Table, options: Options) -> Result:
        runtime = self.runtime
        task, trial = self._set_up(table, options)
        with spreading(options.scheduler, runtime) as spread:
            start_learner(task.data, task.constraints, "hc", "bic", runtime)
            folds = [fold for fold in range(options.folds) if len(trial.held_out(fold))]
            by_fold = []
            with runtime.progress("Cross-validating", len(folds)) as advance:
                for outcomes in spread(run_fold, trial, folds):
                    by_fold.append(outcomes)
                    advance()
        parts = np.concatenate([trial.held_out(fold) for fold in folds])
        tried = [Preparation(BASELINE, None), *trial.preparations]
        # The density of whole rows varies mostly with the columns' own scales, which no preparation changes.
        shared = np.concatenate([outcomes[0].losses for outcomes in by_fold]) * (trial.target is None)
        candidates = [_candidate(one, own, shared, trial, parts) for one, own in zip(tried, zip(*by_fold))]
        candidates.sort(key=lambda candidate: candidate["log_loss"])
        node_names = task.data.names
        target = None if trial.target is None else node_names[trial.target]
        if revealing := sorted({node for outcomes in by_fold for one in outcomes for node in one.revealing}):
            runtime.warn(
                f"{shown(target)} decides when {listed(node_names[node] for node in revealing)} is filtered, which "
                "gives it away; leave that out with --exclude."
            )
        chosen = _simplest(candidates)
        findings: Findings = {
            "target": target,
            "scored_rows": int(trial.is_scored.sum()),
            "measurements": [variable.name for variable in trial.data.variables if variable.values is not None],
            "left_out": task.left_out,
            "design": task.describe()["design"],
            "candidates": candidates,
            "chosen": chosen,
            "flags": _flags(chosen, target, options),
        }
        rows = [{**one, "bins": one["bins"] and str(one["bins"])} for one in candidates]
        return Result(from_arrow(pa.Table.from_pylist(rows, pa.schema(_WRITTEN))), findings)

    def _set_up(self, table: Table, options: Options) -> tuple[Task, Trial]:
        table, selected = prepare(table, options)
        require_rows(table)
        target = table[names.find(options.target, table.by_name, "--target")] if options.target else None
        selected += [target] if target is not None and target not in selected else []
        inspect(table, selected, self.runtime)
        weights, find = weights_of(table, options), Finder(table, options)
        design = [part.column for part in (weights, clusters_of(table, options.cluster, self.runtime)) if part]
        cuts = {name: own for named, own in options.named_cuts for name in find(named, "cuts")}
        measurements = {
            column.name: column
            for column in selected
            if (column.role == Role.NUMERIC or (column.has_magnitudes and column.name in cuts)) and column not in design
        }
        table = table.with_changed(map(_stand_in, measurements.values()))
        task = task_for(table, [table[column.name] for column in selected], options, self.runtime)
        places = {name: node for node, name in enumerate(task.data.names)}
        unusable = [name for name in cuts if name not in measurements]
        require(not unusable, f"--cuts is for the measurements in use, which {listed(unusable)} is not; see --numeric.")
        if target is not None and target.name not in places:
            raise DataError(
                f"--target {shown(target.name)} is {task.left_out.get(target.name, 'the weights')}, "
                "so it cannot be predicted; choose another, or see --categorical and --numeric."
            )
        preparations = options.preparations
        if target is not None and target.name in measurements:
            preparations = self._for_a_measurement(target.name, target.name in cuts, options)

        variables = [
            one._replace(values=measurements[one.name].all_numbers()) if one.name in measurements else one
            for one in task.data.variables
        ]
        node = None if target is None else places[target.name]
        if node is None:
            classes = np.zeros(task.data.rows)
            is_scored = np.any([one.codes != GAP_MISSING for one in variables], axis=0)
        else:
            classes = variables[node].codes
            is_scored = classes < GAP_FILTERED
        # Cases that share exact measurements are too alike to be held out from each other.
        are_counts = weights is not None and weights.kind == COUNT and not measurements
        generator = generator_for(self.runtime.seed)
        folds = deal(options.folds, task.data.row_weights, are_counts, task.data.clusters, classes, generator)
        if len(set(folds.fold[is_scored[folds.row]].tolist())) < 2:
            subject = "the table" if target is None else f"--target {shown(target.name)}"
            raise DataError(f"{subject} is observed in too few rows or clusters to both fit on and hold out.")
        fixed = {places[name]: np.array(own) for name, own in cuts.items() if name in places}
        to_bin = {places[name] for name in measurements if name in places} - fixed.keys() - {node}
        return task, Trial(
            replace(task.data, variables=variables),
            task.constraints,
            fixed,
            node,
            folds,
            is_scored & (task.data.row_weights > 0),
            preparations if to_bin else [Preparation(UNBINNED, None)],
            Learning(options.search, options.score, options.iss or 1.0, options.coefficient, options.restarts),
            self.runtime.seed,
        )

    def _for_a_measurement(self, target: str, has_cuts: bool, options: Options) -> list[Preparation]:
        """The preparations that `discretize` could repeat, when the target is a measurement."""
        usable = [one for one in options.preparations if not METHODS[one.method].supervised]
        require(
            len(usable) == len(options.preparations) or not options.method,
            f"--method mdlp needs classes to predict, and {shown(target)} is a measurement; discretize it first.",
        )
        if not has_cuts:
            self.runtime.warn(
                f"{shown(target)} is a measurement, so its {DEFAULT_BINS} quantile bins are predicted; "
                "--cuts sets other classes."
            )
        return usable


STEP = Evaluate


def _stand_in(column: Column) -> Column:
    """Some bins, so that the constraints and the design are set up as for a binned table. No fold learns on them."""
    values = sorted_values(column, None)
    if not len(values.finite) or values.finite[0] == values.finite[-1]:
        return column
    cuts = marginal.quantile_cuts(values.sample, _STAND_IN_BINS)
    labels = [f"bin {number}" for number in range(len(cuts) + 1)]
    binned = column.as_categories(labels, partial(binned_codes, column, cuts), bool(column.state_counts[FILTERED]))
    return binned.with_role(Role.CATEGORICAL)


def _candidate(
    preparation: Preparation, outcomes: tuple[Outcome, ...], shared: np.ndarray, trial: Trial, parts: np.ndarray
) -> Candidate:
    losses, weights = np.concatenate([one.losses for one in outcomes]), trial.folds.weight[parts]
    units = None if trial.folds.unit is None else trial.folds.unit[parts]
    # Pairs are taken within folds, since the shares that each fold starts from differ.
    ordered, whole = np.sum([one.pairs for one in outcomes], axis=0).tolist()
    return {
        "method": preparation.method,
        "bins": preparation.bins or ("auto" if preparation.method in METHODS else None),
        "log_loss": round(float(np.average(losses, weights=weights)), 6),
        "standard_error": round(standard_error(losses - shared, weights, units), 6),
        "auc": round(ordered / whole, 6) if whole else None,
        "accuracy": None
        if trial.target is None
        else round(sum(one.hits for one in outcomes) / float(weights.sum()), 6),
        "mean_bins": round(float(np.mean([one.mean_bins for one in outcomes])), 2),
        "mean_arcs": round(float(np.mean([one.arcs for one in outcomes])), 2),
    }


def _simplest(candidates: list[Candidate]) -> Candidate:
    """Within a standard error of the best: the baseline, else the fewest bins, else the plainest method."""

    def intricacy(one: Candidate) -> tuple[float, ...]:
        if one["method"] not in METHODS:
            return -1, one["method"] != BASELINE
        method = METHODS[one["method"]]
        return round(one["mean_bins"]), method.joint, method.supervised, method.chooses_bins

    best = candidates[0]
    good_enough = best["log_loss"] + best["standard_error"]
    return min((one for one in candidates if one["log_loss"] <= good_enough), key=intricacy)


def _flags(chosen: Candidate, target: str | None, options: Options) -> str:
    if chosen["method"] not in METHODS:
        return ""
    words = ["--method", chosen["method"], "--bins", str(chosen["bins"])]
    words += ["--target", target] if target and METHODS[chosen["method"]].supervised else []
    words += ["--weights", options.weights] if options.weights else []
    words += ["--weight-kind", options.weight_kind] if options.weight_kind else []
    for columns, cuts in options.named_cuts:
        words += ["--cuts", f"{columns}={','.join(map(spell_number, cuts))}"]
    return shlex.join(words)

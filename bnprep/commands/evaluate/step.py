import shlex

import numpy as np
import pyarrow as pa

from bnprep.binning.methods import METHODS
from bnprep.commands.evaluate.options import Options, Preparation
from bnprep.commands.evaluate.report import BASELINE, Candidate, Findings
from bnprep.commands.evaluate.scoring import Outcome
from bnprep.commands.evaluate.setting_up import set_up
from bnprep.commands.evaluate.trial import Trial, run_fold
from bnprep.commands.learning.spreading import spreading
from bnprep.commands.step import Result, Step
from bnprep.errors import listed, shown
from bnprep.runtime import Stage
from bnprep.stats.held_out import standard_error
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.levels import spell_number
from bnprep.table.table import Table

_WRITTEN = {"method": pa.string(), "bins": pa.string()} | dict.fromkeys(
    ("log_loss", "standard_error", "auc", "accuracy"), pa.float64()
)


class Evaluate(Step[Options]):
    SHOWS_PROGRESS = True
    STAGE = Stage.LEARNING

    def run(self, table: Table, options: Options) -> Result:
        runtime = self.runtime
        task, trial = set_up(table, options, runtime)
        with spreading(options.scheduler, runtime) as spread:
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
            "design": task.describe_design(),
            "candidates": candidates,
            "chosen": chosen,
            "flags": _flags(chosen, target, options),
        }
        rows = [{**one, "bins": one["bins"] and str(one["bins"])} for one in candidates]
        return Result(from_arrow(pa.Table.from_pylist(rows, pa.schema(_WRITTEN))), findings)


STEP = Evaluate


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

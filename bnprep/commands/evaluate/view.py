from collections.abc import Iterator

from bnprep.commands.evaluate.report import BASELINE, Candidate, EvaluateReport
from bnprep.errors import counted, shown
from bnprep.views.blocks import Band, Block, Cell, Table, decimal


def headline(report: EvaluateReport) -> str:
    chosen, best = report["chosen"], report["candidates"][0]
    if chosen["method"] == BASELINE:
        return f"no preparation predicts {_subject(report)} better than the baseline does, by a standard error."
    baseline = next((one for one in report["candidates"] if one["method"] == BASELINE), best)
    figures = (
        f"a log loss of {chosen['log_loss']:.3f} on {_subject(report)}, against {baseline['log_loss']:.3f} unaided"
    )
    if not report["flags"]:
        return f"there are no bins to choose; the network has {figures}."
    standing = "the best" if chosen == best else "the simplest within a standard error of the best"
    return f"use discretize {report['flags']}: {standing}, with {figures}."


def attention(report: EvaluateReport) -> Iterator[str]:
    if report["chosen"]["method"] == BASELINE:
        yield f"These columns and rows give no ground for predicting {_subject(report)}; add more of either."


def blocks(report: EvaluateReport) -> Iterator[Block]:
    candidates, has_target = report["candidates"], report["target"] is not None
    low = min(one["log_loss"] - one["standard_error"] for one in candidates)
    high = max(one["log_loss"] + one["standard_error"] for one in candidates)

    def row(one: Candidate) -> list[Cell]:
        ends = ((one["log_loss"] + side * one["standard_error"] - low) / (high - low or 1) for side in (-1, 0, 1))
        shares = ["" if share is None else decimal(share, 3) for share in (one["auc"], one["accuracy"])]
        return [
            f"{one['method']} {one['bins'] or ''}".strip() + " (chosen)" * (one == report["chosen"]),
            Band(*ends),
            decimal(one["log_loss"], 4),
            decimal(one["standard_error"], 4),
            *(shares if has_target else ()),
            decimal(one["mean_arcs"], 1),
        ]

    knows = "the target's shares" if has_target else "each column on its own"
    yield Table(
        title=f"Held-out log loss for {_subject(report)}",
        note=(
            f"Over {counted(report['scored_rows'], 'row')} in {report['options']['folds']} folds; left is better. The "
            f"band is one standard error each way, on a scale from {low:.3f} to {high:.3f}. "
            f"The baseline knows only {knows}."
        ),
        headers=["method and bins", "", "log loss", "error", *["AUC", "accuracy"] * has_target, "arcs"],
        rows=list(map(row, candidates)),
    )


def _subject(report: EvaluateReport) -> str:
    return "whole rows" if report["target"] is None else shown(report["target"])

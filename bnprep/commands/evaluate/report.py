from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta

from bnprep.commands.envelope import TableReport
from bnprep.commands.learning.report import Design
from bnprep.documents import Count, Finite, Share, typed

BASELINE, UNBINNED = "baseline", "none"  # in the place of a method


class Candidate(TypedDict):
    method: str
    bins: Count | Literal["auto"] | None
    log_loss: Finite  # in nats for each row
    standard_error: Annotated[float, Meta(ge=0, le=1e300)]
    auc: Share | None
    accuracy: Share | None
    mean_bins: Finite  # of a measurement, over the folds
    mean_arcs: Finite


class Findings(TypedDict):
    target: str | None
    scored_rows: Count
    measurements: list[str]
    left_out: dict[str, str]
    design: Design
    candidates: Annotated[list[Candidate], Meta(min_length=1)]  # best first
    chosen: Candidate  # the simplest within a standard error of the best
    flags: str  # that give it, for discretize; empty for the baseline, or if nothing needs bins


class EvaluateReport(TableReport, Findings):
    pass


KINDS = (EvaluateReport,)


def check(document: dict[str, Any]) -> EvaluateReport:
    return typed(document, EvaluateReport)

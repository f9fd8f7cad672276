from typing import Annotated, Any, NotRequired, TypedDict

from msgspec import Meta

from bnprep.commands.envelope import Envelope, NoTable, Shape
from bnprep.documents import Count, Share, typed

# A weighted mean of probabilities may pass 1 by a rounding error.
Probability = Annotated[float, Meta(ge=0, le=1 + 1e-9)]


class StateRow(TypedDict):
    variable: str
    state: str
    reference: Probability
    mean: Probability
    lower: Probability
    upper: Probability
    observed: NotRequired[Share | None]  # with --data: the plain share among `rows`
    rows: NotRequired[Count]


class MixtureAnswer(TypedDict):
    file: str
    weight: Share
    posterior: list[StateRow]


class Findings(TypedDict):
    evidence: dict[str, str]  # several states are joined by " or "
    posterior: Annotated[list[StateRow], Meta(min_length=1)]
    mixtures: list[MixtureAnswer]


class QueryReport(Envelope, Findings):
    input: NoTable
    output: Shape


KINDS = (QueryReport,)


def check(document: dict[str, Any]) -> QueryReport:
    return typed(document, QueryReport)

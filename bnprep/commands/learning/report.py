"""The parts that the learning commands' reports share."""

from collections.abc import Iterable
from typing import Literal, NotRequired, TypedDict

from bnprep.documents import Count, Finite, Share, expect

Ends = TypedDict("Ends", {"from": str, "to": str})


class Arc(Ends, total=False):
    strength: Share
    direction: Share
    standard_error: Share
    prob: Share
    compelled: bool
    required: bool  # only on the arcs that the user required, which are no finding
    reason: str  # why it was skipped: "cycle", "max-parents", "size" or "score"


class Network(TypedDict):
    arcs: list[Arc]
    score: Finite
    log_likelihood: Finite
    parameters: Count
    orphans: list[str]
    several_parents: list[str]


class NetworkFile(TypedDict):
    format: str
    names: dict[str, str]
    labels: NotRequired[dict[str, dict[str, str]]]
    gates: NotRequired[list[Arc]]
    reversed: NotRequired[list[Arc]]  # learned arcs that were in the way of a gate
    dropped: NotRequired[list[Arc]]


class Variable(TypedDict):
    type: Literal["discrete", "continuous"]
    levels: NotRequired[list[str]]


class Design(TypedDict):
    weights: str | None
    weight_kind: Literal["survey", "count"] | None
    cluster: str | None
    clusters: Count | None


class GapArc(Ends):
    blank: list[str]
    according_to: list[str]


class LearnedOn(TypedDict):
    explained_by_gaps: NotRequired[list[GapArc]]  # the pairs that were left unjoined, since only the gaps relate them
    effective_rows: NotRequired[Finite]
    design: NotRequired[Design]
    copies: NotRequired[dict[str, str]]  # each exact recoding of another variable, which gets the arcs of both
    data: Literal["discrete", "gaussian", "mixed"]
    variables: dict[str, Variable]
    left_out: dict[str, str]  # the reason for each


def check_arcs(lists: Iterable[list[Arc]], *needed: str) -> None:
    for arcs in lists:
        for arc in arcs:
            expect(arc["from"] != arc["to"], "an arc joins a variable to itself")
            expect(all(key in arc for key in needed), f"an arc lacks its {' or '.join(needed)}")

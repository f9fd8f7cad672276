from typing import Annotated, Any, TypedDict

from msgspec import Meta

from bnprep.commands.envelope import TransformReport
from bnprep.documents import Count, typed


class Dropped(TypedDict):
    column: str
    kept: str
    value: Annotated[float, Meta(ge=-1, le=1)]
    overlap: Count


class Fitted(TypedDict):
    dropped: list[Dropped]
    compared: Count
    constant: list[str]
    empty: list[str]
    min_overlap: Count


class Summary(TypedDict):
    dropped: list[str]


class DedupReport(TransformReport, Fitted):
    pass


KINDS = (DedupReport,)


def check(document: dict[str, Any]) -> DedupReport:
    return typed(document, DedupReport)


def check_replay(summary: dict[str, Any]) -> Summary:
    return typed(summary, Summary)

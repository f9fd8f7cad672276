"""The types of a binned column's entry in a report."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from bnprep.documents import Count, Finite, Share


class BinCount(TypedDict):
    asked: Count | Literal["auto"]
    made: Count


class Histogram(TypedDict):
    edges: list[Finite]
    counts: list[Count]


class Binning(TypedDict):
    method: str
    bins: BinCount
    cuts: list[Finite]
    labels: list[str]
    counts: list[Count]
    r2: Share | None
    range: Annotated[list[Finite], Meta(min_length=2, max_length=2)] | None
    observed: Count
    missing: Count
    filtered: Count
    infinite: Count
    histogram: Histogram | None

"""The keys that every report has, as types. A command's `report.py` adds its own."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar

from msgspec import Meta

from bnprep.documents import Count

Item = TypeVar("Item")
Pair = Annotated[list[Item], Meta(min_length=2, max_length=2)]
RoleName = Literal["numeric", "categorical", "identifier", "cluster", "weight", "count", "date", "text", "nested"]


class Envelope(TypedDict):
    schema: Literal[1]
    command: str
    version: str
    options: dict[str, Any]  # as the command declares them
    warnings: list[str]


class NoTable(TypedDict):
    pass


class Shape(TypedDict):
    rows: Count
    columns: list[str]


class Source(Shape):
    source: str
    format: str
    assumed: list[str]
    decimal: NotRequired[Literal[".", ","]]
    descriptions: NotRequired[dict[str, str]]  # the questions or variable labels that the file gave its columns


class FittedSource(Source):
    """What `apply` holds new data to."""

    roles: dict[str, RoleName]
    levels: dict[str, list[str]]
    coded: NotRequired[list[str]]  # the categorical columns whose cells are numbers
    checkboxes: NotRequired[list[str]]  # those in which an empty cell means no
    declared: NotRequired[list[str]]  # the columns whose role the user stated
    orders: NotRequired[dict[str, list[str]]]  # of the categories, where the user stated it


class TableReport(Envelope):
    input: Source
    output: Shape


class TransformReport(Envelope):
    input: FittedSource
    output: Shape

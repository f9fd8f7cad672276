"""The keys that every report has, as types. A command's `report.py` adds its own."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta

from bnprep.documents import Count, Finite, Share

type Pair[Item] = Annotated[list[Item], Meta(min_length=2, max_length=2)]
Cases = Annotated[float, Meta(ge=0, le=1e30)]  # whole, unless the rows have fractional counts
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


class StoredTail(TypedDict):
    """The fields of `stats.tails.Tail`."""

    end: Finite
    centre: Finite
    heaviness: Annotated[float, Meta(ge=0, le=1e30)]
    values: Count
    is_bound: bool


class Numbers(TypedDict):
    cuts: list[Finite]  # quantiles
    counts: list[Cases]  # of the finite values between them
    infinite: bool  # whether any value was
    low: StoredTail  # of the negated values
    high: StoredTail
    clusters: NotRequired[Count]  # that have a value; the tails are then those of their extremes


class Clustered(TypedDict):
    others: Cases  # how many others share a typical case's cluster
    likeness: Share  # the correlation within clusters


class Profile(TypedDict):
    observed: Cases
    missing: Cases
    filtered: Cases
    categories: NotRequired[dict[str, Cases]]
    numbers: NotRequired[Numbers]
    clustering: NotRequired[dict[Literal["missing", "filtered", "values"], Clustered]]


class Baseline(TypedDict):
    """What shifts are measured from."""

    columns: dict[str, Profile]
    count: str | None  # the column that says how many cases each row stands for
    cluster: str | None


class FittedSource(Source):
    """What `apply` holds new data to."""

    roles: dict[str, RoleName]
    levels: dict[str, list[str]]
    coded: NotRequired[list[str]]  # the categorical columns whose cells are numbers
    checkboxes: NotRequired[list[str]]  # those in which an empty cell means no
    declared: NotRequired[list[str]]  # the columns whose role the user stated
    orders: NotRequired[dict[str, list[str]]]  # of the categories, where the user stated it
    baseline: NotRequired[Baseline]  # release 0.1.0 stored none


class TableReport(Envelope):
    input: Source
    output: Shape


class TransformReport(Envelope):
    input: FittedSource
    output: Shape

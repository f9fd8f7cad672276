"""The kinds of picture, as plain data that either the terminal or the page can draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

Tone = Literal["main", "alert", "muted"]
Change = Literal["gained", "lost", "reversed", "unsure", "same"]
MOST_ROWS = 150


class Bar(NamedTuple):
    """Shares of a whole, end to end."""

    parts: Sequence[tuple[float, Tone]]


class Band(NamedTuple):
    """An estimate and its interval on a scale from 0 to 1."""

    lower: float
    mean: float
    upper: float


class Figure(NamedTuple):
    """A number, spelled, which lines up on the right."""

    text: str


Cell = str | Figure | Bar | Band


def bar(share: float, tone: Tone = "main") -> Bar:
    return Bar([(share, tone)])


def count(number: int) -> Figure:
    return Figure(f"{number:,}")


def decimal(number: float, places: int = 2) -> Figure:
    return Figure(f"{number:,.{places}f}")


@dataclass(kw_only=True)
class Block:
    title: str
    note: str = ""

    @property
    def is_empty(self) -> bool:
        return False


@dataclass(kw_only=True)
class Paragraph(Block):
    text: str


@dataclass(kw_only=True)
class Table(Block):
    """Rows come most telling first, since a long table is cut."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    legend: Sequence[tuple[str, Tone]] = ()

    def __post_init__(self) -> None:
        if len(self.rows) > MOST_ROWS:
            self.note += f" Cut to the first {MOST_ROWS} of {len(self.rows):,} rows; the report has them all."
            self.rows = self.rows[:MOST_ROWS]

    @property
    def is_empty(self) -> bool:
        return not self.rows

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(cell, Figure) for cell in column) for column in zip(*self.rows)]


class Mark(NamedTuple):
    """A label on an axis."""

    place: float  # from 0 at a histogram's left edge to 1 at its right
    label: str


class Histogram(NamedTuple):
    name: str
    caption: str
    counts: Sequence[int]  # of bars of equal width
    cuts: Sequence[Mark]
    ends: Sequence[Mark]
    bins: Sequence[tuple[str, Figure]]  # each one's label and rows

    def axis_labels(self, width: int) -> list[Mark]:
        """Those that fit side by side on an axis of so many characters; cuts go before the ends."""
        kept: list[Mark] = []
        for mark in (*self.cuts, *self.ends):
            start = label_start(mark, width)
            if all(
                start > label_start(other, width) + len(other.label)
                or label_start(other, width) > start + len(mark.label)
                for other in kept
            ):
                kept.append(mark)
        return sorted(kept)


def label_start(mark: Mark, width: int) -> int:
    """A label is centred on its mark, unless that would take it off the axis."""
    return max(0, min(int(mark.place * width) - len(mark.label) // 2, width - len(mark.label)))


@dataclass(kw_only=True)
class Histograms(Block):
    histograms: Sequence[Histogram]


class Arc(NamedTuple):
    source: str
    target: str
    strength: float | None = None
    change: Change = "same"
    detail: str = ""  # said of the arc in place of its strength, such as "0.91 to 0.12"
    compelled: bool = True  # the data settle its direction
    required: bool = False

    @property
    def support(self) -> str:
        strength = "" if self.strength is None else f"{self.strength:.2f}"
        return "required" if self.required else self.detail or strength

    @property
    def spelled(self) -> str:
        return f"{self.source} -> {self.target}" + (f" ({self.support})" if self.support else "")


@dataclass(kw_only=True)
class Graph(Block):
    """One network, or two as one with their differences marked. A pair has one arc, and cycles are allowed."""

    arcs: Sequence[Arc]
    meanings: Mapping[Change, str] = field(default_factory=dict)  # what the legend calls a change, if not its name

    @property
    def is_empty(self) -> bool:
        return not self.arcs

    @property
    def by_change(self) -> dict[Change, list[Arc]]:
        """The arcs of each kind that occurs, or nothing if no arc differs."""
        groups = {change: [arc for arc in self.arcs if arc.change == change] for change in get_args(Change)}
        differs = len(groups["same"]) < len(self.arcs)
        return {change: arcs for change, arcs in groups.items() if arcs and differs}

    def meaning(self, change: Change) -> str:
        return self.meanings.get(change, change)


@dataclass(kw_only=True)
class Takeaway(Graph):
    """The network that a step ends with."""

    standing: int  # a page opens with the last takeaway of the highest standing
    unconnected: Sequence[str] = ()

    @property
    def is_empty(self) -> bool:
        """That no arc was found is a result too."""
        return False


class Curve(NamedTuple):
    x_label: str
    y_label: str
    x: Sequence[float]
    y: Sequence[float]
    chosen: int  # the point to ring


@dataclass(kw_only=True)
class Curves(Block):
    curves: Sequence[Curve]


@dataclass(kw_only=True)
class StrengthPlot(Block):
    """Every pair seen, strongest first, and whether the reference network joins it."""

    strengths: Sequence[float]
    in_reference: Sequence[bool]
    threshold: float


class Section(NamedTuple):
    """All that is drawn for one report."""

    file: str
    command: str
    source: str  # the data's file, if it came from one
    shapes: str  # the rows and columns that were read and written
    headline: str
    attention: list[str]  # what needs a decision
    warnings: list[str]
    blocks: list[Block]
    descriptions: dict[str, str]  # of the columns


class Replayed(NamedTuple):
    """What a transform says about being replayed on new data."""

    outcomes: list[str]
    attention: Sequence[str] = ()

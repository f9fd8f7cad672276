"""What bootstrap and priors both show: arcs, the network to take away, and one network against another."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any

from bnprep.commands.learning.report import Arc, NetworkFile
from bnprep.views.blocks import Arc as DrawnArc
from bnprep.views.blocks import Cell, Change, Graph, Table, Takeaway
from bnprep.views.text import joined

Pair = frozenset[str]
_SETTLED = 0.75  # the least share of replicates that must point an arc its way
_REQUIRED = "A required arc is in every network, whatever the data say."


class Standing(IntEnum):
    """Which network a page opens with. Only a consensus has strengths that say how far to trust each arc."""

    SINGLE = 1
    CONSENSUS = 2


def pair(arc: Arc) -> Pair:
    return frozenset((arc["from"], arc["to"]))


def arrow(arc: Arc) -> str:
    return f"{arc['from']} -> {arc['to']}"


def by_pair(arcs: Iterable[Arc]) -> dict[Pair, Arc]:
    return {pair(arc): arc for arc in arcs}


def strongest_first(*lists: list[Arc]) -> list[Arc]:
    """One arc for each pair, pointing as it does in the last list that has it."""
    merged = by_pair(arc for arcs in lists for arc in arcs)
    return sorted(merged.values(), key=lambda arc: -arc.get("strength", 0))


def spelled(arcs: Iterable[Arc]) -> str:
    def support(arc: Arc) -> str:
        return "required" if arc.get("required") else f"{arc['strength']:.2f}"

    return joined([f"{arrow(arc)} ({support(arc)})" for arc in arcs], 3)


def required_among(arcs: Iterable[Arc]) -> list[Arc]:
    return [arc for arc in arcs if arc.get("required")]


def required_clause(arcs: Iterable[Arc]) -> str:
    """What follows a headline's count of arcs."""
    required = required_among(arcs)
    return f" ({len(required):,} required)" if required else ""


def gave_way(file: NetworkFile | None) -> Iterator[str]:
    changes = {"reverses": file.get("reversed"), "leaves out": file.get("dropped")} if file else {}
    for verb, arcs in changes.items():
        if arcs:
            yield f"To keep to the skip rules, the network file {verb} {joined(list(map(arrow, arcs)), 3)}."


def table_of_arcs(
    title: str, note: str, headers: list[str], arcs: list[Arc], cells: Callable[[Arc], list[Cell]]
) -> Table:
    """A row for each arc: its ends, its `cells`, and a mark if it was required."""
    if not required_among(arcs):
        rows = [[arc["from"], arc["to"], *cells(arc)] for arc in arcs]
        return Table(title=title, note=note, headers=["from", "to", *headers], rows=rows)
    return Table(
        title=title,
        note=f"{note} {_REQUIRED}".strip(),
        headers=["from", "to", *headers, ""],
        rows=[[arc["from"], arc["to"], *cells(arc), "required" if arc.get("required") else ""] for arc in arcs],
    )


def set_aside(report: Mapping[str, Any]) -> Iterator[str]:
    """The pairs that were kept from the search unasked."""
    if pairs := [
        f"{arc['from']} and {arc['to']} (blank according to {joined(arc['according_to'], 1)})"
        for arc in report.get("explained_by_gaps", [])
    ]:
        yield (
            f"The gaps alone could make these seem related, so they get no arc: {joined(pairs, 3)}. "
            "If you know that one is real, add it with --require."
        )
    if copies := [f"{copy} (of {original})" for copy, original in report.get("copies", {}).items()]:
        yield (
            f"An exact copy gets no arcs but one to its original: {joined(copies, 3)}. "
            "Leave out whichever of each two matters less, with --exclude."
        )


def is_settled(arc: Arc) -> bool:
    """Every equivalent network points it this way, and so do the replicates."""
    return arc.get("compelled", True) and arc.get("direction", 1) >= _SETTLED


def differences(before: list[Arc], after: list[Arc]) -> list[tuple[Arc, Change]]:
    """Each pair's arc and what became of it, strongest first."""
    old, new = by_pair(before), by_pair(after)

    def change(arc: Arc) -> Change:
        key = pair(arc)
        if key not in old or key not in new:
            return "gained" if key in new else "lost"
        # An arc that is not compelled could as well have been written the other way round.
        compelled = old[key].get("compelled", True) and arc.get("compelled", True)
        return "reversed" if compelled and old[key]["from"] != arc["from"] else "same"

    return [(arc, change(arc)) for arc in strongest_first(before, after)]


def takeaway(title: str, note: str, arcs: list[Arc], unconnected: list[str], standing: Standing) -> Takeaway:
    drawn = [_drawn(arc, "same") for arc in strongest_first(arcs)]
    return Takeaway(title=title, note=note, arcs=drawn, unconnected=unconnected, standing=standing)


def comparison(title: str, note: str, before: list[Arc], after: list[Arc], meanings: dict[Change, str]) -> Graph:
    drawn = [_drawn(arc, change) for arc, change in differences(before, after)]
    return Graph(title=title, note=note, arcs=drawn, meanings=meanings)


def _drawn(arc: Arc, change: Change) -> DrawnArc:
    return DrawnArc(
        arc["from"],
        arc["to"],
        arc.get("strength"),
        change,
        compelled=is_settled(arc),
        required=arc.get("required", False),
    )

"""What bootstrap and priors both show: arcs, and networks side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from bnprep.commands.learning.report import Arc, Network, NetworkFile
from bnprep.errors import counted, listed
from bnprep.views.blocks import Arc as DrawnArc
from bnprep.views.blocks import Cell, Change, Graph, Table
from bnprep.views.text import joined

Pair = frozenset[str]
_REQUIRED = "A required arc is in every network, whatever the data say."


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

    return joined([f"{arrow(arc)} ({support(arc)})" for arc in arcs], 5)


def required_among(arcs: Iterable[Arc]) -> list[Arc]:
    return [arc for arc in arcs if arc.get("required")]


def required_clause(arcs: Iterable[Arc]) -> str:
    """What follows a headline's count of arcs."""
    required = required_among(arcs)
    return f" ({len(required):,} required)" if required else ""


def not_learned(arcs: Iterable[Arc]) -> Iterator[str]:
    if required := [arrow(arc) for arc in required_among(arcs)]:
        yield f"{counted(len(required), 'required arc')}, kept whatever the data say: {joined(required, 5)}."


def gave_way(file: NetworkFile | None) -> Iterator[str]:
    changes = {"reverses": file.get("reversed"), "leaves out": file.get("dropped")} if file else {}
    for verb, arcs in changes.items():
        if arcs:
            yield f"To keep to the skip rules, the network file {verb} {joined(list(map(arrow, arcs)), 5)}."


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


def copied(report: Mapping[str, Any]) -> Iterator[str]:
    if copies := [f"{copy} (of {original})" for copy, original in report.get("copies", {}).items()]:
        yield f"No data can tell an exact copy from its original, which gets the arcs of both: {joined(copies)}."


def unconnected(network: Network, called: str) -> Iterator[str]:
    if orphans := network["orphans"]:
        yield f"{counted(len(orphans), 'unconnected variable')} in {called}: {listed(orphans, 6)}."


def drawn(arc: Arc, change: Change = "same") -> DrawnArc:
    return DrawnArc(
        arc["from"],
        arc["to"],
        arc.get("strength"),
        change,
        compelled=arc.get("compelled", True),
        required=arc.get("required", False),
    )


def differences(before: list[Arc], after: list[Arc]) -> list[tuple[Arc, Change]]:
    """Each pair's arc and what became of it, strongest first."""
    old, new = by_pair(before), by_pair(after)

    def change(arc: Arc) -> Change:
        key = pair(arc)
        if key not in old or key not in new:
            return "gained" if key in new else "lost"
        # An arc whose direction neither network settles may be drawn either way round.
        settled = old[key].get("compelled", True) or arc.get("compelled", True)
        return "reversed" if settled and old[key]["from"] != arc["from"] else "same"

    return [(arc, change(arc)) for arc in strongest_first(before, after)]


def networks(title: str, panels: dict[str, list[Arc]]) -> Iterator[Graph]:
    before, after = list(panels.values())[0], list(panels.values())[-1]
    yield Graph(title=title, arcs=[drawn(arc, change) for arc, change in differences(before, after)])

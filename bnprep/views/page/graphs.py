"""What is drawn of a graph: as much of the whole as stays legible and, if it is large, each variable's own part."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bnprep.views.blocks import Arc, Graph
from bnprep.views.page.layout import COMFORTABLE_WIDTH, Drawing, lay_out
from bnprep.views.page.neighbourhood import lay_out_around

_MOST_SMALL = 20  # arcs in a graph that can be read at a glance
_MOST_WITH_CONTEXT = 60  # arcs in a comparison, past which its differences would be hard to find
_MOST_DRAWN = 250


class Picture(NamedTuple):
    drawing: Drawing
    leaving: dict[str, list[Arc]]  # the arcs, by their source


class Neighbourhood(NamedTuple):
    picture: Picture
    differs: bool
    other_parents: list[str]  # of its children, which complete its Markov blanket


class GraphFigure(NamedTuple):
    whole: list[Picture]  # a picture for each connected part, largest first, so that they can flow like words
    upright: list[Picture]  # the same for a phone, if the graph is small
    left_out: str  # a sentence on what the whole lacks
    neighbourhoods: dict[str, Neighbourhood]  # of a large graph, by name
    places: dict[str, int]  # each of those names' number, which links use in its stead

    @property
    def is_overview(self) -> bool:
        """Its names cannot be read without zooming in."""
        return any(max(part.drawing.width, part.drawing.height) > COMFORTABLE_WIDTH for part in self.whole)


def figure_of(graph: Graph) -> GraphFigure:
    drawn, left_out = _legible(graph)
    parts = _connected_parts(drawn)
    whole = [_picture(lay_out(part), part) for part in parts]
    if len(graph.arcs) <= _MOST_SMALL:
        return GraphFigure(whole, [_picture(lay_out(part, upright=True), part) for part in parts], left_out, {}, {})
    neighbourhoods = _neighbourhoods(graph.arcs)
    return GraphFigure(whole, [], left_out, neighbourhoods, {name: place for place, name in enumerate(neighbourhoods)})


def _legible(graph: Graph) -> tuple[Sequence[Arc], str]:
    """Unchanged arcs are the first to go, then what could be noise, and then the weakest."""
    arcs, called = graph.arcs, "arcs"
    differing = [arc for arc in arcs if arc.change != "same"]
    real = [arc for arc in differing if arc.change != "unsure"]
    for fewer, name in ((differing, "differences"), (real, "differences beyond noise")):
        if len(arcs) > _MOST_WITH_CONTEXT and 0 < len(fewer) < len(arcs):
            arcs, called = fewer, name
    if len(arcs) > _MOST_DRAWN:
        ranked = sorted(arcs, key=lambda arc: -(arc.strength or 0))
        return ranked[:_MOST_DRAWN], f"Cut to the strongest {_MOST_DRAWN} of {len(arcs):,} {called}."
    return arcs, f"Only the {called} are drawn." if len(arcs) < len(graph.arcs) else ""


def _connected_parts(arcs: Sequence[Arc]) -> list[list[Arc]]:
    part_of = {name: name for arc in arcs for name in (arc.source, arc.target)}
    for arc in arcs:
        kept, merged = part_of[arc.source], part_of[arc.target]
        part_of = {name: kept if part == merged else part for name, part in part_of.items()}
    parts: dict[str, list[Arc]] = defaultdict(list)
    for arc in arcs:
        parts[part_of[arc.source]].append(arc)
    return sorted(parts.values(), key=len, reverse=True)


def _picture(drawing: Drawing, arcs: Sequence[Arc]) -> Picture:
    leaving: dict[str, list[Arc]] = {node.name: [] for node in drawing.nodes}
    for arc in arcs:
        leaving[arc.source].append(arc)
    return Picture(drawing, leaving)


def _neighbourhoods(arcs: Sequence[Arc]) -> dict[str, Neighbourhood]:
    touching: dict[str, list[Arc]] = defaultdict(list)
    parents: dict[str, set[str]] = defaultdict(set)
    for arc in arcs:
        touching[arc.source].append(arc)
        touching[arc.target].append(arc)
        parents[arc.target].add(arc.source)
    # Two networks at once have no one Markov blanket.
    is_one_network = all(arc.change == "same" for arc in arcs)

    def around(name: str) -> Neighbourhood:
        own = touching[name]
        picture = _picture(lay_out_around(name, own), own)
        others = {parent for arc in picture.leaving[name] for parent in parents[arc.target]} - set(picture.leaving)
        return Neighbourhood(
            picture,
            any(arc.change != "same" for arc in own),
            sorted(others, key=_alphabetical) if is_one_network else [],
        )

    return {name: around(name) for name in sorted(touching, key=_alphabetical)}


def _alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name

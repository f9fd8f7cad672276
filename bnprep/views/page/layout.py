"""Where a network's nodes and arcs go: in layers, so that every arc points from left to right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from fast_sugiyama import from_edges

from bnprep.views.blocks import Arc
from bnprep.views.page.labels import Label, label_for

Point = tuple[float, float]
_ROW, _MARGIN, _HEAD = 36, 18, 8  # pixels
_NARROWEST_GAP, _WIDEST_GAP = 30, 70
_COMFORTABLE_WIDTH = 1300
_MOST_WIDE_LAYERS = 8


class Node(NamedTuple):
    name: str
    label: Label
    x: float  # of the centre
    y: float


@dataclass
class Drawing:
    nodes: list[Node] = field(default_factory=list)
    paths: dict[tuple[str, str], str] = field(default_factory=dict)  # SVG path data, by source and target
    width: float = 0
    height: float = 0


def lay_out(arcs: Sequence[Arc]) -> Drawing:
    drawing = Drawing()
    if not arcs:
        return drawing
    if any(arc.source == arc.target for arc in arcs):
        raise ValueError("an arc joins a variable to itself")
    names = sorted({name for arc in arcs for name in (arc.source, arc.target)})
    # The library keeps nodes in a set, and only numbers come out of one in the same order on every run.
    numbers = {name: at for at, name in enumerate(names)}
    edges = sorted((numbers[arc.source], numbers[arc.target]) for arc in arcs)
    parts: list[tuple[Any, Any]] = [
        (dict(sorted(places)), sorted(links or ()))
        for places, _, _, links in from_edges(edges, vertex_spacing=_ROW, dummy_vertices=True)
    ]
    for places, links in sorted(parts, key=lambda part: (-len(part[0]), min(part[0]))):
        _add_part(drawing, names, places, links)
    return drawing


def _add_part(drawing: Drawing, names: list[str], places: dict[int, Point], links: list[tuple[int, int]]) -> None:
    """Add a connected part below the others. Numbers past the names are the bends of long arcs."""
    deep = len({depth for _, depth in places.values()}) > _MOST_WIDE_LAYERS
    labels = {at: label_for(names[at], narrow=deep) for at in places if at < len(names)}
    spans = _layer_spans(places, {at: label.width for at, label in labels.items()})
    top = drawing.height + _MARGIN - min(across for across, _ in places.values())
    ys = {at: round(top + across) for at, (across, _) in places.items()}
    nodes = {at: Node(names[at], label, sum(spans[at]) / 2, ys[at]) for at, label in labels.items()}
    for source, *bends, target in _chains(links, len(names)):
        first, last = nodes[source], nodes[target]
        # An arc turns only between layers, where it cannot cross a node, and stops short for its head.
        points = [
            (first.x + first.label.width / 2, first.y),
            (spans[source][1], first.y),
            *((x, ys[at]) for at in bends for x in spans[at]),
            (spans[target][0] - _HEAD - 2, last.y),
            (last.x - last.label.width / 2 - _HEAD, last.y),
        ]
        drawing.paths[first.name, last.name] = _path(points)
    drawing.nodes += nodes.values()
    drawing.width = max(drawing.width, *(right + 2 for _, right in spans.values()))
    drawing.height = max(ys.values()) + _MARGIN


def _layer_spans(places: dict[int, Point], widths: dict[int, int]) -> dict[int, tuple[int, int]]:
    """The left and right edge of each node's layer."""
    depths = sorted({depth for _, depth in places.values()}, reverse=True)
    layers = [[at for at in places if places[at][1] == depth] for depth in depths]
    breadths = [max(widths.get(at, 0) for at in layer) for layer in layers]
    # Steep arcs need a wide gap to be told apart, but it must not shrink the labels of a deep network.
    wanted = _NARROWEST_GAP + 3 * max(map(len, layers))
    spare = (_COMFORTABLE_WIDTH - sum(breadths)) // (len(layers) - 1)
    gap = max(_NARROWEST_GAP, min(wanted, spare, _WIDEST_GAP))
    spans: dict[int, tuple[int, int]] = {}
    left = 2
    for layer, breadth in zip(layers, breadths):
        spans |= dict.fromkeys(layer, (left, left + breadth))
        left += breadth + gap
    return spans


def _chains(links: list[tuple[int, int]], real: int) -> Iterator[list[int]]:
    """Each arc as its two nodes with its bends between them."""
    onward = dict(links)
    for source, target in links:
        if source < real:
            chain = [source, target]
            while chain[-1] >= real:
                chain.append(onward[chain[-1]])
            yield chain


def _path(points: list[Point]) -> str:
    path = f"M{points[0][0]:g} {points[0][1]:g}"
    for (left, start), (right, end) in pairwise(points):
        middle = (left + right) / 2
        path += f"H{right:g}" if start == end else f"C{middle:g} {start:g} {middle:g} {end:g} {right:g} {end:g}"
    return path

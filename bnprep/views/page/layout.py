"""Where a network's nodes and arcs go: Graphviz's `dot` puts them in layers, with arcs pointing right."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pygraphviz import AGraph

from bnprep.views.blocks import Arc
from bnprep.views.page.labels import Label, label_for

# Sizes are in pixels, which Graphviz calls points. It takes some in inches, and arrowheads in tens of points.
_INCH = 72
_MARGIN, _ARROWHEAD, _NODE_GAP = 6, 8, 12
_LAYER_GAP, _NARROW_LAYER_GAP = 44, 34
_COMFORTABLE_WIDTH = 1300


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
    if not arcs:
        return Drawing()
    if any(arc.source == arc.target for arc in arcs):
        raise ValueError("an arc joins a variable to itself")
    pairs = sorted({(arc.source, arc.target) for arc in arcs})
    drawing = _draw(pairs, narrow=False)
    # The page shrinks a wide drawing to fit, so a deep network stays more legible with its labels on two lines.
    return drawing if drawing.width <= _COMFORTABLE_WIDTH else _draw(pairs, narrow=True)


def _draw(pairs: list[tuple[str, str]], narrow: bool) -> Drawing:
    labels = {name: label_for(name, narrow) for name in sorted({name for pair in pairs for name in pair})}
    # Graphviz gets numbered, empty boxes: it never parses a user's name, and no font can move a node.
    numbers = {name: number for number, name in enumerate(labels)}
    layer_gap = _NARROW_LAYER_GAP if narrow else _LAYER_GAP
    graph = AGraph(directed=True, rankdir="LR", nodesep=_NODE_GAP / _INCH, ranksep=layer_gap / _INCH)
    graph.node_attr.update(shape="box", label="", fixedsize="true")
    graph.edge_attr.update(arrowsize=_ARROWHEAD / 10)
    for name, label in labels.items():
        graph.add_node(numbers[name], width=label.width / _INCH, height=label.height / _INCH)
    graph.add_edges_from((numbers[source], numbers[target]) for source, target in pairs)
    graph.layout("dot")
    centres = {name: graph.get_node(numbers[name]).attr["pos"] for name in labels}
    splines = {pair: graph.get_edge(numbers[pair[0]], numbers[pair[1]]).attr["pos"] for pair in pairs}
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def on_page(point: str) -> tuple[float, float]:
        x, y = map(float, point.split(","))
        return round(x - left + _MARGIN, 1), round(top - y + _MARGIN, 1)  # Graphviz's y grows upwards

    def path(spline: str) -> str:
        # A spline is "e,TIP START" and three points for each Bézier curve. It stops short of the arrowhead's tip.
        start, *curves = (f"{x:g} {y:g}" for x, y in map(on_page, spline.split()[1:]))
        return f"M{start}C{' '.join(curves)}"

    return Drawing(
        nodes=[Node(name, label, *on_page(centres[name])) for name, label in labels.items()],
        paths={pair: path(spline) for pair, spline in splines.items()},
        width=round(right - left + 2 * _MARGIN),
        height=round(top - bottom + 2 * _MARGIN),
    )

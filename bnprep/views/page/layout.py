"""Where a network's nodes and arcs go: Graphviz's `dot` puts them in layers, with arcs pointing one way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pygraphviz import AGraph

from bnprep.views.blocks import Arc
from bnprep.views.page.labels import Label, label_for

# Sizes are in pixels, which Graphviz calls points. It takes some in inches, and arrowheads in tens of points.
_INCH = 72
MARGIN, ARROWHEAD, _NODE_GAP = 6, 8, 12
# A style is a direction, the gap between layers, and whether labels take two lines.
_ROOMY, _NARROW, _UPRIGHT = ("LR", 40, False), ("LR", 30, True), ("TB", 26, True)
COMFORTABLE_WIDTH = 1550  # which a laptop shrinks by a quarter


class Node(NamedTuple):
    name: str
    label: Label
    x: float  # of the centre
    y: float
    height: float


@dataclass
class Drawing:
    nodes: list[Node] = field(default_factory=list)
    paths: dict[tuple[str, str], str] = field(default_factory=dict)  # SVG path data, by source and target
    captions: dict[tuple[str, str], tuple[float, float]] = field(default_factory=dict)  # where an arc's support goes
    width: float = 0
    height: float = 0


def lay_out(arcs: Sequence[Arc], upright: bool = False) -> Drawing:
    """Arcs point right. They point down if the drawing must be upright, as on a phone, or would be too wide."""
    pairs = sorted({(arc.source, arc.target) for arc in arcs})
    # The page shrinks a wide drawing to fit, so a deep network stays more legible in a narrower style.
    drawings = []
    for style in [_UPRIGHT] if upright else [_ROOMY, _NARROW, _UPRIGHT]:
        drawings.append(_draw(pairs, *style))
        if drawings[-1].width <= COMFORTABLE_WIDTH:
            break
    return min(drawings, key=lambda drawing: drawing.width)


def _draw(pairs: list[tuple[str, str]], direction: str, layer_gap: int, narrow: bool) -> Drawing:
    labels = {name: label_for(name, narrow) for name in sorted({name for pair in pairs for name in pair})}
    # Graphviz gets numbered, empty boxes: it never parses a user's name, and no font can move a node.
    numbers = {name: number for number, name in enumerate(labels)}
    graph = AGraph(directed=True, rankdir=direction, nodesep=_NODE_GAP / _INCH, ranksep=layer_gap / _INCH)
    graph.node_attr.update(shape="box", label="", fixedsize="true")
    graph.edge_attr.update(arrowsize=ARROWHEAD / 10)
    for name, label in labels.items():
        graph.add_node(numbers[name], width=label.width / _INCH, height=label.height / _INCH)
    graph.add_edges_from((numbers[source], numbers[target]) for source, target in pairs)
    graph.layout("dot")
    centres = {name: graph.get_node(numbers[name]).attr["pos"] for name in labels}
    splines = {pair: graph.get_edge(numbers[pair[0]], numbers[pair[1]]).attr["pos"] for pair in pairs}
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def on_page(point: str) -> tuple[float, float]:
        x, y = map(float, point.split(","))
        return round(x - left + MARGIN, 1), round(top - y + MARGIN, 1)  # Graphviz's y grows upwards

    def path(spline: str) -> str:
        # A spline is "e,TIP START" and three points for each Bézier curve. It stops short of the arrowhead's tip.
        start, *curves = (f"{x:g} {y:g}" for x, y in map(on_page, spline.split()[1:]))
        return f"M{start}C{' '.join(curves)}"

    return Drawing(
        nodes=[Node(name, label, *on_page(centres[name]), label.height) for name, label in labels.items()],
        paths={pair: path(spline) for pair, spline in splines.items()},
        width=round(right - left + 2 * MARGIN),
        height=round(top - bottom + 2 * MARGIN),
    )

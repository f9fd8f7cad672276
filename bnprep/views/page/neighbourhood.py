"""One variable, drawn with its parents on the left and its children on the right."""

from collections.abc import Sequence

from bnprep.views.blocks import Arc
from bnprep.views.page.labels import label_for, text_width
from bnprep.views.page.layout import ARROWHEAD, MARGIN, Drawing, Node

# In pixels. An arc runs level beside its neighbour, under its caption, and bends to meet the variable.
_BEND, _ROW_GAP, _HEAD_ROOM = 36, 10, 11
_PHONE_WIDTH = 440


def lay_out_around(name: str, arcs: Sequence[Arc]) -> Drawing:
    """Each of the arcs has the variable at one end."""
    drawing = _draw(name, arcs, narrow=False)
    return drawing if drawing.width <= _PHONE_WIDTH else _draw(name, arcs, narrow=True)


def _draw(name: str, arcs: Sequence[Arc], narrow: bool) -> Drawing:
    inward = {arc.source: arc for arc in arcs if arc.target == name}
    outward = {arc.target: arc for arc in arcs if arc.source == name}
    labels = {other: label_for(other, narrow) for other in (name, *inward, *outward)}
    row = max(label.height for label in labels.values()) + _ROW_GAP
    level = max(text_width(arc.support) for arc in arcs) + MARGIN

    def widest(names: dict[str, Arc]) -> int:
        return max((labels[other].width for other in names), default=0)

    parents_end = MARGIN + widest(inward)
    left = parents_end + (level + _BEND + ARROWHEAD if inward else 0)
    right = left + labels[name].width
    children_start = right + (_BEND + level + ARROWHEAD if outward else 0)
    drawing = Drawing(width=children_start + widest(outward) + MARGIN, height=row * max(len(inward), len(outward)))
    drawing.height += 2 * MARGIN
    middle = drawing.height / 2

    def spread(place: int, count: int, spacing: float) -> float:
        return round(middle + (place - (count - 1) / 2) * spacing, 1)

    height = max(labels[name].height, _HEAD_ROOM * len(inward))
    drawing.nodes.append(Node(name, labels[name], (left + right) / 2, middle, height))
    for place, parent in enumerate(inward):
        y, label = spread(place, len(inward), row), labels[parent]
        bend_x, to_y = parents_end + level, spread(place, len(inward), _HEAD_ROOM)
        drawing.nodes.append(Node(parent, label, parents_end - label.width / 2, y, label.height))
        drawing.paths[parent, name] = f"M{parents_end} {y:g}H{bend_x}{_bend(bend_x, y, to_y)}"
        drawing.captions[parent, name] = parents_end + level / 2, y
    for place, child in enumerate(outward):
        y, label = spread(place, len(outward), row), labels[child]
        from_y = spread(place, len(outward), min(_HEAD_ROOM, (height - MARGIN) / len(outward)))
        drawing.nodes.append(Node(child, label, children_start + label.width / 2, y, label.height))
        drawing.paths[name, child] = f"M{right} {from_y:g}{_bend(right, from_y, y)}H{children_start - ARROWHEAD}"
        drawing.captions[name, child] = right + _BEND + level / 2, y
    return drawing


def _bend(x: int, from_y: float, to_y: float) -> str:
    halfway = x + _BEND // 2
    return f"C{halfway} {from_y:g} {halfway} {to_y:g} {x + _BEND} {to_y:g}"

"""The order of a page: one network, then what needs a decision, then the steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bnprep.views.blocks import Block, Graph, Paragraph, Section, Takeaway

_MOST_UNFOLDED = 2  # steps


class Step(NamedTuple):
    number: int
    section: Section
    blocks: list[Block]  # those drawn in its own place


class Point(NamedTuple):
    step: Step
    text: str


class Outline(NamedTuple):
    lead: Graph | None  # the network at the top of the page
    decisions: list[Point]
    warnings: list[Point]
    steps: list[Step]

    @property
    def leading_step(self) -> Step:
        return next(step for step in self.steps if any(block is self.lead for block in step.section.blocks))

    @property
    def folded(self) -> bool:
        """The steps are the evidence for a network. Without one, they are what the reader came for."""
        return isinstance(self.lead, Takeaway) and len(self.steps) > _MOST_UNFOLDED


def outline_of(sections: Sequence[Section]) -> Outline:
    graphs = [block for section in sections for block in section.blocks if isinstance(block, Graph)]
    lead = max(reversed(graphs), key=lambda graph: graph.standing if isinstance(graph, Takeaway) else 0, default=None)
    steps = [Step(number, section, _own_blocks(section, lead)) for number, section in enumerate(sections, 1)]
    return Outline(
        lead,
        _points(steps, lambda section: section.attention),
        _points(steps, lambda section: section.warnings),
        steps,
    )


def _own_blocks(section: Section, lead: Graph | None) -> list[Block]:
    """No network is drawn twice."""
    compares = any(type(block) is Graph for block in section.blocks)
    blocks: list[Block] = []
    for block in section.blocks:
        if block is lead or (compares and isinstance(block, Takeaway)):
            continue
        if isinstance(block, Graph) and lead and not block.by_change and _pairs(block) == _pairs(lead):
            block = Paragraph(title=block.title, text="No arc differs: the pairs are those at the top of the page.")
        blocks.append(block)
    return blocks


def _pairs(graph: Graph) -> set[frozenset[str]]:
    return {frozenset((arc.source, arc.target)) for arc in graph.arcs}


def _points(steps: list[Step], lines_of: Callable[[Section], list[str]]) -> list[Point]:
    """Each once, with the first step that raised it."""
    points: dict[str, Point] = {}
    for step in steps:
        for line in lines_of(step.section):
            points.setdefault(line, Point(step, line))
    return list(points.values())

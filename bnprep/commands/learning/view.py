"""What bootstrap and priors both show: arcs, and networks side by side."""

from collections.abc import Iterable, Iterator

from bnprep.commands.learning.report import Arc, Network
from bnprep.errors import counted, listed
from bnprep.views.blocks import Arc as DrawnArc
from bnprep.views.blocks import Networks
from bnprep.views.text import joined

Pair = frozenset[str]
_MOST_DRAWN = 150


def pair(arc: Arc) -> Pair:
    return frozenset((arc["from"], arc["to"]))


def by_pair(arcs: Iterable[Arc]) -> dict[Pair, Arc]:
    return {pair(arc): arc for arc in arcs}


def strongest_first(*lists: list[Arc]) -> list[Arc]:
    """One arc for each pair, pointing as it does in the last list that has it."""
    merged = by_pair(arc for arcs in lists for arc in arcs)
    return sorted(merged.values(), key=lambda arc: -arc.get("strength", 0))


def spelled(arcs: Iterable[Arc]) -> str:
    return joined([f"{arc['from']} -> {arc['to']} ({arc['strength']:.2f})" for arc in arcs], 5)


def unconnected(network: Network, called: str) -> Iterator[str]:
    if orphans := network["orphans"]:
        yield f"{counted(len(orphans), 'unconnected variable')} in {called}: {listed(orphans, 6)}."


def networks(title: str, panels: dict[str, list[Arc]]) -> Iterator[Networks]:
    ranked = strongest_first(*panels.values())
    drawn = by_pair(ranked[:_MOST_DRAWN])
    if not drawn:
        return
    shared = set(drawn).intersection(*map(by_pair, panels.values()))
    weighed = "strength" in ranked[0]
    notes = {
        "A wider arc is stronger.": weighed,
        "An orange arc is in only one of the two networks.": len(shared) < len(drawn),
        "A hollow head means that the data do not settle the direction.": "compelled" in ranked[0],
        f"Cut to the {'strongest' if weighed else 'first'} {len(drawn)} of {len(ranked):,} arcs.": (
            len(drawn) < len(ranked)
        ),
    }
    yield Networks(
        title=title,
        note=" ".join(note for note, applies in notes.items() if applies),
        panels={
            f"{name}: {counted(len(arcs), 'arc')}": [
                DrawnArc(arc["from"], arc["to"], arc.get("strength"), arc.get("compelled", True), key in shared)
                for key, arc in by_pair(arcs).items()
                if key in drawn
            ]
            for name, arcs in panels.items()
        },
    )

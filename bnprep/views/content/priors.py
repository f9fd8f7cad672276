"""priors: the network before and after them, and what the structural coefficient does."""

from collections.abc import Iterator

from bnprep.errors import counted
from bnprep.reports import Report
from bnprep.views.blocks import Block, Cell, Curve, Curves, Table, bar, count, decimal
from bnprep.views.content.arcs import by_pair, networks, pair, spelled, strongest_first, unconnected

_PRIOR = "A prior is the probability of the arc, pointing this way."
_MEASURES = ("arcs", "orphans", "structure_bits", "data_bits")


def attention(report: Report) -> Iterator[str]:
    if report["data"] == "arcs":
        return
    before, after = by_pair(report["reference"]["arcs"]), by_pair(report["network"]["arcs"])
    for verb, own, other in (("added", after, before), ("removed", before, after)):
        if changed := [arc for key, arc in own.items() if key not in other]:
            yield f"The priors {verb} {counted(len(changed), 'arc')}: {spelled(changed)}."
    yield from unconnected(report["network"], "the network with priors")


def blocks(report: Report) -> Iterator[Block]:
    before, after = report["reference"]["arcs"], report["network"]["arcs"]
    if report["data"] == "arcs":
        yield from networks("The network that the strengths imply", {"Consensus": after})
        rows = [_cells(arc, False) for arc in after]
        yield Table(title="Arcs and priors", note=_PRIOR, headers=["from", "to", "", "prior"], rows=rows)
        return
    yield from networks("Before and after the priors", {"Without priors": before, "With priors": after})
    yield _comparison(report)
    yield _coefficients(report["coefficients"], report["suggested_coefficient"])
    yield _changes(before, after)
    if len(report["coefficients"]) > 1:
        yield _curves(report["coefficients"], report["suggested_coefficient"])


def _cells(arc: Report, changed: bool) -> list[Cell]:
    return [arc["from"], arc["to"], bar(arc["prob"], "alert" if changed else "main"), decimal(arc["prob"])]


def _comparison(report: Report) -> Table:
    compared = {
        "without priors": report["reference"],
        f"coefficient {report['lower']['coefficient']:g}": report["lower"],
        "with priors": report["network"],
    }
    return Table(
        title="Priors against a lower coefficient",
        note="All three are scored without priors and at the same coefficient; higher is better.",
        headers=["network", "arcs", "unconnected", "several parents", "parameters", "score"],
        rows=[
            [
                name,
                *(count(len(network[key])) for key in ("arcs", "orphans", "several_parents")),
                count(network["parameters"]),
                decimal(network["score"], 1),
            ]
            for name, network in compared.items()
        ],
    )


def _changes(before: list[Report], after: list[Report]) -> Table:
    old, new = by_pair(before), by_pair(after)

    def change(arc: Report) -> str:
        key = pair(arc)
        if key in old and key in new:
            return "" if old[key]["from"] == new[key]["from"] else "reversed"
        return "added" if key in new else "removed"

    arcs = sorted(strongest_first(before, after), key=lambda arc: (not change(arc), -arc["prob"]))
    return Table(
        title="Arcs and priors",
        note=f"{_PRIOR} Changes come first.",
        headers=["from", "to", "", "prior", "change"],
        rows=[[*_cells(arc, bool(change(arc))), change(arc)] for arc in arcs],
    )


def _coefficients(rows: list[Report], elbow: float) -> Table:
    return Table(
        title="Coefficients",
        headers=["coefficient", "arcs", "unconnected", "structure bits", "data bits", ""],
        rows=[
            [
                f"{row['coefficient']:g}",
                *(decimal(row[key], 0) for key in _MEASURES),
                "elbow" if row["coefficient"] == elbow else "",
            ]
            for row in rows
        ],
    )


def _curves(rows: list[Report], elbow: float) -> Curves:
    grid, arcs, orphans, structure, data = ([row[key] for row in rows] for key in ("coefficient", *_MEASURES))
    bend = grid.index(elbow)
    return Curves(
        title="Coefficient curves",
        note=f"A lower coefficient buys fit with structure. The ring marks the elbow, at {elbow:g}.",
        curves=[
            Curve("bits for the structure", "bits for the data", structure, data, bend),
            Curve("coefficient", "arcs", grid, arcs, bend),
            Curve("coefficient", "unconnected variables", grid, orphans, bend),
        ],
    )

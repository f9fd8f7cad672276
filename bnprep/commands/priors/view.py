from collections.abc import Iterator

from bnprep.commands.learning.methods_text import methods
from bnprep.commands.learning.report import Arc, Network
from bnprep.commands.learning.view import (
    Standing,
    comparison,
    differences,
    gave_way,
    pair,
    required_clause,
    strongest_first,
    table_of_arcs,
    takeaway,
)
from bnprep.commands.priors.report import GridPoint, PriorsReport, Report
from bnprep.errors import counted
from bnprep.views.blocks import Block, Cell, Change, Curve, Curves, Table, bar, count, decimal

_PRIOR = "A prior is the probability of the arc, pointing this way."
_CHANGES: dict[Change, str] = {"gained": "added", "lost": "removed", "reversed": "reversed", "same": "unchanged"}


def headline(report: Report) -> str:
    if report["data"] == "arcs":
        return f"turned the strengths of {counted(report['output']['rows'] // 2, 'pair')} into priors."
    plain, final = report["reference"], report["network"]
    return (
        f"with priors the network has {counted(len(final['arcs']), 'arc')}{required_clause(final['arcs'])} and "
        f"{counted(len(final['orphans']), 'unconnected variable')}; "
        f"without, {len(plain['arcs']):,} and {len(plain['orphans'])}."
    )


def attention(report: Report) -> Iterator[str]:
    if report["data"] != "arcs":
        yield from gave_way(report.get("network_file"))


def blocks(report: Report) -> Iterator[Block]:
    before, after = report["reference"]["arcs"], report["network"]["arcs"]
    if report["data"] == "arcs":
        note = f"{counted(len(after), 'arc')}, each with a strength above {report['threshold']:.3g}."
        yield takeaway("The network that the strengths imply", note, after, [], Standing.SINGLE)
        yield table_of_arcs("Arcs and priors", _PRIOR, ["", "prior"], after, lambda arc: _cells(arc, False))
        return
    yield methods(report, _source_of_priors(report))
    note = (
        f"{counted(len(after), 'arc')} among {counted(len(report['variables']), 'variable')}, "
        "learned on the data with a lower charge for the arcs that have a high prior."
    )
    yield takeaway("The network with priors", note, after, report["network"]["orphans"], Standing.SINGLE)
    in_file = " The network file holds the one with priors." if "network_file" in report else ""
    yield comparison(
        "What the priors changed", f"Against the network without priors.{in_file}", before, after, _CHANGES
    )
    yield _against_lower(report)
    yield _coefficients(report["coefficients"], report["suggested_coefficient"])
    yield _changes(before, after)
    if len(report["coefficients"]) > 1:
        yield _curves(report["coefficients"], report["suggested_coefficient"])


def _source_of_priors(report: PriorsReport) -> str:
    if not report["bag"]["replicates"]:
        return "The network was then learned again with stated prior probabilities for its arcs."
    grid = [point["coefficient"] for point in report["coefficients"]]
    span = f"of {grid[0]:g}" if len(grid) == 1 else f"from {min(grid):g} to {max(grid):g}"
    return (
        f"Prior probabilities of arcs came from {counted(report['bag']['replicates'], 'replicate')} with randomly "
        f"perturbed row weights (standard deviation {report['options']['sigma']:g}) and a penalty scaled by a factor "
        f"{span}; the network was then learned again with those priors."
    )


def _cells(arc: Arc, changed: bool) -> list[Cell]:
    return [bar(arc["prob"], "alert" if changed else "main"), decimal(arc["prob"])]


def _against_lower(report: PriorsReport) -> Table:
    compared: dict[str, Network] = {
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
                count(len(network["arcs"])),
                count(len(network["orphans"])),
                count(len(network["several_parents"])),
                count(network["parameters"]),
                decimal(network["score"], 1),
            ]
            for name, network in compared.items()
        ],
    )


def _changes(before: list[Arc], after: list[Arc]) -> Table:
    changes = {pair(arc): "" if change == "same" else _CHANGES[change] for arc, change in differences(before, after)}
    return table_of_arcs(
        "Arcs and priors",
        f"{_PRIOR} Changes come first.",
        ["", "prior", "change"],
        sorted(strongest_first(before, after), key=lambda arc: (not changes[pair(arc)], -arc["prob"])),
        lambda arc: [*_cells(arc, bool(changes[pair(arc)])), changes[pair(arc)]],
    )


def _measures(row: GridPoint) -> tuple[float, float, float, float]:
    return row["arcs"], row["orphans"], row["structure_bits"], row["data_bits"]


def _coefficients(rows: list[GridPoint], elbow: float) -> Table:
    return Table(
        title="Coefficients",
        note="The coefficient scales the charge for an arc. Bits are description lengths: fewer for the data is a "
        "closer fit.",
        headers=["coefficient", "arcs", "unconnected", "structure bits", "data bits", ""],
        rows=[
            [
                f"{row['coefficient']:g}",
                *(decimal(measure, 0) for measure in _measures(row)),
                "elbow" if row["coefficient"] == elbow else "",
            ]
            for row in rows
        ],
    )


def _curves(rows: list[GridPoint], elbow: float) -> Curves:
    grid = [row["coefficient"] for row in rows]
    arcs, orphans, structure, data = zip(*map(_measures, rows))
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

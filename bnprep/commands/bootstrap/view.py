from collections.abc import Iterator

from bnprep.commands.bootstrap.report import BootstrapReport, Report
from bnprep.commands.learning.methods_text import methods
from bnprep.commands.learning.report import Arc
from bnprep.commands.learning.view import (
    by_pair,
    copied,
    gave_way,
    networks,
    not_learned,
    pair,
    required_clause,
    spelled,
    strongest_first,
    table_of_arcs,
    unconnected,
)
from bnprep.errors import counted
from bnprep.views.blocks import Block, Cell, StrengthPlot, Table, bar, decimal

_WEAK = 0.5


def headline(report: Report) -> str:
    if "reference" not in report:
        return f"drew {counted(report['replicates'], 'resample')}."
    arcs = report["reference"]["arcs"]
    learned = f"learned {counted(len(arcs), 'arc')}{required_clause(arcs)} among {len(report['variables']):,} variables"
    if not report["replicates"]:
        return f"{learned}."
    firm = sum(arc["strength"] > _WEAK for arc in arcs)
    return (
        f"{learned}, of which {firm:,} are in most of the {counted(report['replicates'], 'replicate')}; "
        f"the consensus has {len(report['network']['arcs']):,}."
    )


def attention(report: Report) -> Iterator[str]:
    if "reference" not in report:
        return
    yield from not_learned(report["reference"]["arcs"])
    if not report["replicates"]:
        yield "No replicates were run, so nothing says how far the arcs can be trusted."
    elif weak := [arc for arc in reversed(report["reference"]["arcs"]) if arc["strength"] <= _WEAK]:
        yield f"{counted(len(weak), 'weak reference arc')}, in half the replicates or fewer: {spelled(weak)}."
    if absent := report["absent_from_reference"]:
        yield f"{counted(len(absent), 'frequent arc')} absent from the reference: {spelled(absent)}."
    for reason, outcome in (
        ("cycle", "close a cycle"),
        ("max-parents", "exceed --max-parents"),
        ("score", "add nothing to the others"),
    ):
        if skipped := [arc for arc in report["network"]["skipped"] if arc["reason"] == reason]:
            yield f"Skipped {counted(len(skipped), 'arc')} that would {outcome}: {spelled(skipped)}."
    yield from gave_way(report.get("network_file"))
    yield from copied(report)
    yield from unconnected(report["reference"], "the reference")


def blocks(report: Report) -> Iterator[Block]:
    if "reference" not in report:
        return
    reference = report["reference"]["arcs"]
    yield methods(report, _resampling(report))
    if not report["replicates"]:
        yield from networks("The network", {"Reference": reference})
        yield table_of_arcs("Arcs", "", [], reference, lambda arc: [])
        return
    yield from networks(
        "The reference and the consensus",
        {
            "Reference, learned on the data": reference,
            "Consensus of the replicates": report["network"]["arcs"],
        },
    )
    if seen := strongest_first(report["strengths"]):
        joined, distance = by_pair(reference), report["distance"]
        assert distance is not None
        yield StrengthPlot(
            title="Strengths against the threshold",
            note="Pairs above the line make up the consensus. The median replicate differs from the "
            f"reference in {distance['median']:g} of its pairs, and the furthest in {distance['max']:,}.",
            strengths=[arc["strength"] for arc in seen],
            in_reference=[pair(arc) in joined for arc in seen],
            threshold=report["threshold"],
        )
    yield _arcs(report)


def _resampling(report: BootstrapReport) -> str:
    if not report["replicates"]:
        return "No replicates were drawn."
    options = report["options"]
    scheme = {
        "classic": "the nonparametric bootstrap",
        "bayesian": "the Bayesian bootstrap",
        "perturb": f"randomly perturbed row weights (standard deviation {options['sigma']:g})",
    }[options["resampling"]]
    return (
        f"Arc strengths came from {counted(report['replicates'], 'replicate')} of {scheme}, and the consensus network "
        f"kept the pairs above {'an estimated' if options['threshold'] is None else 'a chosen'} threshold of "
        f"{report['threshold']:.3g}."
    )


def _arcs(report: BootstrapReport) -> Table:
    lists = report["network"]["skipped"], report["reference"]["arcs"], report["network"]["arcs"]
    skipped, reference, consensus = map(by_pair, lists)

    agreed = reference.keys() & consensus.keys()

    def row(arc: Arc) -> list[Cell]:
        key = pair(arc)
        both = key in agreed
        held_by = "both" if both else "reference" if key in reference else "consensus"
        return [
            bar(arc["strength"], "main" if both else "alert"),
            decimal(arc["strength"]),
            decimal(arc["direction"]),
            "skipped" if key in skipped and key not in consensus else held_by,
        ]

    return table_of_arcs(
        "Arcs",
        "Strength is the share of replicates that join the pair, and direction the share of those that "
        f"point this way. The threshold is {report['threshold']:.3g}. Disagreements come first.",
        ["", "strength", "direction", "in"],
        sorted(strongest_first(*lists), key=lambda arc: pair(arc) in agreed),
        row,
    )

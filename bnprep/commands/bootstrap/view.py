from collections.abc import Iterator

from bnprep.commands.bootstrap.report import BootstrapReport, Report
from bnprep.commands.learning.methods_text import methods
from bnprep.commands.learning.report import Arc
from bnprep.commands.learning.view import (
    Standing,
    arrow,
    by_pair,
    comparison,
    gave_way,
    is_settled,
    pair,
    required_clause,
    set_aside,
    spelled,
    strongest_first,
    table_of_arcs,
    takeaway,
)
from bnprep.errors import counted
from bnprep.views.blocks import Block, Cell, StrengthPlot, Table, Takeaway, bar, decimal
from bnprep.views.text import joined

_WEAK, _FIRM = 0.5, 0.7  # strengths
_FEW_REPLICATES = 50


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
    replicates, arcs = report["replicates"], report["network"]["arcs"]
    if not replicates:
        yield "No replicates were run, so nothing says how far the arcs can be trusted. Raise --replicates."
    elif replicates < _FEW_REPLICATES:
        yield (
            f"From {counted(replicates, 'replicate')}, a strength has a standard error of up to "
            f"{0.5 / replicates**0.5:.2f}. Raise --replicates before you rely on one."
        )
    if doubtful := [arc for arc in reversed(strongest_first(arcs)) if arc.get("strength", 1) < _FIRM]:
        yield (
            f"{counted(len(doubtful), 'doubtful arc')}, in under {_FIRM:.0%} of the replicates: {spelled(doubtful)}. "
            "Decide from what you know, with --require or --forbid."
        )
    if unsettled := [arrow(arc) for arc in arcs if not is_settled(arc)]:
        yield (
            f"The data do not settle the direction of {counted(len(unsettled), 'arc')}: {joined(unsettled, 3)}. "
            "If you know what comes first, say so with --tier."
        )
    outcomes = {"cycle": "close a cycle", "max-parents": "exceed --max-parents", "size": "make a table too large"}
    for reason, outcome in outcomes.items():
        if skipped := [arc for arc in report["network"]["skipped"] if arc["reason"] == reason]:
            yield (
                f"The consensus lacks {counted(len(skipped), 'frequent arc')} that would {outcome}: "
                f"{spelled(skipped)}. To keep one in place of another, use --require."
            )
    yield from gave_way(report.get("network_file"))
    yield from set_aside(report)


def blocks(report: Report) -> Iterator[Block]:
    if "reference" not in report:
        return
    reference, consensus = report["reference"]["arcs"], report["network"]["arcs"]
    yield methods(report, _resampling(report))
    yield _result(report)
    if not report["replicates"]:
        yield table_of_arcs("Arcs", "", [], reference, lambda arc: [])
        return
    yield comparison(
        "The consensus against the reference",
        "The reference is the one network learned on the data as they are, without resampling.",
        reference,
        consensus,
        {"gained": "only in the consensus", "lost": "only in the reference", "same": "in both"},
    )
    if seen := strongest_first(report["strengths"]):
        in_reference, distance = by_pair(reference), report["distance"]
        assert distance is not None
        yield StrengthPlot(
            title="Strengths against the threshold",
            note="The consensus is chosen from the pairs above the line. The median replicate differs from the "
            f"reference in {distance['median']:g} of its pairs, and the furthest in {distance['max']:,}.",
            strengths=[arc["strength"] for arc in seen],
            in_reference=[pair(arc) in in_reference for arc in seen],
            threshold=report["threshold"],
        )
    yield _arcs(report)


def _result(report: BootstrapReport) -> Takeaway:
    arcs, orphans = report["network"]["arcs"], report["network"]["orphans"]
    size = f"{counted(len(arcs), 'arc')} among {counted(len(report['variables']), 'variable')}"
    if not report["replicates"]:
        return takeaway("The network", f"{size}, learned once on the data.", arcs, orphans, Standing.SINGLE)
    note = (
        f"{size}. The data were resampled and learned again in {counted(report['replicates'], 'replicate')}, and an "
        "arc's strength is the share of them that found it. An arc shows dependence, which need not be cause."
    )
    return takeaway("The consensus network", note, arcs, orphans, Standing.CONSENSUS)


def _resampling(report: BootstrapReport) -> str:
    if not report["replicates"]:
        return "No replicates were drawn."
    options = report["options"]
    scheme = {
        "classic": "the nonparametric bootstrap",
        "bayesian": "the Bayesian bootstrap",
        "perturb": f"randomly perturbed row weights (standard deviation {options['sigma']:g})",
    }[options["resampling"]]
    chosen = "among the pairs above an estimated" if options["threshold"] is None else "with the pairs above a chosen"
    return (
        f"Arc strengths came from {counted(report['replicates'], 'replicate')} of {scheme}, and the consensus network "
        f"was learned on the original data {chosen} threshold of {report['threshold']:.3g}."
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
        f"point this way. The threshold is {report['threshold']:.3g}. Disagreements come first. A skipped "
        "pair is above the threshold, but adds nothing to the other arcs or breaks a constraint.",
        ["", "strength", "direction", "in"],
        sorted(strongest_first(*lists), key=lambda arc: pair(arc) in agreed),
        row,
    )

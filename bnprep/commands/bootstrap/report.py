from typing import Any, NotRequired, TypedDict, final

from bnprep.commands.envelope import Pair, TableReport
from bnprep.commands.learning.report import Arc, LearnedOn, Network, NetworkFile, check_arcs
from bnprep.documents import Count, Finite, Share, expect, typed


class Consensus(Network):
    skipped: list[Arc]


class Distance(TypedDict):
    """Of the replicates from the reference, as structural Hamming distances."""

    mean: Finite
    sd: Finite
    min: Count
    median: Finite
    max: Count
    interval: Pair[Finite]
    counts: list[Count]


class Findings(LearnedOn):
    replicates: Count
    threshold: Share
    reference: Network
    network: Consensus
    absent_from_reference: list[Arc]
    distance: Distance | None
    network_file: NotRequired[NetworkFile]


@final
class BootstrapReport(TableReport, Findings):
    strengths: list[Arc]


@final
class ResamplesReport(TableReport):
    replicates: Count


Report = BootstrapReport | ResamplesReport
KINDS = (BootstrapReport, ResamplesReport)


def check(document: dict[str, Any]) -> Report:
    options = document.get("options")
    if isinstance(options, dict) and options.get("emit") == "resamples":
        return typed(document, ResamplesReport)
    report = typed(document, BootstrapReport)
    networks = report["reference"]["arcs"], report["network"]["arcs"]
    check_arcs(networks, *(("strength", "direction") if report["replicates"] else ()))
    check_arcs([report["strengths"], report["absent_from_reference"]], "strength", "direction")
    check_arcs([report["network"]["skipped"]], "strength", "direction", "reason")
    expect(report["distance"] or not report["replicates"], "it has replicates but no distances")
    return report

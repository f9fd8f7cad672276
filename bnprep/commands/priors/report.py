from typing import Any, Literal, NotRequired, TypedDict, final

from bnprep.commands.envelope import TableReport
from bnprep.commands.learning.report import Arc, LearnedOn, Network, NetworkFile, check_arcs
from bnprep.documents import Count, Finite, Share, expect, typed


class Spread(TypedDict):
    """Of the priors of a network's arcs; None if it has no arcs."""

    min: Share | None
    max: Share | None
    mean: Share | None


class LowerNetwork(Network):
    coefficient: Finite


class NetworkWithPriors(Network):
    priors: Spread


class GridPoint(TypedDict):
    coefficient: Finite
    structure_bits: Finite
    data_bits: Finite
    arcs: Count
    orphans: Count


class Bag(TypedDict):
    replicates: Count
    best_score: Finite | None


class Findings(LearnedOn):
    reference: Network
    lower: LowerNetwork
    network: NetworkWithPriors
    coefficients: list[GridPoint]
    suggested_coefficient: Finite
    bag: Bag
    network_file: NotRequired[NetworkFile]


@final
class PriorsReport(TableReport, Findings):
    connections: list[Arc]


class BareNetwork(TypedDict):
    arcs: list[Arc]
    priors: NotRequired[Spread]


class Conversion(TypedDict):
    """A table of arcs has no data to score a network on."""

    data: Literal["arcs"]
    threshold: Share
    reference: BareNetwork
    network: BareNetwork
    coefficients: list[GridPoint]
    network_file: NotRequired[NetworkFile]


@final
class ConversionReport(TableReport, Conversion):
    connections: list[Arc]


Report = PriorsReport | ConversionReport
KINDS = (PriorsReport, ConversionReport)


def check(document: dict[str, Any]) -> Report:
    report: Report
    if document.get("data") == "arcs":
        report = typed(document, ConversionReport)
    else:
        report = typed(document, PriorsReport)
        grid = [point["coefficient"] for point in report["coefficients"]]
        expect(report["suggested_coefficient"] in grid, "its suggested coefficient is not among those tried")
    check_arcs([report["reference"]["arcs"], report["network"]["arcs"], report["connections"]], "strength", "prob")
    return report

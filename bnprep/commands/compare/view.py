from collections import Counter
from collections.abc import Iterator

from bnprep.commands.compare.report import REAL, Compared, CompareReport
from bnprep.errors import counted
from bnprep.views.blocks import Arc, Block, Graph, Paragraph, Table, decimal
from bnprep.views.text import joined, percent


def headline(report: CompareReport) -> str:
    counts = Counter(arc["change"] for arc in report["arcs"])
    changed = ", ".join(f"{counts[change]:,} {change}" for change in REAL if counts[change]) or "no real change"
    return (
        f"compared {counted(len(report['arcs']), 'arc')}: {changed}; "
        f"{counts['unsure']:,} unsure and {counts['same']:,} the same."
    )


def attention(report: CompareReport) -> Iterator[str]:
    is_scored = "list" in (report["before"]["kind"], report["after"]["kind"])
    advice = "Decide which side to believe." if is_scored else "Check what changed in these columns."
    for change in REAL:
        if arcs := [f"{arc['from']} -> {arc['to']}" for arc in report["arcs"] if arc["change"] == change]:
            yield f"{counted(len(arcs), 'arc')} {change}: {joined(arcs)}. {advice}"


def blocks(report: CompareReport) -> Iterator[Block]:
    yield Graph(
        title="What changed",
        arcs=[_drawn(arc) for arc in report["arcs"]],
        meanings={"unsure": "could be resampling noise"},
    )
    yield Paragraph(title="Agreement", text=_agreement(report))
    yield Table(
        title="Differences",
        note="Strength is the share of replicates that join the pair, and direction the share of those that point "
        "this way.",
        headers=["from", "to", "change", "strength before", "after", "direction before", "after"],
        rows=[
            [
                arc["from"],
                arc["to"],
                arc["change"],
                decimal(arc["before"]),
                decimal(arc["after"]),
                *(decimal(one) if held else "" for one, held in zip(arc["directions"], (arc["before"], arc["after"]))),
            ]
            for arc in report["arcs"]
            if arc["change"] != "same"
        ],
    )


def _drawn(arc: Compared) -> Arc:
    detail = f"{arc['before']:.2f} to {arc['after']:.2f}"
    if arc["change"] == "reversed":
        detail = "direction {:.2f} to {:.2f}".format(*arc["directions"])
    return Arc(arc["from"], arc["to"], max(arc["before"], arc["after"]), arc["change"], detail, arc["compelled"])


def _agreement(report: CompareReport) -> str:
    text = (
        f"The networks have {counted(report['before']['arcs'], 'arc')} before and {report['after']['arcs']:,} after, "
        f"and their equivalence classes differ in {counted(report['distance'], 'pair')}."
    )
    if report["precision"] is not None:
        text += f" Of the pairs joined after, {percent(report['precision'], 1)} were joined before (precision)."
    if report["recall"] is not None:
        text += f" Of those joined before, {percent(report['recall'], 1)} still are (recall)."
    return text

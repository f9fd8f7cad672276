"""query: each state's probability, with its band."""

from collections.abc import Iterator

from bnprep.reports import Report
from bnprep.views.blocks import Band, Block, Table, decimal
from bnprep.views.text import joined

_WIDE = 0.25
_FIGURES = ("mean", "lower", "upper", "reference")


def attention(report: Report) -> Iterator[str]:
    wide = [
        f"{row['variable']} = {row['state']} ({row['lower']:.2f} to {row['upper']:.2f})"
        for row in report["posterior"]
        if row["upper"] - row["lower"] > _WIDE
    ]
    if wide:
        yield f"The replicates disagree widely on {joined(wide, 4)}."


def blocks(report: Report) -> Iterator[Block]:
    evidence = joined([f"{name} = {state}" for name, state in report["evidence"].items()], 12)
    yield Table(
        title=f"Probabilities given {evidence or 'no evidence'}",
        note="The dot is the mean over the replicates, and the band their spread, on a scale from 0 to 1.",
        headers=["variable", "state", "", *_FIGURES],
        rows=[
            [
                row["variable"],
                row["state"],
                Band(row["lower"], row["mean"], row["upper"]),
                *(decimal(row[key], 3) for key in _FIGURES),
            ]
            for row in report["posterior"]
        ],
    )

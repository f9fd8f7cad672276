from collections.abc import Iterator

from bnprep.commands.query.report import QueryReport, StateRow
from bnprep.errors import shown
from bnprep.views.blocks import Band, Block, Cell, Table, count, decimal
from bnprep.views.text import joined

_WIDE = 0.25


def headline(report: QueryReport) -> str:
    best = max(report["posterior"], key=lambda row: row["mean"])
    return (
        f"{shown(best['variable'])} is most likely {shown(best['state'])}: {best['mean']:.3f}, "
        f"with a band from {best['lower']:.3f} to {best['upper']:.3f}."
    )


def attention(report: QueryReport) -> Iterator[str]:
    wide = [
        f"{row['variable']} = {row['state']} ({row['lower']:.2f} to {row['upper']:.2f})"
        for row in report["posterior"]
        if row["upper"] - row["lower"] > _WIDE
    ]
    if wide:
        yield f"The replicates disagree widely on {joined(wide, 4)}."


def blocks(report: QueryReport) -> Iterator[Block]:
    evidence = joined([f"{name} = {state}" for name, state in report["evidence"].items()], 12)
    has_data = all("rows" in row and "observed" in row for row in report["posterior"])
    yield Table(
        title=f"Probabilities given {evidence or 'no evidence'}",
        note="The dot is the mean over the replicates, and the band their spread, on a scale from 0 to 1.",
        headers=["variable", "state", "", "mean", "lower", "upper", "reference", *["observed", "rows"] * has_data],
        rows=[
            [
                row["variable"],
                row["state"],
                Band(row["lower"], row["mean"], row["upper"]),
                *(decimal(value, 3) for value in (row["mean"], row["lower"], row["upper"], row["reference"])),
                *(_observed(row) if has_data else ()),
            ]
            for row in report["posterior"]
        ],
    )


def _observed(row: StateRow) -> list[Cell]:
    return ["" if row["observed"] is None else decimal(row["observed"], 3), count(row["rows"])]

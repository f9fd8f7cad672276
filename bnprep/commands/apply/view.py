import math
from collections.abc import Iterator

from bnprep.commands.apply.report import ApplyReport, Drift, Shift
from bnprep.commands.registry import COMMANDS
from bnprep.errors import counted, shown
from bnprep.views.blocks import Block, Cell, Figure, Replayed, Table, bar, count
from bnprep.views.text import joined, percent, short_number


def headline(report: ApplyReport) -> str:
    shifts = f"{counted(len(report['shifts']), 'shift')}, " if "shifts" in report else ""
    return (
        f"put {counted(report['input']['rows'], 'row')} through {counted(len(report['steps']), 'step')}; "
        f"{shifts}{counted(report['out_of_range'], 'value')} out of range and {report['unseen']:,} unseen."
    )


def attention(report: ApplyReport) -> Iterator[str]:
    # The warnings have already said how. A report of release 0.1.0 knows no shifts, only values out of range.
    warned = [name for name, entry in _drifting(report) if entry["unseen"] or "shifts" not in report]
    if drifting := list(dict.fromkeys([*(shift["column"] for shift in report.get("shifts", ())), *warned])):
        yield (
            f"The new data drift from the fitted data in {counted(len(drifting), 'column')}: "
            f"{joined([shown(name) for name in drifting])}. Correct the data, or refit if the change is real."
        )
    for _, replayed in _steps(report):
        yield from replayed.attention


def blocks(report: ApplyReport) -> Iterator[Block]:
    yield Table(
        title="Shifts",
        note="Changes that are beyond chance and large enough to matter, worst first. A full bar is from none to all.",
        headers=["column", "what changed", "fitted", "new", "size"],
        rows=[_shift_row(shift) for shift in report.get("shifts", ())],
    )
    yield Table(
        title="Steps replayed",
        headers=["step", "what it did"],
        rows=[[command, outcome] for command, replayed in _steps(report) for outcome in replayed.outcomes],
    )
    yield Table(
        title="Out-of-range and unseen values",
        note="The bar is their share of the rows. A few values just past the fitted range are to be expected.",
        headers=["column", "", "below", "above", "unseen", "unseen values"],
        rows=[
            [
                name,
                bar(_strays(entry) / max(report["output"]["rows"], _strays(entry)), "alert"),
                *map(count, (entry["below"], entry["above"], entry["unseen"])),
                joined(entry["unseen_values"]),
            ]
            for name, entry in _drifting(report)
        ],
    )


def _shift_row(shift: Shift) -> list[Cell]:
    sides = shift["fitted"], shift["new"]
    figures = [Figure(short_number(side) if shift["kind"] == "mean" else percent(side, 1)) for side in sides]
    return [shift["column"], shift["what"], *figures, bar(min(max(shift["size"] / math.pi, 0), 1), "alert")]


def _strays(entry: Drift) -> int:
    return entry["out_of_range"] + entry["unseen"]


def _drifting(report: ApplyReport) -> list[tuple[str, Drift]]:
    drifting = [(name, entry) for name, entry in report["columns"].items() if _strays(entry)]
    return sorted(drifting, key=lambda item: -_strays(item[1]))


def _steps(report: ApplyReport) -> list[tuple[str, Replayed]]:
    return [(step["command"], COMMANDS[step["command"]].view.replayed(step)) for step in report["steps"]]

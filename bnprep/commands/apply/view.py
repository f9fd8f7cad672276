from collections.abc import Iterator

from bnprep.commands.apply.report import ApplyReport, Drift
from bnprep.commands.registry import COMMANDS
from bnprep.errors import counted, shown
from bnprep.views.blocks import Block, Replayed, Table, bar, count
from bnprep.views.text import joined, percent


def headline(report: ApplyReport) -> str:
    return (
        f"put {counted(report['input']['rows'], 'row')} through {counted(len(report['steps']), 'step')}; "
        f"{counted(report['out_of_range'], 'value')} out of range and {report['unseen']:,} unseen."
    )


def attention(report: ApplyReport) -> Iterator[str]:
    rows = report["output"]["rows"]
    if drift := [f"{shown(name)} ({percent(_strays(entry), rows)} of rows)" for name, entry in _drifting(report)]:
        yield f"The new data drift from the fitted data in {counted(len(drift), 'column')}: {joined(drift)}."
    for _, replayed in _steps(report):
        yield from replayed.attention


def blocks(report: ApplyReport) -> Iterator[Block]:
    yield Table(
        title="Steps replayed",
        headers=["step", "what it did"],
        rows=[[command, outcome] for command, replayed in _steps(report) for outcome in replayed.outcomes],
    )
    yield Table(
        title="Out-of-range and unseen values",
        note="The bar is their share of the rows.",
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


def _strays(entry: Drift) -> int:
    return entry["out_of_range"] + entry["unseen"]


def _drifting(report: ApplyReport) -> list[tuple[str, Drift]]:
    drifting = [(name, entry) for name, entry in report["columns"].items() if _strays(entry)]
    return sorted(drifting, key=lambda item: -_strays(item[1]))


def _steps(report: ApplyReport) -> list[tuple[str, Replayed]]:
    return [(step["command"], COMMANDS[step["command"]].view.replayed(step)) for step in report["steps"]]

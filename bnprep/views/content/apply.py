"""apply: what the fitted steps did to new data, and where it strays from the old."""

from collections.abc import Iterator

from bnprep.errors import counted, shown
from bnprep.reports import Report
from bnprep.views.blocks import Block, Table, bar, count
from bnprep.views.content.rules import overwrites
from bnprep.views.text import joined, percent


def attention(report: Report) -> Iterator[str]:
    rows = report["output"]["rows"]
    if drift := [f"{shown(name)} ({percent(_strays(entry), rows)} of rows)" for name, entry in _drifting(report)]:
        yield f"The new data drift from the fitted data in {counted(len(drift), 'column')}: {joined(drift)}."
    yield from overwrites([rule for step in report["steps"] for rule in step.get("rules", ())])


def blocks(report: Report) -> Iterator[Block]:
    yield Table(
        title="Steps replayed",
        headers=["step", "what it did"],
        rows=[[step["command"], outcome] for step in report["steps"] for outcome in _outcomes(step)],
    )
    yield Table(
        title="Out-of-range and unseen values",
        note="The bar is their share of the rows.",
        headers=["column", "", "below", "above", "unseen", "unseen values"],
        rows=[
            [
                name,
                bar(_strays(entry) / max(report["output"]["rows"], _strays(entry)), "alert"),
                *(count(entry[key]) for key in ("below", "above", "unseen")),
                joined(entry["unseen_values"]),
            ]
            for name, entry in _drifting(report)
        ],
    )


def _strays(entry: Report) -> int:
    return entry["out_of_range"] + entry["unseen"]


def _drifting(report: Report) -> list[tuple[str, Report]]:
    found = [(name, entry) for name, entry in report["columns"].items() if _strays(entry)]
    return sorted(found, key=lambda item: -_strays(item[1]))


def _outcomes(step: Report) -> list[str]:
    if "rules" in step:
        matches = [f"{counted(rule['matches'], 'cell')} matched {rule['rule']}" for rule in step["rules"]]
        return matches or ["had no rules"]
    if "dropped" in step:
        return [f"dropped {joined(step['dropped']) or 'nothing'}"]
    return ["binned at the fitted cuts"]

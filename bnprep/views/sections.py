"""A report file as a section: its headline, what needs attention, and its pictures."""

import os
from typing import NamedTuple

from bnprep.errors import DataError, counted, shown
from bnprep.reports import Report, damage_named, load_report
from bnprep.views.blocks import Block, Table
from bnprep.views.content import apply, bootstrap, dedup, discretize, filter_values, priors, query
from bnprep.views.summary import headline

_CONTENT = {
    "filter-values": filter_values,
    "dedup": dedup,
    "discretize": discretize,
    "bootstrap": bootstrap,
    "priors": priors,
    "apply": apply,
    "query": query,
}
_MOST_WARNINGS = 10


class Section(NamedTuple):
    label: str  # what messages call the report
    file: str
    command: str
    source: str  # the data's file, if it came from one
    shapes: str
    headline: str
    attention: list[str]
    blocks: list[Block]


def read_section(path: str) -> Section:
    report, label = load_report(path)
    with damage_named(label):
        command = report["command"]
        if command not in _CONTENT:
            raise DataError(f"{label} is a report of {shown(command)}, which this bnprep cannot draw.")
        content, source = _CONTENT[command], report["input"].get("source", "stdin")
        sentence = headline(report)
        return Section(
            label,
            # Folders are left out: they mean nothing to the person a page is sent to.
            os.path.basename(path),
            command,
            "" if source == "stdin" else os.path.basename(source),
            _shapes(report),
            sentence[0].upper() + sentence[1:],
            [*_warnings(report["warnings"]), *content.attention(report)],
            [block for block in content.blocks(report) if not isinstance(block, Table) or block.rows],
        )


def _shapes(report: Report) -> str:
    return "; ".join(
        f"{verb} {counted(shape['rows'], 'row')} of {counted(len(shape['columns']), 'column')}"
        for verb, shape in (("read", report["input"]), ("wrote", report["output"]))
        if shape
    )


def _warnings(warnings: list[str]) -> list[str]:
    lines = ["Warning: " + warning for warning in warnings[:_MOST_WARNINGS]]
    more = len(warnings) - len(lines)
    return lines + ([f"The report holds {counted(more, 'more warning')}."] if more else [])

"""A report as a section to draw: its headline, what needs attention, and its pictures."""

import os

from bnprep.commands.reports import Loaded, load_report
from bnprep.errors import counted
from bnprep.views.blocks import Section, Table

_MOST_WARNINGS = 10


def read_section(path: str) -> Section:
    # Folders are left out: they mean nothing to the person a page is sent to.
    return section_of(load_report(path), os.path.basename(path))


def section_of(loaded: Loaded, file: str) -> Section:
    view, report = loaded.command.view, loaded.report
    source, sentence = report["input"].get("source", "stdin"), view.headline(report)
    shapes = [
        f"{verb} {counted(shape['rows'], 'row')} of {counted(len(shape['columns']), 'column')}"
        for verb, shape in (("read", report["input"]), ("wrote", report["output"]))
        if shape
    ]
    descriptions = report["input"].get("descriptions", {})
    glossary = Table(title="What the columns mean", headers=["column", "description"], rows=list(descriptions.items()))
    return Section(
        file=file,
        command=loaded.command.name,
        source="" if source == "stdin" else os.path.basename(source),
        shapes="; ".join(shapes),
        headline=sentence[0].upper() + sentence[1:],
        attention=[*_warnings(report["warnings"]), *view.attention(report)],
        blocks=[block for block in (*view.blocks(report), glossary) if not isinstance(block, Table) or block.rows],
        descriptions=descriptions,
    )


def _warnings(warnings: list[str]) -> list[str]:
    lines = ["Warning: " + warning for warning in warnings[:_MOST_WARNINGS]]
    more = len(warnings) - len(lines)
    return lines + ([f"The report holds {counted(more, 'more warning')}."] if more else [])

"""A report as a section to draw: its headline, what needs a decision, and its pictures."""

import os
from collections.abc import Iterable

from bnprep.commands.reports import Loaded, load_report
from bnprep.errors import counted
from bnprep.views.blocks import Section, Table
from bnprep.views.text import capitalised

_MOST_WARNINGS = 10


def read_sections(paths: Iterable[str]) -> list[Section]:
    # Folders are left out: they mean nothing to the person a page is sent to.
    return sections_of((load_report(path), os.path.basename(path)) for path in paths)


def sections_of(reports: Iterable[tuple[Loaded, str]]) -> list[Section]:
    """From each report and its file's name. A warning or a glossary that several reports hold is shown once."""
    sections: list[Section] = []
    warned: set[str] = set()
    described: set[tuple[str, str]] = set()
    for loaded, file in reports:
        source = loaded.report["input"]
        warnings = [warning for warning in loaded.report["warnings"] if warning not in warned]
        glossary = [entry for entry in source.get("descriptions", {}).items() if entry not in described]
        sections.append(_section(loaded, file, warnings, glossary))
        warned.update(warnings)
        described.update(glossary)
    return sections


def _section(loaded: Loaded, file: str, warnings: list[str], described: list[tuple[str, str]]) -> Section:
    view, report = loaded.command.view, loaded.report
    source = report["input"].get("source", "stdin")
    shapes = [
        f"{verb} {counted(shape['rows'], 'row')} of {counted(len(shape['columns']), 'column')}"
        for verb, shape in (("read", report["input"]), ("wrote", report["output"]))
        if shape
    ]
    glossary = Table(title="What the columns mean", headers=["column", "description"], rows=described)
    return Section(
        file=file,
        command=loaded.command.name,
        source="" if source == "stdin" else os.path.basename(source),
        shapes="; ".join(shapes),
        headline=capitalised(view.headline(report)),
        attention=list(view.attention(report)),
        warnings=_cut(warnings),
        blocks=[block for block in (*view.blocks(report), glossary) if not block.is_empty],
        descriptions=report["input"].get("descriptions", {}),
    )


def _cut(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MOST_WARNINGS
    return [*warnings[:_MOST_WARNINGS], f"The report holds {counted(more, 'more warning')}."] if more > 0 else warnings

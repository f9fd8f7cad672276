"""Help pages with their options in sections."""

from typing import Any

import click

# A command's own sections come before these.
_SHARED_SECTIONS = ("Learning", "Constraints", "Columns", "Reading", "Writing", "Running")


class SectionedOption(click.Option):
    def __init__(self, *arguments: Any, section: str = "Options", **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Running"), []).append(record)
        own = sorted(set(sections) - set(_SHARED_SECTIONS), key=lambda title: (title != "Options", title))
        for title in filter(sections.__contains__, (*own, *_SHARED_SECTIONS)):
            with formatter.section(title):
                formatter.write_dl(sections[title], col_max=26)

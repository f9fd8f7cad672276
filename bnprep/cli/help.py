"""Help pages with their options in sections, and commands in the order of a pipe."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Option(click.Option):
    def __init__(self, *arguments: Any, section: str = "Options", **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


def option(*flags: str, section: str = "Options", **settings: Any) -> Decorator:
    """An option left out stays None, so that each default lives in its step alone."""
    if "choices" in settings:
        settings["type"] = click.Choice(settings.pop("choices").split("|"), case_sensitive=False)
    if settings.pop("path", False):
        settings |= {"type": click.Path(readable=False), "metavar": settings.get("metavar", "PATH")}
    return click.option(*flags, cls=Option, section=section, **settings)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click keeps the order within one option, but rules run in the order typed across several.
        ctx.meta["typed"] = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections.setdefault(getattr(parameter, "section", "Running"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=26)


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

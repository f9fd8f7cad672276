"""A click command, built from a bnprep command's declared options."""

import sys
from typing import Any

import click
lazy import pyarrow

from bnprep.cli.help import SectionedCommand, SectionedOption
from bnprep.commands.registry import Command
from bnprep.options import Kind, Option
lazy from bnprep.cli import terminal
lazy from bnprep.commands.runner import Run
lazy from bnprep.runtime import Progress, no_progress

_PATH = click.Path(readable=False, allow_dash=True)
_TYPES: dict[Kind, Any] = {Kind.NUMBER: float, Kind.WHOLE: int, Kind.FILE_READ: _PATH, Kind.FILE_WRITTEN: _PATH}


class ShellCommand(SectionedCommand):
    def __init__(self, command: Command) -> None:
        parameters = [_parameter(option) for option in command.offered(in_shell=True)]
        super().__init__(command.name, params=parameters, help=command.options.__doc__)
        self.command = command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click keeps the order within one option, but rules run in the order typed across several.
        ctx.meta["order_given"] = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:

        # click gives () for a repeatable option that was left out, and False for such a switch.
        given = {name: value for name, value in ctx.params.items() if value != () and value is not False}
        watched = not given.get("quiet") and sys.stderr is not None and sys.stderr.isatty()
        progress: Progress = no_progress
        if watched:
            progress = terminal.Bars()
        run = Run(self.command, given | {"order_given": ctx.meta["order_given"]}, in_shell=True, progress=progress)
        pyarrow.set_cpu_count(run.runtime.jobs)
        report = run.execute().report
        for warning in () if run.running.quiet else run.warnings_to_print():
            click.echo(f"bnprep {self.name}: warning: {warning}", err=True)
        if watched:
            terminal.print_summary(self.command.name, self.command.view.headline(report))


def _parameter(option: Option) -> click.Parameter:
    """click gets no default: an option left out stays None, so that the runner can tell."""
    kind = click.Choice(option.choices, case_sensitive=False) if option.choices else _TYPES.get(option.kind)
    if option.positional:
        count = -1 if option.repeatable else 1
        return click.Argument([option.name], type=kind, metavar=option.metavar, nargs=count, required=option.required)
    has_default = option.default is not None and option.default is not False and option.default != ()
    default = option.unset or (str(option.default) if has_default else "")
    return SectionedOption(
        [flag for flag in (option.short, option.flag) if flag],
        type=kind,
        is_flag=option.kind is Kind.SWITCH or None,
        metavar=option.metavar,
        envvar=option.variable or None,
        multiple=option.repeatable,
        required=option.required,
        help=f"{option.help} [default: {default}]".strip() if default else option.help,
        section=option.section,
    )

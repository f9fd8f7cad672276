"""The `bnprep` command and its subcommands."""

import os
from collections import UserDict
from typing import Any

import click
lazy from click.shell_completion import shell_complete

from bnprep.cli.command import ShellCommand
from bnprep.cli.show import show
from bnprep.commands.registry import COMMANDS, Command
from bnprep.version import __version__


class _BuiltOnUse(UserDict[str, Any]):
    """Building every command's options would slow each run down."""

    def __getitem__(self, name: str) -> click.Command:
        command = self.data[name]
        return ShellCommand(command) if isinstance(command, Command) else command


class _InPipeOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """As click lists them, but without building each one's options."""
        room = formatter.width - 6 - max(map(len, self.commands))
        rows = []
        for name in self.commands:
            text = COMMANDS[name].options.__doc__ if name in COMMANDS else self.commands[name].help
            rows.append((name, click.Command(name, help=text).get_short_help_str(room)))
        with formatter.section("Commands"):
            formatter.write_dl(rows)


@click.group(
    cls=_InPipeOrder,
    commands=_BuiltOnUse(COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="bnprep", message="%(prog)s %(version)s")
def cli() -> None:
    """Get real tables ready for Bayesian-network learning.

    \b
    Examples:
      bnprep filter-values guests.csv --suggest > study.toml
      bnprep run guests.csv --study study.toml -o results/
      bnprep filter-values guests.csv --study study.toml | bnprep dedup \\
        | bnprep discretize --method hartemink | bnprep bootstrap > arcs.csv
      eval "$(bnprep completion bash)"

    A cell is observed, missing (empty: it exists, but is unknown) or filtered (*: not applicable).
    """
    # Without the system's fonts, a page has the same bytes on any machine.
    os.environ["MPL_IGNORE_SYSTEM_FONTS"] = "1"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for shell completion.

    \b
    Examples:
      eval "$(bnprep completion bash)"
      bnprep completion fish > ~/.config/fish/completions/bnprep.fish
    """

    shell_complete(cli, {}, "bnprep", "_BNPREP_COMPLETE", f"{shell}_source")


cli.add_command(show)
cli.add_command(completion)

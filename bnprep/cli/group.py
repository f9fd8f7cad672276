"""The `bnprep` command and its subcommands."""

import click

from bnprep.cli import apply, bootstrap, dedup, discretize, filter_values, priors, query, show
from bnprep.cli.help import Group
from bnprep.version import __version__


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="bnprep", message="%(prog)s %(version)s")
def cli() -> None:
    """Get real tables ready for Bayesian-network learning.

    \b
    Examples:
      bnprep filter-values guests.csv --suggest > rules.toml
      bnprep filter-values guests.csv --rules rules.toml | bnprep dedup \\
        | bnprep discretize --method hartemink | bnprep bootstrap > arcs.csv
      eval "$(bnprep completion bash)"

    A cell is observed, missing (empty: it exists, but is unknown) or filtered (*: not applicable).
    """


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for shell completion.

    \b
    Examples:
      eval "$(bnprep completion bash)"
      bnprep completion fish > ~/.config/fish/completions/bnprep.fish
    """
    from click.shell_completion import shell_complete

    shell_complete(cli, {}, "bnprep", "_BNPREP_COMPLETE", f"{shell}_source")


for module in (filter_values, dedup, discretize, bootstrap, priors, apply, query, show):
    cli.add_command(module.command)
cli.add_command(completion)

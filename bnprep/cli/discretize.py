from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import NAMES, table_options


@click.command("discretize", cls=Command)
@option(
    "--method",
    metavar="[NAME=]METHOD",
    multiple=True,
    help="quantile, interval, hartemink, r2 (or kmeans), mdlp or network. [default: quantile]",
)
@option(
    "--bins",
    metavar="[NAME=]N|auto",
    multiple=True,
    help="auto is for r2, mdlp and network. [default: 3; auto for mdlp]",
)
@option("--cuts", metavar="NAME=1,2.5", multiple=True, help="Cut a column at these values.")
@option("--labels", choices="interval|index|safe", help="(1,2.5] or 2 or b2_1_2.5. [default: interval]")
@option(
    "--initial-bins",
    section="Methods",
    type=int,
    metavar="N",
    help="hartemink starts from these. [default: by the rows]",
)
@option(
    "--initial-method",
    section="Methods",
    choices="quantile|interval",
    help="For hartemink. [default: quantile]",
)
@option("--target", section="Methods", metavar="COLUMN", help="The classes that mdlp's cuts should predict.")
@option(
    "--min-share",
    section="Methods",
    type=float,
    metavar="X",
    help="Of the rows, in each r2 or network bin. [default: 0.01]",
)
@option("--log", section="Methods", **NAMES, help="r2 cuts these on a log scale; '*' for all.")
@option("--isolate-zero", section="Methods", **NAMES, help="r2 gives 0 a bin of its own in these; '*' for all.")
@table_options
def command(**given: Any) -> None:
    """Turn measurements into ordered bins.

    \b
    Examples:
      bnprep discretize bodies.csv --bins 4 --cuts age=30,50
      bnprep discretize bodies.csv --method hartemink -o binned.parquet
      bnprep discretize bodies.csv --method r2 --bins auto --method age=interval --bins age=5
    """
    from bnprep.cli.session import run_step
    from bnprep.steps import discretize

    run_step("discretize", discretize, given)

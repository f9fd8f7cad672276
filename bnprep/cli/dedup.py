from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import NAMES, table_options


@click.command("dedup", cls=Command)
@option("--threshold", type=float, metavar="X", help="Drop above this association. [default: 0.9]")
@option("--method", choices="pearson|spearman|nmi", help="nmi finds recoded categories. [default: pearson]")
@option("--keep", **NAMES, help="Never drop these.")
@option(
    "--prefer",
    choices="first|complete|fewest",
    help="Keep the earlier column, the one with fewer gaps, or as many as possible. [default: first]",
)
@option(
    "--min-overlap",
    type=int,
    metavar="N",
    help="Rows that a pair must share. [default: 10, or half of a smaller table]",
)
@table_options
def command(**given: Any) -> None:
    """Drop columns that repeat another.

    \b
    Examples:
      bnprep dedup bodies.csv --threshold 0.95 --keep weight
      bnprep dedup guests.csv --method nmi --prefer complete --report dedup.json
    """
    from bnprep.cli.session import run_step
    from bnprep.steps import dedup

    run_step("dedup", dedup, given)

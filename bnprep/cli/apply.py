from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import table_options


@click.command("apply", cls=Command)
@option(
    "-r",
    "--replay",
    path=True,
    metavar="REPORT",
    multiple=True,
    required=True,
    help="Repeat, in the order fitted.",
)
@option("--strict", is_flag=True, help="Fail on values out of the fitted range, or unseen.")
@table_options
def command(**given: Any) -> None:
    """Put new data through fitted steps.

    \b
    Examples:
      bnprep apply new_guests.csv -r 1.json -r 2.json -r 3.json -o new_clean.parquet
      bnprep apply new_guests.csv -r 1.json -r 2.json -r 3.json --strict > /dev/null

    Replays the reports of filter-values, dedup and discretize, matching columns by name.
    """
    from bnprep.cli.session import run_step
    from bnprep.steps import apply

    run_step("apply", apply, given)

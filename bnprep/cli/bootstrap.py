from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import learning_options, table_options


@click.command("bootstrap", cls=Command)
@option("--replicates", type=int, metavar="N", help="0 learns only the reference network. [default: 200]")
@option("--resampling", choices="classic|bayesian|perturb", help="[default: classic]")
@option("--threshold", type=float, metavar="X", help="The consensus keeps stronger arcs. [default: estimated]")
@option(
    "--emit",
    choices="arcs|resamples",
    help="resamples writes the tables; -o DIR/ gives each a file. [default: arcs]",
)
@option("--mixture", path=True, help="Save every network with its parameters, for bnprep query.")
@learning_options
@table_options
def command(**given: Any) -> None:
    """Measure how strongly the data support each arc.

    \b
    Examples:
      bnprep bootstrap clean.csv --report arcs.json > arcs.csv
      bnprep bootstrap clean.csv --roots age --forbid 'satisfaction->*_rating' --network guests.net
      bnprep bootstrap clean.csv --mixture bag.json > arcs.csv

    Writes from,to,strength,direction for both directions of every pair seen, strongest first.
    """
    from bnprep.cli.session import run_step
    from bnprep.steps import bootstrap

    run_step("bootstrap", bootstrap, given)

from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import learning_options, table_options


@click.command("priors", cls=Command)
@option("--replicates", type=int, metavar="N", help="Networks in the bag. [default: 100]")
@option("--coefficients", metavar="LOW:HIGH[:STEP]", help="Or a list; the bag spans these. [default: 0.2:1.0]")
@option("--use", path=True, help="Relearn from this from,to,prob table instead of a bag.")
@learning_options
@table_options
def command(**given: Any) -> None:
    """Learn priors for arcs, and a network that uses them.

    \b
    Examples:
      bnprep discretize bodies.csv | bnprep priors --roots age,sex --report priors.json > priors.csv
      bnprep discretize bodies.csv | bnprep priors --use priors.csv --network bodies.bif
      bnprep bootstrap clean.csv | bnprep priors

    Writes from,to,prob, which bnlearn takes as beta. Given bootstrap's arc table, it only converts it.
    """
    from bnprep.cli.session import run_step
    from bnprep.steps import priors

    run_step("priors", priors, given)

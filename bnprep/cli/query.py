from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import output_options, quiet_option


@click.command("query", cls=Command)
@click.argument("mixtures", metavar="MIXTURE...", nargs=-1, required=True, type=click.Path(readable=False))
@option("--target", metavar="NAMES", multiple=True, required=True, help="The variables to ask about.")
@option("--given", metavar="NAME=STATE", multiple=True, help="Evidence. A number falls into its bin.")
@option("--weights", metavar="W1,W2", help="One for each mixture. [default: equal]")
@option("--quantiles", metavar="LOWER,UPPER", help="The band. [default: 0.025,0.975]")
@output_options
@quiet_option
def command(**given: Any) -> None:
    """Give a variable's posterior, with a band from the replicates.

    \b
    Examples:
      bnprep query bag.json --target pool_rating --given has_pool=yes
      bnprep query bag.json --target returns --given age=42 --given purpose=business
      bnprep query bag.json bag.json --weights 2,1 --target returns
    """
    from bnprep.cli.session import Session
    from bnprep.steps import query

    session = Session("query", given)
    options = session.options(query.Options)
    session.finish([options], None, query.run(options, session.runtime))

from typing import Any

import click

from bnprep.cli.help import Command, option
from bnprep.cli.options import table_options


@click.command("filter-values", cls=Command)
@option("--missing", metavar="RULE", multiple=True, help="Mark cells as missing: they exist, but are unknown.")
@option("--filtered", metavar="RULE", multiple=True, help="Mark cells as filtered: they do not apply.")
@option("--rules", path=True, metavar="FILE.toml", multiple=True, help="Read rules from a file.")
@option("--suggest", is_flag=True, help="Print a rules file with its evidence, in place of the table.")
@option("--indicators", is_flag=True, help="Add 0/1 columns NAME_missing and NAME_filtered.")
@option(
    "--on-missing",
    choices="keep|drop|state",
    help="Drop incomplete rows, or make missing a state. [default: keep]",
)
@option("--mean-prior", metavar="MEAN,VARIANCE", help="For the report's posteriors. [default: flat]")
@option("--precision-prior", metavar="SHAPE,SCALE", help="For the report's posteriors. [default: flat]")
@table_options
def command(**given: Any) -> None:
    """Mark cells as missing or filtered, by rule.

    \b
    Examples:
      bnprep filter-values guests.csv --missing 'age,income: -1,999'
      bnprep filter-values guests.csv --filtered 'pool_rating: if has_pool == "no"'
      bnprep filter-values guests.csv --suggest > rules.toml

    A rule is 'COLUMNS: VALUES' (such as 99, NA, 97..99 or <=0) or 'COLUMNS: if CONDITION', with and, or,
    not, in (...), is missing and is filtered. Rules run in the order given.
    """
    from bnprep.cli.session import run_step
    from bnprep.steps import filter_values

    texts = {kind: iter(given.pop(kind)) for kind in ("missing", "filtered", "rules")}
    rules = [(kind, next(texts[kind])) for kind in click.get_current_context().meta["typed"] if kind in texts]
    run_step("filter-values", filter_values, given | {"rules": rules})

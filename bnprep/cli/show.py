import click

from bnprep.cli.help import Command, option


@click.command("show", cls=Command)
@click.argument("reports", metavar="REPORT...", nargs=-1, required=True, type=click.Path(readable=False))
@option("-o", "--output", path=True, metavar="PAGE.html", help="Write one self-contained page.")
def command(reports: tuple[str, ...], output: str | None) -> None:
    """Draw reports in the terminal, or as one page.

    \b
    Examples:
      bnprep show 3.json
      bnprep show 1.json 2.json 3.json 4.json 5.json -o report.html
    """

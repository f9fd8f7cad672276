"""`bnprep show`, which draws reports and so has no step or report of its own."""

import os

import click

from bnprep.cli.help import SectionedCommand, SectionedOption
from bnprep.errors import require, shown
lazy from bnprep.commands.run.files import STAGES, reports_in
lazy from bnprep.commands.sections import read_sections
lazy from bnprep.outputs import Target, check_targets, deliver, protect_inputs, text_writer
lazy from bnprep.views.page.document import page_text
lazy from bnprep.views.terminal import draw


@click.command("show", cls=SectionedCommand)
@click.argument("reports", metavar="REPORT...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    cls=SectionedOption,
    type=click.Path(readable=False),
    metavar="PAGE.html",
    help="Write one self-contained page.",
)
def show(reports: tuple[str, ...], output: str | None) -> None:
    """Draw reports in the terminal, or as one page.

    \b
    Examples:
      bnprep show 3.json
      bnprep show results/
      bnprep show 1.json 2.json 3.json 4.json 5.json -o report.html

    The page opens with the network and what needs a decision. It needs no connection and holds no rows.
    """

    target = Target("-" if output is None else output)
    check_targets([target])
    paths = [path for report in reports for path in reports_in(report, STAGES)]
    protect_inputs(target, paths)
    if not target.is_stream:
        require(
            os.path.splitext(target.name)[1].lower() in ("", ".html", ".htm"),
            f"-o writes a web page, so name it .html rather than {shown(target.name)}.",
        )
    sections = read_sections(paths)
    if output is None:
        drawn = draw(sections)
        deliver([(target, lambda stream: stream.write(drawn))])
    else:
        deliver([(target, text_writer(page_text(sections)))])

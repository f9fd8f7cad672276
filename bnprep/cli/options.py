"""The options that several commands share."""

from functools import partial
from typing import Any

import click

from bnprep.cli.help import option, together

_columns, _reading = partial(option, section="Columns"), partial(option, section="Reading")
_writing, _running = partial(option, section="Writing"), partial(option, section="Running")
_search, _limits = partial(option, section="Learning"), partial(option, section="Constraints")
NAMES: dict[str, Any] = {"metavar": "COLUMNS", "multiple": True}

quiet_option = _running("-q", "--quiet", is_flag=True, help="No warnings, progress or summary.")

output_options = together(
    _writing("-o", "--output", path=True, help="Write here, in the format of the extension. [default: stdout]"),
    _writing("--to", choices="csv|tsv|parquet|arrow", help="The output format, whatever the extension."),
    _writing("--report", path=True, help="Write the JSON report here."),
)

table_options = together(
    click.argument("source", metavar="[INPUT]", default="-", type=click.Path(readable=False, allow_dash=True)),
    _columns("-c", "--columns", **NAMES, help="Work on only these: comma-separated names or globs."),
    _columns("-x", "--exclude", **NAMES, help="Do not work on these."),
    _columns("--categorical", **NAMES, help="Treat these as categories."),
    _columns("--numeric", **NAMES, help="Treat these as measurements."),
    _reading("--na", metavar="TOKENS", multiple=True, help="Missing markers, in place of NA and the like."),
    _reading("--delimiter", metavar="CHAR", help="The field separator, or 'tab'. [default: detected]"),
    _reading("--decimal", metavar="MARK", help="The decimal mark, '.' or ','. [default: detected]"),
    _reading("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. [default: utf-8]"),
    _reading("--skip-rows", type=click.IntRange(0), metavar="N", help="Lines above the header. [default: detected]"),
    _reading(
        "--header-rows",
        type=click.IntRange(0, 50),
        metavar="N",
        help="Rows in the header, whose first has the names; 0 for none.",
    ),
    output_options,
    _writing("--na-out", metavar="TOKEN", help="Write every missing cell of a text file like this."),
    quiet_option,
    _running("--jobs", type=int, metavar="N", help="Threads. [default: the usable cores]"),
    _running("--seed", type=int, metavar="N", help="The random seed. [default: 0]"),
)

learning_options = together(
    _search("--search", choices="order|hc|tabu", help="Node orders, hill climbing or tabu. [default: order]"),
    _search("--score", choices="bic|bde|mdl", help="bde is BDeu, for discrete data. [default: bic]"),
    _search(
        "--coefficient",
        type=float,
        metavar="X",
        help="Scales the penalty; lower gives more arcs. [default: 1.0]",
    ),
    _search("--restarts", type=int, metavar="N", help="Of the order search; a replicate gets N/30. [default: 30]"),
    _search("--weights", metavar="COLUMN", help="How many rows each row counts as."),
    _search("--sigma", type=float, metavar="X", help="The spread of perturbed row weights. [default: 0.5]"),
    _search("--network", path=True, help="Write the final network as .net, .bif, .xmlbif or .dot."),
    _search("--scheduler", metavar="ADDRESS", help="Spread the replicates over this Dask cluster."),
    _limits("--max-parents", type=int, metavar="N", help="The most parents that a node may have."),
    _limits("--forbid", metavar="'A->B'", multiple=True, help="Forbid arcs; each side takes names or globs."),
    _limits("--require", metavar="'A->B'", multiple=True, help="Require arcs."),
    _limits("--roots", **NAMES, help="Nodes with no parents."),
    _limits("--tier", **NAMES, help="Repeat, earliest first: no later node is an ancestor of an earlier one."),
    _limits("--blacklist", path=True, help="A from,to table of forbidden arcs."),
    _limits("--whitelist", path=True, help="A from,to table of required arcs."),
)

"""The commands, a folder each, and the one runner that serves the command line and Python."""

# The one list of commands, in the order of --help: the whole pipe, then its stages.
NAMES = (
    "run",
    "filter-values",
    "dedup",
    "discretize",
    "bootstrap",
    "priors",
    "apply",
    "query",
)

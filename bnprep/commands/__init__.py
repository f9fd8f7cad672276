"""The commands, a folder each, and the one runner that serves the command line and Python."""

# The one list of commands, in the order of a pipe, which is also that of --help.
NAMES = (
    "filter-values",
    "dedup",
    "discretize",
    "bootstrap",
    "priors",
    "apply",
    "query",
)

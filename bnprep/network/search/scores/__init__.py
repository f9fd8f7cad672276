"""The list of scores. It feeds `--help`, so it imports nothing numeric."""

from typing import NamedTuple


class ScoreEntry(NamedTuple):
    summary: str
    needs_discrete: bool


SCORES = {
    "bic": ScoreEntry("the Bayesian information criterion", needs_discrete=False),
    "bde": ScoreEntry("the BDeu marginal likelihood", needs_discrete=True),
    "mdl": ScoreEntry("minimum description length", needs_discrete=False),
}

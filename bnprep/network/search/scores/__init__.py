"""The list of scores. It feeds `--help`, so it imports nothing numeric.

Every score is the log-likelihood less a cost. The score `x` has the module `x.py`, whose kernel `add_costs` puts in
`problem.candidates.cost` what each of `family.candidates` would cost as one more parent, and returns what the present
parents cost over having none. `empty_score.py` has the cost of having none.
"""

from typing import NamedTuple

IMAGINARY_ROWS = 10.0  # of `auto`


class ScoreEntry(NamedTuple):
    summary: str
    needs_discrete: bool = False
    uses_ranks: bool = False  # it sees measurements as `ranking.py` does, and so lets them be parents of categories
    fits_arc_charge: bool = False  # it charges for each arc by how rare arcs are in the data
    offers_additive: bool = False  # hill climbing finishes every search, with the additive model on offer
    # The coefficients that priors give to a pair never seen, and to one always seen.
    prior_range: tuple[float, float] = (1.5, 0.3)


SCORES = {
    "auto": ScoreEntry(
        "a Bayesian score on categories and ranks, with a charge for each arc",
        uses_ranks=True,
        fits_arc_charge=True,
        offers_additive=True,
        prior_range=(1.2, 0.6),
    ),
    "bic": ScoreEntry("the Bayesian information criterion"),
    "bde": ScoreEntry("the BDeu marginal likelihood", needs_discrete=True),
    "mdl": ScoreEntry("minimum description length"),
}

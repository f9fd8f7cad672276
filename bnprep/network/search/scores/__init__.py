"""The list of scores. It feeds `--help`, so it imports nothing numeric.

Every score is the log-likelihood less a cost. The cost of the score `x` is in the module `x.py`, which is a `Formula`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

if TYPE_CHECKING:
    import numpy as np

    from bnprep.network.search.kernels.state import Family, Problem


class ScoreEntry(NamedTuple):
    summary: str
    needs_discrete: bool = False
    uses_ranks: bool = False  # it sees measurements as `ranking.py` does, and so lets them be parents of categories
    fits_arc_charge: bool = False  # it charges for each arc by how rare arcs are in the data
    has_final_phase: bool = False  # hill climbing finishes every search, with the additive model on offer
    # The coefficients that priors give to a pair never seen, and to one always seen.
    prior_range: tuple[float, float] = (1.5, 0.3)


SCORES = {
    "auto": ScoreEntry(
        "a Bayesian score on categories and ranks, with a charge for each arc",
        uses_ranks=True,
        fits_arc_charge=True,
        has_final_phase=True,
        prior_range=(1.2, 0.6),
    ),
    "bic": ScoreEntry("the Bayesian information criterion"),
    "bde": ScoreEntry("the BDeu marginal likelihood", needs_discrete=True),
    "mdl": ScoreEntry("minimum description length"),
}


class Margin(NamedTuple):
    """One variable on its own, with no parents."""

    counts: "np.ndarray | None"  # float64 (states): the weight of each; None for a continuous variable
    likelihood: float


class Formula(Protocol):
    """What a score's module defines."""

    def add_costs(self, problem: "Problem", family: "Family") -> float:
        """A kernel. Put in `problem.candidates.cost` what each of `family.candidates` would cost as one more parent.

        Return what the present parents cost, over having none. The candidates' `fit` is already filled and,
        for a discrete child, `kernels/terms.py` reads the family's counts.
        """

    def empty_cost(self, margins: list[Margin], total_weight: float, n_nodes: int, imaginary_rows: float) -> float:
        """The cost of the network with no arcs. A variable that is observed in no row has no margin."""


def formula_of(name: str) -> Formula:
    """This imports numba."""
    return cast(Formula, import_module(f"{__name__}.{name}"))

"""The costs of whichever score is in use. All scores are compiled together, so changing score compiles nothing."""

from collections.abc import Callable
from importlib import import_module

from bnprep.native.marks import kernel
from bnprep.network.search.kernels.state import Family, Problem
from bnprep.network.search.scores import SCORES


def _choose_from(number: int) -> Callable[[Problem, Family], float]:
    """A kernel cannot look a function up in a list, so this builds the `if ... elif ...` over the scores."""
    own = import_module(f"bnprep.network.search.scores.{list(SCORES)[number]}").add_costs
    if number == len(SCORES) - 1:
        return own
    later = _choose_from(number + 1)

    @kernel
    def own_or_later(problem: Problem, family: Family) -> float:
        return own(problem, family) if problem.settings.score == number else later(problem, family)

    return own_or_later


add_costs = _choose_from(0)

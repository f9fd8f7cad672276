"""Starting a learner. Only this imports the search and LLVM, so commands that learn nothing never pay for it."""

from typing import TYPE_CHECKING

from bnprep.network.constraints import Constraints
from bnprep.network.dataset import Dataset
from bnprep.runtime import Runtime

if TYPE_CHECKING:
    from bnprep.network.search.learner import Learner


def start_learner(
    data: Dataset, constraints: Constraints, search: str, score: str, runtime: Runtime, imaginary_rows: float = 1.0
) -> "Learner":
    with runtime.progress("Loading the search (the first run compiles it, which takes about 30 s)", None):
        from bnprep.network.search.learner import Learner

        learner = Learner(data, constraints, search, score, imaginary_rows)
        learner.load()
    return learner

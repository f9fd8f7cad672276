"""Starting a learner, with a word to the user while the search is loaded."""

from bnprep.network.constraints import Constraints
from bnprep.network.dataset import Dataset
from bnprep.network.search.learner import Learner
from bnprep.runtime import Runtime


def start_learner(
    data: Dataset, constraints: Constraints, search: str, score: str, runtime: Runtime, imaginary_rows: float = 1.0
) -> Learner:
    with runtime.progress("Loading the search (the first run compiles it, which takes about 30 s)", None):
        learner = Learner(data, constraints, search, score, imaginary_rows)
        learner.load()
    return learner

"""Learning once more on the original data, from networks that are already in hand."""

from collections.abc import Sequence

import numpy as np

from bnprep.network.resampling import generator_for
from bnprep.network.search.learner import Learner
from bnprep.runtime import Runtime


def best_from(
    starts: Sequence[np.ndarray], learner: Learner, coefficient: float | np.ndarray, restarts: int, runtime: Runtime
) -> np.ndarray:
    def search(start: np.ndarray) -> tuple[float, np.ndarray]:
        dag = learner.learn(generator_for(runtime.seed), None, coefficient, restarts, start, learner.data.column_order)
        return learner.score(dag, coefficient).value, dag

    return max(runtime.map(search, starts), key=lambda scored: scored[0])[1]

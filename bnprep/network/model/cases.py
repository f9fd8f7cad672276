"""The rows that probabilities are fitted to. A variable with filtered cells has `*` as its last state."""

import numpy as np

from bnprep.network.dataset import GAP_FILTERED, GAP_MISSING, Dataset, Variable
from bnprep.stats.information import joint_counts, total_entropy

FILTERED_STATE = "*"
_MOST_COPIES = 50_000  # in all


class Cases:
    """A case is a row of the data or, for a heavy row with gaps, an equal part of it: see `_copies`."""

    def __init__(self, data: Dataset) -> None:
        self.names = data.names
        self.answers = data.states.tolist()  # each variable's states besides `*`, and so also the code of its `*`
        self._copies = _copies(data)
        self.weights = self.spread(data.row_weights.astype(float))
        self.total_weight = data.total_weight
        self.states: list[list[str]] = []
        self.codes: list[np.ndarray] = []  # -1 where missing
        for variable in data.variables:
            levels, codes = variable.levels or [], state_codes(variable)
            self.states.append([*levels, FILTERED_STATE] if (variable.codes == GAP_FILTERED).any() else levels)
            self.codes.append(codes if self._copies is None else np.repeat(codes, self._copies))
        self.sizes = [len(states) for states in self.states]
        self.skippable = [node for node, size in enumerate(self.sizes) if size > self.answers[node]]
        self.incomplete = [node for node, codes in enumerate(self.codes) if codes.min() < 0]
        self._information: dict[tuple[int, int], float] = {}

    def spread(self, weights: np.ndarray) -> np.ndarray:
        """From a weight for each of the data's rows to one for each case."""
        if self._copies is None:
            return weights
        return np.repeat(weights / np.maximum(self._copies, 1), self._copies)

    def filtered(self, node: int) -> np.ndarray:
        return self.codes[node] == self.answers[node]

    def observed(self, node: int) -> np.ndarray:
        return (self.codes[node] >= 0) & ~self.filtered(node)

    def total(self, rows: np.ndarray) -> float:
        return float(np.einsum("i,i", self.weights, rows))

    def information(self, one: int, other: int) -> float:
        """What two variables' answers tell about each other, in nats over all the rows that have both."""
        if (one, other) not in self._information:
            sizes = self.sizes[one], self.sizes[other]
            counts = joint_counts(self.codes[one], self.codes[other], sizes, self.weights)
            counts = counts[: self.answers[one], : self.answers[other]]
            self._information[one, other] = float(total_entropy(counts.sum(0)) - total_entropy(counts).sum())
        return self._information[one, other]


def state_codes(variable: Variable) -> np.ndarray:
    """As probability tables have them: filtered comes last, and missing is -1."""
    codes = np.where(variable.codes == GAP_FILTERED, len(variable.levels or ()), variable.codes.astype(np.int16))
    return np.where(variable.codes == GAP_MISSING, np.int16(-1), codes)


def _copies(data: Dataset) -> np.ndarray | None:
    """A row of no weight is no case. A heavy row with gaps is several, or they would all get the same draw."""
    if data.weights is None:
        return None
    has_gaps = np.any([variable.codes == GAP_MISSING for variable in data.variables], axis=0)
    wanted = data.weights * has_gaps
    copies = np.ceil(wanted * (_MOST_COPIES / max(wanted.sum(), _MOST_COPIES)) - 1e-9)
    return np.maximum(copies, data.weights > 0).astype(np.intp)

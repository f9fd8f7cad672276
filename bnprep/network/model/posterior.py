"""One variable's exact probabilities, given evidence.

In a survey, one variable such as age may gate most others, and eliminating them all at once takes huge tables. For one
age, though, each question either applies or does not, and so has fewer states or only one. So a large query is split
by the states of such a variable, and the parts are added up (cutset conditioning; Pearl 1986).
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from bnprep import limits
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.inference import HOPELESS, intractable, log_joint, plan_elimination

_WORTH_SPLITTING = 1 << 21  # cells
_MOST_CELLS = 100 * limits.QUERY_CELLS  # in all the tables of all the parts, which then take several seconds


def posterior(network: Fitted, target: int, evidence: dict[int, np.ndarray]) -> np.ndarray | None:
    """`evidence` flags the states that each variable may be in. None if it is impossible."""
    states = {node: np.arange(network.tables[node].shape[-1]) for node in _ancestors(network, [target, *evidence])}
    logs = np.full(len(states[target]), -np.inf)
    states |= {node: np.flatnonzero(flags) for node, flags in evidence.items()}
    parts, cells = [], 0
    for part in _split(_Part(network, target, states)):
        parts.append(part)
        if (cells := cells + part.plan.all_cells) > _MOST_CELLS:
            raise intractable(cells, _MOST_CELLS)
    for part in parts:
        logs[part.states[target]] = np.logaddexp(logs[part.states[target]], part.log_joint())
    if logs.max() == -np.inf:
        return None
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


class _Part:
    """The network with only some states of its variables, less any that those leave no chance."""

    def __init__(self, whole: Fitted, target: int, states: dict[int, np.ndarray]) -> None:
        """`states` has parents before their children."""
        self.whole, self.target, self.states = whole, target, dict(states)
        self.network = Fitted(whole.parents, list(whole.tables))
        for node in states:
            table = whole.tables[node]
            for axis, member in enumerate((*whole.parents[node], node)):
                if len(self.states[member]) < table.shape[axis]:
                    table = table.take(self.states[member], axis)
            if not table.all():
                is_possible = table.any(tuple(range(table.ndim - 1)))
                table, self.states[node] = table[..., is_possible], self.states[node][is_possible]
            self.network.tables[node] = table
        self.is_possible = all(map(len, self.states.values()))
        self.known = {node: np.zeros(1, int) for node, own in self.states.items() if len(own) == 1 and node != target}
        self.families = [[*whole.parents[node], node] for node in states]
        self.plan = plan_elimination(self.network, self.families, self.known, target)

    def log_joint(self) -> np.ndarray:
        """For each of the target's states in this part."""
        return log_joint(self.network, self.states, self.known, self.target, self.plan)[0]

    def pieces(self) -> list[_Part]:
        """One for each state of the variable that, by its families and states, adds most to the tables."""
        times = Counter(node for family in self.families for node in family if len(self.states[node]) > 1)
        hub = max(times, key=lambda node: times[node] * np.log(len(self.states[node])))
        return [_Part(self.whole, self.target, self.states | {hub: state[None]}) for state in self.states[hub]]


def _split(part: _Part) -> Iterator[_Part]:
    """As long as that saves work, or a table would be too large."""
    if not part.is_possible:
        return
    if _WORTH_SPLITTING < part.plan.most_cells < HOPELESS:
        pieces = part.pieces()
        cells = sum(piece.plan.all_cells for piece in pieces if piece.is_possible)
        if cells < part.plan.all_cells or (part.plan.most_cells > limits.QUERY_CELLS and cells <= _MOST_CELLS):
            for piece in pieces:
                yield from _split(piece)
            return
    if part.plan.most_cells > limits.QUERY_CELLS:
        raise intractable(part.plan.most_cells, limits.QUERY_CELLS)
    yield part


def _ancestors(network: Fitted, nodes: list[int]) -> list[int]:
    """With the nodes themselves, parents first. Every other variable sums out to 1."""
    placed: dict[int, None] = {}
    waiting = list(nodes)
    while waiting:
        if unplaced := [parent for parent in network.parents[waiting[-1]] if parent not in placed]:
            waiting += unplaced
        else:
            placed[waiting.pop()] = None
    return list(placed)

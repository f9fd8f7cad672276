"""What the rows say about a possible gate.

*Counts* have the axes gate, state and side. They hold the weight of the rows on either side of a question, such as
observed and then filtered, and a gate with fewer states than the widest ends in zeros.
"""

import math
from functools import lru_cache
from itertools import compress

import numpy as np

from bnprep.native.calling import compiled_when_called
from bnprep.network.model.cases import Cases
from bnprep.stats.information import joint_counts, total_entropy

Conditions = dict[int, np.ndarray]  # for each gate, which of its states meet the condition

_REMEMBERED = 64  # sets of rows; variables that are filtered together ask about the same ones
_RARE = 0.1  # a side with a smaller share of some rows may well be absent from others like them
_STRAY = 0.05  # of one side's rows, which may be exceptions to a rule
_CAUTION = 3  # times its cost, that an inexact gate must save: its states were picked for how they fell in these rows
_PRIOR_ROWS = 2  # draw a state's share towards that of all the rows


class Evidence:
    def __init__(self, cases: Cases) -> None:
        self.cases, self.sizes = cases, np.array(cases.sizes)
        self.log_rows = math.log(cases.total_weight)
        self._places = np.stack([(codes + 1).astype(np.uint8) for codes in cases.codes], axis=1)  # 0 where missing
        self._log_factorials = np.log(np.arange(self.sizes.max() + 1).clip(1)).cumsum()
        self._remembered_totals = lru_cache(_REMEMBERED)(self._totals)

    def counts(self, first: np.ndarray, second: np.ndarray, gates: list[int]) -> np.ndarray:
        """Of these two sets of rows."""
        return np.stack([self._remembered_totals(np.packbits(rows).tobytes())[gates] for rows in (first, second)], -1)

    def counts_of_one(self, first: np.ndarray, second: np.ndarray, gate: int) -> np.ndarray:
        """Without the axis of gates, or the zeros."""
        sides = np.where(first | second, second, -1)
        return joint_counts(self.cases.codes[gate], sides, (self.sizes[gate], 2), self.cases.weights)

    def meeting(self, conditions: Conditions) -> np.ndarray:
        rows = np.ones(len(self._places), bool)
        for gate, states in conditions.items():
            rows &= np.append(states, False).take(self.cases.codes[gate])
        return rows

    def known(self, conditions: Conditions) -> np.ndarray:
        return self.meeting({gate: np.ones_like(states) for gate, states in conditions.items()})

    def condition(self, gate: int, states: np.ndarray) -> Conditions:
        """From flags that are as wide as the counts."""
        return {gate: states[: self.sizes[gate]]}

    def are_no_accident(self, counts: np.ndarray, states: np.ndarray, gates: list[int]) -> np.ndarray:
        """For each gate, whether setting these states apart saves more than it takes to name them."""
        return gain(np.stack([states, ~states], axis=1) @ counts) > self._cost(gates, states.sum(1))

    def are_telling(self, counts: np.ndarray, gates: list[int]) -> np.ndarray:
        """For each gate, whether it settles most of the doubt about the side, and clearly more than it costs."""
        cost = np.maximum(self.sizes[gates] * self.log_rows / 2, _CAUTION * self._cost(gates, np.ones(len(gates), int)))
        return _would_explain_most(counts) & (gain(counts) > cost)

    def is_a_jump(self, conditions: Conditions, absent: np.ndarray, present: np.ndarray, rivals: list[int]) -> bool:
        """Whether the conditions rule out the side `absent`, rather than lie at the far end of a trend.

        In some districts no house is on an alley, but in others hardly any is, so the district is no gate of the
        alley. Behind a gate the side is absent although it is common in the rows that are most alike.
        """
        total, behind = self.cases.total, present & self.meeting(conditions)
        cost = self._cost(list(conditions), np.array([states.sum() for states in conditions.values()])).sum()
        rivals = [rival for rival in rivals if rival not in conditions]
        within = {gate: self.meeting(besides(conditions, gate)) for gate in conditions}
        own = [self.counts_of_one(absent & rows, present & rows, gate) for gate, rows in within.items()]
        is_sharp = all(_is_a_threshold(counts) or _would_explain_most(counts) for counts in own)
        if is_sharp and sum(map(gain, own)) > _CAUTION * cost:
            # Such a gate yields only to a better one, which a few stray cells keep from being exact.
            counts = self.counts(absent, present, rivals)
            is_better = gain(counts) > gain(self.counts(absent, present, list(conditions))).sum()
            rivals = list(compress(rivals, is_better & (gain(counts) > _doubt(counts) / 2)))
            return bool((self._surprises(behind, absent, present, rivals, _STRAY * total(absent)) > cost).all())
        nearest = min(_least_share(counts[~states]) for counts, states in zip(own, conditions.values()))
        is_abrupt = nearest >= _RARE and total(behind) * _surprise(nearest) > _CAUTION * cost
        return is_abrupt and bool((self._surprises(behind, absent, present, rivals, math.inf) > cost).all())

    def _surprises(
        self, behind: np.ndarray, absent: np.ndarray, present: np.ndarray, rivals: list[int], most_strays: float
    ) -> np.ndarray:
        """That no row `behind` has the absent side, if each rival in turn says which of the other rows are alike.

        It is no surprise in a state where that side is rare, and has only some stray rows.
        """
        total, outside = self.cases.total, present & ~behind
        counts, alike = self.counts(absent, outside, rivals), self.counts(behind, behind, rivals)[..., 0]
        shares = _shares(counts)
        shares[(shares < _RARE) & (counts[..., 0] <= most_strays)] = 0
        overall = total(absent) / (total(absent | outside) or 1)
        return (alike * _surprise(shares)).sum(1) + (total(behind) - alike.sum(1)) * _surprise(overall)

    def _cost(self, gates: list[int], chosen: np.ndarray) -> np.ndarray:
        """Of naming a gate, this many of its states, and a share, in nats."""
        sizes, log_factorial = self.sizes[gates], self._log_factorials
        log_choices = log_factorial[sizes] - log_factorial[chosen] - log_factorial[sizes - chosen]
        return np.log(len(self.sizes) * sizes) + log_choices + self.log_rows / 2

    def _totals(self, packed_rows: bytes) -> np.ndarray:
        """The weight of these rows in each state of every variable."""
        rows = np.unpackbits(np.frombuffer(packed_rows, np.uint8), count=len(self._places))
        totals = np.zeros((len(self.sizes), self.sizes.max() + 1))
        _add_up(self._places, rows, self.cases.weights, totals)
        return totals[:, 1:]


@compiled_when_called
def _add_up(places: np.ndarray, is_wanted: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    for row in range(len(places)):
        if is_wanted[row]:
            weight = weights[row]
            for node in range(len(totals)):
                totals[node, places[row, node]] += weight


def gain(counts: np.ndarray) -> np.ndarray:
    """What each gate's states tell about the side, in nats."""
    return _doubt(counts) - total_entropy(counts).sum(-1)


def _doubt(counts: np.ndarray) -> np.ndarray:
    return total_entropy(counts.sum(-2))


def _would_explain_most(counts: np.ndarray) -> np.ndarray:
    """In new rows. There each further state gains about a nat less than in those that it was fitted to (Akaike)."""
    return gain(counts) - (counts.any(-1).sum(-1) - 1) > _doubt(counts) / 2


def only(side: int, counts: np.ndarray) -> np.ndarray:
    """The states whose rows are all on this side."""
    return (counts[..., side] > 0) & (counts[..., 1 - side] == 0)


def likeliest_states(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each gate, the states that best gather the second side, by Quinlan's FOIL gain, and that gain."""
    shares = np.divide(counts[..., 1], counts.sum(-1), out=np.zeros(counts.shape[:-1]), where=counts[..., 1] > 0)
    gates, order = np.arange(len(counts)), np.argsort(-shares, kind="stable")
    running = counts[gates[:, None], order].cumsum(1)
    gathered = running[..., 1]
    log_shares = np.log(np.divide(gathered, running.sum(-1), out=np.ones(shares.shape), where=gathered > 0))
    gains = gathered * (log_shares - log_shares[:, -1:])
    least = shares[gates, order[gates, gains.argmax(1)]]
    return (shares >= least[:, None]) & (shares > 0), gains.max(1)


def besides(conditions: Conditions, gate: int) -> Conditions:
    return {other: states for other, states in conditions.items() if other != gate}


def _is_a_threshold(counts: np.ndarray) -> bool:
    """Whether a gate leaves doubt in one bin only, as when a rule's threshold falls inside it."""
    mixed = counts[counts.all(1)]
    return bool(len(mixed) < 2 and mixed.sum() < counts.sum() / 2)


def _least_share(counts: np.ndarray) -> float:
    """Less a standard error, since a state in which the side is rare looks open only if it was lucky."""
    shares = _shares(counts)
    errors = np.sqrt(shares * (1 - shares) / (counts.sum(1) + _PRIOR_ROWS))
    return float((shares - errors)[counts.any(1)].min(initial=1))


def _surprise(shares: np.ndarray | float) -> np.ndarray:
    """In nats, at a row that is not on a side with this share."""
    return -np.log1p(-np.minimum(shares, 1 - 1e-9))


def _shares(counts: np.ndarray) -> np.ndarray:
    """Of the first side in each state."""
    totals = counts.sum(-2, keepdims=True)
    overall = totals[..., 0] / np.maximum(totals.sum(-1), 1e-9)
    return (counts[..., 0] + _PRIOR_ROWS * overall) / (counts.sum(-1) + _PRIOR_ROWS)

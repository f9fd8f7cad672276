"""Gibbs sampling of the missing cells: one draw of them all, or the best guess at each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bnprep.network.imputation.coding import UNKNOWN, Coding, Shape
from bnprep.network.imputation.gates import Gates
from bnprep.network.imputation.imputer import Imputer, Member
from bnprep.network.imputation.local import log_odds, normalised
from bnprep.network.imputation.rows import Predictors, Rows
from bnprep.network.imputation.scales import Scale
from bnprep.network.imputation.start import Completed, Start
from bnprep.network.imputation.tables import draw_states, given_blanket

_DRAW_SWEEPS = 5
_BEST_SWEEPS, _UNCOUNTED_SWEEPS = 6, 1  # for each member
_LEAST_CHANCE = 1e-9  # so that a gate can always take the state that the answers behind it call for
_TRIES = 5  # to draw a measurement that suits the answers behind it, before taking the nearest one that does


class Belief(NamedTuple):
    """About a variable's missing cells."""

    mean: np.ndarray  # a category's chances, as answers by rows, or a measurement's expected values
    draw: Callable[[np.random.Generator], np.ndarray] | None = None  # a measurement's values, where they are to vary

    def held(self, cells: np.ndarray, values: np.ndarray) -> Belief:
        draw = self.draw
        return Belief(np.where(cells, values, self.mean), draw and (lambda one: np.where(cells, values, draw(one))))


def draw(imputer: Imputer, member: Member, rows: Rows, generator: np.random.Generator) -> None:
    """Fill the rows from one member's posterior."""
    begin(imputer.start, imputer.gates, rows, generator)
    for number in range(_DRAW_SWEEPS):
        sweep(imputer, member, rows, generator, is_first=number == 0)


def fill_best(imputer: Imputer, rows: Rows, generator: np.random.Generator) -> None:
    """Fill the rows with the likeliest categories and the expected measurements, over all the members."""
    close_gates(imputer.gates, rows)
    completed = imputer.start.completed(rows, generator)
    totals: dict[int, np.ndarray] = {}
    for member in imputer.members:
        chain = rows.part(np.arange(len(rows)))
        _put_start(chain, imputer.gates, completed, False, generator)
        for number in range(_BEST_SWEEPS):
            for node, mean in sweep(imputer, member, chain, generator, is_first=number == 0, varies=False).items():
                totals[node] = totals.get(node, 0) + mean * (number >= _UNCOUNTED_SWEEPS)
    for node in _incomplete(imputer.gates, rows):
        mean = totals[node] / (len(imputer.members) * (_BEST_SWEEPS - _UNCOUNTED_SWEEPS))
        _put(rows, imputer.gates, node, Belief(mean), None)


def close_gates(gates: Gates, rows: Rows) -> None:
    """Mark the missing answers that the given cells alone show not to apply."""
    for node in _incomplete(gates, rows):
        if node in gates.rules:
            states = np.where(gates.is_closed(node, rows.states, rows.missing[node]), gates.answers[node], UNKNOWN)
            rows.put(node, states, np.zeros(len(states)))


def begin(start: Start, gates: Gates, rows: Rows, generator: np.random.Generator) -> None:
    close_gates(gates, rows)
    _put_start(rows, gates, start.completed(rows, generator), True, generator)


def sweep(
    imputer: Imputer, member: Member, rows: Rows, generator: np.random.Generator, is_first: bool, varies: bool = True
) -> dict[int, np.ndarray]:
    """Each missing cell anew, given the rest of its row. Returns the means that they were drawn around.

    For a best guess a measurement need not vary: its noise would only have to be averaged out again.

    Tied cells, such as a weight and a BMI that are both missing, move only in the first sweep, which makes them
    agree. Later ones could not explore, and would pass the regressions' small errors to and fro until they grew.
    """
    means = {}
    for node in _incomplete(imputer.gates, rows):
        belief = _belief(member, node, imputer.predictors[node], rows)
        if not is_first and (is_tied := rows.is_tied[rows.missing[node], node]).any():
            belief = belief.held(is_tied, rows.values[node][rows.missing[node]])
        _put(rows, imputer.gates, node, belief if varies else Belief(belief.mean), generator)
        means[node] = belief.mean
    return means


def _incomplete(gates: Gates, rows: Rows) -> list[int]:
    return [node for node in gates.order if len(rows.missing[node])]


def _belief(member: Member, node: int, predictors: Predictors, rows: Rows) -> Belief:
    coding, missing, (choice, amount) = rows.codings[node], rows.missing[node], member.locals[node]
    posterior = normalised(given_blanket(member.network, node, rows.states, missing), coding)
    design = rows.design(missing, predictors, member.prototypes)
    chances = choice.chances(design, log_odds(posterior, coding)) if choice else np.zeros((2, len(missing)))
    if not (amount and (scale := coding.scale)):
        return Belief(chances)
    outcomes, spike = amount.outcomes(design, posterior, scale), scale.ends[scale.spike or 0]

    def draw(generator: np.random.Generator) -> np.ndarray:
        each, last = np.arange(len(missing)), outcomes.shape[1] - 1
        between, below = np.modf(generator.uniform(-0.5, last + 0.5, len(missing)).clip(0, last))
        low, high = outcomes[each, below.astype(int)], outcomes[each, np.minimum(below + 1, last).astype(int)]
        values = scale.unwarped(low + between * (high - low), amount.by_logs)
        return np.where(generator.random(len(missing)) < chances[1], spike, values)

    return Belief(chances[1] * spike + (1 - chances[1]) * scale.unwarped(outcomes, amount.by_logs).mean(1), draw)


def _put_start(rows: Rows, gates: Gates, completed: Completed, varies: bool, generator: np.random.Generator) -> None:
    """From the conditional means of the start's features or, for measurements that are to vary, a draw of them."""
    rows.is_tied = completed.is_tied
    for node in _incomplete(gates, rows):
        coding = rows.codings[node]
        features = completed.features(rows, node, varies and bool(coding.scale))[: len(coding.centres)]
        _put(rows, gates, node, Belief(_read_features(coding, features, varies)), generator)


def _read_features(coding: Coding, features: np.ndarray, by_logs: bool) -> np.ndarray:
    plain = features * coding.spreads[:, None]
    if coding.scale:
        by_logs = by_logs and Shape.LOGARITHM in coding.shapes
        return coding.scale.unwarped(plain[int(by_logs)] + coding.centres[int(by_logs)], by_logs)
    plain += coding.centres[:, None]
    if coding.has_trend:
        # The indicators sum to 1 and give the line, but they had that line taken out, so it is put back.
        plain = (plain + coding.slopes[:, None] * features[0] * coding.spreads[0])[1:]
    return np.maximum(np.array([1 - plain[0], plain[0]]) if coding.answers == 2 else plain, 0)


def _put(rows: Rows, gates: Gates, node: int, belief: Belief, generator: np.random.Generator | None) -> None:
    """Fill a variable's missing cells within the skip rules. Without a generator, a category is the likeliest."""
    scale, missing = rows.codings[node].scale, rows.missing[node]
    allowed = gates.allowed(node, rows.given, rows.states, missing) if gates.behind[node] else None
    if scale:
        values = _measured(scale, belief, allowed, generator)
        states = scale.bin_of(values)
    else:
        chances = (belief.mean + _LEAST_CHANCE) * (1 if allowed is None else allowed)
        states, values = draw_states(chances, generator) if generator else chances.argmax(0), np.zeros(len(missing))
    rows.put(node, np.where(gates.is_closed(node, rows.states, missing), gates.answers[node], states), values)


def _measured(
    scale: Scale, belief: Belief, allowed: np.ndarray | None, generator: np.random.Generator | None
) -> np.ndarray:
    def proposed() -> np.ndarray:
        return scale.rounded(belief.draw(generator) if belief.draw and generator else belief.mean)

    values = proposed()
    if allowed is None:
        return values
    each = np.arange(len(values))
    for _ in range(_TRIES if belief.draw else 0):
        values = np.where(allowed[scale.bin_of(values), each], values, proposed())
    nearest = np.clip(values, scale.starts[:, None], scale.ends[:, None])
    return nearest[np.where(allowed, np.abs(nearest - values), np.inf).argmin(0), each]

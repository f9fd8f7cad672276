"""Smoothed probability tables for a discrete network, which keep to its skip rules."""

import math

import numpy as np

from bnprep import limits
from bnprep.errors import DataError, shown
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import Dataset
from bnprep.network.model.additive import additive_prior
from bnprep.network.model.cases import Cases
from bnprep.network.model.filling import Filled, Sweeper
from bnprep.network.model.fitted import Fitted, product
from bnprep.network.model.gate_finding import find_skip_rules
from bnprep.network.model.layout import Layout, lay_out
from bnprep.network.model.smoothing import Prior, smoothed

_EM_ROUNDS, _REPLICATE_ROUNDS = 40, 5
_ROUNDS_FOR_A_PRIOR = 5  # it is slow to fit, and changes little


class Fitter:
    def __init__(self, data: Dataset, constraints: Constraints, is_additive: bool = False) -> None:
        """`is_additive` suits a score that may choose parents for their additive effects: see `additive_prior`."""
        self.is_additive = is_additive
        self.cases, self.constraints = Cases(data), constraints
        self.rules = find_skip_rules(self.cases, constraints.allowed)

    def fit(self, dag: np.ndarray, em_rounds: int = _EM_ROUNDS, is_compact: bool = False) -> Fitted:
        """On the original data, by stochastic EM if cells are missing. See `lay_out` for `is_compact`."""
        generator = np.random.default_rng(0)
        self.filled = Filled.by_shares(self.cases, self.rules, generator)
        rounds = self._rounds(em_rounds, dag, is_compact, self.filled, generator)
        settled = zip(*(fitted.tables for fitted in rounds[len(rounds) // 2 :]))
        return Fitted(rounds[0].parents, [np.mean(tables, axis=0) for tables in settled])

    def refit(self, dag: np.ndarray, weights: np.ndarray, generator: np.random.Generator) -> Fitted:
        """A compact network for a replicate, going on from the cells that `fit` drew. Any thread may call it."""
        filled = self.filled.reweighted(self.cases.spread(weights))
        return self._rounds(_REPLICATE_ROUNDS, dag, True, filled, generator)[-1]

    def _rounds(
        self, count: int, dag: np.ndarray, is_compact: bool, filled: Filled, generator: np.random.Generator
    ) -> list[Fitted]:
        """Count the tables, then draw the missing cells anew, and so on."""
        layout = lay_out(dag, self.rules, self.cases, self.constraints, is_compact)
        families = [_Family(node, layout, self.cases) for node in range(len(dag))]
        parents = [family.parents for family in families]
        sweeper, rounds = Sweeper(parents, self.cases, self.rules), list[Fitted]()
        for number in range(count if self.cases.incomplete else 1):
            if rounds:
                sweeper.redraw(filled, rounds[-1].tables, generator)
            renews_prior = self.is_additive and number % _ROUNDS_FOR_A_PRIOR == 0
            tables = [family.table(counts, renews_prior) for family, counts in zip(families, sweeper.count(filled))]
            rounds.append(Fitted(parents, tables))
        return rounds


class _Family:
    """A variable and its parents in one layout."""

    def __init__(self, node: int, layout: Layout, cases: Cases) -> None:
        self.node, self.answers, self.possible = node, cases.answers[node], layout.possible.get(node)
        self.is_skippable = cases.sizes[node] > self.answers
        self.prior: Prior | None = None
        rule = layout.gated.get(node)
        gates = rule.gates if rule else []
        # A gate says whether its variable applies, and nothing about its value, unless it was learned as a parent too.
        only_gates = bool(rule) and self.possible is None
        telling = np.flatnonzero(layout.learned[:, node] | layout.added[:, node] & (not only_gates)).tolist()
        self.parents = telling + [gate for gate in gates if gate not in telling]
        if (cells := math.prod(cases.sizes[member] for member in (*self.parents, node))) > limits.TABLE_CELLS:
            raise DataError(
                f"the probability table of {shown(cases.names[node])} would have {cells:,} cells, and "
                f"the limit is {limits.TABLE_CELLS:,}; lower --max-parents."
            )
        self.only_gate_axes = tuple(range(len(telling), len(self.parents)))
        self.no_gate_axes = tuple(axis for axis, parent in enumerate(self.parents) if rule and parent not in gates)
        # Where the rule filters it, and where the rule leaves no doubt, with axes that line up with the table's.
        self.always, self.is_settled = np.zeros((), bool), np.zeros((), bool)
        if rule:
            order = [gates.index(parent) for parent in self.parents if parent in gates]
            self.always, self.is_settled = (
                np.expand_dims(own.transpose(order), (*self.no_gate_axes, -1))
                for own in (rule.always, rule.always | rule.never)
            )

    def table(self, counts: np.ndarray, renews_prior: bool) -> np.ndarray:
        """Both have an axis for each parent, and then the variable's own."""
        table = self._shares_of_answers(counts[..., : self.answers], renews_prior)
        if self.is_skippable:
            answers, filtered, table = table, self._chance_filtered(counts), np.empty(counts.shape)
            table[..., :-1], table[..., -1:] = answers * (1 - filtered), filtered
        if self.possible:
            kept = product([([*self.parents, self.node], table), self.possible])[1]
            totals = kept.sum(-1, keepdims=True)
            # A configuration that leaves no state never arises, so its row may stay as it is.
            table = np.divide(kept, totals, out=table, where=totals > 0)
        return table

    def _shares_of_answers(self, counts: np.ndarray, renews_prior: bool) -> np.ndarray:
        counts = counts.sum(self.only_gate_axes) if self.only_gate_axes else counts
        if renews_prior:
            self.prior = additive_prior(counts)
        return smoothed(counts, self.prior).reshape(*counts.shape[:-1], *[1] * len(self.only_gate_axes), -1)

    def _chance_filtered(self, counts: np.ndarray) -> np.ndarray:
        """Given its gates, or else all its parents."""
        if self.is_settled.all():
            return self.always
        counts = counts.sum(self.no_gate_axes, keepdims=True)
        chance = smoothed(np.stack([counts[..., :-1].sum(-1), counts[..., -1]], axis=-1))[..., 1:]
        return np.where(self.is_settled, self.always, chance)

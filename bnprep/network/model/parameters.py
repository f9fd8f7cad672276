"""Smoothed probability tables for a discrete network, which keep to its skip rules."""

import math

import numpy as np

from bnprep import limits
from bnprep.errors import DataError, shown
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import Dataset
from bnprep.network.model.cases import Cases
from bnprep.network.model.filling import Filler
from bnprep.network.model.fitted import Fitted, product
from bnprep.network.model.layout import Layout, lay_out
from bnprep.network.model.skip_rules import SkipRule, find_skip_rules
from bnprep.network.model.smoothing import Prior, additive_prior, smoothed

_EM_ROUNDS, _REPLICATE_ROUNDS = 40, 5
_ROUNDS_FOR_A_PRIOR = 5  # it is slow to fit, and changes little


class Fitter:
    def __init__(self, data: Dataset, constraints: Constraints, is_additive: bool = False) -> None:
        """`is_additive` suits a score that may choose parents for their additive effects: see `additive_prior`."""
        self.is_additive = is_additive
        self.cases, self.constraints = Cases(data), constraints
        self.rules = find_skip_rules(self.cases, constraints.allowed)
        self.filler = Filler(self.cases, self.rules)

    def fit(self, dag: np.ndarray, em_rounds: int = _EM_ROUNDS) -> Fitted:
        """On the original data, by stochastic EM if cells are missing. Call this before `refit`."""
        generator = np.random.default_rng(0)
        self.filled = self.filler.start(generator)
        rounds = self._rounds(em_rounds, dag, self.cases.weights, self.filled, generator)
        settled = zip(*(fitted.tables for fitted in rounds[len(rounds) // 2 :]))
        return Fitted(rounds[0].parents, [np.mean(tables, axis=0) for tables in settled])

    def refit(self, dag: np.ndarray, weights: np.ndarray | None, generator: np.random.Generator) -> Fitted:
        """On a replicate, going on from the cells that `fit` drew."""
        codes = [own.copy() if node in self.filler.missing else own for node, own in enumerate(self.filled)]
        return self._rounds(_REPLICATE_ROUNDS, dag, self.cases.spread(weights), codes, generator)[-1]

    def _rounds(
        self,
        count: int,
        dag: np.ndarray,
        weights: np.ndarray | None,
        codes: list[np.ndarray],
        generator: np.random.Generator,
    ) -> list[Fitted]:
        """Count the tables, then draw the missing cells anew, and so on."""
        layout, rounds = lay_out(dag, self.rules, self.cases, self.constraints), []
        priors: dict[int, Prior | None] = {}
        for number in range(count if self.filler.missing else 1):
            if number % _ROUNDS_FOR_A_PRIOR == 0:
                priors.clear()
            families, tables = zip(*(self._table(node, layout, weights, codes, priors) for node in range(len(dag))))
            rounds.append(Fitted(list(families), list(tables)))
            self.filler.redraw(rounds[-1], codes, generator)
        return rounds

    def _table(
        self,
        node: int,
        layout: Layout,
        weights: np.ndarray | None,
        codes: list[np.ndarray],
        priors: dict[int, Prior | None],
    ) -> tuple[list[int], np.ndarray]:
        cases, rule = self.cases, layout.gated.get(node)
        # A gate says whether its variable applies, and nothing about its value.
        only_gates = rule and node not in layout.possible
        parents = np.flatnonzero(layout.learned[:, node] | layout.added[:, node] & (not only_gates)).tolist()
        family = parents + [gate for gate in (rule.gates if rule else []) if gate not in parents]
        if (cells := math.prod(cases.sizes[member] for member in (*family, node))) > limits.TABLE_CELLS:
            raise DataError(
                f"the probability table of {shown(cases.names[node])} would have {cells:,} cells, and "
                f"the limit is {limits.TABLE_CELLS:,}; lower --max-parents."
            )
        counts = cases.count([*parents, node], weights, codes)[..., : cases.observed_sizes[node]]
        if self.is_additive and node not in priors:
            priors[node] = additive_prior(counts)
        table = smoothed(counts, priors.get(node))
        if node in cases.skippable:
            skipped = self._chance_filtered(node, family, rule, weights, codes)
            table = table.reshape(*table.shape[:-1], *[1] * (len(family) - len(parents)), -1) * (1 - skipped)
            table = np.concatenate([table, np.broadcast_to(skipped, (*table.shape[:-1], 1))], axis=-1)
        if node in layout.possible:
            kept = product([([*family, node], table), layout.possible[node]])[1]
            totals = kept.sum(-1, keepdims=True)
            # A configuration that leaves no state never arises, so its row may stay as it is.
            table = np.divide(kept, totals, out=table, where=totals > 0)
        return family, table

    def _chance_filtered(
        self, node: int, family: list[int], rule: SkipRule | None, weights: np.ndarray | None, codes: list[np.ndarray]
    ) -> np.ndarray:
        """With an axis for each of the family, and one for the variable."""
        given = rule.gates if rule else family
        counts = self.cases.count([*given, node], weights, codes)
        chance = smoothed(np.stack([counts[..., :-1].sum(-1), counts[..., -1]], axis=-1))[..., 1]
        if rule:
            chance = np.where(rule.always | rule.never, rule.always, chance)
        chance = chance.transpose([given.index(member) for member in family if member in given])
        return chance.reshape([self.cases.sizes[member] if member in given else 1 for member in family] + [1])

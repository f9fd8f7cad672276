"""Fitting an imputer by stochastic EM: first on the data, and from there on each replicate."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from bnprep.network.dataset import Dataset
from bnprep.network.imputation import sampling, start
from bnprep.network.imputation.coding import Coding, fit_coding
from bnprep.network.imputation.gates import Gates, find_thresholds
from bnprep.network.imputation.imputer import Imputer, Member
from bnprep.network.imputation.local import Local
from bnprep.network.imputation.neighbourhoods import find_neighbourhoods
from bnprep.network.imputation.prototypes import count_prototypes, find_prototypes
from bnprep.network.imputation.rows import Rows
from bnprep.network.imputation.training import Aim, LastFit, Trainer, Weights
from bnprep.network.model.cases import Cases
from bnprep.network.model.gate_finding import find_skip_rules
from bnprep.network.subsets import data_in_rows

_MOST_ROWS, _MOST_FEATURES = 30_000, 1 << 25  # that are fitted on
_TRACE = 0.01  # of a row's weight
_START_ROUNDS, _START_ROWS = 3, 3_000
_ROUNDS, _REPLICATE_ROUNDS = 3, 2


class Fitting:
    """Call `settle` once, and then `member` from any thread."""

    def __init__(
        self, data: Dataset, ordered: Collection[str], are_counts: bool, generator: np.random.Generator
    ) -> None:
        self.are_counts, self.generator = are_counts, generator
        codings = [
            fit_coding(variable, variable.name in ordered, thresholds)
            for variable, thresholds in zip(data.variables, find_thresholds(data))
        ]
        self.data, self.first_of_a_state = _sample(data, codings, generator)
        self.rows = rows = Rows.of(codings, self.data.variables)
        # The networks are learned on observed cells. On filled ones they would find the first guesses' errors.
        self.binned = replace(self.data, variables=list(map(Coding.binned, codings, rows.given)))
        anywhere = ~np.eye(len(codings), dtype=bool)
        # Whether a rule is an accident depends on how many cases keep to it, whatever their sampling weights.
        cases = Cases(replace(self.binned, weights=self.data.weights if are_counts else None))
        rules = find_skip_rules(cases, anywhere)
        gates = Gates(rules, [coding.answers for coding in codings])
        sampling.close_gates(gates, rows)
        columns, weights = start.choose_columns(codings, gates), self._at_least_a_trace(self.data.row_weights)
        joint = start.first_start(rows, columns, weights)
        some = generator.permutation(np.flatnonzero(weights))[:_START_ROWS]
        for _ in range(_START_ROUNDS):
            joint = start.fit_start(joint.completed(rows.part(some), generator).drawn, columns, weights[some])
        sampling.begin(joint, gates, rows, generator)
        self.imputer = Imputer(codings, gates, [], joint, [])

    def settle(self, dag: np.ndarray, map_: Callable) -> None:
        """Choose each regression's predictors and penalties, under a network that was learned on all the rows."""
        people = self._one_of_each_cluster(np.arange(len(self.rows)))
        self.prototypes = find_prototypes(self.rows.features, people, count_prototypes(len(people)), self.generator)
        self.neighbourhoods = find_neighbourhoods(self.rows, dag, self.imputer.gates, len(self.prototypes))
        self.imputer = self.imputer._replace(predictors=[around.predictors for around in self.neighbourhoods])
        self.last_fits = [LastFit() for _ in self.neighbourhoods]
        weights = self._weights(self._at_least_a_trace(self.data.row_weights), self.data.row_weights)
        for number in range(_ROUNDS):
            trainer = Trainer(self.rows, weights, dag, self.prototypes)
            member = self._round(trainer, self.last_fits, [Aim(tunes=True)] * len(dag), number > 0, map_)
            sampling.sweep(self.imputer, member, self.rows, self.generator, is_first=number == 0)
        columns = self.imputer.start.columns
        joint = start.fit_start(self.rows.features[:, columns], columns, weights.of_rows)
        self.imputer = self.imputer._replace(start=joint)

    def member(
        self, dag: np.ndarray, drawn: np.ndarray, is_to_draw: bool, generator: np.random.Generator, map_: Callable
    ) -> Member:
        """For the replicate whose rows have these weights."""
        drawn = self._at_least_a_trace(drawn)
        present = np.flatnonzero(drawn)
        rows, last_fits = self.rows.part(present), list(self.last_fits)
        weights = self._weights(drawn[present], self.data.row_weights[present])
        people = self._one_of_each_cluster(present)
        prototypes = find_prototypes(self.rows.features, people, len(self.prototypes), generator)
        aims = [Aim(False, own if is_to_draw else None) for own in generator.spawn(len(dag))]
        for rounds_left in reversed(range(_REPLICATE_ROUNDS)):
            member = self._round(Trainer(rows, weights, dag, prototypes), last_fits, aims, not rounds_left, map_)
            if rounds_left:
                sampling.sweep(self.imputer, member, rows, generator, is_first=False)
        return member

    def _one_of_each_cluster(self, rows: np.ndarray) -> np.ndarray:
        """A prototype of one cluster's rows would describe one person."""
        clusters = self.data.clusters
        return rows if clusters is None else rows[np.unique(clusters[rows], return_index=True)[1]]

    def _at_least_a_trace(self, weights: np.ndarray) -> np.ndarray:
        """So that even a rarely observed variable has rows to be fitted on."""
        return np.maximum(weights, _TRACE * self.first_of_a_state)

    def _weights(self, weights: np.ndarray, original: np.ndarray) -> Weights:
        weights = weights * (self.data.effective_rows / self.data.total_weight)
        return Weights(weights, weights / np.maximum(original, 1) if self.are_counts else weights)

    def _round(
        self, trainer: Trainer, last_fits: list[LastFit], aims: list[Aim], fits_all: bool, map_: Callable
    ) -> Member:
        """A variable with no missing cell needs its model only for new rows, so early rounds pass it over."""
        nodes = [node for node, missing in enumerate(trainer.rows.missing) if fits_all or len(missing)]
        fits = map_(lambda node: trainer.fit(node, self.neighbourhoods[node], last_fits[node], aims[node]), nodes)
        models = [Local(None, None)] * len(aims)
        for node, fit in zip(nodes, fits):
            models[node], last_fits[node] = fit
        return Member(trainer.network, trainer.prototypes, models)


def _sample(data: Dataset, codings: list[Coding], generator: np.random.Generator) -> tuple[Dataset, np.ndarray]:
    """The rows to fit on, and which of them are the first to have one of the states."""
    is_first = np.zeros(data.rows, bool)
    for coding, variable in zip(codings, data.variables):
        is_first[np.unique(coding.states_of(variable).astype(np.uint8), return_index=True)[1]] = True
    most = min(_MOST_ROWS, _MOST_FEATURES // sum(len(coding.shapes) for coding in codings))
    if data.rows <= most:
        return data, is_first
    rows = np.union1d(np.flatnonzero(is_first), generator.permutation(np.flatnonzero(data.row_weights))[:most])
    return data_in_rows(data, rows), is_first[rows]

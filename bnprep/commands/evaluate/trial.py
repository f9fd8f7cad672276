"""One fold: each preparation is fitted to the other rows, and scored on the fold's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnprep.commands.evaluate.cutting import Cutting
from bnprep.commands.evaluate.folds import Folds
from bnprep.commands.evaluate.options import Preparation
from bnprep.commands.evaluate.scoring import Outcome, Scorer
from bnprep.network.constraints import Constraints
from bnprep.network.copies import find_copies, with_copies_aside
from bnprep.network.dataset import Dataset, Variable
from bnprep.network.model.parameters import Fitter
from bnprep.network.resampling import generator_for
from bnprep.network.search.learner import Learner
from bnprep.network.search.scores import SCORES
from bnprep.network.subsets import data_in_rows
from bnprep.study.rules.syntax import Span

_EM_ROUNDS = 10


class Learning(NamedTuple):
    search: str
    score: str
    imaginary_rows: float
    coefficient: float
    restarts: int


class Trial(NamedTuple):
    """All that a fold needs, since it may run on another machine."""

    data: Dataset  # a measurement has its `values`, and levels that only stand in for its bins
    constraints: Constraints
    fixed_cuts: dict[int, np.ndarray]
    gating: dict[int, list[Span]]  # the ranges that the study's skip rules single out
    target: int | None
    folds: Folds  # for all rows
    is_scored: np.ndarray  # by row
    preparations: list[Preparation]
    learning: Learning
    seed: int

    def held_out(self, fold: int) -> np.ndarray:
        """Places in `folds`."""
        return np.flatnonzero((self.folds.fold == fold) & self.is_scored[self.folds.row])


def run_fold(trial: Trial, fold: int) -> list[Outcome]:
    """The baseline's outcome, and then each preparation's."""
    weights, parts = trial.folds.weights_outside(fold, trial.data.rows), trial.held_out(fold)
    cutting = Cutting(trial.data.variables, weights, trial.fixed_cuts, trial.gating, trial.target, trial.seed)
    scorer = Scorer(cutting.variables, weights, trial.target, trial.folds.row[parts], trial.folds.weight[parts])
    measured, outcomes = cutting.measured, [scorer.baseline()]
    for preparation in trial.preparations:
        variables = cutting.binned(preparation)
        training = _training_data(trial.data, variables, weights)
        dag = _learn(trial, training, fold)
        fitter = Fitter(training, trial.constraints, SCORES[trial.learning.score].offers_additive)
        outcomes.append(
            scorer.score(fitter.fit(dag, _EM_ROUNDS), variables)._replace(
                mean_bins=float(training.states[measured].mean()) if measured else 0.0,
                arcs=int(dag.sum()),
                revealing=_revealing(fitter, trial.target),
            )
        )
    return outcomes


def _revealing(fitter: Fitter, target: int | None) -> tuple[int, ...]:
    """The variables that are filtered according to the target's answer."""
    if target is None:
        return ()
    answers = fitter.cases.answers[target]
    return tuple(node for node, rule in fitter.rules.items() if rule.turns_on_answers(target, answers))


def _training_data(data: Dataset, variables: list[Variable], weights: np.ndarray) -> Dataset:
    are_plain = np.isin(weights, (0, 1)).all()
    return data_in_rows(replace(data, variables=variables, weights=None if are_plain else weights), weights > 0)


def _learn(trial: Trial, data: Dataset, fold: int) -> np.ndarray:
    search, score, imaginary_rows, coefficient, restarts = trial.learning
    copies = find_copies(data, trial.constraints) if SCORES[score].uses_ranks else {}
    learner = Learner(data, with_copies_aside(trial.constraints, copies), search, score, imaginary_rows)
    return learner.learn(generator_for(trial.seed, fold), None, coefficient, restarts)

from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.commands.query.cuts import known_cuts
from bnprep.commands.query.evidence import possible_states, read_evidence
from bnprep.commands.query.observed import Observed
from bnprep.commands.query.options import Options
from bnprep.commands.query.report import Findings, MixtureAnswer, StateRow
from bnprep.commands.query.states import States
from bnprep.commands.step import Result, Step
from bnprep.errors import DataError, listed, shown
from bnprep.network.model.mixture import Mixture, read_mixture
from bnprep.network.model.posterior import posterior
from bnprep.table import names
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.table import Table


class Answer(NamedTuple):
    reference: np.ndarray  # a probability for each state
    members: np.ndarray  # replicates by states
    weights: np.ndarray  # of the replicates, summing to 1


class Query(Step[Options]):
    def run(self, table: Table, options: Options) -> Result:
        paths, shares = names.as_list(options.mixtures), np.array(options.shares)
        mixtures = [read_mixture(path) for path in paths]
        for path, other in zip(paths[1:], mixtures[1:]):
            _check_alike(mixtures[0], other, paths[0], path)
        states = dict(zip(mixtures[0].names, mixtures[0].states))
        cuts = known_cuts(options.cuts_from, paths, mixtures)
        variables = {name: States(name, labels, cuts.get(name, {})) for name, labels in states.items()}
        conditions = read_evidence(options.given, variables, self.runtime)
        evidence = {name: list(compress(states[name], flags)) for name, flags in possible_states(conditions).items()}
        observed = None if options.data is None else Observed(options.data, conditions, self.runtime)
        rows: list[StateRow] = []
        by_file: list[MixtureAnswer] = [
            {"file": path, "weight": share, "posterior": []} for path, share in zip(paths, options.shares)
        ]
        for target in names.select(options.target, states, "--target"):
            answers = [_answer(one, path, target, states[target], evidence) for one, path in zip(mixtures, paths)]
            for entry, answer in zip(by_file, answers):
                entry["posterior"] += _rows(target, states[target], answer, options.band)
            pooled = Answer(
                shares @ np.array([answer.reference for answer in answers]),
                np.concatenate([answer.members for answer in answers]),
                np.concatenate([share * answer.weights for share, answer in zip(shares, answers)]),
            )
            own = _rows(target, states[target], pooled, options.band)
            if observed:
                observed.add_to(own, variables[target])
            rows += own
        spelled = {name: " or ".join(labels) for name, labels in evidence.items()}
        findings: Findings = {"evidence": spelled, "posterior": rows, "mixtures": by_file}
        return Result(from_arrow(pa.Table.from_pylist(rows)), findings)


STEP = Query


def _check_alike(first: Mixture, second: Mixture, *paths: str) -> None:
    both = f"{shown(paths[0])} and {shown(paths[1])}"
    if different := sorted(set(first.names) ^ set(second.names)):
        raise DataError(f"{both} are over different variables: only one has {listed(different)}.")
    for name, states in zip(first.names, first.states):
        if different := sorted(set(states) ^ set(second.states[second.names.index(name)])):
            raise DataError(
                f"{both} give {shown(name)} different states: only one has {listed(different, 6)}. "
                "Bin every data set with the same cuts, using bnprep apply."
            )


def _answer(mixture: Mixture, path: str, target: str, states: list[str], evidence: dict[str, list[str]]) -> Answer:
    node = mixture.names.index(target)
    order = [mixture.states[node].index(state) for state in states]
    places = {mixture.names.index(name): labels for name, labels in evidence.items()}
    fixed = {known: np.isin(mixture.states[known], labels) for known, labels in places.items()}
    reference, *replicates = (posterior(network, node, fixed) for network in (mixture.reference, *mixture.replicates))
    possible = [
        (one, weight)
        for one, weight in zip(replicates or [reference], mixture.weights or [1])
        if one is not None and weight
    ]
    if reference is None or not possible:
        spelled = ", ".join(f"{shown(name)} = {' or '.join(map(shown, labels))}" for name, labels in evidence.items())
        raise DataError(f"the evidence is impossible in {shown(path)}: {spelled} has probability 0.")
    members, weights = map(np.array, zip(*possible))
    return Answer(reference[order], members[:, order], weights / weights.sum())


def _rows(target: str, states: list[str], answer: Answer, band: list[float]) -> list[StateRow]:
    rows: list[StateRow] = []
    members, weights = answer.members[answer.weights > 0], answer.weights[answer.weights > 0]
    for state, own, values in zip(states, answer.reference.tolist(), members.T):
        order = np.argsort(values, kind="stable")
        lower, upper = np.interp(band, np.cumsum(weights[order]) - weights[order] / 2, values[order]).tolist()
        mean = float(np.average(values, weights=weights))
        rows.append(
            {
                "variable": target,
                "state": state,
                "reference": own,
                "mean": mean,
                "lower": lower,
                "upper": upper,
            }
        )
    return rows

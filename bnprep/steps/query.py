"""query: a target's posterior under evidence, across the networks of one or more mixtures."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, UsageError, listed, require, shown
from bnprep.inputs import read_json
from bnprep.network.model.inference import posterior
from bnprep.network.model.mixture import Mixture, from_document
from bnprep.reports import Report, damage_named
from bnprep.runtime import Runtime
from bnprep.steps import parsing
from bnprep.steps.base import Result
from bnprep.table import levels, names
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.names import Names


@dataclass(kw_only=True)
class Options:
    mixtures: Sequence[str | os.PathLike[str]]
    target: Names
    given: Names | Mapping[str, Any] | None = None
    weights: parsing.Numbers | None = None
    quantiles: parsing.Numbers = "0.025,0.975"

    def __post_init__(self) -> None:
        require(self.mixtures and self.target, "name a mixture and a --target.")
        self.band = parsing.numbers(self.quantiles, "--quantiles", "LOWER,UPPER", 2)
        require(0 <= self.band[0] <= self.band[1] <= 1, "--quantiles must be from 0 to 1, the lower first.")
        shape = "a number for each mixture, none negative and not all 0"
        weights = [1.0] * len(self.mixtures) if self.weights is None else self.weights
        shares = np.array(parsing.numbers(weights, "--weights", shape, len(self.mixtures)))
        require(shares.min() >= 0 and shares.any(), f"--weights takes {shape}.")
        self.shares = shares / shares.sum()


def run(options: Options, runtime: Runtime) -> Result:
    paths = [os.fspath(path) for path in options.mixtures]
    mixtures = [_load(path) for path in paths]
    for path, other in zip(paths[1:], mixtures[1:]):
        _check_alike(mixtures[0], other, paths[0], path)
    states = dict(zip(mixtures[0].names, mixtures[0].states))
    evidence = _evidence(options.given, states, runtime)
    rows: list[Report] = []
    by_file: list[Report] = [
        {"file": path, "weight": share, "posterior": []} for path, share in zip(paths, options.shares.tolist())
    ]
    for target in names.select(options.target, states, "--target"):
        answers = [_answer(mixture, path, target, states[target], evidence) for mixture, path in zip(mixtures, paths)]
        for entry, answer in zip(by_file, answers):
            entry["posterior"] += _rows(target, states[target], *answer, options.band)
        reference = options.shares @ np.array([answer[0] for answer in answers])
        members = np.concatenate([answer[1] for answer in answers])
        weights = np.concatenate([share * answer[2] for share, answer in zip(options.shares, answers)])
        rows += _rows(target, states[target], reference, members, weights, options.band)
    return Result(
        from_arrow(pa.Table.from_pylist(rows)), {"evidence": evidence, "posterior": rows, "mixtures": by_file}
    )


def _load(path: str) -> Mixture:
    with damage_named(shown(path, 200)):
        return from_document(read_json(path, "a mixture"), shown(path, 200))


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


def _evidence(
    given: Names | Mapping[str, Any] | None, states: dict[str, list[str]], runtime: Runtime
) -> dict[str, str]:
    pairs = given.items() if isinstance(given, Mapping) else [_split(text, states) for text in names.as_list(given)]
    evidence: dict[str, str] = {}
    for typed, value in pairs:
        name = names.find(str(typed), states, "--given", "variable")
        state = _state(name, str(value), states[name], runtime)
        if evidence.setdefault(name, state) != state:
            raise DataError(
                f"the evidence is impossible: {shown(name)} is both {shown(evidence[name])} and {shown(state)}."
            )
    return evidence


def _split(text: str, states: dict[str, list[str]]) -> tuple[str, str]:
    """Either side may itself hold `=`, so the split that names a variable wins."""
    splits = [(text[:at], text[at + 1 :]) for at, char in enumerate(text) if char == "="]
    require(splits, f"--given takes NAME=STATE, not {shown(text)}.")
    return next((pair for pair in splits if names.lookup(pair[0], states)), splits[0])


def _state(name: str, text: str, states: list[str], runtime: Runtime) -> str:
    for spelling in (text, levels.canonical(text)):
        if len(found := names.lookup(spelling, states)) == 1:
            return found[0]
    number = levels.as_number(text.strip())
    bins = [(ends, state) for state in states if (ends := levels.bounds(state))]
    for state in states:
        if number is not None and levels.as_number(state) == number:
            return state
    if number is None or not bins:
        raise UsageError(f"--given: {shown(name)} has no state {shown(text)}; its states are {listed(states, 30)}.")
    if not any(bins[0][0][0] <= near <= bins[-1][0][1] for near in (number, float(f"{number:g}"))):
        runtime.warn(f"{text} is outside the bins of {shown(name)}, so the nearest one is used.")
    closed_above = not bins[0][1].endswith(")")
    return next((state for (_, high), state in bins if number < high or closed_above and number == high), bins[-1][1])


def _answer(
    mixture: Mixture, path: str, target: str, states: list[str], evidence: dict[str, str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The reference's posterior, the replicates', and their weights, which sum to 1."""
    node = mixture.names.index(target)
    order = [mixture.states[node].index(state) for state in states]
    places = {mixture.names.index(name): state for name, state in evidence.items()}
    fixed = {at: mixture.states[at].index(state) for at, state in places.items()}
    reference, *found = (posterior(network, node, fixed) for network in (mixture.reference, *mixture.replicates))
    possible = [
        (one, weight) for one, weight in zip(found or [reference], mixture.weights or [1]) if one is not None and weight
    ]
    if reference is None or not possible:
        spelled = ", ".join(f"{shown(name)} = {shown(state)}" for name, state in evidence.items())
        raise DataError(f"the evidence is impossible in {shown(path)}: {spelled} has probability 0.")
    members, weights = map(np.array, zip(*possible))
    return reference[order], members[:, order], weights / weights.sum()


def _rows(
    target: str,
    states: list[str],
    reference: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    band: list[float],
) -> list[Report]:
    rows = []
    members, weights = members[weights > 0], weights[weights > 0]
    for state, own, values in zip(states, reference.tolist(), members.T):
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

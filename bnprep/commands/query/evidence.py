"""Reading `--given`: which state of which variable a user means."""

from collections.abc import Mapping
from typing import Any

from bnprep.commands.query.cuts import Cuts
from bnprep.errors import DataError, UsageError, listed, require, shown
from bnprep.runtime import Runtime
from bnprep.table import levels, names
from bnprep.table.names import Names


def read_evidence(
    given: Names | Mapping[str, Any] | None, states: dict[str, list[str]], cuts: Cuts, runtime: Runtime
) -> dict[str, str]:
    pairs = given.items() if isinstance(given, Mapping) else [_split(text, states) for text in names.as_list(given)]
    evidence: dict[str, str] = {}
    for typed, value in pairs:
        name = names.find(str(typed), states, "--given", "variable")
        state = _state(name, str(value), states[name], cuts.get(name, {}), runtime)
        if evidence.setdefault(name, state) != state:
            raise DataError(
                f"the evidence is impossible: {shown(name)} is both {shown(evidence[name])} and {shown(state)}."
            )
    return evidence


def _split(text: str, states: dict[str, list[str]]) -> tuple[str, str]:
    """Either side may itself hold `=`, so the split that names a variable wins."""
    splits = [(text[:sign], text[sign + 1 :]) for sign, char in enumerate(text) if char == "="]
    require(splits, f"--given takes NAME=STATE, not {shown(text)}.")
    return next((pair for pair in splits if names.lookup(pair[0], states)), splits[0])


def _state(name: str, text: str, states: list[str], cuts: dict[str, float], runtime: Runtime) -> str:
    for spelling in (text, levels.canonical(text)):
        if len(matches := names.lookup(spelling, states)) == 1:
            return matches[0]
    number = levels.as_number(text.strip())
    bins = [(ends, state) for state in states if (ends := levels.bounds(state))]
    for state in states:
        if number is not None and levels.as_number(state) == number:
            return state
    if number is None or not bins:
        raise UsageError(f"--given: {shown(name)} has no state {shown(text)}; its states are {listed(states, 30)}.")
    if not any(bins[0][0][0] <= near <= bins[-1][0][1] for near in (number, float(f"{number:g}"))):
        runtime.warn(f"{text} is outside the bins of {shown(name)}, so the nearest one is used.")
    if any(state not in cuts and _may_round_to(number, high) for (_, high), state in bins[:-1]):
        runtime.warn(
            f"{text} is next to a cut of {shown(name)} whose label may be rounded; --cuts-from gives the exact one."
        )
    closed_above = not bins[0][1].endswith(")")
    highs = [(cuts.get(state, high), state) for (_, high), state in bins]
    return next((state for high, state in highs if number < high or closed_above and number == high), bins[-1][1])


def _may_round_to(number: float, bound: float) -> bool:
    """Labels have six digits or more, so a much shorter bound is taken to be the cut itself."""
    return f"{number:.6g}" == f"{bound:.6g}" and float(f"{bound:.4g}") != bound

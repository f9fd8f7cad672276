"""Reading `--given`: which states of which variable a user means."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bnprep.commands.query.states import States
from bnprep.errors import DataError, UsageError, listed, require, shown
from bnprep.network.model.cases import FILTERED_STATE
from bnprep.runtime import Runtime
from bnprep.table import levels, names
from bnprep.table.names import Names

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_SIGN = re.compile(r"[<>!=]=|[<>=]|\s+is\s+(?=(?:observed|filtered)\s*$)", re.IGNORECASE)


class Condition(NamedTuple):
    variable: States
    flags: np.ndarray  # the states that meet it
    exactly: Callable[[np.ndarray], np.ndarray] | None = None  # for a range: the numbers that meet it


def read_evidence(
    given: Names | Mapping[str, Any] | None, variables: dict[str, States], runtime: Runtime
) -> list[Condition]:
    if isinstance(given, Mapping):
        named = [(variables[names.find(str(name), variables, "--given", "variable")], given[name]) for name in given]
        parts = [(variable, *_sign_and_value(variable, str(value))) for variable, value in named]
    else:
        parts = [_split(text, variables) for text in names.as_list(given)]
    conditions = [_condition(*own, runtime) for own in parts if own[1] not in _COMPARISONS]
    for name, variable in variables.items():
        if bounds := [(sign, value.strip()) for own, sign, value in parts if own.name == name and sign in _COMPARISONS]:
            conditions.append(_range(variable, bounds, runtime))
    for name, flags in possible_states(conditions).items():
        if not flags.any():
            stated = [f"{sign} {value}".lstrip("= ") for variable, sign, value in parts if variable.name == name]
            raise DataError(
                f"the evidence is impossible: no state of {shown(name)} is {' and '.join(map(shown, stated))}; "
                f"its states are {listed(variables[name].labels, 30)}."
            )
    return conditions


def possible_states(conditions: list[Condition]) -> dict[str, np.ndarray]:
    possible: dict[str, np.ndarray] = {}
    for variable, flags, _ in conditions:
        possible[variable.name] = flags & possible.get(variable.name, True)
    return possible


def _split(text: str, variables: dict[str, States]) -> tuple[States, str, str]:
    """Either side may itself hold a sign, so the split that names a variable wins."""
    signs = list(_SIGN.finditer(text))
    require(signs, f"--given takes NAME=STATE, 'NAME>=NUMBER' or 'NAME is observed', not {shown(text)}.")
    sign = next((sign for sign in signs if names.lookup(text[: sign.start()].strip(), variables)), signs[0])
    variable = variables[names.find(text[: sign.start()].strip(), variables, "--given", "variable")]
    if sign[0] == "==" and variable.named(text[sign.start() + 1 :]) is not None:
        return variable, "=", text[sign.start() + 1 :]
    return variable, sign[0].strip().lower(), text[sign.end() :]


def _sign_and_value(variable: States, text: str) -> tuple[str, str]:
    """A dict's value is a state or, failing that, what would follow the name."""
    sign = None if variable.named(text) is not None else _SIGN.match(text) or _SIGN.match(text := f" {text}")
    return (sign[0].strip().lower(), text[sign.end() :]) if sign else ("=", text.strip())


def _condition(variable: States, sign: str, value: str, runtime: Runtime) -> Condition:
    is_observed = np.array(variable.labels) != FILTERED_STATE
    if sign == "is":
        return Condition(variable, is_observed if value.strip().lower() == "observed" else ~is_observed)
    flags = np.arange(len(variable.labels)) == _state(variable, value, runtime)
    return Condition(variable, ~flags & is_observed if sign == "!=" else flags)


def _range(variable: States, bounds: list[tuple[str, str]], runtime: Runtime) -> Condition:
    """A bin counts if its middle is in the range. If no bin's is, those that reach into it do."""
    points = {place: (own, own) for place, own in enumerate(map(levels.as_number, variable.labels)) if own is not None}
    spans = variable.bins or points
    limits = [(sign, number) for sign, value in bounds if (number := levels.as_number(value)) is not None]
    if len(limits) < len(bounds) or not spans:
        raise UsageError(
            "--given: a range needs a number, and states that are numbers or bins; "
            f"those of {shown(variable.name)} are {listed(variable.labels, 30)}."
        )

    def is_inside(values: np.ndarray) -> np.ndarray:
        return np.all([_COMPARISONS[sign](values, number) for sign, number in limits], axis=0)

    flags, (lows, highs) = np.zeros(len(variable.labels), bool), np.nan_to_num(np.array(list(spans.values())).T)
    start = max((number for sign, number in limits if ">" in sign), default=-np.inf)
    end = min((number for sign, number in limits if "<" in sign), default=np.inf)
    is_split = ((lows < start) & (start < highs) | (lows < end) & (end < highs)) & (start <= end)
    has_its_middle = is_inside(lows / 2 + highs / 2)
    flags[list(spans)] = has_its_middle if has_its_middle.any() else is_split
    for place in np.compress(is_split, list(spans)):
        runtime.warn(
            f"the range takes in only part of the bin {variable.labels[place]} of {shown(variable.name)}, which is "
            f"{'counted whole' if flags[place] else 'left out'}; move the cut with discretize --cuts."
        )
    return Condition(variable, flags, is_inside)


def _state(variable: States, text: str, runtime: Runtime) -> int:
    if (place := variable.named(text)) is not None:
        return place
    name, number, bins = shown(variable.name), levels.as_number(text.strip()), list(variable.bins.items())
    if number is None or not bins:
        raise UsageError(f"--given: {name} has no state {shown(text)}; its states are {listed(variable.labels, 30)}.")
    if not any(bins[0][1][0] <= near <= bins[-1][1][1] for near in (number, float(f"{number:g}"))):
        runtime.warn(f"{text} is outside the bins of {name}, so the nearest one is used.")
    rounded = [high for place, (_, high) in bins[:-1] if variable.labels[place] not in variable.cuts]
    if any(_may_round_to(number, high) for high in rounded):
        runtime.warn(f"{text} is next to a cut of {name} whose label may be rounded; --cuts-from gives the exact one.")
    return int(variable.holding(np.array(number)))


def _may_round_to(number: float, bound: float) -> bool:
    """Labels have six digits or more, so a much shorter bound is taken to be the cut itself."""
    return f"{number:.6g}" == f"{bound:.6g}" and float(f"{bound:.4g}") != bound

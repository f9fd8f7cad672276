"""The options of discretize, and what they ask for each column."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bnprep import limits
from bnprep.binning.labels import STYLES
from bnprep.errors import UsageError, require, require_choice, shown
from bnprep.steps import parsing
from bnprep.steps.base import Selection
from bnprep.steps.parsing import PerColumn
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table

METHODS = ("quantile", "interval", "hartemink", "r2", "kmeans", "mdlp", "network")
_CHOOSING = ("r2", "mdlp", "network")  # the methods that can choose the number of bins
DEFAULT_BINS = 3


@dataclass(kw_only=True)
class Options(Selection):
    method: PerColumn = "quantile"
    bins: PerColumn | None = None
    cuts: PerColumn | None = None
    initial_bins: int | None = None
    initial_method: str = "quantile"
    target: str | None = None
    labels: str = "interval"
    min_share: float = 0.01
    log: Names | bool | None = None
    isolate_zero: Names | bool | None = None

    def __post_init__(self) -> None:
        require_choice("--labels", self.labels, STYLES)
        require_choice("--initial-method", self.initial_method, ("quantile", "interval"))
        require(0 <= self.min_share <= 0.5, "--min-share must be between 0 and 0.5.")
        require(
            self.initial_bins is None or 2 <= self.initial_bins <= limits.BINS,
            f"--initial-bins must be between 2 and {limits.BINS:,}.",
        )
        methods = {_method(setting) for _, setting in parsing.per_column(self.method)}
        for _, setting in parsing.per_column(self.bins):
            _bins(setting)
        for columns, setting in parsing.per_column(self.cuts, lists=True):
            require(columns, f"--cuts takes NAME=1,2.5, not {shown(setting)}.")
            _cuts(setting)
        require(self.target or "mdlp" not in methods, "--method mdlp needs --target, the column to predict.")
        require(not self.target or "mdlp" in methods, "--target is for --method mdlp.")
        require(
            "r2" in methods or not (self.log or self.isolate_zero),
            "--log and --isolate-zero are for --method r2.",
        )
        require("hartemink" in methods or not self.initial_bins, "--initial-bins is for --method hartemink.")


class Plan(NamedTuple):
    method: str
    bins: int | None  # None: let the method choose
    cuts: np.ndarray | None
    log: bool
    isolate_zero: bool


def make_plans(table: Table, columns: list[Column], options: Options) -> dict[Column, Plan]:
    def settings(value: PerColumn | None, option: str, default: Any) -> dict[Column, Any]:
        pairs = parsing.per_column(value, lists=option == "--cuts")
        found = dict.fromkeys(columns, [default, *(setting for given, setting in pairs if given is None)][-1])
        for given, setting in pairs:
            found |= dict.fromkeys(chosen(given, option), setting)
        return found

    def chosen(given: Names | bool | None, option: str) -> list[Column]:
        if isinstance(given, bool):
            return columns if given else []
        named = [table[name] for name in names.select(given, table.by_name, option)]
        if named and not any(column in columns for column in named):
            why = "is left out" if named[0].role == Role.NUMERIC else f"is {named[0].role}, not numeric"
            raise UsageError(f"{option}: {shown(named[0].name)} {why}; see --columns, --target and --numeric.")
        return named

    methods, bins = settings(options.method, "--method", "quantile"), settings(options.bins, "--bins", None)
    cuts = settings(options.cuts, "--cuts", None)
    logged, isolated = chosen(options.log, "--log"), chosen(options.isolate_zero, "--isolate-zero")
    plans = {}
    for column in columns:
        method, manual = _method(methods[column]), None if cuts[column] is None else _cuts(cuts[column])
        count = _bins(bins[column] or ("auto" if method == "mdlp" else DEFAULT_BINS))
        if manual is not None:
            method, count = "manual", len(manual) + 1
        require(count or method in _CHOOSING, f"--bins auto needs --method r2, mdlp or network, not {method}.")
        require(
            method != "hartemink" or (options.initial_bins or limits.BINS) >= (count or 0),
            f"--initial-bins {options.initial_bins} is below the {count} bins asked for {shown(column.name)}.",
        )
        plans[column] = Plan(method, count, manual, column in logged, column in isolated)
    return plans


def _method(setting: Any) -> str:
    method = str(setting).lower()
    require_choice("--method", method, METHODS)
    return "r2" if method == "kmeans" else method


def _bins(setting: Any) -> int | None:
    text = str(setting).lower()
    valid = text == "auto" or (text.isdecimal() and len(text) < 9 and 2 <= int(text) <= limits.BINS)
    require(valid, f"--bins takes a number from 2 to {limits.BINS:,}, auto or NAME=4, not {shown(setting)}.")
    return None if text == "auto" else int(text)


def _cuts(setting: Any) -> np.ndarray:
    cuts = np.array(parsing.numbers(setting, "--cuts", "NAME=1,2.5"))
    require((np.diff(cuts) > 0).all(), f"--cuts must increase, unlike {shown(setting)}.")
    require(len(cuts) < limits.BINS, f"--cuts can make at most {limits.BINS:,} bins.")
    return cuts

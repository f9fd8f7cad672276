"""The options that say how to bin, and the syntax of those that can be set for each column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from bnprep import limits
from bnprep.binning.methods import DEFAULT_BINS, METHODS
from bnprep.errors import require, require_choice, shown
from bnprep.options import Declared, choice, column_names, flag_of, number, parse_numbers, text, whole
from bnprep.table import names
from bnprep.table.names import Names

PerColumn = str | int | Sequence[str | int] | Mapping[str, Any]
DEFAULT_METHOD = "quantile"


def either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


CHOOSING_METHODS = either([name for name, method in METHODS.items() if method.chooses_bins])
_ALL_METHODS = either([f"{name} (or {method.alias})" if method.alias else name for name, method in METHODS.items()])
_AUTO_BY_DEFAULT = either([name for name, method in METHODS.items() if method.default_bins is None])


@dataclass(kw_only=True)
class BinningOptions(Declared):
    method: PerColumn = text(f"{_ALL_METHODS}.", "[NAME=]METHOD", DEFAULT_METHOD, repeatable=True)
    bins: PerColumn | None = text(
        f"auto is for {CHOOSING_METHODS}.",
        "[NAME=]N|auto",
        unset=f"{DEFAULT_BINS}; auto for {_AUTO_BY_DEFAULT}",
        repeatable=True,
    )
    cuts: PerColumn | None = text("Cut a column at these values.", "NAME=1,2.5", repeatable=True)
    initial_bins: int | None = whole(
        "The bins that hartemink merges from.",
        least=2,
        most=limits.BINS,
        unset="by the number of rows",
        section="Methods",
    )
    initial_method: str = choice("For hartemink.", ("quantile", "interval"), "quantile", section="Methods")
    target: str | None = text("The classes that mdlp's cuts should predict.", "COLUMN", section="Methods")
    labels: str = choice("Name a bin (1,2.5], 2 or b2_1_2.5.", ("interval", "index", "safe"), "interval")
    min_share: float = number(
        "The least share of rows in an r2 or network bin.", 0.01, least=0, most=0.5, section="Methods"
    )
    log: Names | bool | None = column_names("r2 cuts these on a log scale; '*' for all.", section="Methods")
    isolate_zero: Names | bool | None = column_names(
        "r2 gives 0 a bin of its own in these; '*' for all.", section="Methods"
    )

    def check(self) -> None:
        chosen = {parse_method(setting) for _, setting in per_column(self.method)}
        for _, setting in per_column(self.bins):
            parse_bins(setting)
        named_cuts(self.cuts)
        for name in chosen:
            require(
                self.target or not METHODS[name].supervised, f"--method {name} needs --target, the column to predict."
            )
        for option in (option for method in METHODS.values() for option in method.own_options):
            owners = [name for name, method in METHODS.items() if option in method.own_options]
            in_use = not getattr(self, option) or chosen.intersection(owners)
            require(in_use, f"{flag_of(option)} is for --method {either(owners)}.")


def per_column(value: PerColumn | None, lists: bool = False) -> list[tuple[str | None, Any]]:
    """Pairs of columns and setting from `3`, `age=4` or `age=4,bmi=5`; None stands for all other columns.

    With `lists`, the commas after `=` belong to the setting.
    """
    if isinstance(value, Mapping):
        return [(str(name), setting) for name, setting in value.items()]
    pairs: list[tuple[str | None, Any]] = []
    for item in names.as_list(value):
        waiting = []
        for piece in [item] if lists else names.split(item):
            waiting.append(piece)
            if "=" in piece:
                columns, _, setting = ",".join(waiting).rpartition("=")
                pairs.append((columns, setting.strip()))
                waiting = []
        if waiting:
            pairs.append((None, ",".join(waiting).strip()))
    return pairs


def parse_method(setting: Any) -> str:
    spellings = {spelling: name for name, method in METHODS.items() for spelling in (name, method.alias) if spelling}
    require_choice("--method", str(setting).lower(), spellings)
    return spellings[str(setting).lower()]


def parse_bins(setting: Any) -> int | None:
    """None is auto."""
    typed = str(setting).lower()
    valid = typed == "auto" or (typed.isdecimal() and len(typed) < 9 and 2 <= int(typed) <= limits.BINS)
    require(valid, f"--bins takes a number from 2 to {limits.BINS:,}, auto or NAME=4, not {shown(setting)}.")
    return None if typed == "auto" else int(typed)


def named_cuts(value: PerColumn | None) -> list[tuple[str, list[float]]]:
    """The columns and the cuts of each `--cuts`."""
    pairs = []
    for columns, setting in per_column(value, lists=True):
        require(columns, f"--cuts takes NAME=1,2.5, not {shown(setting)}.")
        pairs.append((str(columns), parse_cuts(setting)))
    return pairs


def parse_cuts(setting: Any) -> list[float]:
    cuts = parse_numbers(setting, "--cuts", "NAME=1,2.5")
    require(all(low < high for low, high in pairwise(cuts)), f"--cuts must increase, unlike {shown(setting)}.")
    require(len(cuts) < limits.BINS, f"--cuts can make at most {limits.BINS:,} bins.")
    return cuts

"""Declaring options. Nothing here imports a numeric library, so that `--help` is quick.

An option is one field of a dataclass, made by one of the functions below. Its flag, help, validation, Python
keyword, place in the report, and the protection of the file that it names all follow from that field.
"""

import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from numbers import Real
from typing import Any, NamedTuple, TypedDict, Unpack

from bnprep.errors import UsageError, require, require_choice, shown

Path = str | os.PathLike[str]
Numbers = str | float | Sequence[float]  # as text, they are separated by commas

_LARGEST = 1e300  # also refuses infinity and NaN


class Kind(Enum):
    TEXT = auto()  # or, in Python, whatever else the command can make sense of
    NUMBER = auto()
    WHOLE = auto()
    SWITCH = auto()
    CHOICE = auto()
    FILE_READ = auto()
    FILE_WRITTEN = auto()


class Traits(TypedDict, total=False):
    """What any declaration may add; `Option` explains each."""

    section: str
    short: str
    unset: str
    variable: str
    repeatable: bool
    required: bool
    positional: bool
    reported: bool
    shell_only: bool
    needs_table: bool
    python_name: str


class Option(NamedTuple):
    kind: Kind
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    least: float = -math.inf
    most: float = math.inf
    above: float = -math.inf  # a bound that the value may not equal
    section: str = "Options"  # the heading in --help
    short: str = ""  # a one-letter flag
    unset: str = ""  # what happens without it, where no default value says so
    variable: str = ""  # in the environment, which the command line falls back on
    repeatable: bool = False
    required: bool = False  # in Python, also a positional argument
    positional: bool = False  # on the command line, given without a flag
    reported: bool = True  # False if it says only where work is done or goes, which must not change a report
    shell_only: bool = False  # Python has no such keyword
    needs_table: bool = False  # a shared option that commands without an input table lack
    python_name: str = ""  # where that differs from the flag
    name: str = ""  # these two are filled in from the field
    default: Any = None

    @property
    def flag(self) -> str:
        return flag_of(self.name)

    def accept(self, value: Any) -> Any:
        """The value in the form that steps expect, or an error that says what the option takes."""
        if value is None and self.default is None:
            return None
        if self.kind in (Kind.NUMBER, Kind.WHOLE):
            return self._number(value)
        if self.kind is Kind.CHOICE:
            chosen = str(value).lower()
            require_choice(self.flag, chosen, self.choices)
            return chosen
        if self.kind is Kind.SWITCH:
            # Any text would count as true, even "no".
            require(not isinstance(value, str), f"{self.flag} takes true or false, not the text {shown(value)}.")
        if self.kind in (Kind.FILE_READ, Kind.FILE_WRITTEN):
            return self._paths(value) if self.repeatable else _path_as_text(value)
        return value

    def _paths(self, value: Any) -> list[Any]:
        several = [value] if isinstance(value, str | os.PathLike | Mapping) else value
        require(isinstance(several, Iterable), f"{self.flag} takes a path or a list of them, not {shown(value)}.")
        return [_path_as_text(one) for one in several]

    def _number(self, value: Any) -> float:
        whole = self.kind is Kind.WHOLE
        is_real: bool = isinstance(value, Real)
        is_number = is_real and abs(value) < _LARGEST and not (whole and value % 1)
        require(is_number, f"{self.flag} takes {'a whole number' if whole else 'a number'}, not {shown(value)}.")
        if not (self.least <= value <= self.most and value > self.above):
            bounds = {"above": self.above, "at least": self.least, "at most": self.most}
            stated = " and ".join(f"{word} {bound:,}" for word, bound in bounds.items() if math.isfinite(bound))
            raise UsageError(f"{self.flag} must be {stated}.")
        return int(value) if whole else float(value)


@dataclass(kw_only=True)
class Declared:
    """A group of options, checked as soon as it is made."""

    def __post_init__(self) -> None:
        for option in declared_in(type(self)):
            setattr(self, option.name, option.accept(getattr(self, option.name)))
        self.check()

    def check(self) -> None:
        """Refuse what the declarations cannot: options that clash, and text with a syntax of its own."""

    def reported(self, option: Option) -> Any:
        """The value as the report gives it."""
        return getattr(self, option.name)

    def paths(self, kind: Kind) -> list[str]:
        values = [getattr(self, option.name) for option in declared_in(type(self)) if option.kind is kind]
        singles = [one for value in values for one in (value if isinstance(value, list) else [value])]
        # Python may pass a report or a DataFrame in a file's place.
        return [one for one in singles if isinstance(one, str)]


def declared_in(group: type) -> list[Option]:
    options = [item for item in fields(group) if "option" in item.metadata]
    return [item.metadata["option"]._replace(name=item.name, default=item.default) for item in options]


def text(help: str, metavar: str, default: Any = None, **traits: Unpack[Traits]) -> Any:
    return _field(default, Option(Kind.TEXT, help, metavar, **traits))


def column_names(help: str, **traits: Unpack[Traits]) -> Any:
    return _field(None, Option(Kind.TEXT, help, "COLUMNS", **traits)._replace(repeatable=True))


def number(
    help: str,
    default: float | None = None,
    least: float = -math.inf,
    most: float = math.inf,
    above: float = -math.inf,
    **traits: Unpack[Traits],
) -> Any:
    return _field(default, Option(Kind.NUMBER, help, "X", least=least, most=most, above=above, **traits))


def whole(
    help: str, default: int | None = None, least: int = 0, most: float = math.inf, **traits: Unpack[Traits]
) -> Any:
    return _field(default, Option(Kind.WHOLE, help, "N", least=least, most=most, **traits))


def switch(help: str, **traits: Unpack[Traits]) -> Any:
    return _field(False, Option(Kind.SWITCH, help, **traits))


def choice(help: str, choices: Collection[str], default: str | None = None, **traits: Unpack[Traits]) -> Any:
    return _field(default, Option(Kind.CHOICE, help, choices=tuple(choices), **traits))


def file_read(help: str, metavar: str = "PATH", default: Any = None, **traits: Unpack[Traits]) -> Any:
    """No output may overwrite it."""
    return _field(default, Option(Kind.FILE_READ, help, metavar, **traits))


def file_written(help: str, default: str | None = None, metavar: str = "PATH", **traits: Unpack[Traits]) -> Any:
    """It is checked before the work starts."""
    return _field(default, Option(Kind.FILE_WRITTEN, help, metavar, **traits)._replace(reported=False))


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_numbers(value: Numbers, flag: str, shape: str, count: int | None = None, separator: str = ",") -> list[float]:
    try:
        pieces = value.split(separator) if isinstance(value, str) else value
        numbers = [float(pieces)] if isinstance(pieces, int | float) else [float(piece) for piece in pieces]
    except TypeError, ValueError, OverflowError:
        numbers = []
    if not numbers or count not in (None, len(numbers)) or not all(map(math.isfinite, numbers)):
        raise UsageError(f"{flag} takes {shape}, not {shown(value)}.")
    return numbers


def _field(default: Any, option: Option) -> Any:
    return field(default=default, metadata={"option": option})


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value

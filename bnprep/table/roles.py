"""What a column can be for. `judging.py` decides it."""

from enum import StrEnum
from typing import NamedTuple

from bnprep.runtime import Stage

FEW_VALUES = 10  # whole numbers with no more values than this can stand for categories
FEW_FRACTIONS = 3  # and so can this many of any kind, such as 0, 0.5 and 1


class Role(StrEnum):
    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    IDENTIFIER = "identifier"
    CLUSTER = "cluster"  # an identifier whose rows belong together
    WEIGHT = "weight"  # a sampling weight
    COUNT = "count"  # how many cases a row stands for
    DATE = "date"
    TEXT = "text"
    NESTED = "nested"


VARIABLES = (Role.NUMERIC, Role.CATEGORICAL)  # columns with any other role pass through every step
WEIGHTS = (Role.WEIGHT, Role.COUNT)


class Verdict(NamedTuple):
    role: Role
    holds_numbers: bool = False
    problem: str = ""  # why no step may compute with the column
    warning: str = ""
    concerns: Stage = Stage.MARKING  # the stage of a pipe that should give the warning
    is_checkbox: bool = False

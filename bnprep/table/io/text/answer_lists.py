"""Telling a multi-select answer such as `1,4` from a number with a decimal comma."""

import re
from enum import Enum, auto

import numpy as np

from bnprep.table import arrow
from bnprep.table.column import Column

_OPTION = r"[1-9]\d?"
_LIST = rf"{_OPTION}(,{_OPTION})+"


class Commas(Enum):
    LISTS = auto()
    IN_DOUBT = auto()
    HALVES_OR_LISTS = auto()  # 1,5 and 2,5 beside 1 and 2
    NUMBERS = auto()


def judge_commas(column: Column) -> Commas:
    """Lists name each option once, mostly in order, and their options are also chosen alone."""
    lists: set[tuple[int, ...]] = set()
    alone: set[int] = set()
    list_cells = lone_cells = 0
    for batch in column.batches:
        text = column.text(batch)
        # Measurements give themselves away in their first cells.
        for part in (text[:200], text):
            if (arrow.matches(part, r"\d,\d|\d\.\d") & ~arrow.matches(part, rf"^\s*{_LIST}\s*$")).any():
                return Commas.NUMBERS
        distinct, places = arrow.encode(text)
        for spelling, count in zip(distinct.to_pylist(), np.bincount(places).tolist()):
            if re.fullmatch(_LIST, spelling.strip()):
                lists.add(tuple(map(int, spelling.split(","))))
                list_cells += count
            elif re.fullmatch(_OPTION, spelling.strip()):
                alone.add(int(spelling))
                lone_cells += count
    if any(len(options) > 2 for options in lists):
        return Commas.LISTS
    if not lists or any(first == second for first, second in lists):
        return Commas.NUMBERS
    firsts, seconds = map(set, zip(*lists))
    in_order = all(first < second for first, second in lists)
    chosen_alone = 3 * len((firsts | seconds) & alone) >= 2 * len(firsts | seconds)
    if seconds == {5}:
        return Commas.HALVES_OR_LISTS if chosen_alone and in_order else Commas.NUMBERS
    if chosen_alone and in_order:
        return Commas.LISTS if len(lists) > 2 else Commas.IN_DOUBT
    # Options may be listed as they were ticked, or everyone may have to choose two.
    as_ticked = chosen_alone and 2 * lone_cells >= list_cells
    always_two = in_order and len(firsts) > 2 and len(lists) > 4 and max(seconds) <= max(firsts) + 2
    return Commas.IN_DOUBT if as_ticked or always_two else Commas.NUMBERS

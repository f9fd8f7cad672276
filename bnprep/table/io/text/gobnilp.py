"""The lines of counts that GOBNILP's .dat files have above their data."""

from typing import NamedTuple

from bnprep.errors import DataError
from bnprep.table.io.text.evidence import Sample

_ENOUGH_ROWS = 5


class Counts(NamedTuple):
    names: int | None  # the record that has the names, if any does
    data: int  # the first record of data


def find_counts(sample: Sample, from_one: bool) -> Counts | None:
    """Names and then arities; or the number of columns, perhaps names, arities, and the number of rows."""
    top = sample.filled[:4]
    rows = [sample.records[index].fields for index in top]
    if rows and rows[0] == [str(sample.width)]:
        for place in (2, 3):
            if place < len(rows) and len(rows[place]) == 1 and "".join(rows[place - 1] + rows[place]).isdecimal():
                return Counts(top[1] if place == 3 else None, top[place] + 1)
    if len(top) > 2 and top[0] in sample.wide and top[1] in sample.wide and not "".join(rows[0]).isdecimal():
        return Counts(top[0], top[1] + 1) if _are_arities(rows[1], sample.rows_below(top[1]), from_one) else None
    return None


def refuse_doubtful_arities(sample: Sample, label: str) -> None:
    """Where states count from 1, the arities are also a possible row: the one with each column's last state."""
    counts = find_counts(sample, from_one=True)
    if counts and len(sample.rows_below(counts.data - 1)) >= _ENOUGH_ROWS:
        raise DataError(
            f"{label}: line {sample.records[counts.data - 1].end} gives each column's number of states, so it may be "
            "GOBNILP's line of arities. Say --header-rows 2 if it is, or --header-rows 1 if it is data."
        )


def _are_arities(fields: list[str], rows: list[list[str]], from_one: bool) -> bool:
    """Each is the number of states in its column, which are words or count from 0 or 1. A rare state may not show."""
    if len(fields) < 2 or not all(text.isdecimal() and len(text) < 4 and int(text) for text in fields):
        return False
    exact = 0
    for arity, column in zip(map(int, fields), zip(*rows)):
        states = set(column)
        are_words = all(any(map(str.isalpha, text)) for text in states)
        if len(states) > arity or not (are_words or states <= set(map(str, range(arity + from_one)))):
            return False
        exact += len(states) == arity
    return 2 * exact >= len(fields) or (exact > 0 and len(rows) >= 30)

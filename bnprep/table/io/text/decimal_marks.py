"""Rewriting numbers with decimal commas or grouped thousands as plain numbers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, listed, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow, names
from bnprep.table.column import Column
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.text.answer_lists import Commas, judge_commas
from bnprep.table.roles import Role
from bnprep.table.table import Table

_GROUPED = r"[1-9]\d{0,2}(%s\d{3})+"
_DOT_GROUPS, _COMMA_GROUPS = _GROUPED % r"\.", _GROUPED % ","
_SPACE_GROUPS = _GROUPED % r"[ \x{a0}\x{202f}]"


def _whole_cell(pattern: str) -> str:
    return rf"^\s*[-+\x{{2212}}]?({pattern})\s*$"


_COMMA_DECIMAL = _whole_cell(rf"(\d*|{_DOT_GROUPS}|{_SPACE_GROUPS}),\d+([eE][-+]?\d+)?")
_COMMA_THOUSANDS = _whole_cell(rf"{_COMMA_GROUPS}(\.\d+)?")
_DOT_THOUSANDS = _whole_cell(_DOT_GROUPS)
_SPACE_THOUSANDS = _whole_cell(_SPACE_GROUPS)
_DOT_DECIMAL = _whole_cell(r"\d*\.\d+([eE][-+]?\d+)?")
_WORDY = r"^\s*[^-+\x{2212}\d\s.,*]|[a-df-zA-DF-Z:/]"


class _Signs(NamedTuple):
    """What a column's cells show about its commas and dots."""

    comma_decimal: bool  # a cell that can only be read that way
    comma_thousands: bool
    dot_decimal: bool
    commas: Commas


def settle_decimal_marks(table: Table, options: ReadOptions, delimiter: str, runtime: Runtime) -> Table:
    """Columns that stay in doubt are left as they are; using one is an error that names `--decimal`."""
    stated, categories = (
        options.decimal,
        names.select(options.categorical, table.by_name, "--categorical", lambda _: True),
    )
    candidates = [column for column in table.columns if column.name not in categories]
    signs_of = dict(zip(candidates, table.map_columns(_signs_in, candidates, runtime)))
    with_commas = {column: signs for column, signs in signs_of.items() if signs}
    others = [column for column in candidates if column not in with_commas]
    may_be_lists = _may_be_lists(with_commas, options, delimiter)
    lists = [column for column, signs in with_commas.items() if column in may_be_lists and signs.commas is Commas.LISTS]
    if lists:
        table.origin["assumed"].append(f"read commas as parting answers in {listed(c.name for c in lists)}")
        table = table.with_changed(column.with_role(Role.CATEGORICAL) for column in lists)
    with_commas = {column: signs for column, signs in with_commas.items() if column not in may_be_lists}
    # In a comma-separated file, "1,2" is as likely a list of answers as a number.
    by_comma = [
        column
        for column, signs in with_commas.items()
        if not signs.dot_decimal and (options.likely_decimal == "," or (signs.comma_decimal and delimiter != ","))
    ]
    if stated == "," or (stated is None and by_comma):
        columns = [column for column, signs in with_commas.items() if stated or not signs.dot_decimal]
        dotted, spaced = list(filter(_dots_may_group, others)), list(filter(_spaces_group, others))
        if dotted and not stated:
            raise DataError(
                f"{shown(by_comma[0].name)} has decimal commas, while {listed(c.name for c in dotted)} has "
                "numbers like 1.234. Say --decimal ',' if those dots group thousands, or else use one "
                "decimal mark throughout."
            )
        columns, rewrite, mark = columns + dotted + spaced, _from_decimal_comma, ","
    else:
        told = stated or options.likely_decimal
        columns = [column for column, signs in with_commas.items() if told or signs.comma_thousands]
        rewrite, mark = _from_comma_thousands, "."

    def rewritten(column: Column) -> Column:
        return column.with_chunks([column.spool.put(rewrite(column.text(batch))) for batch in column.batches])

    if columns:
        note = "decimal commas" if mark == "," else "commas as grouping thousands"
        table.origin["decimal"] = mark
        table.origin["assumed"].append(f"read {note} in {listed(column.name for column in columns)}")
    return table.with_changed(table.map_columns(rewritten, columns, runtime))


def _may_be_lists(signs_of: dict[Column, _Signs], options: ReadOptions, delimiter: str) -> set[Column]:
    """The columns that are lists of answers, and those that nothing shows to be numbers."""
    told = "," in (options.decimal, options.likely_decimal)
    numbers = [signs for signs in signs_of.values() if signs.commas is Commas.NUMBERS]
    left = {Commas.LISTS}
    if not told:
        left.add(Commas.IN_DOUBT)
        # Semicolons are the delimiter where the comma is the decimal mark.
        if delimiter != ";" and not any(signs.comma_decimal for signs in numbers):
            left.add(Commas.HALVES_OR_LISTS)
    elif all(signs.commas is Commas.LISTS and signs.comma_decimal for signs in signs_of.values()) and options.decimal:
        return set()  # the option can be meant for no other column
    return {column for column, signs in signs_of.items() if signs.commas in left}


def _signs_in(column: Column) -> _Signs | None:
    """None unless the column is mostly numbers, and some have commas."""
    decimal = thousands = dotted = has_comma_numbers = False
    if not any(column.words_may_hold(batch, b",") for batch in column.batches):
        return None
    if _is_wordy(column.text(0)[:1000], column):
        return None
    commas = judge_commas(column)
    for batch in column.batches:
        text = column.text(batch)
        if not (decimal or thousands):
            as_decimal, as_thousands = (
                arrow.matches(text, _COMMA_DECIMAL),
                arrow.matches(text, _COMMA_THOUSANDS),
            )
            if (arrow.matches(text, r"^\d+,\d+,[\d,]+$") & ~as_thousands).any():
                return _Signs(False, False, False, commas) if commas is Commas.LISTS else None  # such as 1,2,3
            has_comma_numbers = has_comma_numbers or bool((as_decimal | as_thousands).any())
            decimal, thousands = (
                bool((as_decimal & ~as_thousands).any()),
                arrow.holds_any(text, b".") and bool((as_thousands & arrow.matches(text, r"\.")).any()),
            )
        if arrow.holds_any(text, b"."):
            dotted = dotted or bool((arrow.matches(text, _DOT_DECIMAL) & ~arrow.matches(text, _DOT_THOUSANDS)).any())
    return _Signs(decimal, thousands, dotted, commas) if has_comma_numbers else None


def _is_wordy(text: pa.Array, column: Column) -> bool:
    markers = [marker.lower() for marker in ("", *column.markers.anywhere, *column.markers.among_numbers)]
    present = arrow.valid(text) & ~arrow.is_in(arrow.call("ascii_lower", arrow.trim(text)), markers)
    return bool(np.count_nonzero(arrow.matches(text, _WORDY) & present) > np.count_nonzero(present) / 2)


def _dots_may_group(column: Column) -> bool:
    seen = False
    for batch in column.batches:
        text = column.text(batch)
        if arrow.holds_any(text, b"."):
            groups = arrow.matches(text, _DOT_THOUSANDS)
            if (arrow.matches(text, r"\d\.\d") & ~groups).any():
                return False
            seen = seen or bool(groups.any())
    return seen


def _spaces_group(column: Column) -> bool:
    text = column.text(0)[:1000]
    return (
        bool(arrow.matches(text, _SPACE_THOUSANDS).any()) and not arrow.matches(text, r"^0\d|\d{4}|[b-zB-MO-Z]").any()
    )


def _from_decimal_comma(text: pa.Array) -> pa.Array:
    is_number, plain = arrow.matches(text, _COMMA_DECIMAL), text
    if arrow.holds_any(text, b"."):
        is_number = is_number | arrow.matches(text, _DOT_THOUSANDS)
    if arrow.holds_any(text, b" \xa0\xaf"):
        is_number = is_number | arrow.matches(text, _SPACE_THOUSANDS)
    for grouping in (".", " ", "\xa0", "\u202f"):
        plain = arrow.replace(plain, grouping, "")
    return arrow.put(text, is_number, arrow.replace(plain, ",", "."))


def _from_comma_thousands(text: pa.Array) -> pa.Array:
    return arrow.put(text, arrow.matches(text, _COMMA_THOUSANDS), arrow.replace(text, ",", ""))

"""A study's labels and splits, which give a column new values or turn it into several."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError, listed, shown
from bnprep.study.model import Meaning
from bnprep.table import levels, names
from bnprep.table.cells import MISSING
from bnprep.table.checkboxes import ANSWERS
from bnprep.table.column import MISSING_CODE, Column
from bnprep.table.roles import Role
from bnprep.table.table import Table
lazy from bnprep.commands.filter_values.report import Labels, Split


def recode(table: Table, labels: Labels, splits: list[Split]) -> Table:
    """A split column's labels name its options."""
    split_of = {split["column"]: split for split in splits}
    if taken := [name for split in splits for name in split["options"].values() if name in table.by_name]:
        raise DataError(f"splitting would replace the column {listed(taken)}; rename that.")
    columns = []
    for column in table.columns:
        if column.name in split_of:
            columns += _option_columns(column, split_of[column.name], labels.get(column.name, {}))
        else:
            columns.append(_labelled(column, labels[column.name]) if column.name in labels else column)
    return table.with_columns(columns)


def find_split(column: Column, separator: str, meaning: Meaning, taken: Collection[str]) -> Split:
    """The options that the column's cells hold, each with a name for its new column."""
    stated = list(dict.fromkeys([*meaning.order, *meaning.labels.values()]))
    options = levels.as_stated(levels.in_order(set(stated).union(*_ticked(column, separator, meaning.labels))), stated)
    if len(options) > limits.OPTIONS:
        raise DataError(
            f"split at {shown(separator)}, {shown(column.name)} has {len(options):,} options, and the limit is "
            f"{limits.OPTIONS}. Is it free text, or is the separator another?"
        )
    new_names: dict[str, str] = {}
    for option in options:
        new_names[option] = names.unused(f"{column.name}_{option}", {*taken, *new_names.values()})
    return {"column": column.name, "separator": separator, "options": new_names}


def unseen_options(column: Column, split: Split, labels: Mapping[str, str]) -> dict[str, int]:
    """The number of cells with each option that has no column."""
    codes = _as_words(column).all_codes()
    unseen: dict[str, int] = {}
    for options, cells in zip(_ticked(column, split["separator"], labels), np.bincount(codes[codes >= 0]).tolist()):
        for option in sorted(options.difference(split["options"])):
            unseen[option] = unseen.get(option, 0) + cells
    return unseen


def labels_any(column: Column, labels: Mapping[str, str]) -> bool:
    """Whether the labels fit the column's values, or have been given to them already."""
    values = _as_words(column).levels or []
    return not values or any(_label_in(column, value, labels) in labels.values() for value in values)


def _labelled(column: Column, labels: Mapping[str, str]) -> Column:
    """A value with no label stays as it is."""
    words = _as_words(column)
    of_level = [_label_in(column, level, labels) for level in _levels(words)]
    for_blanks = labels.get("") if column.state_counts[MISSING] else None
    stated = [*column.order, *labels.values()]
    new_levels = levels.as_stated(levels.in_order({*of_level, *labels.values()}), list(dict.fromkeys(stated)))
    place_of = {level: place for place, level in enumerate(new_levels)}
    places = np.array([place_of[label] for label in of_level] or [0], np.int16)

    def codes(batch: int) -> np.ndarray:
        old = words.codes(batch)
        new = np.where(old < 0, old, places.take(old, mode="clip"))
        return np.where(old == MISSING_CODE, place_of[for_blanks], new) if for_blanks else new

    labelled = column.as_categories(new_levels, codes)
    if column.declared != Role.NUMERIC:
        return replace(labelled, declared=column.declared, order=column.order, known_levels=new_levels)
    chunks = [partial(labelled.text, batch) for batch in column.batches]
    return labelled.with_chunks(chunks, type=pa.string(), untyped=True, declared=Role.NUMERIC)


def _option_columns(column: Column, split: Split, labels: Mapping[str, str]) -> list[Column]:
    """A gap in the multi-select is the same gap in each of its options."""
    words, ticked = _as_words(column), _ticked(column, split["separator"], labels)
    stored = [column.spool.put(words.codes(batch)) for batch in column.batches]

    def codes(is_ticked: np.ndarray, batch: int) -> np.ndarray:
        old = stored[batch]()
        return np.where(old < 0, old, is_ticked.take(old, mode="clip"))

    columns = []
    for option, name in split["options"].items():
        is_ticked = np.array([option in options for options in ticked] or [False], np.int16)
        answers = column.as_categories(list(ANSWERS), partial(codes, is_ticked))
        columns.append(replace(answers, name=name))
    return columns


def _ticked(column: Column, separator: str, labels: Mapping[str, str]) -> list[set[str]]:
    """The options in each of the column's distinct values."""
    pieces = ([levels.canonical(piece) for piece in level.split(separator)] for level in _levels(_as_words(column)))
    return [{_label_of(option, labels) for option in options if option} for options in pieces]


def _as_words(column: Column) -> Column:
    return column if column.declared == Role.CATEGORICAL else column.with_role(Role.CATEGORICAL)


def _levels(column: Column) -> list[str]:
    if column.levels is None:
        raise DataError(f"{shown(column.name)} has over {limits.LEVELS:,} values, too many to label or split.")
    return column.levels


def _label_in(column: Column, value: str, labels: Mapping[str, str]) -> str:
    """A value that its file has labelled already goes by that label or by its code."""
    if value in labels or value not in column.file_codes:
        return _label_of(value, labels)
    return labels.get(levels.spell_number(column.file_codes[value]), value)


def _label_of(value: str, labels: Mapping[str, str]) -> str:
    """`1` also labels `01`, and `true` or `1` also labels `TRUE`."""
    if value in labels:
        return labels[value]
    if value.lower() in ("true", "false"):
        return labels.get(value.lower()) or labels.get("1" if value.lower() == "true" else "0", value)
    number = levels.as_number(value)
    return value if number is None else labels.get(levels.spell_number(number), value)

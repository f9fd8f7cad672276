"""Value labels: whether they make a column categorical, and what its categories are called."""

from collections import Counter
from typing import Any

import numpy as np

from bnprep import limits
from bnprep.table import arrow, levels, names
from bnprep.table.column import MISSING_CODE, Column
from bnprep.table.roles import FEW_VALUES

Labels = dict[Any, str]  # by code; a column's codes are all numbers or all text


def meaningful(labels: Labels) -> Labels:
    """The labels that say more than their code does."""
    spelled = {code: levels.canonical(label) for code, label in labels.items() if code != ""}
    return {code: label for code, label in spelled.items() if label not in ("", _spell(code))}


def any_used(column: Column, labels: Labels) -> bool:
    if not labels or not arrow.is_number(column.type):
        return False
    return any(np.isin(column.numbers(batch), list(labels)).any() for batch in column.batches)


def as_categories(column: Column, labels: Labels) -> Column | None:
    """The column as categories in the order of their codes, or None if it is a measurement or free text."""
    counts = _count_codes(column) if labels else None
    if counts is None or not _are_categories(counts, labels):
        return None
    codes = sorted({*counts, *labels} if len(labels) <= limits.LEVELS else counts)
    place_of_code = {code: place for place, code in enumerate(codes)}

    def places(batch: int) -> np.ndarray:
        distinct, of_cell = arrow.encode(column.chunks[batch]())
        return np.array([*map(place_of_code.get, distinct.to_pylist()), MISSING_CODE], np.int16).take(of_cell)

    category_names = _category_names(codes, labels)
    categories = column.as_categories(category_names, places, starred=False)
    # Where the code 1 is labelled 0, a rule's 1 could be either, so it means what the table shows.
    are_plain = arrow.is_number(column.type) and all(levels.as_number(label) is None for label in labels.values())
    return categories.with_chunks(
        [column.spool.put(chunk()) for chunk in categories.chunks],
        file_codes=dict(zip(category_names, codes)) if are_plain else {},
    )


def _count_codes(column: Column) -> Counter[Any] | None:
    """The cells that hold each code; None past the limit on levels."""
    counts: Counter[Any] = Counter()
    for chunk in column.chunks:
        distinct, places = arrow.encode(chunk())
        counts.update(dict(zip(distinct.to_pylist(), np.bincount(places).tolist())))
        if len(counts) > limits.LEVELS:
            return None
    return counts


def _are_categories(counts: Counter[Any], labels: Labels) -> bool:
    """Most codes and most cells have labels, or the codes without lie inside a short scale with labelled ends."""
    bare = [code for code in counts if code not in labels]
    if not bare:
        return True
    if isinstance(bare[0], str):
        return len(bare) < len(counts)
    if not all(code.is_integer() for code in bare):
        return False
    if 2 * len(bare) <= len(counts) and 2 * sum(counts[code] for code in bare) < counts.total():
        return True
    low = max((code for code in labels if code < min(bare)), default=-np.inf)
    high = min((code for code in labels if code > max(bare)), default=np.inf)
    return high - low <= FEW_VALUES


def _category_names(codes: list[Any], labels: Labels) -> list[str]:
    """Codes that share a label stay apart, as they do in the file: `Other (3)` and `Other (4)`."""
    uses = Counter(labels.get(code, _spell(code)) for code in codes)
    chosen: dict[str, None] = {}
    for code in codes:
        name = labels.get(code, _spell(code))
        if code in labels and uses[name] > 1:
            name = f"{name} ({_spell(code)})"
        chosen[names.unused(name, chosen)] = None
    return list(chosen)


def _spell(code: float | str) -> str:
    return levels.canonical(code) if isinstance(code, str) else levels.spell_number(code)

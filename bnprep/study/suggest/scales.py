"""The order of a column's answers, where they form a scale."""

import math
import re
from functools import cache
from itertools import pairwise

import pyarrow as pa

from bnprep.study.suggest.entries import ColumnEntry
from bnprep.study.suggest.ladders import LADDERS
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import plain, unnumbered
from bnprep.table.levels import in_order

_MOST_ANSWERS = 30
_NUMBER = r"(?:(?<![\w.+-])-)?\d+(?:,\d{3})*(?:\.\d+)?(?:\s?[kK]\b)?"
_BELOW = r"[<≤]|\b(less|under|below|fewer|up to|upto|lt|younger|at most|before|lower)\b"
_ABOVE = r"[>≥+]|\b(more|over|above|plus|greater|gt|older|at least|after|higher|up)\b"
_RANGE_WORDS = {"to", "and", "or", "than", "between", "from", "but", "k"}
_NOTHING = ("none", "never", "zero", "no", "nothing")
_DAYS = {"min": 1 / 1440, "minute": 1 / 1440, "hr": 1 / 24, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.4}
_DAYS |= {"yr": 365, "year": 365}


def order_entry(profile: Profile) -> ColumnEntry | None:
    column, labels = profile.column, profile.labels
    if column.order or column.verdict.holds_numbers or len(labels) < 2 or profile.is_private:
        return None
    if pa.types.is_dictionary(column.type) and column.type.ordered:
        order, evidence = labels, "The file lists the answers in this order, which a CSV would lose."
    else:
        order, evidence = _scale(tuple(labels)), "The answers form a scale."
    # Ranges such as 1-5 and 6-9 may sort rightly as they are.
    if not order or order == in_order(labels):
        return None
    return ColumnEntry(profile.name, {"role": "categorical", "order": order}, evidence)


def _scale(labels: tuple[str, ...]) -> list[str]:
    if len(labels) > _MOST_ANSWERS:
        return []
    if len(labels) < 3:
        return _by_words(labels) if {"low", "high"} == set(map(plain, labels)) else []
    return _by_ranges(labels) or _by_leading_number(labels) or _by_words(labels)


def _by_words(labels: tuple[str, ...]) -> list[str]:
    words = [plain(unnumbered(label)) for label in labels]
    for ladder in _compiled_ladders():
        rungs = []
        for word in words:
            if not (match := ladder.fullmatch(word)):
                break
            rungs.append(int(str(match.lastgroup).removeprefix("r")))
        if len(set(rungs)) == len(labels):
            return [label for _, label in sorted(zip(rungs, labels))]
    return []


@cache
def _compiled_ladders() -> list[re.Pattern[str]]:
    """One pattern for each ladder, with a group for each rung: `r0`, `r1` and so on."""
    return [re.compile("|".join(f"(?P<r{at}>{rung})" for at, rung in enumerate(ladder))) for ladder in LADDERS]


def _by_leading_number(labels: tuple[str, ...]) -> list[str]:
    """Labels such as `2 = fair` and `10 = best`, among which some may be bare numbers."""
    matches = [re.match(r"[(\[]?(-?\d+)($|[)\].:= ]+[^\d ])", label) for label in labels]
    numbers = [int(match[1]) for match in matches if match]
    return [label for _, label in sorted(zip(numbers, labels))] if len(set(numbers)) == len(labels) else []


def _by_ranges(labels: tuple[str, ...]) -> list[str]:
    """Labels such as `under 5`, `5-9` and `10 or more`, in one unit or in units of time."""
    units = {label: _units(label) for label in labels if plain(label) not in _NOTHING}
    named = {unit for unit in units.values() if unit}
    in_days = len(named) > 1
    if in_days and not all(len(unit) == 1 and unit[0] in _DAYS for unit in units.values()):
        return []
    spans = {label: _span(label, _DAYS[unit[0]] if in_days else 1) for label, unit in units.items()}
    known = {label: span for label, span in spans.items() if span}
    if len(known) < len(spans) or len(labels) - len(spans) > 1 or all(low == high for low, high in known.values()):
        return []
    order = sorted(known, key=lambda label: known[label])
    # Overlapping ranges are no scale, though a month of 30.4 days may overlap by a hair.
    if any(known[lower][1] > known[higher][0] * 1.01 + 1e-9 > 0 for lower, higher in pairwise(order)):
        return []
    return [label for label in labels if label not in spans] + order


def _units(label: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W\d_]+", re.sub(f"{_BELOW}|{_ABOVE}", " ", label.casefold().replace("_", " ")))
    return tuple(word.removesuffix("s") for word in words if word not in _RANGE_WORDS)


def _span(label: str, unit: float) -> tuple[float, float] | None:
    text = label.casefold().replace("_", " ")
    numbers = [
        unit * float(found.rstrip("k ").replace(",", "")) * (1000 if found.endswith("k") else 1)
        for found in re.findall(_NUMBER, text)
    ]
    if len(numbers) == 2 and numbers[0] <= numbers[1]:
        # In `10-20k` both ends are thousands.
        in_thousands = text.count("k") == 1 and re.search(r"\dk\b", text) and numbers[0] * 1000 <= numbers[1]
        return numbers[0] * (1000 if in_thousands else 1), numbers[1]
    if len(numbers) != 1:
        return None
    if re.search(_BELOW, text):
        return -math.inf, numbers[0]
    return numbers[0], math.inf if re.search(_ABOVE, text) else numbers[0]

"""How categories are spelled and ordered."""

import re
from collections.abc import Collection, Iterable, Sequence

from bnprep import limits
from bnprep.table.cells import NUMBER_PATTERN
from bnprep.table.names import clean

MISSING_LEVEL = "missing"  # the state that `--on-missing state` gives to missing cells

_NUMBER = re.compile(NUMBER_PATTERN, re.IGNORECASE | re.ASCII)
_INTERVAL = re.compile(rf"[\[(]({NUMBER_PATTERN}), ?({NUMBER_PATTERN})[\])]", re.IGNORECASE | re.ASCII)
_SAFE_INTERVAL = re.compile(rf"b\d+_({NUMBER_PATTERN})_({NUMBER_PATTERN})", re.ASCII)
_WHOLE_WITH_ZEROS = re.compile(r"(-?\d+)\.0+")


def canonical(text: str) -> str:
    """The one spelling of a category: cleaned, and with `12.0` as `12`."""
    text = clean(text)
    whole = _WHOLE_WITH_ZEROS.fullmatch(text)
    return whole[1] if whole else text


def as_number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def spell_number(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0.0).removesuffix(".0")  # adding zero turns -0.0 into 0.0


def bounds(label: str) -> tuple[float, float] | None:
    """The two ends of a bin's label, or None for any other text."""
    match = _INTERVAL.fullmatch(label) or _SAFE_INTERVAL.fullmatch(label)
    return (float(match[1]), float(match[2])) if match else None


def in_order(labels: Iterable[str]) -> list[str]:
    """Bins by their bounds and numbers by value, then words."""

    def key(label: str) -> tuple[bool, tuple[float, float], str]:
        number = as_number(label)
        place = bounds(label) if number is None else (number, number)
        return place is None, place or (0.0, 0.0), label

    return sorted(labels, key=key)


def as_stated(labels: Iterable[str], order: Sequence[str]) -> list[str]:
    """The labels in the stated order, with any that it lacks after them."""
    places = {label: place for place, label in enumerate(order)}
    return sorted(labels, key=lambda label: places.get(label, len(places)))


def are_bins(labels: Collection[str]) -> bool:
    """Whether these are labels that `discretize` wrote, and that no raw measurement would have."""
    bins = [label for label in labels if label != MISSING_LEVEL]
    numbered = all(re.fullmatch(r"0\d+", label) for label in bins) and len(set(map(len, bins))) == 1
    return are_intervals(bins) or (numbered and max(map(int, bins)) <= limits.BINS)


def are_intervals(labels: Iterable[str]) -> bool:
    """Whether these are bins that are labelled by their bounds."""
    bins = [label for label in labels if label != MISSING_LEVEL]
    return bool(bins) and all(map(bounds, bins))


def differing_in_case(labels: Iterable[str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for label in labels:
        groups.setdefault(label.casefold(), []).append(label)
    return [label for group in groups.values() if len(group) > 1 for label in group]

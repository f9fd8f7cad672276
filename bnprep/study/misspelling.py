"""Telling a misspelt name from that of a column which an earlier stage dropped, when only the rest are known.

A dropped duplicate is often named much like its twin (`weight` and `height`, `bp1` and `bp2`, `temp_c` and `temp_f`),
so only the slips that fingers make count as misspellings.
"""

import re
from collections.abc import Iterable

_LEAST_LETTERS = 4  # in a shorter word, one letter is a real difference


def looks_misspelt(name: str, present: Iterable[str]) -> bool:
    return any(_is_slip(name.casefold(), other.casefold()) for other in present if abs(len(other) - len(name)) < 2)


def _is_slip(typed: str, meant: str) -> bool:
    # What differs, once the common start and end are taken off.
    start = _common_start(typed, meant)
    end = _common_start(typed[start:][::-1], meant[start:][::-1])
    wrong, right = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if re.search(r"\d", wrong + right):
        return False
    if not (wrong + right).strip(" ._-"):  # only case or punctuation
        return True
    if len(wrong) == len(right) == 2:  # two letters swapped
        return wrong == right[::-1]
    if max(len(wrong), len(right)) > 1:
        return False
    before, after = _letters(typed[:start][::-1]), _letters(typed[len(typed) - end :])
    if before + 1 + after < _LEAST_LETTERS:
        return False
    # A letter added or left out, or a wrong one inside the word.
    return before > 0 and (len(typed) != len(meant) or after > 0)


def _common_start(first: str, second: str) -> int:
    differing = (place for place, (one, other) in enumerate(zip(first, second)) if one != other)
    return next(differing, min(len(first), len(second)))


def _letters(text: str) -> int:
    """How many letters the text starts with."""
    return next((place for place, character in enumerate(text) if not character.isalpha()), len(text))

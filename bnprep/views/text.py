"""Names and numbers as the terminal and the page both spell them."""

import math
import re
from collections.abc import Sequence

# Controls, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def percent(part: float, whole: float) -> str:
    """Never rounded to none or all, which would hide a few cells."""
    if not 0 < part < whole:
        return "100%" if part else "0%"
    share = part / whole
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def short_number(number: float) -> str:
    return f"{number:.0f}" if 1e4 <= abs(number) < 1e9 else f"{number:.4g}"


def told_apart(estimate: float, lower: float, upper: float) -> list[str]:
    """An estimate and the ends of its interval, rounded alike, to two digits of the interval's width."""
    numbers, width = (estimate, lower, upper), upper - lower
    if not 1e-6 < width < 1e12:
        return [short_number(number) for number in numbers]
    places = 1 - math.floor(math.log10(width))
    return [f"{round(number, places):z.{max(places, 0)}f}" for number in numbers]


def joined(items: Sequence[str], limit: int = 6) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more

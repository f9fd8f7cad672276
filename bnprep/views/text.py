"""Names and numbers as the terminal and the page both spell them."""

import re
from collections.abc import Sequence

# Controls, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def percent(part: float, whole: float) -> str:
    """Never rounded to none or all, which would hide a few cells."""
    if not 0 < part < whole:
        return "100%" if part else "0%"
    share = part / whole
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def short_number(number: float) -> str:
    return f"{number:.0f}" if 1e4 <= abs(number) < 1e9 else f"{number:.4g}"


def joined(items: Sequence[str], limit: int = 6) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more

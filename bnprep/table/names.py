"""Matching the names and globs that users type against a table's columns."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
lazy import difflib

from bnprep.errors import UsageError, listed, shown

Names = str | Sequence[str]


def clean(text: str) -> str:
    """Text without surrounding spaces, and with accents composed."""
    return unicodedata.normalize("NFC", text.strip())


def as_list(value: object) -> list[str]:
    if value is None:
        return []
    return [str(item) for item in value] if isinstance(value, Iterable) and not isinstance(value, str) else [str(value)]


def split(text: str, separator: str = ",") -> list[str]:
    """Split outside backticks, which stay on the pieces."""
    pieces = [""]
    for position, part in enumerate(re.split(r"(`[^`]*`)", text)):
        first, *rest = [part] if position % 2 else part.split(separator)
        pieces[-1] += first
        pieces += rest
    return pieces


def lookup(name: str, names: Collection[str]) -> list[str]:
    """The exact match if there is one, else those that match ignoring case."""
    for spelling in (name, clean(name)):
        if spelling in names:
            return [spelling]
    folded = clean(name).casefold()
    return [other for other in names if other.casefold() == folded]


def find(name: str, names: Collection[str], where: str, noun: str = "column") -> str:
    return _only(lookup(_unquoted(name.strip()), names), name, names, where, noun)


def _only(matches: list[str], name: str, names: Collection[str], where: str, noun: str) -> str:
    if len(matches) > 1:
        raise UsageError(f"{where}: {shown(name)} could be {listed(matches)}; match its case exactly.")
    if not matches:
        raise UsageError(f"{where}: there is no {noun} {shown(clean(name))}. {suggestion(name, names, noun)}")
    return matches[0]


def select(
    patterns: Names | None, names: Collection[str], where: str, may_be_absent: Callable[[str], bool] | None = None
) -> list[str]:
    """The columns that comma-separated names and globs stand for, in the order typed."""
    chosen: list[str] = []
    for text in as_list(patterns):
        for pattern in [text] if text in names else map(clean, filter(str.strip, split(text))):
            named = lookup(_unquoted(pattern), names)
            is_glob = not named and not pattern.startswith("`") and set(pattern) & set("*?[")
            matches = _globbed(pattern, names) if is_glob else named
            if not matches and may_be_absent and may_be_absent(pattern):
                continue
            if is_glob and not matches:
                raise UsageError(f"{where}: no column matches {shown(pattern)}. {suggestion(pattern, names)}")
            chosen += matches if is_glob else [_only(named, pattern, names, where, "column")]
    return list(dict.fromkeys(chosen))


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """The columns that one name or glob could stand for."""
    named = lookup(_unquoted(pattern), names)
    return named if named or pattern.startswith("`") else _globbed(pattern, names)


def _globbed(pattern: str, names: Collection[str]) -> list[str]:
    matches = [name for name in names if fnmatch.fnmatchcase(name, pattern)]
    return matches or [name for name in names if fnmatch.fnmatchcase(name.casefold(), pattern.casefold())]


def suggestion(name: str, names: Collection[str], noun: str = "column") -> str:
    return nearest(name, names) or f"The {noun}s are {listed(names)}."


def nearest(name: object, names: Iterable[str]) -> str:
    """A question that offers the nearest name, or nothing if none is near."""

    by_folded = {other.casefold(): other for other in names}
    close = difflib.get_close_matches(str(name).casefold()[:200], by_folded, n=1, cutoff=0.5)
    return f"Did you mean {shown(by_folded[close[0]])}?" if close else ""


def unused(name: str, taken: Collection[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if len(name) > 1 and name[0] == name[-1] == "`" else name

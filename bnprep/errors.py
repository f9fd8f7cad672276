"""The errors that users see, and helpers for wording them."""

from collections.abc import Collection, Iterable


class BnprepError(ValueError):
    """A problem that the user can fix; its message says what, where and how."""

    exit_code = 1


class DataError(BnprepError):
    """Bad data or a failed read or write."""


class UsageError(BnprepError):
    """Options that make no sense, alone or for this table."""

    exit_code = 2


class BnprepWarning(UserWarning):
    """What a command would print as a warning; the report holds it too."""


def shown(text: object, limit: int = 80) -> str:
    """Quote a user's text for a message, with control characters escaped."""
    text = str(text)
    return repr(text if len(text) <= limit else text[:limit] + "...")


def listed(texts: Iterable[object], limit: int = 12) -> str:
    items = list(texts)
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(map(shown, items[:limit])) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def require(condition: object, message: str) -> None:
    if not condition:
        raise UsageError(message)


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    require(value in choices, f"{option} cannot be {shown(value)}; choose from {', '.join(choices)}.")

"""What a drafted study file is made of."""

from typing import NamedTuple


class Suggestion(NamedTuple):
    """One `[[rule]]`."""

    state: str
    rule: str
    evidence: list[str]
    confident: bool = True  # a doubtful rule is printed commented out


class ColumnEntry(NamedTuple):
    """One line of `[columns]`."""

    column: str
    settings: dict[str, str | list[str]]  # role, order or split
    evidence: str
    confident: bool = True


class Draft(NamedTuple):
    columns: list[ColumnEntry]
    rules: list[Suggestion]

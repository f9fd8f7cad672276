"""Option values that may come as command-line text or as Python values."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from bnprep.errors import UsageError, shown
from bnprep.table import names

Numbers = str | float | Sequence[float]
PerColumn = str | int | Sequence[str | int] | Mapping[str, Any]


def numbers(value: Numbers, option: str, shape: str, count: int | None = None, separator: str = ",") -> list[float]:
    try:
        pieces = value.split(separator) if isinstance(value, str) else value
        found = [float(pieces)] if isinstance(pieces, int | float) else [float(piece) for piece in pieces]
    except (TypeError, ValueError):
        found = []
    if not found or count not in (None, len(found)) or not all(map(math.isfinite, found)):
        raise UsageError(f"{option} takes {shape}, not {shown(value)}.")
    return found


def per_column(value: PerColumn | None, lists: bool = False) -> list[tuple[str | None, Any]]:
    """Pairs of columns and setting from `3`, `age=4` or `age=4,bmi=5`; None stands for all other columns."""
    if isinstance(value, Mapping):
        return [(str(name), setting) for name, setting in value.items()]
    pairs: list[tuple[str | None, Any]] = []
    for item in [] if value is None else value if isinstance(value, list | tuple) else [value]:
        waiting = []
        for piece in [str(item)] if lists else names.split(str(item)):
            waiting.append(piece)
            if "=" in piece:
                columns, _, setting = ",".join(waiting).rpartition("=")
                pairs.append((columns, setting.strip()))
                waiting = []
        if waiting:
            pairs.append((None, ",".join(waiting).strip()))
    return pairs

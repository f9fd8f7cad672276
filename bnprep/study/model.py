"""What a study file says. `--help` imports this, so nothing numeric may be imported here."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

ROLES = ("numeric", "categorical", "identifier", "cluster", "weight", "count")


class Meaning(NamedTuple):
    """One entry of `[columns]`."""

    role: str | None = None
    order: Sequence[str] = ()
    labels: Mapping[str, str] = {}  # from a value as written to its label
    split: str | None = None  # the separator of a multi-select

    def updated(self, other: Meaning) -> Meaning:
        return Meaning._make(new or old for old, new in zip(self, other))

    @property
    def implied_role(self) -> str | None:
        return self.role or ("categorical" if self.order or self.labels or self.split else None)

    @property
    def implied_order(self) -> list[str]:
        """Labels come in the order written, unless another is stated."""
        if self.split or self.implied_role != "categorical":
            return []
        return list(dict.fromkeys([*self.order, *self.labels.values()]))


class Study(NamedTuple):
    label: str = "the study"  # what messages call it
    folder: str = ""  # paths in the file start here
    columns: Mapping[str, Meaning] = {}  # by name or pattern
    rules: Sequence[tuple[str, str]] = ()  # the state and the text of each, in the order that they run
    sections: Mapping[str, Mapping[str, Any]] = {}  # options, under a command's name or "learning"

    @property
    def textual_columns(self) -> list[str]:
        """Those in which a comma is no decimal mark."""
        return [name for name, meaning in self.columns.items() if meaning.implied_role == "categorical"]

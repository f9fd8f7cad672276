"""Matching what the user said about columns, in flags and in the study file, to a table."""

from dataclasses import replace

from bnprep.commands.options import Selection
from bnprep.errors import listed, require
from bnprep.options import flag_of
from bnprep.study.misspelling import looks_misspelt
from bnprep.study.model import Meaning
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.layout import with_layout_roles
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table

_NEVER_DROPPED = (Role.CLUSTER, Role.WEIGHT, Role.COUNT)


class Finder:
    """Finds the columns that an option names. One study serves a whole pipe, so it may name some that are gone."""

    def __init__(self, table: Table, selection: Selection) -> None:
        self.present, self.selection = table.by_name, selection

    def __call__(self, patterns: Names | None, option: str, where: str = "") -> list[str]:
        where = where or flag_of(option)
        if option in self.selection.from_study:
            return names.select(patterns, self.present, f"{self.selection.stated.label}, {where}", self.is_gone)
        return names.select(patterns, self.present, where, self.is_gone if self.selection.earlier_columns else None)

    def is_gone(self, pattern: str) -> bool:
        """Whether an earlier stage dropped what this absent name stands for."""
        if self.selection.earlier_columns is not None:
            return bool(names.matching(pattern, self.selection.earlier_columns))
        return not looks_misspelt(pattern, self.present)

    def meanings(self) -> dict[str, Meaning]:
        """What the study says about each column. A later entry adds to an earlier one."""
        study = self.selection.stated
        meanings: dict[str, Meaning] = {}
        for pattern, meaning in study.columns.items():
            is_needed = meaning.role in _NEVER_DROPPED and not self.selection.earlier_columns
            # A name that holds a comma or a bracket is still one name when its column is gone.
            if pattern not in self.present and pattern in (self.selection.earlier_columns or ()):
                continue
            for name in names.select(
                pattern, self.present, f"{study.label}, [columns]", None if is_needed else self.is_gone
            ):
                meanings[name] = meanings.get(name, Meaning()).updated(meaning)
        return meanings


def prepare(table: Table, selection: Selection) -> tuple[Table, list[Column]]:
    """The table with its columns' roles, and the columns to work on."""
    find = Finder(table, selection)
    table = table.with_changed(_as_stated(table[name], meaning) for name, meaning in find.meanings().items())
    as_categories, as_numbers = find(selection.categorical, "categorical"), find(selection.numeric, "numeric")
    both = [name for name in as_categories if name in as_numbers]
    require(not both, f"{listed(both)} cannot be both --categorical and --numeric.")
    roles = dict.fromkeys(as_categories, Role.CATEGORICAL) | dict.fromkeys(as_numbers, Role.NUMERIC)
    table = with_layout_roles(table.with_changed(table[name].with_role(role) for name, role in roles.items()))
    chosen = set(find(selection.columns, "columns") if any(names.as_list(selection.columns)) else table.by_name)
    chosen -= set(find(selection.exclude, "exclude"))
    return table, [column for column in table.columns if column.name in chosen]


def _as_stated(column: Column, meaning: Meaning) -> Column:
    role = meaning.implied_role
    if role is None or (role == Role.NUMERIC and column.is_binned):
        return column
    return replace(column, declared=Role(role), order=meaning.implied_order or column.order)

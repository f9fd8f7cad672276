"""What all steps share: their common options, their result, and the outer keys of a report."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from bnprep import limits
from bnprep.errors import DataError, listed
from bnprep.reports import SCHEMA, Report
from bnprep.runtime import Runtime
from bnprep.table.column import Column
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table
from bnprep.version import __version__

# These say where the work is done or goes, not what it is, and must not change a report's bytes.
_UNREPORTED = {"scheduler", "network", "mixture", "likely_decimal"}


@dataclass(kw_only=True)
class Selection:
    columns: Names | None = None
    exclude: Names | None = None
    categorical: Names | None = None
    numeric: Names | None = None


@dataclass
class Result:
    table: Table | None
    findings: Report  # the fitted state, and whatever else was found on the way
    details: Callable[[], Report] = dict  # the rest, worked out only if a report is wanted
    documents: dict[str, str] = field(default_factory=dict)  # other files to write: path and text
    text: str | None = None  # written in place of a table
    parts: Mapping[str, Callable[[], Table]] | None = None  # `table` in pieces, for an output folder


def prepare(table: Table, selection: Selection) -> tuple[Table, list[Column]]:
    """The table with the roles that the user declared, and the columns to work on."""
    table = table.with_roles(selection.categorical, selection.numeric)
    return table, table.select(selection.columns, selection.exclude)


def inspect(table: Table, columns: Iterable[Column], runtime: Runtime, strict: bool = True) -> None:
    """Work out the columns' roles, and speak up about the doubtful ones."""
    chosen = list(columns)
    table.scan(chosen, runtime)
    for column, verdict in zip(chosen, table.map_columns(lambda column: column.verdict, chosen, runtime)):
        if strict:
            column.check()
        if verdict.problem or verdict.warning:
            runtime.warn(verdict.problem or verdict.warning)
    if ambiguous := [column.name for column in table.ambiguous_na(chosen)]:
        runtime.warn(
            f"NA in {listed(ambiguous)} is read as missing, but the table also has empty cells, so it may "
            "mean not applicable. If so, use filter-values --filtered 'COLUMN: NA'."
        )


def require_rows(table: Table) -> None:
    if not table.rows:
        raise DataError("the table has a header but no rows, so there is nothing to fit.")


def needed(table: Table, names: Iterable[str]) -> list[Column]:
    """The columns that a fitted step cannot do without."""
    names = list(names)
    if absent := [name for name in names if name not in table.by_name]:
        raise DataError(f"the fitted step needs {listed(absent)}, which this table lacks; add or rename it.")
    return [table[name] for name in names]


def envelope(command: str, options: Iterable[Any], table: Table | None, result: Result, runtime: Runtime) -> Report:
    """The report without its costly details."""
    return {
        "schema": SCHEMA,
        "command": command,
        "version": __version__,
        "options": {name: _plain(value) for group in options for name, value in _items(group)} | {"seed": runtime.seed},
        "input": {} if table is None else table.origin | _shape(table),
        "output": {} if result.table is None else _shape(result.table),
        "warnings": runtime.warnings,
    } | result.findings


def full_report(brief: Report, result: Result) -> Report:
    return _merged(brief, result.details())


def input_details(table: Table, selection: Selection) -> Report:
    """The roles and categories of a transform's input, which `apply` holds new data to."""
    columns = table.with_roles(selection.categorical, selection.numeric).columns
    levels = {c.name: c.levels for c in columns if c.role == Role.CATEGORICAL and not c.verdict.problem}
    return {
        "input": {
            "roles": {column.name: str(column.role) for column in columns},
            "levels": {name: found for name, found in levels.items() if found and len(found) <= limits.BINS},
        }
    }


def _merged(first: Report, second: Report) -> Report:
    both = {key: _merged(first[key], value) for key, value in second.items() if isinstance(first.get(key), dict)}
    return first | second | both


def _shape(table: Table) -> Report:
    return {"rows": table.rows, "columns": list(table.by_name)}


def _items(group: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(group, dict):
        return group.items()
    return [(item.name, getattr(group, item.name)) for item in fields(group) if item.name not in _UNREPORTED]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else "a table"

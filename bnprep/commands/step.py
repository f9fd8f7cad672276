"""The shape of a step, the narrower shape of a transform, and what steps commonly do first."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from bnprep import limits
from bnprep.commands.options import CommandOptions, Selection
from bnprep.commands.selection import prepare
from bnprep.errors import DataError, UsageError, listed, shown
from bnprep.outputs import Writer
from bnprep.runtime import Runtime, Stage
from bnprep.study.misspelling import looks_misspelt
from bnprep.table import names
from bnprep.table.cells import BLANK, OBSERVED
from bnprep.table.column import Column
from bnprep.table.identifiers import are_nearly_unique, are_personal
from bnprep.table.levels import MISSING_LEVEL
from bnprep.table.roles import Role
from bnprep.table.table import Table
lazy from bnprep.commands.profiles import baseline


@dataclass
class Result:
    table: Table | None
    findings: Mapping[str, Any]  # the report's own keys
    details: Callable[[], Mapping[str, Any]] = dict  # its costly keys, worked out only if a report is wanted
    documents: dict[str, str | Writer] = field(default_factory=dict)  # other files to write, by path
    text: str | None = None  # written in place of a table
    parts: Mapping[str, Callable[[], Table]] | None = None  # `table` in named pieces, for an output folder


class Step[Options: CommandOptions](ABC):
    """A command's work, with no reading or writing of the table. One is made for each run."""

    SHOWS_PROGRESS: ClassVar[bool] = False  # whether it draws bars of its own
    STAGE: ClassVar[Stage | None] = None  # its place in a pipe, which decides the warnings that it prints

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def replaced(self, first_rows: Table, options: Options) -> Collection[str]:
        """The measurements whose text the reader need not keep. A wrong guess costs a second reading, no more."""
        return ()

    @abstractmethod
    def run(self, table: Table, options: Options) -> Result:
        """A command that reads no table gets one with no columns."""


@dataclass
class Strays:
    """A column's values that the fitted data did not have."""

    below: int = 0
    above: int = 0
    unseen: dict[str, int] = field(default_factory=dict)  # the cells of each new category
    was_split: bool = False  # the column is gone, and `unseen` holds the options that got no column of their own


@dataclass
class Applied:
    table: Table
    summary: Mapping[str, Any]  # what was done, for the report of `apply`
    strays: Callable[[], dict[str, Strays]] = dict  # by column; counted only for new data
    added_levels: dict[str, str] = field(default_factory=dict)  # by column, a category that the transform made
    described: Table | None = None  # the table in the state that `details` describes, if that is not the input


class Transform[TableOptions: Selection, Fitted: Mapping[str, Any]](Step[TableOptions]):
    """A step that `apply` can replay. What `fit` returns goes into the report, and is all that `apply` needs."""

    @abstractmethod
    def fit(self, table: Table, selected: list[Column], options: TableOptions) -> Fitted: ...

    @abstractmethod
    def apply(self, fitted: Fitted, table: Table) -> Applied: ...

    def details(self, table: Table, selected: list[Column], options: TableOptions) -> Mapping[str, Any]:
        """The input's roles, categories and distributions, which new data is held to."""

        listable = [column for column in selected if has_listable_levels(column)]
        categorical = [column for column in table.columns if column.role == Role.CATEGORICAL]
        described = {
            "roles": {column.name: str(column.role) for column in table.columns},
            "levels": {column.name: column.levels for column in listable},
            "coded": [column.name for column in categorical if column.verdict.holds_numbers],
            "checkboxes": [column.name for column in categorical if column.is_checkbox],
            "declared": [column.name for column in table.columns if column.declared],
            "orders": {column.name: list(column.order) for column in categorical if column.order},
            "baseline": baseline(table, selected, listable, options, self.runtime),
        }
        return {"input": described}

    def run(self, table: Table, options: TableOptions) -> Result:
        table, selected = prepare(table, options)
        fitted = self.fit(table, selected, options)
        return Result(self.apply(fitted, table).table, fitted, lambda: self.details(table, selected, options))


def has_listable_levels(column: Column) -> bool:
    """Whether a report may name the column's categories, which it never does where they could single people out."""
    if column.role != Role.CATEGORICAL or column.verdict.problem or not column.levels:
        return False
    observed = column.state_counts[OBSERVED]
    private = are_personal(column.name, column.levels) or are_nearly_unique(column.levels, observed)
    return len(column.levels) <= limits.BINS and not private


def inspect(
    table: Table, columns: Iterable[Column], runtime: Runtime, strict: bool = True, as_read: Table | None = None
) -> None:
    """Work out the columns' roles, and speak up about the doubtful ones.

    `as_read` is the table before this step made any empty cells of its own. Only the step that marks gaps has one.
    """
    chosen = list(columns)
    table.scan(chosen, runtime)
    for column, verdict in zip(chosen, table.map_columns(lambda column: column.verdict, chosen, runtime)):
        if strict:
            column.check()
        if verdict.problem or verdict.warning:
            runtime.warn(verdict.problem or verdict.warning, None if verdict.problem else verdict.concerns)
        if column.order and column.role == Role.CATEGORICAL:
            _check_order(column, runtime)
    # After that step, the empty cells in other columns may be its work, and say nothing about NA.
    suspects = chosen if as_read else [column for column in chosen if column.kind_counts[BLANK]]
    if ambiguous := [column.name for column in (as_read or table).ambiguous_na(suspects)]:
        runtime.warn(
            f"NA in {listed(ambiguous)} is read as missing, but the table also has empty cells, so it may "
            "mean not applicable. If so, use filter-values --filtered 'COLUMN: NA'.",
            Stage.MARKING,
        )


def _check_order(column: Column, runtime: Runtime) -> None:
    observed = set(column.levels or ())
    unordered = sorted(observed.difference(column.order, [MISSING_LEVEL]))
    if not unordered or not has_listable_levels(column):
        return
    for level in (level for level in column.order if level not in observed):
        if names.lookup(level, unordered) or looks_misspelt(level, unordered):
            raise UsageError(
                f"the study gives {shown(column.name)} the level {shown(level)}, which it lacks. "
                f"{names.suggestion(level, unordered, 'level')}"
            )
    runtime.warn(
        f"the study neither orders nor labels {listed(unordered)} in {shown(column.name)}, so that comes last.",
        Stage.MARKING,
    )


def require_rows(table: Table) -> None:
    if not table.rows:
        raise DataError("the table has a header but no rows, so there is nothing to fit.")


def needed(table: Table, wanted: Iterable[str]) -> list[Column]:
    """The columns that a fitted step cannot do without."""
    wanted = list(wanted)
    if absent := [name for name in wanted if name not in table.by_name]:
        raise DataError(f"the fitted step needs {listed(absent)}, which this table lacks; add or rename it.")
    return [table[name] for name in wanted]

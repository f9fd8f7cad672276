"""dedup: drop columns that repeat another."""

from dataclasses import dataclass

from bnprep import limits
from bnprep.errors import listed, require, require_choice
from bnprep.reports import Report
from bnprep.runtime import Runtime
from bnprep.stats.independent_set import largest_independent_set
from bnprep.steps import base
from bnprep.steps.base import Result, Selection
from bnprep.steps.duplicates import find_duplicates, measure
from bnprep.table import names
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table


@dataclass(kw_only=True)
class Options(Selection):
    threshold: float = 0.9
    method: str = "pearson"
    keep: Names | None = None
    prefer: str = "first"
    min_overlap: int | None = None

    def __post_init__(self) -> None:
        require(0 <= self.threshold <= 1, "--threshold must be between 0 and 1.")
        require_choice("--method", self.method, ("pearson", "spearman", "nmi"))
        require_choice("--prefer", self.prefer, ("first", "complete", "fewest"))
        require(self.min_overlap is None or self.min_overlap >= 2, "--min-overlap must be at least 2.")


def run(table: Table, options: Options, runtime: Runtime) -> Result:
    table, selected = base.prepare(table, options)
    fitted = fit(table, selected, options, runtime)
    return Result(apply(fitted, table, runtime)[0], fitted, lambda: base.input_details(table, options))


def fit(table: Table, selected: list[Column], options: Options, runtime: Runtime) -> Report:
    protected = set(names.select(options.keep, table.by_name, "--keep"))
    base.inspect(table, selected, runtime)
    variables = [column for column in selected if column.role in (Role.NUMERIC, Role.CATEGORICAL)]
    empty = [column.name for column in variables if not column.state_counts[OBSERVED]]
    constant = [column.name for column in variables if column.is_constant]
    idle = {*empty, *constant}
    columns = [column for column in variables if column.name not in idle and _suits(column, options.method)]
    if options.prefer != "first":
        # Names settle ties, so that the order of the columns does not.
        columns.sort(key=lambda column: (-column.state_counts[OBSERVED], column.name))
    columns.sort(key=lambda column: column.name not in protected)
    min_overlap = options.min_overlap or max(3, min(10, _rows_in_use(table, columns) // 2))
    neighbours = find_duplicates(table, columns, options.method, options.threshold, min_overlap, runtime)
    forced = {at for at, column in enumerate(columns) if column.name in protected}
    partners = _choose(neighbours, forced, options.prefer == "fewest", runtime)

    def describe(column: Column) -> Report:
        value, overlap = measure(options.method, column, kept[column])
        return {"column": column.name, "kept": kept[column].name, "value": value, "overlap": overlap}

    kept = {columns[at]: columns[partner] for at, partner in partners.items()}
    if len(columns) < 2 and table.rows:
        kind = "categorical" if options.method == "nmi" else "numeric"
        runtime.warn(f"there are not two varying {kind} columns to compare, so nothing was dropped; see --method.")
    if clashing := [columns[at].name for at in sorted(forced) if neighbours[at] & forced]:
        runtime.warn(f"{listed(clashing)} duplicate each other, and stay because of --keep.")
    return {
        "dropped": list(table.map_columns(describe, [column for column in selected if column in kept], runtime)),
        "compared": len(columns),
        "constant": constant,
        "empty": empty,
        "min_overlap": min_overlap,
    }


def apply(fitted: Report, table: Table, runtime: Runtime) -> tuple[Table, Report]:
    dropped = {entry["column"] for entry in fitted["dropped"]}
    base.needed(table, dict.fromkeys(entry["kept"] for entry in fitted["dropped"]))
    survivors = [column for column in table.columns if column.name not in dropped]
    return table.with_columns(survivors), {"dropped": [name for name in table.by_name if name in dropped]}


def _choose(neighbours: list[set[int]], forced: set[int], fewest: bool, runtime: Runtime) -> dict[int, int]:
    """Each dropped column's place, and that of its kept partner."""
    kept = set(forced)
    if fewest:
        free = [at for at, others in enumerate(neighbours) if at not in forced and not others & forced]
        place = {at: number for number, at in enumerate(free)}
        chosen, proven = largest_independent_set([{place[o] for o in neighbours[at] if o in place} for at in free])
        kept |= {free[number] for number in chosen}
        if not proven:
            runtime.warn("the duplicates are so entangled that --prefer fewest may not have found the very fewest.")
    partners = {}
    for at, others in enumerate(neighbours):
        if at not in kept and others & kept:
            partners[at] = min(others & kept)
        else:
            kept.add(at)
    return partners


def _suits(column: Column, method: str) -> bool:
    if method != "nmi":
        return column.role == Role.NUMERIC
    if column.role == Role.NUMERIC:
        return column.is_whole and column.distinct_numbers(limits.LEARNING_LEVELS) is not None
    return column.levels is not None and len(column.levels) <= limits.BINS


def _rows_in_use(table: Table, columns: list[Column]) -> int:
    """Rows of nothing but gaps are not counted, so that padding a table changes nothing."""
    most = max((column.state_counts[OBSERVED] for column in columns), default=0)
    return most if most >= 20 else table.rows_with_data(columns)

from bnprep import limits
from bnprep.commands.dedup.choice import choose
from bnprep.commands.dedup.duplicates import find_duplicates, measure, without_wild_rows
from bnprep.commands.dedup.options import Options
from bnprep.commands.selection import Finder
from bnprep.commands.step import Applied, Transform, inspect, needed
from bnprep.errors import listed
from bnprep.runtime import Stage
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.roles import VARIABLES, Role
from bnprep.table.table import Table
lazy from bnprep.commands.dedup.report import Dropped, Fitted, Summary


class Dedup(Transform[Options, "Fitted"]):
    STAGE = Stage.DROPPING

    def fit(self, table: Table, selected: list[Column], options: Options) -> Fitted:
        runtime = self.runtime
        protected = set(Finder(table, options)(options.keep, "keep"))
        inspect(table, selected, runtime)
        variables = [column for column in selected if column.role in VARIABLES]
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
        if options.method == "pearson":
            neighbours = without_wild_rows(table, columns, neighbours, options.threshold, runtime)
        forced = {place for place, column in enumerate(columns) if column.name in protected}
        partners = choose(columns, neighbours, forced, options.prefer == "fewest", runtime)
        partner_of = {columns[dropped]: columns[kept] for dropped, kept in partners.items()}

        def describe(column: Column) -> Dropped:
            value, overlap = measure(options.method, column, partner_of[column])
            return {"column": column.name, "kept": partner_of[column].name, "value": value, "overlap": overlap}

        if len(columns) < 2 and table.rows:
            kind = "categorical" if options.method == "nmi" else "numeric"
            runtime.warn(f"there are not two varying {kind} columns to compare, so nothing was dropped; see --method.")
        if clashing := [columns[place].name for place in sorted(forced) if neighbours[place] & forced]:
            runtime.warn(f"{listed(clashing)} duplicate each other, and stay because of --keep.")
        return {
            "dropped": list(table.map_columns(describe, [c for c in selected if c in partner_of], runtime)),
            "compared": len(columns),
            "constant": constant,
            "empty": empty,
            "min_overlap": min_overlap,
        }

    def apply(self, fitted: Fitted, table: Table) -> Applied:
        dropped = {entry["column"] for entry in fitted["dropped"]}
        needed(table, dict.fromkeys(entry["kept"] for entry in fitted["dropped"]))
        summary: Summary = {"dropped": [name for name in table.by_name if name in dropped]}
        return Applied(table.with_columns(column for column in table.columns if column.name not in dropped), summary)


STEP = Dedup


def _suits(column: Column, method: str) -> bool:
    if method != "nmi":
        return column.has_magnitudes
    if column.role == Role.NUMERIC:
        return column.is_whole and column.distinct_numbers(limits.LEARNING_LEVELS) is not None
    return column.levels is not None and len(column.levels) <= limits.BINS


def _rows_in_use(table: Table, columns: list[Column]) -> int:
    """Rows of nothing but gaps are not counted, so that padding a table changes nothing."""
    most = max((column.state_counts[OBSERVED] for column in columns), default=0)
    return most if most >= 20 else table.rows_with_data(columns)

"""apply: put new data through fitted steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bnprep.errors import DataError, counted, listed, require, shown
from bnprep.reports import Report, ReportSource, damage_named, load_report
from bnprep.runtime import Runtime
from bnprep.steps import base, dedup, discretize, filter_values
from bnprep.steps.base import Result, Selection
from bnprep.table import cells, names
from bnprep.table.cells import markers_of
from bnprep.table.roles import Role
from bnprep.table.table import Table

_STEPS = {"filter-values": filter_values.apply, "dedup": dedup.apply, "discretize": discretize.apply}
_LISTED = 100


@dataclass(kw_only=True)
class Options(Selection):
    replay: Sequence[ReportSource] = ()
    strict: bool = False

    def __post_init__(self) -> None:
        require(self.replay, "name at least one report to replay with -r.")
        self.reports = [_fitted(source) for source in self.replay]
        self.replay = [report["command"] for report, _ in self.reports]

    def inherited(self) -> dict[str, Any]:
        """How the fitted pipe read missing cells at its start, and wrote them at its end."""
        first, last = self.reports[0][0], self.reports[-1][0]
        with damage_named(self.reports[0][1]):
            found = {key: first["options"].get(key) for key in ("na", "decimal")}
            found["header_rows"] = 0 if first["options"].get("header_rows") == 0 else None
            return found | {"likely_decimal": first["input"].get("decimal"), "na_out": last["options"].get("na_out")}


def run(table: Table, options: Options, runtime: Runtime) -> Result:
    table, selected = base.prepare(table, options)
    table = table.with_columns(selected)
    declared = {column.name for column in selected if column.declared}
    steps: list[Report] = []
    drift: dict[str, Report] = {}
    for report, label in options.reports:
        with damage_named(label):
            if steps:
                table = table.with_columns(c.reread(markers_of(report["options"].get("na"))) for c in table.columns)
            table = _as_fitted(table, report, declared)
            table, counts = _STEPS[report["command"]](report, table, runtime)
            for name, found in (counts.pop("columns", {}) | _unseen_categories(table, report)).items():
                drift[name] = {"below": 0, "above": 0, "unseen": {}} | drift.get(name, {}) | found
        steps.append({"command": report["command"], **counts})
    drift = {name: found for name, found in drift.items() if name in table.by_name}
    problems = [problem for name, found in drift.items() for problem in _problems(name, found)]
    if problems and options.strict:
        raise DataError(f"--strict: {'; '.join(problem for problem, _ in problems[:12])}. Refit, or correct the data.")
    for problem, outcome in problems:
        runtime.warn(f"{problem}, {outcome}.")
    columns = {
        name: {
            "below": found["below"],
            "above": found["above"],
            "out_of_range": found["below"] + found["above"],
            "unseen": sum(found["unseen"].values()),
            "unseen_values": list(found["unseen"])[:_LISTED],
        }
        for name, found in drift.items()
    }
    totals = {key: sum(entry[key] for entry in columns.values()) for key in ("out_of_range", "unseen")}
    return Result(table, {"steps": steps, "columns": columns} | totals)


def _fitted(source: ReportSource) -> tuple[Report, str]:
    report, label = load_report(source)
    with damage_named(label):
        if report["command"] not in _STEPS or report["options"].get("suggest"):
            raise DataError(
                f"{label} is a report of {shown(report['command'])}, which has nothing to replay; "
                "apply takes those of filter-values (without --suggest), dedup and discretize."
            )
    return report, label


def _as_fitted(table: Table, report: Report, declared: set[str]) -> Table:
    """Give the columns the spelling and the roles that they had: a few new rows could suggest others."""
    changed = {}
    for name, role in report["input"]["roles"].items():
        found = names.lookup(name, table.by_name)
        if len(found) == 1 and (found[0] == name or found[0] not in report["input"]["roles"]):
            column = table[found[0]]
            # An identifier may hold numbers or text, so it is left to be judged again.
            fitted_role = None if role == Role.IDENTIFIER else Role(role)
            changed[column] = column.renamed(name, column.declared if column.name in declared else fitted_role)
    return table.with_columns(changed.get(column, column) for column in table.columns)


def _unseen_categories(table: Table, report: Report) -> dict[str, Report]:
    made_state = report.get("on_missing", {}).get("action") == "state"
    found = {}
    for name, levels in report["input"]["levels"].items():
        if name in table.by_name and table[name].state_counts[cells.OBSERVED]:
            own = table[name].levels if made_state and table[name].derived else None
            found[name] = {"unseen": table[name].unseen([*levels, *(own or [])[-1:]])}
    return found


def _problems(name: str, found: Report) -> list[tuple[str, str]]:
    problems = []
    if outside := found["below"] + found["above"]:
        problems.append(
            (
                f"{shown(name)} has {counted(outside, 'value')} outside the fitted range",
                "put in the outer bins",
            )
        )
    if found["unseen"]:
        problems.append((f"{shown(name)} has the unseen {listed(found['unseen'])}", "kept as it is"))
    return problems

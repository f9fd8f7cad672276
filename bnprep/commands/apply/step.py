from dataclasses import replace
from typing import Any

from bnprep.commands.apply.options import Options
from bnprep.commands.apply.report import Drift, Findings, Shift
from bnprep.commands.apply.shifts import Watch
from bnprep.commands.envelope import FittedSource
from bnprep.commands.selection import prepare
from bnprep.commands.step import Applied, Result, Step, Strays, Transform
from bnprep.errors import DataError, listed, shown
from bnprep.runtime import Runtime
from bnprep.table import cells, names
from bnprep.table.cells import markers_of
from bnprep.table.column import Column
from bnprep.table.identifiers import are_personal
from bnprep.table.roles import Role, Verdict
from bnprep.table.table import Table

_LISTED_VALUES, _LISTED_PROBLEMS = 100, 12


class Apply(Step[Options]):
    def replaced(self, first_rows: Table, options: Options) -> list[str]:
        """The columns that get bins, unless a step before that may look at their text."""
        tested: set[str] = set()
        for command, report, _ in options.fitted:
            if command.name == "impute" or report["options"]["na"] != options.fitted[0].report["options"]["na"]:
                break
            if command.name == "discretize":
                return [name for name in report["columns"] if name not in tested]
            for rule in [*report.get("rules", ()), report.get("where", {})]:
                tested.update(rule.get("columns", ()), rule.get("reads", {}).values())
        return []

    def run(self, table: Table, options: Options) -> Result:
        # The reports say what each column is, even if the study has changed since.
        options.stated = options.stated._replace(columns={})
        table, selected = prepare(table, options)
        if options.strict and not table.rows:
            raise DataError("--strict: the new data have a header but no rows; check the export.")
        ignored = _ignored(table, selected, options)
        table, watch = table.with_columns(selected), Watch()
        declared = {column.name for column in selected if column.declared}
        steps: list[dict[str, Any]] = []
        strays: dict[str, Strays] = {}
        for command, report, _ in options.fitted:
            if steps:
                table = table.with_columns(c.reread(markers_of(report["options"]["na"])) for c in table.columns)
            transform = command.step(self.runtime)
            assert isinstance(transform, Transform)
            table = _as_fitted(table, report["input"], declared)
            applied = transform.apply(report, table)
            watch.add(report, applied.described or table)
            table = applied.table
            steps.append({"command": command.name, **applied.summary})
            for name, new in (applied.strays() | _unseen_categories(applied, report["input"], self.runtime)).items():
                # Later steps see the same unseen cells again, so those are replaced rather than added.
                old = strays.get(name, Strays())
                strays[name] = Strays(
                    old.below + new.below, old.above + new.above, new.unseen or old.unseen, new.was_split
                )
        strays = {name: own for name, own in strays.items() if name in table.by_name or own.was_split}
        shifts = watch.shifts(table, set(options.fitted[-1].report["output"]["columns"]), ignored, self.runtime)
        self._complain(
            shifts, {name: own for name, own in strays.items() if name not in ignored}, watch, options.strict
        )
        columns = {name: _drift(own) for name, own in strays.items()}
        findings: Findings = {
            "steps": steps,
            "shifts": shifts,
            "columns": columns,
            "out_of_range": sum(entry["out_of_range"] for entry in columns.values()),
            "unseen": sum(entry["unseen"] for entry in columns.values()),
        }
        return Result(table, findings)

    def _complain(self, shifts: list[Shift], strays: dict[str, Strays], watch: Watch, strict: bool) -> None:
        outcomes = {shift["message"]: "" for shift in shifts}
        for name, own in strays.items():
            problem = f"{shown(name)} has the unseen {listed(own.unseen)}"
            if own.unseen and watch.expects_new_numbers(name):
                self.runtime.warn(f"{problem}, kept as it is; if it is a measurement, refit with --numeric to bin it.")
            elif own.unseen:
                outcomes[problem] = ", left out" if own.was_split else ", kept as it is"
        if outcomes and strict:
            more = f"; and {len(outcomes) - _LISTED_PROBLEMS:,} more" if len(outcomes) > _LISTED_PROBLEMS else ""
            raise DataError(
                f"--strict: {'; '.join(list(outcomes)[:_LISTED_PROBLEMS])}{more}. "
                "Correct the data, refit, or --ignore a column that is meant to change."
            )
        for problem, outcome in outcomes.items():
            self.runtime.warn(f"{problem}{outcome}.")


STEP = Apply


def _ignored(table: Table, selected: list[Column], options: Options) -> set[str]:
    """The fitted columns that `--ignore` names, and those that the user left out of the new table."""
    fitted = dict.fromkeys(name for one in options.fitted for name in one.report["input"]["roles"])
    ignored = set(names.select(options.ignore, fitted | dict.fromkeys(table.by_name), "--ignore"))
    ignored |= set(table.by_name).difference(column.name for column in selected)
    for split in (split for one in options.fitted for split in one.report.get("splits", ())):
        ignored.update(split["options"].values() if split["column"] in ignored else ())
    return {match for name in ignored for match in names.lookup(name, fitted)}


def _as_fitted(table: Table, fitted: FittedSource, declared: set[str]) -> Table:
    """Give the columns the spelling and the roles that they had: a few new rows could suggest others."""
    coded, checkboxes = set(fitted.get("coded", ())), set(fitted.get("checkboxes", ()))
    stated = set(fitted.get("declared", ()))
    changed = {}
    for name, role in fitted["roles"].items():
        matches = names.lookup(name, table.by_name)
        if len(matches) == 1 and (matches[0] == name or matches[0] not in fitted["roles"]):
            column = table[matches[0]]
            changed[column] = replace(
                _with_truths_as(column, fitted["levels"].get(name, [])),
                name=name,
                declared=column.declared if column.name in declared else Role(role) if name in stated else None,
                presumed=Verdict(Role(role), name in coded, is_checkbox=name in checkboxes),
                order=fitted.get("orders", {}).get(name, column.order),
                known_levels=fitted["levels"].get(name, ()),
            )
    return table.with_columns(changed.get(column, column) for column in table.columns)


def _with_truths_as(column: Column, known: list[str]) -> Column:
    """Each format has its own spelling of true and false, and a network knows only the fitted one."""
    spelling = {level.lower(): level for level in known}
    if len(spelling) < len(known) or not known or not spelling.keys() <= {"true", "false"} or not column.is_boolean:
        return column
    spelled = [spelling.get(level.lower(), level) for level in column.levels or ()]
    if spelled == (column.levels or []) or len(set(spelled)) < len(spelled):
        return column
    return column.as_categories(spelled, column.codes)


def _unseen_categories(applied: Applied, fitted: FittedSource, runtime: Runtime) -> dict[str, Strays]:
    table, levels = applied.table, fitted["levels"]

    def strays(column: Column) -> Strays | None:
        if not column.state_counts[cells.OBSERVED]:
            return None
        added = [applied.added_levels[column.name]] if column.name in applied.added_levels else []
        return Strays(unseen=column.unseen([*levels[column.name], *added]))

    # Release 0.1.0 recorded the values of repeating identifiers too, and new ones must not be listed.
    columns = [table[name] for name in levels if name in table.by_name and not are_personal(name, levels[name])]
    return {column.name: own for column, own in zip(columns, table.map_columns(strays, columns, runtime)) if own}


def _drift(strays: Strays) -> Drift:
    return {
        "below": strays.below,
        "above": strays.above,
        "out_of_range": strays.below + strays.above,
        "unseen": sum(strays.unseen.values()),
        "unseen_values": list(strays.unseen)[:_LISTED_VALUES],
    }

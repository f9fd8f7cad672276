"""One run of any command, from the command line or from Python: check, read, work, deliver."""

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple

from bnprep.commands.destination import Destination
from bnprep.commands.options import Input, Product, Running, Selection, Writing
from bnprep.commands.registry import Command
from bnprep.commands.report_format import SCHEMA, report_text
from bnprep.commands.stars import unexplained_stars
from bnprep.commands.step import Result, Step
from bnprep.errors import listed
from bnprep.options import Declared, Kind, declared_in
from bnprep.outputs import Target, check_targets, deliver, folders, protect_inputs, text_writer
from bnprep.pipes import is_fed_by_another_program, is_piped, mark_on_stdin
from bnprep.runtime import Progress, Runtime, Stage, no_progress
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.names import as_list
from bnprep.table.table import Table
from bnprep.version import __version__
lazy from bnprep.commands.study_options import with_study


class Finished(NamedTuple):
    source: Table  # as it was read
    result: Result
    report: dict[str, Any]  # without its costly details, unless a report was wanted
    step: Step


class Run:
    """`given` holds the options that the user gave, by name. Making a run checks them, and its paths."""

    def __init__(
        self, command: Command, given: Mapping[str, Any], in_shell: bool, progress: Progress = no_progress
    ) -> None:
        self.command, self.in_shell = command, in_shell
        if given.get("study"):
            given = with_study(command, given, in_shell)
        self.input = _group(Input, given)
        if command.options.STARTS_A_PIPE and not self._follows_a_stage:
            given = {"earlier_columns": (), **given}
        self.options = _group(command.options, {**given, "as_given": given})
        given = self.options.implied() | {name: value for name, value in given.items() if value is not None}
        self.reading = _group(ReadOptions, given)
        if isinstance(self.options, Selection):
            self.reading.categorical = [*as_list(self.options.categorical), *self.options.stated.textual_columns]
        self.writing, self.running = _group(Writing, given), _group(Running, given)
        self.runtime = Runtime(self.running.jobs, self.running.seed, progress)
        # Python hands the table and the report back, rather than write them.
        has_destination = in_shell and self.options.product is not Product.FOLDER
        self.destination = Destination(self.writing, self.options.product) if has_destination else None
        self.wants_report = self.writing.report is not None or not in_shell
        self._check_paths()

    def execute(self, in_memory: Callable[[ReadOptions], Table] | None = None) -> Finished:
        """Read the input, or take it from `in_memory`; run the step; write every output or none."""
        step = self.command.step(self.runtime)
        with self.runtime.cleanup:
            if not self.command.reads_table:
                table = Table([], [0])
            else:
                table = in_memory(self.reading) if in_memory else self._read(step)
            with nullcontext() if step.SHOWS_PROGRESS else self.runtime.progress("Working", None):
                result = step.run(table, self.options)
            report = self._envelope(table, result) | dict(result.findings)
            if self.wants_report:
                report = _merged(report, result.details())
            self._deliver(result, report)
        return Finished(table, result, report, step)

    def warnings_to_print(self) -> list[str]:
        """The report has them all, but a pipe says each once: the ends of the pipe speak for the stages it lacks."""
        is_last = not (self.destination and self.destination.target.descriptor == 1 and is_piped(1))
        is_first = not self._follows_a_stage or is_fed_by_another_program()
        return self.runtime.warnings_of(self.command.step.STAGE, is_first, is_last)

    @property
    def _folders(self) -> list[str]:
        return [self.destination.path] if self.destination and self.destination.is_folder else self.options.folders

    @property
    def _follows_a_stage(self) -> bool:
        return self.in_shell and self.input.source == "-" and is_piped(0)

    def _check_paths(self) -> None:
        report = [] if self.writing.report is None else [self.writing.report]
        side_outputs = [Target(path) for path in (*report, *self.options.paths(Kind.FILE_WRITTEN))]
        side_inputs = self.options.paths(Kind.FILE_READ)
        all_inputs = [*side_inputs, self.input.source]
        main = [self.destination.target] if self.destination else []
        with folders(self._folders, keep=False):
            check_targets([*main, *side_outputs])
        for target in side_outputs:
            protect_inputs(target, all_inputs)
        for target in main:
            protect_inputs(target, side_inputs if self.options.product is Product.CHANGED_INPUT else all_inputs)
            target.holds_only_copy = target.is_among([self.input.source])

    def _read(self, step: Step) -> Table:
        source, most_cells = self.input.source, self.options.reads_most_cells or self.wants_report
        # In Python, the table is still in use after the run, when a pipe could not be read again.
        replaced = partial(step.replaced, options=self.options) if self.in_shell else None
        # While a pipe is being read or written, the screen belongs to the command at its other end.
        with self.runtime.progress("Reading", None) if os.path.isfile(source) else nullcontext():
            table = read_table(source, self.reading, self.runtime, most_cells, replaced=replaced)
        from_bnprep = source == "-" and mark_on_stdin() is not None
        if not from_bnprep and (starred := unexplained_stars(table)):
            self.runtime.warn(
                f"* in {listed(starred)} is read as not applicable, but no other column tells when. "
                "If it means missing, as in Tetrad, say --na '*'.",
                Stage.MARKING,
            )
        return table

    def _deliver(self, result: Result, report: dict[str, Any]) -> None:
        outputs = [
            (Target(path), text_writer(content) if isinstance(content, str) else content)
            for path, content in result.documents.items()
        ]
        if self.writing.report is not None:
            outputs.append((Target(self.writing.report), text_writer(report_text(report))))
        if self.destination is None:
            with folders(self._folders):
                deliver(outputs)
            return
        bar = nullcontext() if self.destination.target.is_stream else self.runtime.progress("Writing", None)
        with folders(self._folders), bar:
            deliver(self.destination.outputs(result, self.runtime) + outputs)

    def _envelope(self, table: Table, result: Result) -> dict[str, Any]:
        """The keys that every report has."""
        offered = self.command.offered(self.in_shell)
        options = {
            option.name: _plain(group.reported(option))
            for group in (self.options, self.reading, self.writing)
            for option in declared_in(type(group))
            if option.reported and option in offered
        }
        return {
            "schema": SCHEMA,
            "command": self.command.name,
            "version": __version__,
            "options": options | {"seed": self.runtime.seed},
            "input": table.origin | _shape(table) | _descriptions(table) if self.command.reads_table else {},
            "output": {} if result.table is None else _shape(result.table),
            "warnings": self.runtime.warnings,
        }


def _group[Group: Declared](kind: type[Group], given: Mapping[str, Any]) -> Group:
    return kind(**{item.name: given[item.name] for item in fields(kind) if given.get(item.name) is not None})


def _descriptions(table: Table) -> dict[str, Any]:
    descriptions = {column.name: column.description for column in table.columns if column.description}
    return {"descriptions": descriptions} if descriptions else {}


def _shape(table: Table) -> dict[str, Any]:
    return {"rows": table.rows, "columns": list(table.by_name)}


def _merged(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    both = {key: _merged(first[key], value) for key, value in second.items() if isinstance(first.get(key), dict)}
    return {**first, **second, **both}


def _plain(value: Any) -> Any:
    """An option's value as JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else "a table"

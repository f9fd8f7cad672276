"""One run of a command: check the outputs, read, run the step, deliver, and tell the user."""

import os
import sys
from contextlib import nullcontext
from dataclasses import fields
from functools import partial
from typing import Any, BinaryIO

import click
import pyarrow as pa

from bnprep.errors import require
from bnprep.outputs import Target, Writer, check_targets, deliver, folder, protect_inputs, text_writer
from bnprep.reports import report_text
from bnprep.runtime import Progress, Runtime, no_progress
from bnprep.steps import base
from bnprep.steps.base import Result
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.io.write import choose_format, write_table
from bnprep.table.table import Table

_LEARNERS = ("bootstrap", "priors")


def run_step(command: str, step: Any, given: dict[str, Any]) -> None:
    """`step` is a module with `Options` and `run`."""
    session = Session(command, given)
    options = session.options(step.Options)
    if hasattr(options, "inherited"):
        session.given = {key: value for key, value in options.inherited().items() if value is not None} | session.given
    reading = session.options(ReadOptions)
    eager = command != "filter-values" or "report" in session.given
    source, runtime = session.given["source"], session.runtime
    # While a pipe is being read or written, the screen belongs to the command at its other end.
    with runtime.progress("Reading", None) if os.path.isfile(source) else nullcontext():
        table = read_table(source, reading, runtime, eager)
    with nullcontext() if command in _LEARNERS else runtime.progress("Working", None):
        result = step.run(table, options, runtime)
    session.finish([options, reading, {"na_out": session.given.get("na_out")}], table, result)


class Session:
    def __init__(self, command: str, given: dict[str, Any]) -> None:
        self.command = command
        self.given = {key: value for key, value in given.items() if value is not None and value != ()}
        self.watched = not given["quiet"] and sys.stderr is not None and sys.stderr.isatty()
        progress: Progress = no_progress
        if self.watched:
            from bnprep.cli.terminal import Bars

            progress = Bars()
        self.runtime = Runtime(given.get("jobs"), self.given.get("seed", 0), progress)
        pa.set_cpu_count(self.runtime.jobs)
        self.output = self.given.get("output", "-")
        self.to_folder = given.get("emit") == "resamples" and (
            self.output.endswith(os.sep) or os.path.isdir(self.output)
        )
        self.format = choose_format("" if given.get("suggest") else self.output, given.get("to"))
        self._check_paths()

    def options(self, kind: Any) -> Any:
        return kind(**{item.name: self.given[item.name] for item in fields(kind) if item.name in self.given})

    def finish(self, options: list[Any], table: Table | None, result: Result) -> None:
        report = base.envelope(self.command, options, table, result, self.runtime)
        outputs = [(Target(path), text_writer(text)) for path, text in result.documents.items()]
        if "report" in self.given:
            outputs.append((Target(self.given["report"]), text_writer(report_text(base.full_report(report, result)))))
        writing = nullcontext() if Target(self.output).is_stream else self.runtime.progress("Writing", None)
        with folder(self.output) if self.to_folder else nullcontext(), writing:
            deliver(self._main_outputs(result) + outputs)
        if self.given["quiet"]:
            return
        for warning in self.runtime.warnings:
            click.echo(f"bnprep {self.command}: warning: {warning}", err=True)
        if self.watched:
            from bnprep.cli.terminal import print_summary

            print_summary(report)

    def _main_outputs(self, result: Result) -> list[tuple[Target, Writer]]:
        def write(make_table: Any, stream: BinaryIO) -> None:
            write_table(make_table(), stream, self.format, self.given.get("na_out"), self.runtime)

        if result.text is not None:
            return [(Target(self.output), text_writer(result.text))]
        if self.to_folder and result.parts:
            paths = [os.path.join(self.output, f"{name}.{self.format.name}") for name in result.parts]
            return [(Target(path), partial(write, part)) for path, part in zip(paths, result.parts.values())]
        return [(Target(self.output), partial(write, lambda: result.table))]

    def _check_paths(self) -> None:
        others = [Target(self.given[key]) for key in ("report", "network", "mixture") if key in self.given]
        main = Target(os.path.join(self.output, "replicate") if self.to_folder else self.output)
        with folder(self.output, keep=False) if self.to_folder else nullcontext():
            check_targets([main, *others])
        # A table may replace its own input, but nothing else should.
        helpers = [*self.given.get("replay", ()), *self.given.get("mixtures", ())]
        helpers += [path for kind, path in self.given.get("rules", ()) if kind == "rules"]
        helpers += [self.given[key] for key in ("blacklist", "whitelist") if key in self.given]
        for target in [*others, main]:
            replaces_table = target is main and self.command not in _LEARNERS and not self.given.get("suggest")
            protect_inputs(target, helpers if replaces_table else [*helpers, self.given.get("source", "-")])
        binary_on_screen = main.descriptor == 1 and self.format.name in ("parquet", "arrow") and os.isatty(1)
        require(not binary_on_screen, f"{self.format.name} is not for a terminal; use -o, or pipe it on.")

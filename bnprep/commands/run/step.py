"""Each stage is a real run of its command into a scratch folder, so that the bytes are those of the pipe."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from bnprep.commands.filter_values.report import SuggestedRule
from bnprep.commands.filter_values.step import FilterValues
from bnprep.commands.registry import COMMANDS
from bnprep.commands.reports import load_report
from bnprep.commands.run import files
from bnprep.commands.run.options import Options
from bnprep.commands.run.report import Findings
from bnprep.commands.runner import Finished, Run
from bnprep.commands.sections import sections_of
from bnprep.commands.step import Result, Step
from bnprep.errors import BnprepError, DataError, counted, shown
from bnprep.options import Kind, declared_in
from bnprep.outputs import Writer
from bnprep.study.model import Study
from bnprep.study.suggest.entries import Suggestion
from bnprep.study.suggest.text import rules_text
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.spool import no_room
from bnprep.table.table import Table
lazy from bnprep.views.page.document import page_text

# Each stage's input and outputs. The first gets the table that was read.
_PLUMBING: dict[str, dict[str, str]] = {
    "filter-values": {"output": "marked.csv"},
    "dedup": {"source": "marked.csv", "output": "kept.csv"},
    "discretize": {"source": "kept.csv", "output": files.CLEAN},
    "bootstrap": {"source": files.CLEAN, "output": files.ARCS, "mixture": files.MIXTURE, "network": files.NETWORK},
    "priors": {"source": files.CLEAN, "output": files.PRIORS},
}
_OTHER_PRODUCTS = ("to", "suggest", "emit")  # a study's options that would put something else in those files


class WholePipe(Step[Options]):
    SHOWS_PROGRESS = True

    def run(self, table: Table, options: Options) -> Result:
        try:
            self.scratch = self.runtime.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bnprep-"))
            os.mkdir(os.path.join(self.scratch, files.REPORTS))
        except OSError as error:
            raise no_room(error) from error
        self.options, self.reading_warnings = options, list(self.runtime.warnings)
        self.earlier_columns = dict.fromkeys(table.by_name)  # the later runs share it, and see what each stage adds
        # Making a run checks its options, so a mistake in the last section is found before any work is done.
        runs = {stage: self._prepare(stage) for stage in files.STAGES}
        finished = {stage: self._execute(run, table) for stage, run in runs.items()}
        suggestions = self._suggest(finished["filter-values"].step)
        findings: Findings = {
            "steps": {stage: COMMANDS[stage].view.headline(done.report) for stage, done in finished.items()},
            "suggestions": suggestions,
            "files": [name.replace(os.sep, "/") for name in files.FILES],
        }
        documents: dict[str, str | Writer] = {name: partial(self._copy, name) for name in files.STAGE_FILES}
        documents[files.SUGGESTED] = rules_text(Suggestion(**suggestion) for suggestion in suggestions)
        clean = finished["discretize"]
        own_report = {**finished["filter-values"].report, **findings, "command": "run", "options": {}}
        own_report |= {"output": clean.report["output"], "warnings": self.runtime.warnings}
        documents[files.PAGE] = _page(own_report, finished)
        return Result(
            clean.result.table,
            findings,
            documents={os.path.join(options.output, name): content for name, content in documents.items()},
        )

    def _prepare(self, stage: str) -> Run:
        command, is_first = COMMANDS[stage], stage == files.STAGES[0]
        withheld = {"source", "output", "report", "stated", "from_study", "earlier_columns"}
        if not is_first:
            withheld |= {option.name for option in declared_in(ReadOptions)}
        if stage not in files.TRANSFORMS:
            withheld.add("numeric")  # those columns are bins by now
        given = {name: value for name, value in self.options.as_given.items() if name not in withheld}
        paths = _PLUMBING[stage] | {"report": files.report_of(stage)}
        given |= {option: os.path.join(self.scratch, name) for option, name in paths.items()}
        given |= {"study": _without_outputs(self.options.stated)}
        given["earlier_columns"] = () if is_first else self.earlier_columns
        with _named(stage):
            return Run(command, given, in_shell=True, progress=self.runtime.progress)

    def _suggest(self, marking: Step) -> list[SuggestedRule]:
        assert isinstance(marking, FilterValues)
        suggestions = marking.suggestions()["suggestions"]
        if likely := [suggestion["rule"] for suggestion in suggestions if suggestion["confident"]]:
            self.runtime.warnings.insert(
                0,
                f"the study seems to lack {counted(len(likely), 'rule')} for codes or skipped questions, such as "
                f"{shown(likely[0])}. None was applied: check {files.SUGGESTED}, add what is right, and run again.",
            )
        return suggestions

    def _execute(self, run: Run, raw: Table) -> Finished:
        stage = run.command.name
        is_first = stage == files.STAGES[0]
        if is_first:
            run.runtime.warnings += self.reading_warnings
        read: Callable[[ReadOptions], Table] = (lambda reading: raw) if is_first else partial(_read, run)
        with _named(stage):
            finished = run.execute(read)
        if is_first and raw.rows and not finished.report["output"]["rows"]:
            where = finished.report.get("where", {})
            cause = f"where = {shown(where['condition'])}" if where.get("removed") == raw.rows else "on-missing"
            raise DataError(f"in {stage}: {cause} keeps none of the {counted(raw.rows, 'row')}; check it.")
        if stage in files.TRANSFORMS:
            self.earlier_columns |= dict.fromkeys(finished.report["output"]["columns"])
        for message in run.runtime.warnings_of(run.command.step.STAGE, is_first, is_last=False):
            self.runtime.warn(message)
        return finished

    def _copy(self, name: str, stream: BinaryIO) -> None:
        with open(os.path.join(self.scratch, name), "rb") as file:
            shutil.copyfileobj(file, stream)


STEP = WholePipe


def _page(own_report: dict[str, Any], finished: dict[str, Finished]) -> str:

    # The page's first section has the warnings, each once.
    stages = [(load_report(done.report | {"warnings": []}), f"{stage}.json") for stage, done in finished.items()]
    return page_text(sections_of([(load_report(own_report), ""), *stages]))


def _read(run: Run, reading: ReadOptions) -> Table:
    table = read_table(run.input.source, reading, run.runtime, from_bnprep=True)
    if table.origin["source"] != files.CLEAN:
        table.origin["source"] = "stdin"  # as in the pipe
    return table


def _without_outputs(study: Study) -> Study:
    """The folder's files are fixed, and nothing is written outside it."""
    options = [option for stage in files.STAGES for option in COMMANDS[stage].offered(in_shell=True)]
    unwanted = {*_OTHER_PRODUCTS, *(option.name for option in options if option.kind is Kind.FILE_WRITTEN)}
    sections = {
        title: {name: value for name, value in section.items() if name not in unwanted}
        for title, section in study.sections.items()
    }
    return study._replace(sections=sections)


@contextmanager
def _named(stage: str) -> Iterator[None]:
    """Say which stage failed, since its flags are that section's keys in the study file."""
    try:
        yield
    except BnprepError as error:
        raise type(error)(f"in {stage}: {error}") from error

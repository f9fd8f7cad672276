"""Finding a command's parts. Each command is a folder of four modules, imported only when they are needed."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from bnprep.commands import NAMES
from bnprep.commands.options import CommandOptions, Input, Running, Selection, Writing
from bnprep.options import Declared, Option, declared_in
from bnprep.table.io.options import ReadOptions
lazy from bnprep.commands.step import Step
lazy from bnprep.views.blocks import Block, Replayed


class ReportModule(Protocol):
    """A command's `report.py`."""

    KINDS: tuple[type, ...]  # the types that its reports can have, from which the JSON Schema is made

    def check(self, document: dict[str, Any]) -> Any:
        """The document as one of `KINDS`; `documents.Damage` if it is none, or if it contradicts itself."""

    def check_replay(self, summary: dict[str, Any]) -> Any:
        """Only in a transform: the same, for its entry in a report of `apply`."""


class ViewModule(Protocol):
    """A command's `view.py`. Each function takes the report."""

    def headline(self, report: Any) -> str:
        """One sentence, which must not need the report's costly details."""

    def attention(self, report: Any) -> Iterable[str]: ...

    def blocks(self, report: Any) -> Iterable[Block]: ...

    def replayed(self, summary: Any) -> Replayed:
        """Only in a transform: what to say about its entry in a report of `apply`."""


class Command(NamedTuple):
    name: str

    @property
    def python_name(self) -> str:
        return self.name.replace("-", "_")

    @property
    def options(self) -> type[CommandOptions]:
        return self._module("options").Options

    @property
    def step(self) -> type[Step]:
        return self._module("step").STEP

    @property
    def report(self) -> ReportModule:
        return self._module("report")

    @property
    def view(self) -> ViewModule:
        return self._module("view")

    @property
    def reads_table(self) -> bool:
        return issubclass(self.options, Selection)

    @property
    def groups(self) -> list[type[Declared]]:
        """Its own options and the shared ones, in the order that a report lists them."""
        return [self.options, *([Input, ReadOptions] if self.reads_table else []), Writing, Running]

    def offered(self, in_shell: bool) -> list[Option]:
        """The options that it takes on the command line, or in Python."""
        own = declared_in(self.options)
        replaced = {*self.options.NOT_OFFERED, *(option.name for option in own)}
        shared = [option for group in self.groups[1:] for option in declared_in(group) if option.name not in replaced]
        return [
            option
            for option in (*own, *shared)
            if (in_shell or not option.shell_only) and (self.reads_table or not option.needs_table)
        ]

    def _module(self, part: str) -> Any:
        return import_module(f"bnprep.commands.{self.python_name}.{part}")


COMMANDS = {name: Command(name) for name in NAMES}

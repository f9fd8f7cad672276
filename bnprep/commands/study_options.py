"""The options that a study file gives a command. They are defaults: a flag overrides them."""

import os
from collections.abc import Mapping
from typing import Any

from bnprep.commands.learning.options import LearningOptions
from bnprep.commands.options import Running, WeightOptions
from bnprep.commands.registry import COMMANDS, Command
from bnprep.errors import UsageError, require, shown
from bnprep.options import Kind, Option, declared_in
from bnprep.study.file import read_study
from bnprep.study.model import Study
from bnprep.table import names
from bnprep.table.io.options import ReadOptions

_LEARNING = "learning"
_FIRST_STAGE = "filter-values"


def with_study(command: Command, given: Mapping[str, Any], in_shell: bool) -> dict[str, Any]:
    """The given options, with the study's where none was given, and the study itself as `stated`."""
    source = os.fspath(given["study"]) if isinstance(given["study"], os.PathLike) else given["study"]
    study = source if isinstance(source, Study) else _checked(read_study(source))
    options: dict[str, Any] = {}
    if command.options.READS_RAW_DATA:
        options |= _part_of(study, _FIRST_STAGE, ReadOptions)
    if issubclass(command.options, LearningOptions):
        declined = command.options.NOT_FROM_LEARNING
        options |= {name: value for name, value in study.sections.get(_LEARNING, {}).items() if name not in declined}
    elif issubclass(command.options, WeightOptions):
        # Otherwise the weights that the learners are to use would be binned.
        options |= _part_of(study, _LEARNING, WeightOptions)
    options |= study.sections.get(command.name, {})
    offered = {option.name for option in command.offered(in_shell)}
    defaults = {name: value for name, value in options.items() if name in offered and given.get(name) is None}
    return {**given, **defaults, "stated": study, "from_study": set(defaults)}


def _part_of(study: Study, title: str, group: type) -> dict[str, Any]:
    """Those of a section's options that belong to one group."""
    wanted = {option.name for option in declared_in(group)}
    return {name: value for name, value in study.sections.get(title, {}).items() if name in wanted}


def _checked(study: Study) -> Study:
    """The study with every section's options by their Python names, whichever command is running."""
    readers = [name for name, command in COMMANDS.items() if name in study.sections and command.reads_table]
    sections = {}
    for title, section in study.sections.items():
        if title not in (_LEARNING, *readers):
            titles = ["columns", "rule", _LEARNING, *(name for name, one in COMMANDS.items() if one.reads_table)]
            raise UsageError(
                f"{study.label}: there is no section {shown(title)}. {names.suggestion(title, titles, 'section')}"
            )
        offered = (
            [*declared_in(LearningOptions), *declared_in(Running)]
            if title == _LEARNING
            else COMMANDS[title].offered(in_shell=True)
        )
        by_key = {option.flag[2:]: option for option in offered if not option.positional and option.name != "study"}
        where, values = f"{study.label}, [{title}]", {}
        for key, value in section.items():
            option = by_key[names.find(str(key).replace("_", "-"), by_key, where, "option")]
            try:
                values[option.name] = option.accept(_as_typed(option, value, study.folder))
            except UsageError as error:
                raise UsageError(f"{where}: {error}") from None
        sections[title] = values
    return study._replace(sections=sections)


def _as_typed(option: Option, value: Any, folder: str) -> Any:
    """A TOML value in a form that the option would also get from the command line or from Python."""
    misfit = f"{option.flag} cannot be {shown(value)}"
    if option.kind is Kind.SWITCH:
        require(isinstance(value, bool), f"{misfit}; write true or false.")
        return value
    if isinstance(value, bool):
        require(option.metavar == "COLUMNS", f"{misfit}.")
        return "*" if value else None
    if option.kind in (Kind.FILE_READ, Kind.FILE_WRITTEN):
        paths = value if option.repeatable and isinstance(value, list) else [value]
        require(all(isinstance(path, str) and "\0" not in path for path in paths), f"{misfit}; write a path in quotes.")
        paths = [path if path == "-" else os.path.join(folder, path) for path in paths]
        return paths if option.repeatable else paths[0]
    if option.kind is not Kind.TEXT or (option.repeatable and isinstance(value, list | tuple | Mapping)):
        return value
    return ",".join(names.as_list(value))

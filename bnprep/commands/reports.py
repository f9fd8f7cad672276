"""Reading a stored report back, and the JSON Schema that it follows."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

lazy import msgspec

from bnprep.commands.registry import COMMANDS, Command
from bnprep.commands.report_format import SCHEMA
from bnprep.documents import checked, expect
from bnprep.errors import DataError, shown
from bnprep.inputs import read_json
from bnprep.options import Kind, Path


class Loaded(NamedTuple):
    command: Command
    report: Any  # of one of the types in that command's `report.py`
    label: str  # what messages call it


def load_report(source: Path | Mapping[str, Any], label: str = "a report") -> Loaded:
    """A report from a path or from memory, checked so that nothing later needs to doubt it."""
    if isinstance(source, Mapping):
        document = dict(source)
    else:
        document, label = read_json(os.fspath(source), "a bnprep report"), shown(os.fspath(source), 200)
    if not isinstance(document, dict) or type(document.get("schema")) is not int or "command" not in document:
        raise DataError(f"{label} is not a bnprep report; pass a file that --report wrote.")
    if document["schema"] > SCHEMA:
        raise DataError(f"{label} has schema {document['schema']}, from a newer bnprep; upgrade to read it.")
    command = COMMANDS.get(str(document["command"]))
    if command is None:
        raise DataError(f"{label} is a report of {shown(document['command'])}, which this bnprep does not have.")
    report = checked(label, command.report.check, document)
    report["options"] = checked(label, _check_options, command, report["options"])
    return Loaded(command, report, label)


def json_schema() -> dict[str, Any]:

    kinds = [(name, kind) for name, command in COMMANDS.items() for kind in command.report.KINDS]
    references, definitions = msgspec.json.schema_components([kind for _, kind in kinds])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A bnprep report",
        "type": "object",
        "properties": {"command": {"enum": list(COMMANDS)}},
        "anyOf": [
            {"properties": {"command": {"const": name}}} | reference for (name, _), reference in zip(kinds, references)
        ],
        "$defs": definitions,
    }


def _check_options(command: Command, stored: dict[str, Any]) -> dict[str, Any]:
    """An option that the report lacks, being older or from Python, had its default."""
    options = dict(stored)
    for option in command.offered(in_shell=True):
        value = options.setdefault(option.name, option.default)
        if option.kind in (Kind.NUMBER, Kind.WHOLE, Kind.CHOICE):
            options[option.name] = option.accept(value)
        elif option.kind is Kind.TEXT and option.section in ("Reading", "Writing") and not option.repeatable:
            expect(isinstance(value, str | None), f"its {option.flag} is not text")
    return options

"""Write what follows from the commands' declarations: commands.md, the reports' schema, and the Python stub."""

import json
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click

import bnprep
from bnprep.cli.group import cli
from bnprep.commands.registry import COMMANDS
from bnprep.commands.reports import json_schema
from bnprep.options import Kind

ROOT = Path(__file__).parent.parent
STUB_START = """# Made from the commands' options by `make docs`, for editors and type checkers.
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal

from bnprep.api.frames import Frame
from bnprep.api.functions import Outcome as Outcome
from bnprep.errors import BnprepError as BnprepError
from bnprep.errors import BnprepWarning as BnprepWarning
from bnprep.errors import DataError as DataError
from bnprep.errors import UsageError as UsageError

__version__: str
type TableSource = str | PathLike[str] | Frame
"""
INTRODUCTION = """# Commands

This page is made from `--help` by `make docs`.

`INPUT` is a path; `-` or nothing is stdin. Data goes to stdout and everything else to stderr. Warnings always
appear unless `-q`; progress bars and summaries only on a terminal, without colour if `NO_COLOR` is set. Exit 0
is success, 1 is bad data or I/O, and 2 is bad usage, which includes an unknown column or a bad rule. The same
input, options and seed give the same bytes, whatever `--jobs` or `--scheduler` is.
"""
SHARED = {
    "Every command that reads a table": ("dedup", ["Columns", "Reading", "Writing", "Running"]),
    "bootstrap and priors": ("bootstrap", ["Design", "Learning", "Constraints"]),
}


def paragraphs(name):
    parent = click.Context(cli, info_name="bnprep")
    command = cli.get_command(parent, name)
    return command.get_help(click.Context(command, parent, name, terminal_width=100)).split("\n\n")


def page():
    shared = {
        title: [text for text in paragraphs(name) if text.split(":")[0] in sections]
        for title, (name, sections) in SHARED.items()
    }
    said = [text for texts in shared.values() for text in texts]
    own = {name: [text for text in paragraphs(name) if text not in said] for name in cli.list_commands(None)}
    blocks = (f"\n## {title}\n\n```text\n" + "\n\n".join(texts) + "\n```\n" for title, texts in (own | shared).items())
    return INTRODUCTION + "".join(blocks)


def parameter(command, option):
    if option.kind is Kind.CHOICE:
        annotation = f"Literal{list(option.choices)}" + " | None" * (option.default is None)
    elif option.kind is Kind.FILE_WRITTEN:
        annotation = "str | PathLike[str] | None"
    else:
        declared = next(item.type for group in command.groups for item in fields(group) if item.name == option.name)
        annotation = re.sub(r"\b(\w+\.)+", "", declared.__name__ if type(declared) is type else str(declared))
    return f"{option.python_name or option.name}: {annotation}" + ("" if option.required else f" = {option.default!r}")


def stub():
    functions = []
    for command in COMMANDS.values():
        options = command.offered(in_shell=False)
        parameters = [
            *["data: Frame | str | PathLike[str]"] * command.reads_table,
            *(parameter(command, option) for option in options if option.required),
            "*",
            *(parameter(command, option) for option in options if not option.required),
        ]
        summary = getattr(bnprep, command.python_name).__doc__.replace("\n", "\n    ")
        functions.append(f'def {command.python_name}({", ".join(parameters)}) -> Outcome:\n    """{summary}\n    """\n')
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "bnprep/__init__.pyi"]
    return subprocess.check_output(formatter, input="\n".join([STUB_START, *functions]), text=True, cwd=ROOT)


def generated():
    return {
        "docs/commands.md": page(),
        "docs/report.schema.json": json.dumps(json_schema(), indent=1) + "\n",
        "bnprep/__init__.pyi": stub(),
    }


if __name__ == "__main__":
    for path, content in generated().items():
        (ROOT / path).write_text(content)

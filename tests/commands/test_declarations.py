"""What follows from declaring an option or a report's type once."""

import copy
import inspect
import json
import random
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, SAMPLES, run

import bnprep
from bnprep.commands.dedup import view as dedup_view
from bnprep.commands.registry import COMMANDS
from bnprep.commands.reports import load_report
from bnprep.commands.sections import read_sections, sections_of
from bnprep.options import Kind
from bnprep.views import terminal

STORED = ROOT / "tests/released/0.1.0"
REPORTS = sorted(path.name for path in STORED.glob("*.json") if path.name != "mixture.json")
JUNK = [None, "", "x", -1, 0, 2, 0.5, 1e308, 10**400, float("nan"), True, [], [None], ["x"], {}, {"x": 1}]


def test_help_imports_no_numeric_library():
    script = """
import sys
from bnprep.cli.group import cli
for name in ["", *cli.list_commands(None)]:
    cli.main([*name.split(), "--help"], standalone_mode=False)
sys.exit(str({"numpy", "pyarrow", "pandas", "numba", "scipy", "rich", "msgspec"} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "set()\n"


def test_python_functions_show_their_keywords_and_defaults():
    parameters = inspect.signature(bnprep.priors).parameters
    assert parameters["replicates"].default == 100 and "use" in parameters and "output" not in parameters
    assert list(inspect.signature(bnprep.apply).parameters)[:2] == ["data", "reports"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"threshold": "high"}, "--threshold takes a number"),
        ({"threshold": float("nan")}, "--threshold takes a number"),
        ({"threshold": 1.5}, "--threshold must be at least 0 and at most 1"),
        ({"min_overlap": 2.5}, "--min-overlap takes a whole number"),
        ({"jobs": 0}, "--jobs must be at least 1"),
    ],
)
def test_values_are_checked_by_their_declarations(keywords, message):
    with pytest.raises(bnprep.UsageError, match=message):
        bnprep.dedup(pd.DataFrame({"a": [1, 2]}), **keywords)


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        (command.name, option.flag)
        for command in COMMANDS.values()
        for option in command.offered(in_shell=True)
        if option.kind is Kind.FILE_READ and not option.positional
    ],
)
def test_no_file_that_is_read_can_be_overwritten(command, flag):
    content = (STORED / "dedup.json").read_text() if flag == "--replay" else ""
    Path("mine").write_text(content)
    arguments = [flag, "mine", "--report", "mine", "-o", "out"] + ["-r", STORED / "dedup.json"] * (command == "apply")
    arguments += ["--target", "age"] * (command == "query")
    assert "is an input" in run(command, SAMPLES / "bodies.csv", *arguments, code=2).err
    assert Path("mine").read_text() == content


def test_a_bug_in_a_view_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr(dedup_view, "headline", lambda report: report["no such key"])
    with pytest.raises(KeyError):
        read_sections([str(STORED / "dedup.json")])


def damaged(document, generator):
    """A copy with one value, at any depth, replaced or removed."""
    holder = whole = copy.deepcopy(document)
    while True:
        key = generator.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and generator.random() < 0.85):
            break
        holder = holder[key]
    if generator.random() < 0.2:
        del holder[key]
    else:
        holder[key] = generator.choice(JUNK)
    return whole


@pytest.mark.parametrize("name", REPORTS)
def test_a_damaged_report_is_refused_or_usable(name):
    document, generator, refused = json.loads((STORED / name).read_text()), random.Random(name), 0
    guests = pd.read_csv(STORED / "new_guests.csv")
    for _ in range(60):
        changed = damaged(document, generator)
        try:
            terminal.draw(sections_of([(load_report(changed), name)]))
            bnprep.apply(guests, changed)
        except bnprep.BnprepError as error:
            refused += "damaged" in str(error)
    assert refused > 10


def test_a_damaged_mixture_is_refused_or_usable():
    document, generator, refused = json.loads((STORED / "mixture.json").read_text()), random.Random(0), 0
    for _ in range(300):
        Path("mixture.json").write_text(json.dumps(damaged(document, generator)))
        try:
            bnprep.query("mixture.json", "returns", given={"age": 42})
        except bnprep.BnprepError as error:
            refused += "damaged" in str(error)
    assert refused > 100

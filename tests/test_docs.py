"""The manual is true: its examples run, its output is real, and reports follow its schema."""

import ast
import json
import re
import runpy
import shlex
import shutil
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import jsonschema
import pytest
from support import ROOT, SAMPLES, report, shell

from bnprep.cli.group import cli
from bnprep.commands.reports import load_report

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|console|python|make)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def succeed(script):
    done = shell(script)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_reports():
    paths = [path for path in Path().glob("*.json") if path.name != "bag.json"]
    for path in paths:
        jsonschema.validate(report(path), SCHEMA)
        # Loading keeps only the keys that the types know, so nothing may be written that they lack.
        assert load_report(path).report | {"options": None} == report(path) | {"options": None}
    return {report(path)["command"] for path in paths}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page):
    shutil.copytree(SAMPLES, "sample_data")
    for language, text in EXAMPLE.findall(page.read_text()):
        if language == "console":
            lines = text.splitlines(True)
            script = "".join(line[2:] for line in lines if line.startswith(("$ ", "> ")))
            assert succeed(script) == "".join(line for line in lines if not line.startswith(("$ ", "> ")))
        else:
            Path("example").write_text(text)
            runner = {"sh": ".", "python": shlex.quote(sys.executable), "make": "make -f"}[language]
            succeed(f"{runner} ./example")
    check_reports()


def test_the_examples_in_help_run_and_every_report_follows_the_schema():
    for path in SAMPLES.glob("*.csv"):
        shutil.copy(path, path.name)
    succeed(
        """bnprep filter-values guests.csv --missing 'age,income: -1,999' --report 1.json |
          bnprep dedup --report 2.json |
          bnprep discretize --report 3.json -o clean.csv
        bnprep priors clean.csv --report 4.json --replicates 9
        bnprep bootstrap clean.csv --report 5.json --replicates 9 --network n.bif | bnprep priors --report 6.json
        bnprep filter-values guests.csv --suggest --report 7.json
        bnprep bootstrap clean.csv --emit resamples --replicates 1 --report 8.json
        cp guests.csv new_guests.csv"""
    )
    for name in cli.list_commands(None):
        examples = (
            re.findall(r"^ +(bnprep .*)$", cli.get_command(None, name).help, re.MULTILINE)
            if name != "completion"
            else []
        )
        reporting = f" --report {name}.json" if name in ("apply", "evaluate", "query", "run") else ""
        succeed("\n".join(example + reporting for example in examples))
    assert check_reports() == set(SCHEMA["properties"]["command"]["enum"])
    assert "complete -o" in succeed("bnprep completion bash")
    assert (
        succeed("_BNPREP_COMPLETE=bash_complete COMP_WORDS='bnprep dedup --thr' COMP_CWORD=2 bnprep")
        == "plain,--threshold\n"
    )


def test_generated_files_are_current():
    for path, content in runpy.run_path(ROOT / "docs/generate.py")["generated"]().items():
        assert (ROOT / path).read_text() == content, "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_sample_data_comes_from_its_script():
    succeed(shlex.join([sys.executable, str(SAMPLES / "make.py"), "."]))
    assert all(Path(path.name).read_bytes() == path.read_bytes() for path in SAMPLES.glob("*.csv"))


def test_imports_run_one_way():
    layers = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/code.md").read_text(), re.MULTILINE)
    files = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "bnprep").rglob("*.py")}
    imports = {}
    for module, path in files.items():
        statements = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        named = {
            name for node in statements for alias in node.names for name in (node.module, f"{node.module}.{alias.name}")
        }
        imports[module] = named & set(files)
    assert list(TopologicalSorter(imports).static_order())

    def depth(module):
        return [*layers, module.split(".")[1]].index(module.split(".")[1])

    upward = [(a, b) for a, found in imports.items() for b in found if depth(b) < depth(a) and "__" not in a]
    assert len(layers) == 10 and not upward

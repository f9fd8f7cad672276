"""Write commands.md from the commands' own help."""

from pathlib import Path

import click

from bnprep.cli.group import cli

INTRODUCTION = """# Commands

This page is made from `--help` by `make docs`.

`INPUT` is a path; `-` or nothing is stdin. Data goes to stdout and everything else to stderr. Warnings always
appear unless `-q`; progress bars and summaries only on a terminal, without colour if `NO_COLOR` is set. Exit 0
is success, 1 is bad data or I/O, and 2 is bad usage, which includes an unknown column or a bad rule. The same
input, options and seed give the same bytes, whatever `--jobs` or `--scheduler` is.
"""
SHARED = {
    "Every command that reads a table": ("dedup", ["Columns", "Reading", "Writing", "Running"]),
    "bootstrap and priors": ("bootstrap", ["Learning", "Constraints"]),
}


def paragraphs(name):
    context = click.Context(cli.commands[name], click.Context(cli, info_name="bnprep"), name, terminal_width=100)
    return cli.commands[name].get_help(context).split("\n\n")


def page():
    shared = {
        title: [text for text in paragraphs(name) if text.split(":")[0] in sections]
        for title, (name, sections) in SHARED.items()
    }
    said = [text for texts in shared.values() for text in texts]
    own = {name: [text for text in paragraphs(name) if text not in said] for name in cli.commands}
    blocks = (f"\n## {title}\n\n```text\n" + "\n\n".join(texts) + "\n```\n" for title, texts in (own | shared).items())
    return INTRODUCTION + "".join(blocks)


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(page())

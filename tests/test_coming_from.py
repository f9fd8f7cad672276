"""What the tables in docs/coming-from.md say to type is what the commands take."""

import re
import shlex

import pytest
from support import ROOT

from bnprep.cli.group import cli

TYPED = sorted(set(re.findall(r"`((?:bnprep [a-z-]+ |--)[^`]+)`", (ROOT / "docs/coming-from.md").read_text())))
COMMANDS = {name: cli.get_command(None, name) for name in cli.list_commands(None)}


@pytest.mark.parametrize("typed", TYPED)
def test_it_can_be_typed(typed):
    words = shlex.split(typed)
    if words[0] == "bnprep":
        COMMANDS[words[1]].make_context(words[1], words[2:])
    else:
        flags = {word for word in words if word.startswith("--")}
        assert any(flags <= {flag for one in command.params for flag in one.opts} for command in COMMANDS.values())

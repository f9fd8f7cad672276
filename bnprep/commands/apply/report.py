from typing import Any, TypedDict

from bnprep.commands.envelope import TableReport
from bnprep.commands.registry import COMMANDS
from bnprep.documents import Count, expect, typed


class Drift(TypedDict):
    below: Count
    above: Count
    out_of_range: Count
    unseen: Count
    unseen_values: list[str]


class Findings(TypedDict):
    steps: list[dict[str, Any]]  # each has its `command`, and the keys of that transform's summary
    columns: dict[str, Drift]
    out_of_range: Count
    unseen: Count


class ApplyReport(TableReport, Findings):
    pass


KINDS = (ApplyReport,)


def check(document: dict[str, Any]) -> ApplyReport:
    report = typed(document, ApplyReport)
    for step in report["steps"]:
        command = COMMANDS.get(str(step.get("command")))
        expect(command and hasattr(command.report, "check_replay"), "a step names no command that can be replayed")
        COMMANDS[step["command"]].report.check_replay(step)
    return report

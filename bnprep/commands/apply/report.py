from typing import Any, Literal, NotRequired, TypedDict

from bnprep.commands.envelope import TableReport
from bnprep.commands.registry import COMMANDS
from bnprep.documents import Count, Finite, Share, expect, typed

Kind = Literal["absent", "text", "missing", "filtered", "constant", "category", "distribution", "far", "mean"]


class Shift(TypedDict):
    column: str
    kind: Kind
    what: str  # what the two figures measure, such as "missing" or "above 40"
    fitted: Finite  # a share, or for the kind "mean" the mean
    new: Finite
    size: Finite  # Cohen's h, or for the kind "mean" his d
    p_value: Share  # before allowing for the number of columns
    message: str


class Drift(TypedDict):
    below: Count
    above: Count
    out_of_range: Count
    unseen: Count
    unseen_values: list[str]


class Findings(TypedDict):
    steps: list[dict[str, Any]]  # each has its `command`, and the keys of that transform's summary
    shifts: NotRequired[list[Shift]]  # worst first; release 0.1.0 did not look for them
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
    for shift in report.get("shifts", ()):
        are_shares = all(0 <= shift[side] <= 1 for side in ("fitted", "new"))
        expect(are_shares or shift["kind"] == "mean", "a shift's share is not from 0 to 1")
    return report

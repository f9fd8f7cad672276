from typing import Any, TypedDict

from bnprep.commands.envelope import TableReport
from bnprep.commands.filter_values.report import SuggestedRule
from bnprep.documents import typed


class Findings(TypedDict):
    steps: dict[str, str]  # each command's headline
    suggestions: list[SuggestedRule]  # the rules that the study lacks; none was applied
    files: list[str]  # within the folder


class RunReport(TableReport, Findings):
    pass


KINDS = (RunReport,)


def check(document: dict[str, Any]) -> RunReport:
    return typed(document, RunReport)

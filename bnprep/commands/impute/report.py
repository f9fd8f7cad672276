from typing import Any, Literal, NotRequired, TypedDict

from bnprep.commands.envelope import TransformReport
from bnprep.commands.impute.stored import StoredImputer, load_imputer
from bnprep.commands.learning.report import Design
from bnprep.documents import Count, Finite, Share, expect, typed


class Distribution(TypedDict, total=False):
    """A measurement has the first two, and a category the last."""

    mean: Finite
    sd: Finite
    shares: dict[str, Share]


class Trial(TypedDict):
    """On observed cells that were hidden: the share of wrong categories, or the root mean square error."""

    cells: Count
    error: Finite  # of the best guess
    baseline: Finite  # of the column's mode or mean


class Filling(TypedDict):
    """With several draws, the counts are those of the first."""

    filled: Count
    filtered: Count  # the missing cells that became `*`


class ColumnEntry(Filling):
    observed_values: NotRequired[Distribution]
    filled_values: NotRequired[Distribution]
    hidden: NotRequired[Trial]
    gates: NotRequired[list[str]]


class Fitted(TypedDict):
    method: Literal["draw", "best"]
    draws: Count | None  # None for one table, with no column `draw`
    left_out: dict[str, str]  # the reason for each
    unfilled: dict[str, Count]  # the missing cells of the columns that were left out
    effective_rows: Finite
    design: Design
    model: StoredImputer


class Summary(TypedDict):
    columns: dict[str, Filling]


class ImputeReport(TransformReport, Fitted):
    columns: dict[str, ColumnEntry]


KINDS = (ImputeReport,)


def check(document: dict[str, Any]) -> ImputeReport:
    report = typed(document, ImputeReport)
    members = len(load_imputer(report["model"]).members)
    expect(report["method"] == "best" or members == (report["draws"] or 1), "it lacks a network for each draw")
    expect(report["draws"] is None or (report["draws"] and report["method"] == "draw"), "its draws cannot be made")
    for entry in report["columns"].values():
        parts = [entry[key] for key in ("observed_values", "filled_values") if key in entry]
        is_whole = all(part.keys() == {"mean", "sd"} for part in parts) or all(part.get("shares") for part in parts)
        expect(is_whole and ("observed_values" in entry or not parts), "a column's distributions do not agree")
    return report


def check_replay(summary: dict[str, Any]) -> Summary:
    return typed(summary, Summary)

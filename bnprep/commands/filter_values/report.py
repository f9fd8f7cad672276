from typing import Annotated, Any, Literal, NotRequired, TypedDict, final

from msgspec import Meta

from bnprep.commands.envelope import Envelope, NoTable, Pair, Source, TransformReport
from bnprep.documents import Count, Finite, Share, expect, typed
from bnprep.study.rules.syntax import Condition, Value, names_in, parse_rule, parse_where

GapState = Literal["missing", "filtered"]


class Tally(TypedDict):
    matches: Count
    overwritten: Count  # the matched cells that held a value
    matches_by_column: dict[str, Count]


class BoundText(TypedDict):
    state: GapState
    rule: str
    columns: list[str]
    reads: dict[str, str]  # a condition's names as typed, and their columns


class FittedRule(BoundText, Tally):
    pass


class ReplayedRule(Tally):
    rule: str


class Indicator(TypedDict):
    name: str
    column: str
    state: GapState


class OnMissing(TypedDict):
    action: Literal["keep", "drop", "state"]
    columns: list[str]


class Removed(TypedDict):
    removed: Count
    undecided: Count  # those of them removed because the condition met a gap


class Where(Removed):
    condition: str
    reads: dict[str, str]


class Split(TypedDict):
    column: str
    separator: Annotated[str, Meta(min_length=1)]
    options: dict[str, str]  # each option's new column


Labels = dict[str, dict[str, str]]  # by column, the label of each value


class Fitted(TypedDict):
    rules: list[FittedRule]
    where: NotRequired[Where]
    labels: NotRequired[Labels]
    splits: NotRequired[list[Split]]
    changed: list[str]  # the columns whose gaps are now spelled the standard way
    indicators: list[Indicator]
    on_missing: OnMissing


class Summary(TypedDict):
    rules: list[ReplayedRule]
    where: NotRequired[Removed]


class MeanPosterior(TypedDict):
    mean: Finite
    variance: Finite
    interval: Pair[Finite]


class PrecisionPosterior(TypedDict):
    shape: Finite
    rate: Finite
    interval: Pair[Finite]


class Posterior(TypedDict):
    mean: MeanPosterior
    precision: PrecisionPosterior


class Predictor(TypedDict):
    column: str
    explained: Share


class ColumnCells(TypedDict):
    role: NotRequired[str]
    observed: Count
    missing: Count
    filtered: Count
    posterior: NotRequired[Posterior | None]
    predictors: NotRequired[list[Predictor]]


class Pattern(TypedDict):
    rows: Count
    missing: list[str]
    filtered: list[str]


class Gaps(TypedDict):
    columns: dict[str, ColumnCells]
    patterns: list[Pattern]


@final
class MarkingReport(TransformReport, Fitted, Gaps):
    pass


class SuggestedRule(TypedDict):
    state: GapState
    rule: str
    evidence: list[str]
    confident: bool


class SuggestedSettings(TypedDict):
    role: NotRequired[str]
    order: NotRequired[list[str]]
    split: NotRequired[str]


class SuggestedColumn(TypedDict):
    column: str
    settings: SuggestedSettings
    evidence: str
    confident: bool


class Suggestions(TypedDict):
    suggestions: list[SuggestedRule]
    column_suggestions: NotRequired[list[SuggestedColumn]]  # release 0.1.0 suggested only rules
    columns: dict[str, ColumnCells]
    rules_file: str


@final
class SuggestionsReport(Envelope, Suggestions):
    input: Source
    output: NoTable


Report = MarkingReport | SuggestionsReport
KINDS = (MarkingReport, SuggestionsReport)


def check(document: dict[str, Any]) -> Report:
    if "suggestions" in document:
        return typed(document, SuggestionsReport)
    report = typed(document, MarkingReport)
    for entry in report["rules"]:
        _check_reads(parse_rule(entry["rule"]).test, entry["reads"])
        expect(entry["columns"], "a rule has no columns")
    if "where" in report:
        _check_reads(parse_where(report["where"]["condition"]), report["where"]["reads"])
    return report


def _check_reads(test: list[Value] | Condition, reads: dict[str, str]) -> None:
    read = {name.text for name in names_in(test) if name.certain}
    expect(read <= set(reads), "a condition reads a column that is not listed")


def check_replay(summary: dict[str, Any]) -> Summary:
    replay = typed(summary, Summary)
    for entry in replay["rules"]:
        parse_rule(entry["rule"])
    return replay

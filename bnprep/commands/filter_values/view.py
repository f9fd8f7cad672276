import math
from collections.abc import Iterator, Sequence
from typing import Any

from bnprep.commands.filter_values.report import (
    ColumnCells,
    FittedRule,
    GapState,
    MarkingReport,
    Pattern,
    Posterior,
    ReplayedRule,
    Report,
    SuggestedRule,
    SuggestedSettings,
    SuggestionsReport,
    Summary,
)
from bnprep.errors import counted, shown
from bnprep.study.rules.syntax import Compare, Logic, Rule, parse_rule, spell_name
from bnprep.views.blocks import Bar, Block, Cell, Figure, Paragraph, Replayed, Table, Tone, count
from bnprep.views.text import joined, percent, told_apart

_HEAVY = 0.2
_MOST_NAMED = 6
_TONES: dict[str, Tone] = {"observed": "main", "missing": "alert", "filtered": "muted"}


def headline(report: Report) -> str:
    if "suggestions" in report:
        return _suggestions_headline(report)
    matches = sum(rule["matches"] for rule in report["rules"])
    dropped = report["input"]["rows"] - report["output"]["rows"]
    return (
        f"{counted(len(report['rules']), 'rule')} matched {counted(matches, 'cell')} "
        f"in {counted(report['input']['rows'], 'row')}"
        f"{f'; dropped {dropped:,} of the rows' if dropped else ''}."
    )


def attention(report: Report) -> Iterator[str]:
    # Filtered cells do not exist, so they do not dilute the share.
    shares = {
        name: entry["missing"] / (entry["observed"] + entry["missing"])
        for name, entry in report["columns"].items()
        if entry["missing"]
    }
    worst_first = sorted(shares.items(), key=lambda item: -item[1])
    if heavy := [f"{shown(name)} ({percent(share, 1)})" for name, share in worst_first if share > _HEAVY]:
        yield (
            f"Over {_HEAVY:.0%} of the values are missing in {joined(heavy, 4)}. "
            "Where a question did not apply, mark its cells with a --filtered rule."
        )
    if "suggestions" not in report:
        yield from _overwrites(report["rules"])
        rows = report["input"]["rows"] - (report["where"]["removed"] if "where" in report else 0)
        dropped = rows - report["output"]["rows"]
        if "where" in report and report["where"]["undecided"]:
            undecided = counted(report["where"]["undecided"], "row")
            yield f"--where removed {undecided} in which it met a gap. Check that they should go."
        if dropped > _HEAVY * rows:
            yield (
                f"--on-missing dropped {percent(dropped, rows)} of the rows, which may bias the rest. "
                "Keep them, unless another program needs complete rows."
            )


def blocks(report: Report) -> Iterator[Block]:
    if "suggestions" in report:
        yield from (_suggested_columns(report), suggested_rules(report["suggestions"]))
    else:
        yield from (_rules(report), _recodings(report))
    gappy = _gappy(report)
    complete = len(report["columns"]) - len(gappy)
    yield Table(
        title="Observed, missing and filtered cells",
        note="A missing value exists but is unknown; a filtered one does not apply."
        + (f" Not drawn: {counted(complete, 'complete column')}." if complete else ""),
        legend=list(_TONES.items()),
        headers=["column", "", *_TONES],
        rows=[[name, _shares(entry), *map(count, _counts(entry))] for name, entry in gappy],
    )
    if gappy and "patterns" in report:
        yield _patterns(report["patterns"])
    yield _predictors(report)
    yield _posteriors(report)


def replayed(summary: Summary) -> Replayed:
    matches = [f"{counted(rule['matches'], 'cell')} matched {rule['rule']}" for rule in summary["rules"]]
    if "where" in summary:
        matches.append(f"--where removed {counted(summary['where']['removed'], 'row')}")
    return Replayed(matches or ["had no rules"], list(_overwrites(summary["rules"])))


def _overwrites(rules: Sequence[FittedRule | ReplayedRule]) -> Iterator[str]:
    """A rule that lists values is meant to replace them; a condition that meets values may be wrong."""
    suspects = [
        f"{shown(rule['rule'])} ({counted(rule['overwritten'], 'value')})"
        for rule in rules
        if rule["overwritten"] and not _names_its_values(parse_rule(rule["rule"]))
    ]
    if suspects:
        yield f"Observed values were overwritten by a condition: {joined(suspects, 4)}. Check the rule or those rows."


def _names_its_values(rule: Rule) -> bool:
    """As `x: 0` does, and also `x: if smoker == 0 and x == 0`."""
    if isinstance(rule.test, Logic) and rule.test.operator == "and":
        last = rule.test.parts[-1]
        return isinstance(last, Compare) and last.operator == "==" and spell_name(last.column) == rule.columns
    return isinstance(rule.test, list)


def _gappy(report: Report) -> list[tuple[str, ColumnCells]]:
    gappy = [(name, entry) for name, entry in report["columns"].items() if entry["missing"] or entry["filtered"]]
    return sorted(gappy, key=lambda item: item[1]["observed"])


def _counts(entry: ColumnCells) -> list[int]:
    return [entry["observed"], entry["missing"], entry["filtered"]]


def _shares(entry: ColumnCells) -> Bar:
    return Bar([(cells / sum(_counts(entry)), tone) for cells, tone in zip(_counts(entry), _TONES.values())])


def _patterns(patterns: list[Pattern]) -> Table:
    def spelled(pattern: Pattern, state: GapState) -> str:
        names, first = pattern[state], patterns[0][state]
        if pattern is patterns[0] or min(len(names), len(first)) <= _MOST_NAMED:
            return joined(names, _MOST_NAMED) or "none"
        # Cut short, long lists would all look alike.
        changes = {"plus": sorted(set(names) - set(first)), "less": sorted(set(first) - set(names))}
        return "; ".join(["as the first", *(f"{word} {joined(some, 3)}" for word, some in changes.items() if some)])

    return Table(
        title="Commonest patterns of gaps",
        headers=["rows", "missing", "filtered"],
        rows=[[count(one["rows"]), spelled(one, "missing"), spelled(one, "filtered")] for one in patterns],
    )


def _predictors(report: Report) -> Block:
    searched = {name: entry for name, entry in report["columns"].items() if "predictors" in entry and entry["observed"]}
    unpredicted = [name for name, entry in searched.items() if not entry["predictors"]]

    def cells_explained(name: str) -> float:
        entry = searched[name]
        return min(entry["missing"], entry["observed"]) * entry["predictors"][0]["explained"]

    def row(name: str) -> list[Cell]:
        best, *others = searched[name]["predictors"]
        next_best = joined([f"{other['column']} ({percent(other['explained'], 1)})" for other in others])
        return [
            name,
            count(searched[name]["missing"]),
            best["column"],
            Figure(percent(best["explained"], 1)),
            next_best,
        ]

    predicted = [name for name, entry in searched.items() if entry["predictors"]]
    title = "What predicts the missing cells"
    at_random = f"No column predicts those of {joined(unpredicted)}." if unpredicted else ""
    if at_random and not predicted:
        return Paragraph(title=title, text=at_random)
    return Table(
        title=title,
        note="The share of the uncertainty (entropy) about which cells are missing that another column removes, by "
        f"its values or its own gaps. Near 100%, look for a skipped question. {at_random}",
        headers=["column", "missing", "best predictor", "explains", "next best"],
        rows=[row(name) for name in sorted(predicted, key=cells_explained, reverse=True)],
    )


def _posteriors(report: Report) -> Table:
    def estimate(value: float, interval: Sequence[float]) -> list[Cell]:
        middle, lower, upper = told_apart(value, *sorted(interval))
        return [Figure(middle), Figure(f"{lower} to {upper}")]

    def spread(precision: float) -> float:
        return precision**-0.5 if precision > 0 else math.inf

    def row(name: str, entry: ColumnCells, posterior: Posterior) -> list[Cell]:
        mean, precision = posterior["mean"], posterior["precision"]
        typical = precision["shape"] / precision["rate"] if precision["rate"] else 0
        return [
            name,
            count(entry["observed"]),
            *estimate(mean["mean"], mean["interval"]),
            *estimate(spread(typical), [spread(end) for end in precision["interval"]]),
        ]

    return Table(
        title="Posterior means and spreads",
        note="Of a Gaussian fitted to each measurement's observed cells, unweighted, with 95% credible intervals.",
        headers=["column", "observed", "mean", "interval", "SD", "interval"],
        rows=[
            row(name, entry, found) for name, entry in report["columns"].items() if (found := entry.get("posterior"))
        ],
    )


def _recodings(report: MarkingReport) -> Table:
    rows: list[list[Any]] = []
    if where := report.get("where"):
        rows.append(["rows", f"kept where {where['condition']}, which removed {where['removed']:,}"])
    splits = {split["column"]: split["options"] for split in report.get("splits", [])}
    rows += [
        [name, "labelled " + joined([f"{value} as {label}" for value, label in labels.items()])]
        for name, labels in report.get("labels", {}).items()
        if name not in splits
    ]
    rows += [[name, f"split into {joined(list(options.values()))}"] for name, options in splits.items()]
    return Table(title="Row filter, labels and splits", headers=["what", "how"], rows=rows)


def _rules(report: MarkingReport) -> Table:
    return Table(
        title="Rules",
        headers=["rule", "marks as", "matched", "held a value"],
        rows=[
            [rule["rule"], rule["state"], count(rule["matches"]), count(rule["overwritten"])]
            for rule in report["rules"]
        ],
    )


def _suggestions_headline(report: SuggestionsReport) -> str:
    entries = report.get("column_suggestions", [])
    rules, columns = (sum(one["confident"] for one in group) for group in (report["suggestions"], entries))
    settings = f" and settings for {counted(columns, 'column')}" if columns else ""
    doubtful = len(report["suggestions"]) + len(entries) - rules - columns
    return f"suggested {counted(rules, 'rule')}{settings}, and {doubtful} more to consider."


def _suggested_columns(report: SuggestionsReport) -> Table:
    def spelled(settings: SuggestedSettings) -> str:
        if "split" in settings:
            return f"split at {shown(settings['split'])}"
        return " < ".join(settings.get("order", ())) or settings.get("role", "")

    return Table(
        title="Suggested roles, orders and splits",
        headers=["column", "setting", "verdict", "evidence"],
        rows=[
            [one["column"], spelled(one["settings"]), "likely" if one["confident"] else "doubtful", one["evidence"]]
            for one in report.get("column_suggestions", ())
        ],
    )


def suggested_rules(suggestions: list[SuggestedRule]) -> Table:
    return Table(
        title="Suggested rules",
        note="None has been applied.",
        headers=["rule", "marks as", "verdict", "evidence"],
        rows=[
            [
                one["rule"],
                one["state"],
                "likely" if one["confident"] else "doubtful",
                " ".join(one["evidence"]),
            ]
            for one in suggestions
        ],
    )

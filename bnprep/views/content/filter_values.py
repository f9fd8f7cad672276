"""filter-values: the rules, and the cells of each kind."""

from collections.abc import Iterator

from bnprep.errors import counted, shown
from bnprep.reports import Report
from bnprep.views.blocks import Bar, Block, Table, Tone, count
from bnprep.views.content.rules import overwrites
from bnprep.views.text import joined, percent

_HEAVY = 0.2
_TONES: dict[str, Tone] = {"observed": "main", "missing": "alert", "filtered": "muted"}


def attention(report: Report) -> Iterator[str]:
    # Filtered cells do not exist, so they do not dilute the share.
    shares = {
        name: entry["missing"] / (entry["observed"] + entry["missing"])
        for name, entry in report["columns"].items()
        if entry["missing"]
    }
    worst_first = sorted(shares.items(), key=lambda item: -item[1])
    if heavy := [f"{shown(name)} ({percent(share, 1)})" for name, share in worst_first if share > _HEAVY]:
        yield f"Over {_HEAVY:.0%} of the values are missing in {joined(heavy)}."
    if "suggestions" not in report:
        yield from overwrites(report["rules"])
        rows, dropped = report["input"]["rows"], report["input"]["rows"] - report["output"]["rows"]
        if dropped > _HEAVY * rows:
            yield f"--on-missing dropped {percent(dropped, rows)} of the rows, which may bias the rest."


def blocks(report: Report) -> Iterator[Block]:
    yield _suggestions(report) if "suggestions" in report else _rules(report)
    gappy = _gappy(report)
    complete = len(report["columns"]) - len(gappy)
    yield Table(
        title="Observed, missing and filtered cells",
        note="A missing value exists but is unknown; a filtered one does not apply."
        + (f" Not drawn: {counted(complete, 'complete column')}." if complete else ""),
        legend=list(_TONES.items()),
        headers=["column", "", *_TONES],
        rows=[[name, _shares(entry), *(count(entry[state]) for state in _TONES)] for name, entry in gappy],
    )
    yield Table(
        title="Commonest patterns of gaps",
        headers=["rows", "missing", "filtered"],
        rows=[
            [count(pattern["rows"]), *(joined(pattern[state]) or "none" for state in ("missing", "filtered"))]
            for pattern in report.get("patterns", ())
            if gappy
        ],
    )


def _gappy(report: Report) -> list[tuple[str, Report]]:
    found = [(name, entry) for name, entry in report["columns"].items() if entry["missing"] or entry["filtered"]]
    return sorted(found, key=lambda item: item[1]["observed"])


def _shares(entry: Report) -> Bar:
    cells = sum(entry[state] for state in _TONES)
    return Bar([(entry[state] / cells, tone) for state, tone in _TONES.items()])


def _rules(report: Report) -> Table:
    return Table(
        title="Rules",
        headers=["rule", "marks as", "matched", "held a value"],
        rows=[
            [rule["rule"], rule["state"], count(rule["matches"]), count(rule["overwritten"])]
            for rule in report["rules"]
        ],
    )


def _suggestions(report: Report) -> Table:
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
            for one in report["suggestions"]
        ],
    )

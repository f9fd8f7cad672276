"""discretize: each column's histogram with its cuts."""

import math
from collections.abc import Iterator

from bnprep.errors import shown
from bnprep.reports import Report
from bnprep.views.blocks import Block, Histogram, Histograms, Mark, Table, count
from bnprep.views.text import joined, percent, short_number

_MOST_HISTOGRAMS, _MOST_BINS = 48, 10
_POOR_R2 = 0.5


def attention(report: Report) -> Iterator[str]:
    poor = [
        f"{shown(name)} ({percent(entry['r2'], 1)})" for name, entry in _poorest_first(report) if entry["r2"] < _POOR_R2
    ]
    if poor:
        yield f"The bins keep under {_POOR_R2:.0%} of the variance of {joined(poor)}."


def blocks(report: Report) -> Iterator[Block]:
    ranked = _poorest_first(report)
    spread, drawn = dict(ranked), dict(ranked[:_MOST_HISTOGRAMS])
    note = "Upright lines are the cuts; below each histogram are its bins and their rows."
    if len(drawn) < len(spread):
        note += f" Cut to the {len(drawn)} of {len(spread):,} columns whose bins keep the least variance."
    if drawn:
        histograms = [_histogram(name, entry) for name, entry in report["columns"].items() if name in drawn]
        yield Histograms(title="Histograms and cuts", note=note, histograms=histograms)
    yield Table(
        title="Columns with few values",
        headers=["column", "states and their rows"],
        rows=[
            [name, joined([f"{label} ({rows:,})" for label, rows in _bins(entry)], _MOST_BINS)]
            for name, entry in report["columns"].items()
            if name not in spread
        ],
    )


def _poorest_first(report: Report) -> list[tuple[str, Report]]:
    """The columns that were cut, and have a spread to draw."""
    found = [
        (name, entry) for name, entry in report["columns"].items() if entry["method"] != "states" and entry["histogram"]
    ]
    return sorted(found, key=lambda item: item[1]["r2"])


def _bins(entry: Report) -> list[tuple[str, int]]:
    return list(zip(entry["labels"], entry["counts"], strict=True))


def _histogram(name: str, entry: Report) -> Histogram:
    edges = entry["histogram"]["edges"]
    # Bars of whole numbers are centred on them, and a cut at 2 falls between the bars of 2 and 3.
    whole = edges[0] < entry["range"][0]
    scale = max(abs(edges[0]), abs(edges[-1]))  # so that the span cannot overflow
    low, high = edges[0] / scale, edges[-1] / scale

    def mark(value: float, shift: float) -> Mark:
        drawn_at = math.floor(value) + shift if whole else value
        return Mark((drawn_at / scale - low) / (high - low), short_number(value))

    bins = _bins(entry)
    if len(bins) > _MOST_BINS:
        rest = bins[_MOST_BINS - 1 :]
        bins[_MOST_BINS - 1 :] = [(f"{len(rest):,} more bins", sum(rows for _, rows in rest))]
    bins += [(state, entry[state]) for state in ("missing", "filtered") if entry[state]]
    return Histogram(
        name,
        f"{entry['method']}, keeps {percent(entry['r2'], 1)} of variance",
        entry["histogram"]["counts"],
        [cut for cut in (mark(value, 0.5) for value in entry["cuts"]) if 0 <= cut.place <= 1],
        [mark(value, 0) for value in entry["range"]],
        [(label, count(rows)) for label, rows in bins],
    )

import math
from collections.abc import Iterator

from bnprep.binning.report import Binning
from bnprep.binning.summary import OWN_STATES
from bnprep.commands.discretize.report import DiscretizeReport
from bnprep.errors import counted, shown
from bnprep.views.blocks import Block, Histogram, Histograms, Mark, Replayed, Table, count
from bnprep.views.text import joined, percent, short_number

_MOST_HISTOGRAMS, _MOST_BINS = 48, 10
_POOR_R2 = 0.5


def headline(report: DiscretizeReport) -> str:
    methods = [entry["method"] for entry in report["columns"].values() if entry["method"] != OWN_STATES]
    kept = len(report["columns"]) - len(methods)
    weighted = f", weighted by {shown(report['weights']['column'])}" if "weights" in report else ""
    return (
        f"binned {counted(len(methods), 'column')}{' by ' if methods else ''}{' and '.join(dict.fromkeys(methods))}"
        f"{weighted}"
        f"{f'; {kept:,} more kept their few values as states' if kept else ''}."
    )


def attention(report: DiscretizeReport) -> Iterator[str]:
    shares = {name: _variance_kept(entry) for name, entry in _poorest_first(report)}
    if poor := [f"{shown(name)} ({percent(share, 1)})" for name, share in shares.items() if share < _POOR_R2]:
        yield (
            f"The bins keep under {_POOR_R2:.0%} of the variance of {joined(poor, 4)}. "
            "If the extremes matter, try more --bins, another --method (r2 keeps the most) or your own --cuts."
        )


def blocks(report: DiscretizeReport) -> Iterator[Block]:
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


def replayed(summary: object) -> Replayed:
    return Replayed(["binned at the fitted cuts"])


def _variance_kept(entry: Binning) -> float:
    return entry["r2"] or 0.0


def _poorest_first(report: DiscretizeReport) -> list[tuple[str, Binning]]:
    """The columns that were cut, and have a spread to draw."""
    cut = [item for item in report["columns"].items() if item[1]["method"] != OWN_STATES and item[1]["histogram"]]
    return sorted(cut, key=lambda item: _variance_kept(item[1]))


def _bins(entry: Binning) -> list[tuple[str, int]]:
    return list(zip(entry["labels"], entry["counts"], strict=True))


def _histogram(name: str, entry: Binning) -> Histogram:
    assert entry["histogram"] and entry["range"]
    edges = entry["histogram"]["edges"]
    # Bars of whole numbers are centred on them, and a cut at 2 falls between the bars of 2 and 3.
    whole = edges[0] < entry["range"][0]
    scale = max(abs(edges[0]), abs(edges[-1]))  # so that the span cannot overflow
    low, high = edges[0] / scale, edges[-1] / scale

    def mark(value: float, shift: float) -> Mark:
        drawn_at = math.floor(value) + shift if whole else value
        return Mark((drawn_at / scale - low) / (high - low), short_number(value))

    cuts = [cut for cut in (mark(value, 0.5) for value in entry["cuts"]) if 0 <= cut.place <= 1]
    if cuts and cuts[0].place == 0:
        # The lowest value has a bin of its own, as zero often does, so its bar belongs on the left of the cut.
        cuts[0] = cuts[0]._replace(place=min([1 / (len(edges) - 1), *(cut.place for cut in cuts[1:])]))
    bins = _bins(entry)
    if len(bins) > _MOST_BINS:
        rest = bins[_MOST_BINS - 1 :]
        bins[_MOST_BINS - 1 :] = [(f"{len(rest):,} more bins", sum(rows for _, rows in rest))]
    bins += [(state, rows) for state, rows in (("missing", entry["missing"]), ("filtered", entry["filtered"])) if rows]
    return Histogram(
        name,
        f"{entry['method']}, keeps {percent(_variance_kept(entry), 1)} of variance",
        entry["histogram"]["counts"],
        cuts,
        [mark(value, 0) for value in entry["range"]],
        [(label, count(rows)) for label, rows in bins],
    )

from collections.abc import Iterator, Mapping

from bnprep.commands.impute.report import ColumnEntry, Distribution, Filling, ImputeReport, Summary
from bnprep.errors import counted, listed
from bnprep.views.blocks import Block, Cell, Figure, Replayed, Table, bar, count
from bnprep.views.text import joined, percent, short_number

_LARGE_SHIFT = 0.5  # in standard deviations
_LEAST_CELLS = 50  # for a comparison to be worth attention


def headline(report: ImputeReport) -> str:
    how = "best guesses" if report["method"] == "best" else counted(report["draws"] or 1, "draw")
    return f"{_outcome(report['columns'], f' with {how}')}."


def attention(report: ImputeReport) -> Iterator[str]:
    entries = _filled(report)
    shifted = [name for name, one in entries if one["filled"] >= _LEAST_CELLS and _shift(one)[0] > _LARGE_SHIFT]
    if shifted and report["method"] == "draw":
        yield (
            f"Filled values differ much from observed ones in {listed(shifted, 6)}. That is right if the gaps fall "
            "on other kinds of rows, and wrong if they mean not applicable."
        )
    trials = {name: one["hidden"] for name, one in entries if "hidden" in one}
    if blind := [
        name for name, one in trials.items() if one["cells"] >= _LEAST_CELLS and one["error"] >= one["baseline"]
    ]:
        yield f"The other columns guess no better than the mode or mean for {listed(blind, 6)}."


def blocks(report: ImputeReport) -> Iterator[Block]:
    entries = _filled(report)
    yield Table(
        title="Filled and observed values",
        note="A measurement's mean ± standard deviation, or the share of the category that differs most. "
        "The bar is the share of rows that were filled."
        + " Best guesses vary less than real values."
        * (report["method"] == "best"),
        headers=["column", "", "filled", "made *", "category", "observed values", "filled values"],
        rows=[
            [
                name,
                bar(one["filled"] / max(report["input"]["rows"], one["filled"], 1)),
                count(one["filled"]),
                count(one["filtered"]),
                level := _shift(one)[1],
                _described(one.get("observed_values"), level),
                _described(one.get("filled_values"), level),
            ]
            for name, one in entries
        ],
    )
    by_need = sorted(report["columns"].items(), key=lambda item: -item[1]["filled"])
    yield Table(
        title="Error on hidden cells",
        note="Observed cells were hidden, and guessed by models that never saw them. The error is the share of wrong "
        "categories, or the root mean square error. The bar is the part of the mode's or mean's error that remains.",
        headers=["column", "", "best guess", "mode or mean", "cells"],
        rows=[[name, *_trial(one)] for name, one in by_need if "hidden" in one],
    )
    yield Table(
        title="Skip rules kept",
        note="Read from where the table has *.",
        headers=["column", "gates"],
        rows=[[name, joined(one["gates"])] for name, one in by_need if "gates" in one],
    )
    yield Table(
        title="Passed through",
        headers=["column", "why", "still missing"],
        rows=[[name, why, count(report["unfilled"].get(name, 0))] for name, why in report["left_out"].items()],
    )


def replayed(summary: Summary) -> Replayed:
    return Replayed([_outcome(summary["columns"])])


def _outcome(columns: Mapping[str, Filling], how: str = "") -> str:
    filled, filtered = [one["filled"] for one in columns.values()], sum(one["filtered"] for one in columns.values())
    skipped = f"; {counted(filtered, 'cell')} behind a closed gate became *" if filtered else ""
    return f"filled {counted(sum(filled), 'cell')} in {counted(sum(map(bool, filled)), 'column')}{how}{skipped}"


def _filled(report: ImputeReport) -> list[tuple[str, ColumnEntry]]:
    entries = [(name, one) for name, one in report["columns"].items() if one["filled"] or one["filtered"]]
    return sorted(entries, key=lambda item: -item[1]["filled"])


def _shift(entry: ColumnEntry) -> tuple[float, str]:
    """How far the filled values are from the observed ones, and in which category. A share counts its sd as 0.5."""
    if "filled_values" not in entry:
        return 0.0, ""
    observed, filled = entry["observed_values"], entry["filled_values"]
    if "shares" not in observed:
        return abs(filled["mean"] - observed["mean"]) / (observed["sd"] or 1), ""
    return max((2 * abs(filled["shares"].get(level, 0) - own), level) for level, own in observed["shares"].items())


def _described(values: Distribution | None, level: str) -> Figure:
    if values and "mean" in values:
        return Figure(f"{short_number(values['mean'])} ± {short_number(values['sd'])}")
    return Figure(percent(values["shares"].get(level, 0), 1) if values and level else "")


def _trial(entry: ColumnEntry) -> list[Cell]:
    trial, is_measured = entry["hidden"], "mean" in entry.get("observed_values", {})
    errors = trial["error"], trial["baseline"]
    left = min(max(errors[0] / errors[1], 0), 1) if errors[1] else float(errors[0] > 0)
    figures = [Figure(short_number(error) if is_measured else percent(error, 1)) for error in errors]
    return [bar(left), *figures, count(trial["cells"])]

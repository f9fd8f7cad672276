"""dedup: the dropped columns and their partners."""

from collections.abc import Iterator

from bnprep.errors import listed
from bnprep.reports import Report
from bnprep.views.blocks import Block, Table, bar, count, decimal


def attention(report: Report) -> Iterator[str]:
    for key in ("constant", "empty"):
        if report[key]:
            yield f"Kept, though {key}: {listed(report[key], 6)}."


def blocks(report: Report) -> Iterator[Block]:
    options = report["options"]
    yield Table(
        title="Dropped columns",
        note=f"Each repeats a column that was kept. The threshold is {options['threshold']:g}.",
        headers=["dropped", "kept", "", options["method"], "rows compared"],
        rows=[
            [
                one["column"],
                one["kept"],
                bar(abs(one["value"])),
                decimal(one["value"], 3),
                count(one["overlap"]),
            ]
            for one in report["dropped"]
        ],
    )

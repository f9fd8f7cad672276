from collections.abc import Iterator

from bnprep.commands.dedup.report import DedupReport, Summary
from bnprep.errors import counted, listed
from bnprep.views.blocks import Block, Replayed, Table, bar, count, decimal
from bnprep.views.text import joined


def headline(report: DedupReport) -> str:
    dropped = [entry["column"] for entry in report["dropped"]]
    among = f"{len(dropped) or 'none'} of {counted(report['compared'], 'column')} compared"
    return f"dropped {among}{': ' + listed(dropped, 5) if dropped else ''}."


def attention(report: DedupReport) -> Iterator[str]:
    return iter(())


def blocks(report: DedupReport) -> Iterator[Block]:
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
    yield Table(
        title="Kept, though they tell nothing",
        headers=["being", "columns"],
        rows=[[flaw, joined(report[flaw], 30)] for flaw in ("constant", "empty") if report[flaw]],
    )


def replayed(summary: Summary) -> Replayed:
    return Replayed([f"dropped {joined(summary['dropped']) or 'nothing'}"])

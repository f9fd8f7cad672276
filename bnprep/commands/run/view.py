from collections.abc import Iterator

from bnprep.commands.filter_values.view import suggested_rules
from bnprep.commands.run.report import RunReport
from bnprep.errors import counted
from bnprep.views.blocks import Block, Table


def headline(report: RunReport) -> str:
    before, after = report["input"], report["output"]
    return (
        f"took {counted(before['rows'], 'row')} of {counted(len(before['columns']), 'column')} to "
        f"{after['rows']:,} of {len(after['columns']):,}, and learned networks on them."
    )


def attention(report: RunReport) -> Iterator[str]:
    return iter(())


def blocks(report: RunReport) -> Iterator[Block]:
    yield suggested_rules(report["suggestions"])
    yield Table(title="Steps", headers=["step", "what it did"], rows=list(report["steps"].items()))

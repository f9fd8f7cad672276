from collections.abc import Iterator

from bnprep.commands.filter_values.view import suggested_rules
from bnprep.commands.run import files
from bnprep.commands.run.report import RunReport
from bnprep.errors import counted
from bnprep.views.blocks import Block, Table

_CONTENTS = {
    files.CLEAN: "The table, marked and binned.",
    files.ARCS: "The strength of every pair that a replicate joined, from which the consensus is chosen.",
    files.MIXTURE: "The reference and the replicates with their probabilities, for bnprep query.",
    files.PRIORS: "A prior probability for each arc, to edit and pass to priors --use.",
    files.NETWORK: "The consensus with its probabilities, for other programs.",
    files.SUGGESTED: "Rules that the study may lack.",
}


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
    yield Table(
        title="Files",
        headers=["file", "what it holds"],
        rows=[[name, _CONTENTS[name]] for name in report["files"] if name in _CONTENTS],
    )
    yield Table(title="Steps", headers=["step", "what it did"], rows=list(report["steps"].items()))

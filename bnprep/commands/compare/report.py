from typing import Any, Literal, TypedDict

from bnprep.commands.envelope import Envelope, NoTable, Pair, Shape
from bnprep.commands.learning.report import Ends
from bnprep.documents import Count, Share, expect, typed
from bnprep.views.blocks import Change

REAL: tuple[Change, ...] = ("gained", "lost", "reversed")


class Compared(Ends):
    """A pair, pointing as it does after, or as it did before if it is gone."""

    before: Share  # its strength, which in a list of known arcs is 0 or 1
    after: Share
    change: Change
    directions: Pair[Share]  # before and after, the share of its strength that points this way
    compelled: bool
    p_value: Share | None  # of the difference, if it could be tested


class Described(TypedDict):
    kind: Literal["strengths", "network", "list"]  # a network was learned without replicates
    arcs: Count
    replicates: Count  # for a table, as its strengths suggest


class Findings(TypedDict):
    before: Described
    after: Described
    distance: Count  # the pairs that the two equivalence classes join differently
    precision: Share | None  # of the pairs joined after, the share that were joined before; None if there are none
    recall: Share | None  # of the pairs joined before, the share that are joined after
    level: Share  # the p-value that a change is below
    arcs: list[Compared]


class CompareReport(Envelope, Findings):
    input: NoTable
    output: Shape


KINDS = (CompareReport,)


def check(document: dict[str, Any]) -> CompareReport:
    report = typed(document, CompareReport)
    pairs = {frozenset((arc["from"], arc["to"])) for arc in report["arcs"] if arc["from"] != arc["to"]}
    expect(len(pairs) == len(report["arcs"]), "a pair is repeated, or joins a variable to itself")
    return report

from itertools import pairwise
from typing import Any, NotRequired, TypedDict

from bnprep.binning.report import Binning
from bnprep.binning.summary import OWN_STATES
from bnprep.commands.envelope import TransformReport
from bnprep.documents import expect, typed
from bnprep.table.levels import as_number


class UsedWeights(TypedDict):
    column: str
    kind: str  # "survey" or "count"


class Fitted(TypedDict):
    columns: dict[str, Binning]
    constant: list[str]
    empty: list[str]
    passed_through: dict[str, str]  # the role of each column that is no measurement
    weights: NotRequired[UsedWeights]


class DiscretizeReport(TransformReport, Fitted):
    pass


KINDS = (DiscretizeReport,)


def check(document: dict[str, Any]) -> DiscretizeReport:
    report = typed(document, DiscretizeReport)
    for entry in report["columns"].values():
        cuts, labels, histogram = entry["cuts"], entry["labels"], entry["histogram"]
        one_each = len(set(labels)) == len(labels) == len(cuts) + 1 == len(entry["counts"])
        expect(one_each and cuts == sorted(cuts), "its cuts, labels and counts do not agree")
        expect(entry["method"] != OWN_STATES or None not in map(as_number, labels), "a state is no number")
        if histogram:
            edges, counts = histogram["edges"], histogram["counts"]
            rising = any(counts) and len(edges) == len(counts) + 1 and all(low <= high for low, high in pairwise(edges))
            expect(rising and edges[0] < edges[-1], "a histogram's edges and counts do not agree")
            spans = entry["range"] and edges[0] <= min(entry["range"]) and max(entry["range"]) <= edges[-1]
            expect(spans and entry["r2"] is not None, "a histogram does not span its column's range")
    return report


def check_replay(summary: dict[str, Any]) -> dict[str, Any]:
    return {}

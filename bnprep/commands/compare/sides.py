"""Reading either side of a comparison: a report, a table of strengths or priors, or a list of known arcs."""

import codecs
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.commands.learning.arc_lists import ArcList, arc_list_in, read_arc_list
from bnprep.commands.learning.report import Arc
from bnprep.commands.priors.tables import read_probabilities, read_strengths
from bnprep.commands.reports import Loaded, load_report
from bnprep.errors import DataError, UsageError, shown
from bnprep.inputs import parse_json
from bnprep.network import averaging, graph
from bnprep.network.averaging import Strengths
from bnprep.table import arrow
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.io.source import open_source
from bnprep.table.table import Table

_USUAL_REPLICATES, _MOST_GUESSED = 200, 2000
_UNSETTLED = 0.1  # a direction this close to a half is taken for an undirected edge


class Side(NamedTuple):
    kind: Literal["strengths", "network", "list"]  # a network was learned without replicates
    names: list[str]
    arcs: np.ndarray  # a DAG, unless a list has a cycle
    strengths: Strengths
    replicates: int = 0  # behind the strengths; with none, they are taken as certain
    has_every_name: bool = False  # as a learner's report does; a table names only the variables that have arcs
    rows: float | None = None  # the effective number, which only a report gives

    @property
    def has_cycle(self) -> bool:
        return bool(graph.closure(self.arcs).diagonal().any())

    def among(self, names: list[str]) -> Side:
        """With a row and a column for each of these names, which include its own."""
        place_of = {name: place for place, name in enumerate(names)}
        places = np.array([place_of[name] for name in self.names], int)

        def widened(matrix: np.ndarray) -> np.ndarray:
            wide = np.zeros((len(names), len(names)), matrix.dtype)
            wide[np.ix_(places, places)] = matrix
            return wide

        return self._replace(names=names, arcs=widened(self.arcs), strengths=Strengths(*map(widened, self.strengths)))


def read_alike(before: Side, after: Side) -> tuple[Side, Side]:
    """A table of strengths has no consensus, so a report beside one is also read by its strengths alone."""
    if before.kind == after.kind == "strengths" and before.has_every_name != after.has_every_name:
        return before._replace(arcs=_voted(before.strengths)), after._replace(arcs=_voted(after.strengths))
    return before, after


def read_side(source: Any, label: str) -> Side:
    if isinstance(source, Mapping):
        return _from_report(load_report(source))
    if isinstance(source, Table):
        return _from_table(read_arc_list(source, label), label)
    if not isinstance(source, str):
        return _from_table(read_arc_list(_table_of_pairs(source, label), label), label)
    with open_source(source) as opened:
        if not opened.first_bytes().removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            return _from_table(arc_list_in(opened, f"{label}, {opened.label},"), label)
        with opened.open() as stream:
            document = parse_json(stream.read(), opened.label, "a bnprep report")
        return _from_report(load_report(document, opened.label))


def _from_report(loaded: Loaded) -> Side:
    report = loaded.report
    if loaded.command.name not in ("bootstrap", "priors") or "network" not in report:
        raise DataError(
            f"{loaded.label} is a report of {shown(loaded.command.name)} with no network in it; "
            "compare takes those of bootstrap and priors."
        )
    network: list[Arc] = report["network"]["arcs"]
    pairs: list[Arc] = report.get("strengths") or report.get("connections") or []
    names = sorted({*report.get("variables", ()), *(arc[end] for arc in network + pairs for end in ("from", "to"))})
    _check_size(names, loaded.label)
    place_of, shape = {name: place for place, name in enumerate(names)}, (len(names), len(names))
    arcs, strength, direction = np.zeros(shape, bool), np.zeros(shape), np.zeros(shape)
    for arc in network:
        arcs[place_of[arc["from"]], place_of[arc["to"]]] = True
    if report.get("replicates") == 0:
        return Side("network", names, arcs, averaging.average([arcs]), has_every_name=True)
    for arc in pairs:
        source, target = place_of[arc["from"]], place_of[arc["to"]]
        strength[source, target] = strength[target, source] = arc["strength"]
        direction[source, target], direction[target, source] = arc.get("direction", 0.5), 1 - arc.get("direction", 0.5)
    strengths = Strengths(strength, direction)
    replicates = report.get("replicates") or report.get("bag", {}).get("replicates") or _replicates_behind(strengths)
    return Side("strengths", names, arcs, strengths, replicates, "variables" in report, report.get("effective_rows"))


def _from_table(given: ArcList, label: str) -> Side:
    if given.has("before", "after", "change"):
        raise DataError(f"{label} is a table that compare wrote; give it the arcs that were compared.")
    for row, ends in enumerate(zip(given.text("from"), given.text("to"))):
        if not all(ends) or ends[0] == ends[1]:
            raise DataError(f"{given.where(row)}: an arc needs two different names; complete or remove the row.")
    names = sorted({*given.text("from"), *given.text("to")})
    _check_size(names, label)
    if given.has("strength"):
        strengths = read_strengths(given)[1]
    elif given.has("prob"):
        strengths = read_probabilities(given, names, names)
        # A strength is then the sum of two rounded probabilities, and 0.93 must not become 0.9299999999999999.
        strengths = strengths._replace(strength=strengths.strength.round(10))
    else:
        return _from_list(given, names)
    return Side("strengths", names, _voted(strengths), strengths, _replicates_behind(strengths))


def _voted(strengths: Strengths) -> np.ndarray:
    """Near-even directions are left to be fitted in, since voting on them would invent colliders."""
    settled = np.where(np.abs(strengths.direction - 0.5) < _UNSETTLED, 0.5, strengths.direction)
    return averaging.consensus(strengths._replace(direction=settled), 0.5)[0]


def _from_list(given: ArcList, names: list[str]) -> Side:
    """As in bnlearn, a pair that is listed both ways is an undirected edge."""
    listed = np.zeros((len(names), len(names)), bool)
    for arc in given.arcs({name: place for place, name in enumerate(names)}):
        listed[arc] = True
    strengths = averaging.average([listed])
    arcs, skipped = averaging.consensus(strengths, 0.5)
    for arc, _ in skipped:
        arcs[arc] = True
    return Side("list", names, arcs, strengths)


def _replicates_behind(strengths: Strengths) -> int:
    """A table does not say. So take the least n of which its strengths, and twice its probabilities, are n-ths."""
    shares = np.unique(np.append(strengths.strength, 2 * strengths.probability))
    fitting = (n for n in range(1, _MOST_GUESSED + 1) if np.abs(shares * n - np.rint(shares * n)).max(initial=0) < 1e-6)
    fewest = next(fitting, _USUAL_REPLICATES)
    # A few round figures fit a small number by chance.
    return fewest if len(shares) > 10 else max(fewest, _USUAL_REPLICATES)


def _table_of_pairs(pairs: object, label: str) -> Table:
    if not isinstance(pairs, Sequence | set) or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
        raise UsageError(f"{label} must be a table of arcs, a report, a path or a list of (from, to) pairs.")
    ends = {end: arrow.strings([str(pair[place]) for pair in pairs]) for place, end in enumerate(("from", "to"))}
    return from_arrow(pa.table(ends))


def _check_size(names: list[str], label: str) -> None:
    if len(names) > limits.LEARNING_VARIABLES:
        raise DataError(
            f"{label} names {len(names):,} variables, and the limit is {limits.LEARNING_VARIABLES:,}. "
            "Is it a table of arcs?"
        )

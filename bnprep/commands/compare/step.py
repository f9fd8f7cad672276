import numpy as np
import pyarrow as pa

from bnprep.commands.compare.changes import compare_arcs, edges_of
from bnprep.commands.compare.options import Options
from bnprep.commands.compare.report import REAL, Compared, Described, Findings
from bnprep.commands.compare.sides import Side, read_alike, read_side
from bnprep.commands.step import Result, Step
from bnprep.errors import DataError, counted, listed, shown
from bnprep.network import graph
from bnprep.stats.replicates import Support, p_value
from bnprep.table import arrow, names
from bnprep.table.io.read_arrow import from_arrow
from bnprep.table.table import Table

_LISTED_CHANGES = 12
_UNEVEN = 2  # one side's rows over the other's, past which the two are not fairly compared


class Compare(Step[Options]):
    SHOWS_PROGRESS = True  # it has none to show, and while it waits on a pipe the screen is the learner's

    def run(self, table: Table, options: Options) -> Result:
        before, after = read_side(options.before, "BEFORE"), read_side(options.after, "AFTER")
        before = _spelled_as(before, after.names)
        self._check(before, after)
        every_name = sorted({*before.names, *after.names})
        before, after = before.among(every_name), after.among(every_name)
        before, after = read_alike(before, after)
        edges = edges_of(before), edges_of(after)
        arcs, level = compare_arcs(before, after, edges)
        # Would even a strength of 0 against 1 pass for noise?
        if arcs and p_value(Support(0, before.replicates), Support(1, after.replicates)) >= level:
            self.runtime.warn(
                "with so few replicates for so many doubtful arcs, no difference could count as a change; "
                "learn again with more --replicates."
            )
        if options.strict:
            _refuse_changes([arc for arc in arcs if arc["change"] in REAL])
        described = _describe(before), _describe(after)
        shared = int(np.count_nonzero(before.arcs & (after.arcs | after.arcs.T)))
        findings: Findings = {
            "before": described[0],
            "after": described[1],
            "distance": graph.structural_hamming_distance(*edges),
            "precision": shared / described[1]["arcs"] if described[1]["arcs"] else None,
            "recall": shared / described[0]["arcs"] if described[0]["arcs"] else None,
            "level": level,
            "arcs": arcs,
        }
        return Result(_table(arcs), findings)

    def _check(self, before: Side, after: Side) -> None:
        if before.names and after.names and set(before.names).isdisjoint(after.names):
            if before.has_every_name or after.has_every_name:
                raise DataError(
                    f"BEFORE and AFTER have no variable in common: one has {listed(before.names, 3)}, and the other "
                    f"{listed(after.names, 3)}. Give them the same names."
                )
            self.runtime.warn("BEFORE and AFTER have no variable in common; check their names.")
        if before.rows and after.rows and max(before.rows, after.rows) > _UNEVEN * min(before.rows, after.rows):
            self.runtime.warn(
                f"BEFORE rests on {before.rows:,.0f} rows and AFTER on {after.rows:,.0f}, so an arc may be gained or "
                "lost only because more rows reveal weaker arcs."
            )
        for label, side, other_label, other in (("BEFORE", before, "AFTER", after), ("AFTER", after, "BEFORE", before)):
            joined = [name for name, arcs in zip(side.names, side.arcs | side.arcs.T) if arcs.any()]
            # A table of strengths names nearly every variable, since some replicate joins it to another.
            should_name_them = other.has_every_name or (other.kind == "strengths" and side.kind == "list")
            if should_name_them and (lacking := sorted(set(joined).difference(other.names))):
                self.runtime.warn(f"{label} has arcs of {listed(lacking)}, which {other_label} does not name.")
            if side.has_cycle:
                self.runtime.warn(f"{label} has a cycle, so for the distance each of its arcs keeps its direction.")
            if side.kind == "network":
                self.runtime.warn(f"{label} was learned without replicates, so its noise cannot be allowed for.")


STEP = Compare


def _spelled_as(side: Side, other_names: list[str]) -> Side:
    """Names match whatever their case, where that leaves no doubt."""
    spelled = []
    for name in side.names:
        matches = names.lookup(name, other_names)
        spelled.append(matches[0] if len(matches) == 1 and matches[0] not in side.names else name)
    return side._replace(names=spelled) if len(set(spelled)) == len(spelled) else side


def _refuse_changes(changes: list[Compared]) -> None:
    if changes:
        named = [f"{arc['change']} {shown(arc['from'])} -> {shown(arc['to'])}" for arc in changes[:_LISTED_CHANGES]]
        raise DataError(
            f"--strict: {counted(len(changes), 'arc')} changed: {', '.join(named)}"
            f"{' and more' if len(changes) > len(named) else ''}. Without --strict, the table has the strengths."
        )


def _describe(side: Side) -> Described:
    return {"kind": side.kind, "arcs": int(side.arcs.sum()), "replicates": side.replicates}


def _table(arcs: list[Compared]) -> Table:
    columns = {
        "from": arrow.strings([arc["from"] for arc in arcs]),
        "to": arrow.strings([arc["to"] for arc in arcs]),
        "before": np.array([arc["before"] for arc in arcs], float),
        "after": np.array([arc["after"] for arc in arcs], float),
        "change": arrow.strings([arc["change"] for arc in arcs]),
    }
    return from_arrow(pa.table(columns))

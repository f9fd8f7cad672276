"""`query --data`: the plain shares among the rows that match the evidence."""

import os

import numpy as np

from bnprep.commands.query.evidence import Condition
from bnprep.commands.query.report import StateRow
from bnprep.commands.query.states import States
from bnprep.commands.run import files
from bnprep.errors import DataError, counted, listed, shown
from bnprep.network.model.cases import FILTERED_STATE
from bnprep.options import Path
from bnprep.runtime import Runtime
from bnprep.table import names
from bnprep.table.cells import FILTERED, OBSERVED, markers_of
from bnprep.table.column import Column
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.read import read_table
from bnprep.table.table import Table

_UNKNOWN = -1
_DEVIATIONS = 3.0  # standard errors between the data and the band, before they are said to disagree
_FAR = 0.1  # of the range of the bins
_LEAST_GAP = 0.02


class Observed:
    def __init__(self, source: Path | Table, conditions: list[Condition], runtime: Runtime) -> None:
        self.runtime = runtime
        if isinstance(source, Table):
            self.table = source.with_columns(column.reread(markers_of(ReadOptions().na)) for column in source.columns)
        else:
            in_a_run = os.path.join(source, files.CLEAN)
            path = in_a_run if os.path.isfile(in_a_run) else os.fspath(source)
            self.table = read_table(path, ReadOptions(), runtime, False)
        # The two differ where a range takes in only part of a bin.
        self.matches, self.has_the_states = np.ones((2, self.table.rows), bool)
        for variable, flags, exactly in conditions:
            column, has_a_state = self._column(variable), np.append(flags, False)[self._states(variable)]
            self.has_the_states &= has_a_state
            self.matches &= (
                exactly(column.all_numbers()) & (column.all_states() == OBSERVED)
                if exactly and _is_unbinned(column, variable)
                else has_a_state
            )

    def add_to(self, rows: list[StateRow], target: States) -> None:
        """`rows` are the target's, one for each state. Rows of data in which it is missing are not counted."""
        states = self._states(target)
        counts, comparable = (
            np.bincount(states[among & (states != _UNKNOWN)], minlength=len(rows)).tolist()
            for among in (self.matches, self.has_the_states)
        )
        for row, count in zip(rows, counts):
            row["observed"], row["rows"] = count / sum(counts) if any(counts) else None, sum(counts)
        if not any(counts):
            self.runtime.warn(f"no row of --data matches the evidence and has {shown(target.name)}.")
        total = sum(comparable)
        shares = [(row, count / total) for row, count in zip(rows, comparable) if total]
        if disagreeing := [(row, share) for row, share in shares if _disagrees(row, share, total)]:
            worst, share = max(disagreeing, key=lambda one: abs(one[1] - one[0]["mean"]))
            self.runtime.warn(
                f"the band and the data disagree: {shown(target.name)} is {shown(worst['state'])} in {share:.3f} of "
                f"{total:,} rows, against {worst['lower']:.3f} to {worst['upper']:.3f}. The network may lack an arc, "
                "or weights or gaps may skew the plain share."
            )

    def _column(self, variable: States) -> Column:
        matches = names.lookup(variable.name, self.table.by_name)
        if len(matches) != 1:
            raise DataError(f"--data has no column {shown(variable.name)}; give the table that was learned on.")
        return self.table[matches[0]]

    def _states(self, variable: States) -> np.ndarray:
        """Each row's place among the variable's states."""
        column = self._column(variable)
        cell_states = column.all_states()
        if _is_unbinned(column, variable):
            numbers, ends = column.all_numbers(), np.array(list(variable.bins.values()))
            places, margin = variable.holding(numbers), np.ptp(ends) * _FAR
            if far := np.count_nonzero((numbers < ends.min() - margin) | (numbers > ends.max() + margin)):
                self.runtime.warn(
                    f"in --data, {shown(column.name)} has {counted(int(far), 'value')} far outside its bins; "
                    "if those are codes for missing, mark them with filter-values first."
                )
        else:
            found = {level: variable.named(level) for level in column.levels or ()}
            strange = [level for level, place in found.items() if place is None]
            if column.levels is None or 2 * len(strange) > len(found):
                raise DataError(
                    f"in --data, {shown(column.name)} does not hold the mixture's states, which are "
                    f"{listed(variable.labels, 6)}; put it through the same steps with bnprep apply."
                )
            if strange:
                self.runtime.warn(
                    f"not counted, since the mixture lacks them: {listed(strange)} in {shown(column.name)}."
                )
            by_level = [_UNKNOWN if place is None else place for place in found.values()]
            places = np.take([*by_level, _UNKNOWN], column.all_codes(), mode="clip")
        filtered = variable.labels.index(FILTERED_STATE) if FILTERED_STATE in variable.labels else _UNKNOWN
        return np.where(cell_states == OBSERVED, places, np.where(cell_states == FILTERED, filtered, _UNKNOWN))


def _is_unbinned(column: Column, variable: States) -> bool:
    if not variable.bins or not column.verdict.holds_numbers:
        return False
    column.check()
    return True


def _disagrees(row: StateRow, share: float, n_rows: int) -> bool:
    """Whether the share is further than chance from even the nearest end of the band."""
    nearest = min(max(share, row["lower"]), row["upper"], 1.0)
    chance = _DEVIATIONS * np.sqrt(nearest * (1 - nearest) / n_rows) + 0.5 / n_rows
    return bool(abs(share - nearest) > max(chance, _LEAST_GAP))

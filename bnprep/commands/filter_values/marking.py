"""Running bound rules over a whole table."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bnprep.errors import DataError, shown
from bnprep.runtime import Runtime
from bnprep.study.rules.evaluate import BoundRule, Marking, ordered_columns
from bnprep.table.cells import FILTERED, FILTERED_MARK
from bnprep.table.scans import LazyArray
from bnprep.table.table import Table
lazy from bnprep.commands.filter_values.report import Labels, Removed, Tally


class Marked(NamedTuple):
    table: Table
    changed: list[str]  # the columns whose gaps are now spelled the standard way
    # Quoted, so that their import stays lazy.
    tallies: list["Tally"]  # one for each rule  # noqa: UP037
    removed: "Removed"  # noqa: UP037


class _MarkedBatch(NamedTuple):
    counts: list[np.ndarray]  # for each rule
    states: dict[str, LazyArray]  # of the columns that changed
    kept: LazyArray | None  # the rows that pass the row filter
    undecided: int


def mark(
    table: Table,
    rules: list[BoundRule],
    where: BoundRule | None,
    labels: Labels,
    respelled: Sequence[str],
    runtime: Runtime,
) -> Marked:
    """The columns in `respelled` get the standard spelling of gaps even if no rule matches in them."""
    tests = [*rules, *([where] if where else [])]
    used = {name: table[name] for rule in tests for name in (*rule.columns, *rule.reads.values())}
    table.scan(used.values(), runtime)

    def mark_batch(batch: int) -> _MarkedBatch:
        marking, spool = Marking(table, batch, labels), table.columns[0].spool
        counts = [marking.run(rule) for rule in rules]
        states = {name: spool.put(marking.states[name]) for name in marking.changed}
        if where is None or isinstance(where.test, list):
            return _MarkedBatch(counts, states, None, 0)
        true, false = marking.truth(where.test, where.reads)
        return _MarkedBatch(counts, states, spool.put(np.flatnonzero(true)), int(np.count_nonzero(~true & ~false)))

    counts_by_batch, states_by_batch, kept, undecided = zip(*runtime.map(mark_batch, table.batches))
    for name in set().union(*states_by_batch):
        if FILTERED_MARK in table[name].literal_marks and any(
            (states[name]() == FILTERED).any() for states in states_by_batch if name in states
        ):
            raise DataError(
                f"{shown(name)} has ratings such as * and **, so * cannot also mark its filtered cells; "
                "recode the ratings as 1, 2, 3 first."
            )
    changed = [
        table[name].with_states(
            [states.get(name) or partial(table[name].states, batch) for batch, states in enumerate(states_by_batch)]
        )
        for name in set(respelled).union(*states_by_batch)
    ]
    marked = table.with_changed(changed)
    marked.scan(changed, runtime)
    for name in {name: None for rule in tests for name in ordered_columns(rule)}:
        marked[name].check()
    tallies = [_tally(rule, np.sum(parts, axis=0)) for rule, parts in zip(rules, zip(*counts_by_batch))]
    changed_names = {column.name for column in changed}
    marked = marked.where(kept) if where else marked
    removed: Removed = {"removed": table.rows - marked.rows, "undecided": sum(undecided)}
    return Marked(marked, [name for name in table.by_name if name in changed_names], tallies, removed)


def _tally(rule: BoundRule, counts: np.ndarray) -> Tally:
    matches, overwritten = counts.sum(0).tolist()
    by_column = {name: int(count) for name, count in zip(rule.columns, counts[:, 0]) if count}
    return {"matches": matches, "overwritten": overwritten, "matches_by_column": by_column}

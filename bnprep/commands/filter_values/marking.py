"""Running bound rules over a whole table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bnprep.commands.filter_values.report import Tally
from bnprep.errors import DataError, shown
from bnprep.runtime import Runtime
from bnprep.study.rules.evaluate import BoundRule, Marking, ordered_columns
from bnprep.table.cells import FILTERED, FILTERED_MARK
from bnprep.table.table import Table


class Marked(NamedTuple):
    source: Table
    table: Table
    tallies: list[Tally]  # one for each rule


def mark(table: Table, rules: list[BoundRule], respelled: Sequence[str], runtime: Runtime) -> Marked:
    """The columns in `respelled` get the standard spelling of gaps even if no rule matches in them."""
    used = {name: table[name] for rule in rules for name in (*rule.columns, *rule.reads.values())}
    table.scan(used.values(), runtime)

    def mark_batch(batch: int) -> tuple[list[np.ndarray], dict[str, Callable[[], np.ndarray]]]:
        marking = Marking(table, batch)
        counts = [marking.run(rule) for rule in rules]
        return counts, {name: table[name].spool.put(marking.states[name]) for name in marking.changed}

    counts_by_batch, states_by_batch = zip(*runtime.map(mark_batch, table.batches))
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
    for name in {name: None for rule in rules for name in ordered_columns(rule)}:
        marked[name].check()
    return Marked(
        table, marked, [_tally(rule, np.sum(parts, axis=0)) for rule, parts in zip(rules, zip(*counts_by_batch))]
    )


def _tally(rule: BoundRule, counts: np.ndarray) -> Tally:
    matches, overwritten = counts.sum(0).tolist()
    by_column = {name: int(count) for name, count in zip(rule.columns, counts[:, 0]) if count}
    return {"matches": matches, "overwritten": overwritten, "matches_by_column": by_column}

"""Choosing which of the duplicates to drop, so that no information is lost."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from bnprep.runtime import Runtime
from bnprep.stats.independent_set import largest_independent_set
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column

_COVERAGE = 0.9  # of a column's observed rows, on which its stand-in must be observed too


def choose(
    columns: list[Column], neighbours: list[set[int]], forced: set[int], fewest: bool, runtime: Runtime
) -> dict[int, int]:
    """Each dropped column's place, and that of its kept partner. Earlier columns are preferred."""
    covers = _coverage(columns)
    stand_ins = [{other for other in others if covers(other, place)} for place, others in enumerate(neighbours)]
    # A sparse column waits for the fuller ones that could stand in for it, wherever they come.
    waiting = {
        place for place, others in enumerate(stand_ins) if any(place not in stand_ins[other] for other in others)
    }
    kept = set(forced)
    if fewest:
        free = [p for p, others in enumerate(stand_ins) if p not in forced and p not in waiting and not others & forced]
        kept |= _most_that_differ(free, stand_ins, runtime)
    last = sorted(waiting, key=lambda place: (-columns[place].state_counts[OBSERVED], place))
    partners = {}
    for place in [*(place for place in range(len(columns)) if place not in waiting), *last]:
        if place not in kept and stand_ins[place] & kept:
            partners[place] = min(stand_ins[place] & kept)
        else:
            kept.add(place)
    return partners


def _coverage(columns: list[Column]) -> Callable[[int, int], bool]:
    """Whether the column at one place is observed on nearly all the rows of that at another."""
    observed = [column.state_counts[OBSERVED] for column in columns]
    gaps = [len(column) - count for column, count in zip(columns, observed)]

    @cache
    def observed_bits(place: int) -> np.ndarray:
        return np.packbits(columns[place].all_states() == OBSERVED)

    def covers(stand_in: int, place: int) -> bool:
        # The root allows for chance, so that scattered gaps of up to a tenth never decide.
        needed = _COVERAGE * observed[place] - math.sqrt(observed[place])
        if observed[place] - gaps[stand_in] >= needed:
            return True
        return bool(np.bitwise_count(observed_bits(stand_in) & observed_bits(place)).sum() >= needed)

    return covers


def _most_that_differ(free: list[int], stand_ins: list[set[int]], runtime: Runtime) -> set[int]:
    renumbered = {place: number for number, place in enumerate(free)}
    among_free = [{renumbered[other] for other in stand_ins[place] if other in renumbered} for place in free]
    chosen, proven = largest_independent_set(among_free)
    if not proven:
        runtime.warn("the duplicates are so entangled that --prefer fewest may not have found the very fewest.")
    return {free[number] for number in chosen}

"""The columns whose answers may decide whether another question is asked, and which are worth testing.

Testing every pair of columns on every row would be slow, so two screens come first: a few rows of each of a
gate's values, then a sample of the rows. Only the best few gates for a column are tested on all of the rows.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import is_named, name_words
from bnprep.table.cells import FILTERED
from bnprep.table.levels import differing_in_case

# Each row of a gate is in a slot: one for each kind of gap, then one for each value.
FILTERED_SLOT, MISSING_SLOT, FIRST_VALUE = range(3)
_SLOTS = 64  # in the screens, which pool the values of a measurement
MOST_LISTED = _SLOTS - FIRST_VALUE
_PROBES = 12  # rows for each of a gate's values, in the first screen
_SAMPLE = 400  # blank rows, and as many answered ones, in the second
_NEAREST, _LEADING = 300, 30  # a screened gate is among this many nearest, or the table's first columns
_BLOCK = 256  # columns that are screened at once
_CACHED_CELLS = 50_000_000
# A column that records which cells are blank or imputed, or remarks on why, decides no blank.
_FLAG = r"miss(ing|ingness)?|mis|imp|imput\w*|isna|isnull|observed|responded|nonresponse|comments?|remarks?|notes"


class Gate(NamedTuple):
    profile: Profile
    values: np.ndarray | list[str]
    slots: np.ndarray  # for each row


class Gates:
    """Every possible gate of a table, by index. `pooled` holds each row's slot in each, a byte a cell."""

    def __init__(self, profiles: list[Profile], rows: int) -> None:
        self.profiles = [one for one in profiles if _can_be_gate(one)]
        self.places = np.array([one.place for one in self.profiles], int)
        self.index = {one: index for index, one in enumerate(self.profiles)}
        self.skipped: dict[Profile, np.ndarray] = {}  # the rows that drafted rules filter, as packed bits
        self._read = lru_cache(max(8, _CACHED_CELLS // rows))(_read)
        self.pooled = np.empty((rows, len(self.profiles)), np.uint8)
        probes = []
        for index, one in enumerate(self.profiles):
            gate = self._read(one)
            self.pooled[:, index] = pooled = _pooled(gate)
            probes.append(_probes(gate, pooled))
        self.probes = np.array([rows for of_gate in probes for rows in of_gate])  # a line of rows for each probe
        self.probe_starts = np.cumsum([0, *map(len, probes)])[:-1]  # each gate's first line

    def __getitem__(self, index: int) -> Gate:
        gate = self._read(self.profiles[index])
        if gate.profile not in self.skipped:
            return gate
        return gate._replace(slots=np.where(self.skipped_rows(gate.profile), FILTERED_SLOT, gate.slots))

    def skipped_rows(self, profile: Profile) -> np.ndarray:
        if profile not in self.skipped:
            return np.zeros(len(self.pooled), bool)
        return np.unpackbits(self.skipped[profile], count=len(self.pooled)).view(bool)

    def record_skipped(self, profile: Profile, rows: np.ndarray) -> None:
        self.skipped[profile] = np.packbits(rows)
        if profile in self.index:
            self.pooled[rows, self.index[profile]] = FILTERED_SLOT

    def screen(self, targets: Sequence[Profile], gaps_of: Callable[[int], np.ndarray]) -> Iterator[np.ndarray]:
        """For each target, the gates with a value at whose probed rows it is nearly always a gap, nearest first."""
        for start in range(0, len(targets), _BLOCK):
            block = targets[start : start + _BLOCK]
            answered = np.stack([~gaps_of(start + offset) for offset in range(len(block))], axis=1).view(np.uint8)
            passed = np.zeros((0, len(block)), bool)
            if self.profiles:
                answers = sum(answered[rows] for rows in self.probes.T)
                passed = np.logical_or.reduceat(np.less_equal(answers, _PROBES // 5), self.probe_starts)
            for target, column in zip(block, passed.T):
                gates = np.flatnonzero(column & (self.places != target.place))
                # Of two at the same distance, the 0.1 puts the earlier column first.
                gates = gates[np.argsort(np.abs(self.places[gates] - target.place + 0.1), kind="stable")]
                yield gates[(np.arange(len(gates)) < _NEAREST) | (gates < _LEADING)]

    def ranked(self, gates: np.ndarray, blank: np.ndarray, asked: np.ndarray) -> list[tuple[int, float]]:
        """The gates, each with a rough share of the `blank` rows that it could explain, best first."""
        blanks, answers = self._shares(gates, blank), self._shares(gates, asked)
        # A slot looks closed if it holds a far smaller share of the answers than of the blanks.
        closed = answers <= blanks * max(0.1, min(0.25, 0.03 * len(blank) / len(asked)))
        closed[:, MISSING_SLOT] = False
        explained = (blanks * closed).sum(1).round(2)
        return [(int(gates[at]), float(explained[at])) for at in np.argsort(-explained, kind="stable")]

    def _shares(self, gates: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each gate and slot, its share of a sample of these rows."""
        sample = _spread(rows, min(len(rows), _SAMPLE))
        slots = self.pooled.take(sample, 0).take(gates, 1) + _SLOTS * np.arange(len(gates))
        return np.bincount(slots.ravel(), minlength=_SLOTS * len(gates)).reshape(-1, _SLOTS) / len(sample)


def _can_be_gate(profile: Profile) -> bool:
    if is_named(profile.name, _FLAG) or name_words(profile.name).endswith((" i", " na", " flag")):
        return False
    if profile.is_numeric:
        return not profile.labels
    # A rule's `true` matches `True` too, so it cannot tell them apart.
    alike = {label.lower() for label in differing_in_case(profile.labels)} & {"true", "false"}
    return 0 < len(profile.labels) <= MOST_LISTED and not profile.is_private and not alike


def _read(profile: Profile) -> Gate:
    column = profile.column
    values: np.ndarray | list[str]
    if profile.is_numeric:
        numbers = column.all_numbers()
        known = np.isfinite(numbers) & ~np.isin(numbers, profile.codes)
        values, places = np.unique(numbers[known], return_inverse=True)
        slots = np.full(len(numbers), MISSING_SLOT, np.min_scalar_type(len(values) + FIRST_VALUE))
        slots[known] = places + FIRST_VALUE
    else:
        values = profile.labels
        slot_of = {label: slot for slot, label in enumerate(values, FIRST_VALUE)}
        # The codes of gaps are negative, and so index the last two entries.
        by_code = [slot_of.get(level, MISSING_SLOT) for level in column.levels or ()] + [MISSING_SLOT] * 2
        slots = np.array(by_code, np.uint8)[column.all_codes()]
    slots[(column.all_states() == FILTERED) | profile.holds([], profile.skip_words)] = FILTERED_SLOT
    return Gate(profile, values, slots)


def _pooled(gate: Gate) -> np.ndarray:
    """Each row's slot, once a measurement's many values are pooled into groups of about equal size."""
    if len(gate.values) <= MOST_LISTED:
        return gate.slots
    sizes = np.bincount(gate.slots)[FIRST_VALUE:]
    pools = (np.cumsum(sizes) - sizes / 2) / sizes.sum() * MOST_LISTED
    return np.concatenate([np.arange(FIRST_VALUE), FIRST_VALUE + pools.astype(int)]).astype(np.uint8)[gate.slots]


def _probes(gate: Gate, pooled: np.ndarray) -> list[np.ndarray]:
    """A few rows for each way in which the gate could close: a listed value, either end, or a gap of its own."""
    order = np.argsort(gate.slots, kind="stable")
    gaps = int(np.count_nonzero(pooled < FIRST_VALUE))
    groups = [order[:gaps], order[gaps : gaps + _PROBES], order[-_PROBES:]]
    if len(gate.values) <= MOST_LISTED:
        groups += np.split(order[gaps:], np.cumsum(np.bincount(pooled)[FIRST_VALUE:]))
    return [_spread(rows, _PROBES) for rows in groups if len(rows) >= 5] or [_spread(order, _PROBES)]


def _spread(rows: np.ndarray, size: int) -> np.ndarray:
    return rows[np.arange(size) * len(rows) // size]

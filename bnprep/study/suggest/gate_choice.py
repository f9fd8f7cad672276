"""Choosing the gates of one column among those that fit its blanks, and leaving out coincidences."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from bnprep.study.suggest.closing import Closing, find_closing
from bnprep.study.suggest.gates import FILTERED_SLOT, MISSING_SLOT, Gates
from bnprep.study.suggest.profile import Profile
from bnprep.table.cells import FILTERED, MISSING, OBSERVED

_MOST_GATES = 4
_TESTED = 25  # gates, at each step
_LEAST_SHARE = 0.1  # of the blanks that are left, the share that a gate must explain
MOST_UNEXPLAINED = 0.35  # of the rows that pass every gate, the share that may be blank
_LOOSE_ANSWERS = 30  # the answers that a column needs if more than that are blank
_TRIFLE = 0.05  # of the answers: a further gate that explains fewer blanks is not worth the risk
_LEAST_ADDED = 0.1  # likewise, for any gate of a column that already has filtered cells
NEAR = 3  # columns between a question and its follow-up
_SHARED_LETTERS = 6  # at the start of the names of one question's parts
_MOST_LABELS = 6  # in a condition
_FINE = 100  # a measurement with more values can be cut almost anywhere


class GateChoice(NamedTuple):
    target: Profile  # the column whose blanks are to be explained
    gates: Gates
    candidates: np.ndarray  # the gates that passed the first screen, by index
    searched: int  # the pairs of columns that could be tested, in the whole table
    waiting: Collection[Profile]  # the columns whose own rules are still to come
    proven: Collection[str]  # the conditions that have accounted for another column's blanks

    def closings(self, blank: np.ndarray, asked: np.ndarray) -> list[Closing]:
        """Gates that leave many blanks unexplained could be coincidences, so those need more in their favour."""
        found = self._one_by_one(blank, asked, lambda closing: True)
        if found and blank_elsewhere(found, blank, asked) > MOST_UNEXPLAINED:
            found = self._one_by_one(blank, asked, self._is_corroborated) if asked.sum() >= _LOOSE_ANSWERS else []
        found += self._lead_in(found, blank, asked)
        if not self.target.column.state_counts[FILTERED]:
            return found
        # The column already has a rule, so only a gate that it plainly lacks is worth suggesting.
        return [closing for closing in found if closing.explained > _LEAST_ADDED * asked.sum()]

    def _lead_in(self, found: list[Closing], blank: np.ndarray, asked: np.ndarray) -> list[Closing]:
        """A question just before, which settles this one wherever it was itself answered, however seldom that is."""
        left = blank & ~np.any([closing.rows for closing in found], axis=0)
        answers = np.flatnonzero(asked)
        distances = self.target.place - self.gates.places[self.candidates]
        for index in self.candidates[(distances > 0) & (distances <= 2 * NEAR)]:
            gate = self.gates[index]
            blanks = np.flatnonzero(left & (gate.slots != MISSING_SLOT))
            leads_in = np.mean(gate.profile.column.all_states()[answers] == OBSERVED) > 0.9
            if not leads_in or len(blanks) <= _TRIFLE * len(answers) or len(gate.values) > _MOST_LABELS:
                continue
            closing = find_closing(gate, blanks, answers, self.searched)
            if closing and closing.closed_values.any() and self._is_plausible(closing, blanks):
                unexplained = len(blanks) - closing.explained
                if unexplained < MOST_UNEXPLAINED * min(len(blanks), unexplained + len(answers)):
                    return [closing]
        return []

    def _one_by_one(self, blank: np.ndarray, asked: np.ndarray, accepts: Callable[[Closing], bool]) -> list[Closing]:
        """Each gate is the best for the blanks that the earlier ones leave."""
        found: list[Closing] = []
        blanks, answers = np.flatnonzero(blank), np.flatnonzero(asked)

        def is_worthwhile(closing: Closing) -> bool:
            is_trifle = found and closing.explained < _TRIFLE * len(answers) and not self._is_near(closing)
            return not is_trifle and accepts(closing)

        while len(found) < _MOST_GATES and len(blanks) and (best := self._best(blanks, answers, is_worthwhile)):
            found.append(best)
            blanks = blanks[~best.rows[blanks]]
        # Later gates may have left an earlier one next to nothing of its own to explain.
        for closing in found[:-1]:
            others = np.any([other.rows for other in found if other is not closing], axis=0)
            if (closing.rows & blank & ~others).sum() <= _TRIFLE * min(len(answers), closing.explained):
                found = [other for other in found if other is not closing]
        return found

    def _best(self, blanks: np.ndarray, answers: np.ndarray, accepts: Callable[[Closing], bool]) -> Closing | None:
        """The plainest of the gates that explain nearly the most. The sample's shares are rough, so get some slack."""
        passed: list[Closing] = []
        least = _LEAST_SHARE * len(blanks)
        for index, share in self.gates.ranked(self.candidates, blanks, answers)[:_TESTED]:
            if share * len(blanks) < 0.9 * least:
                break
            closing = find_closing(self.gates[index], blanks, answers, self.searched)
            if closing and closing.explained >= least and self._is_plausible(closing, blanks) and accepts(closing):
                passed.append(closing)
                least = max(least, 0.95 * closing.explained)
        if not passed:
            return None
        most = max(closing.explained for closing in passed)
        slack = 0.03 * min(most, len(blanks) + len(answers) - most)
        return min((closing for closing in passed if closing.explained >= most - slack), key=self._awkwardness)

    def _is_plausible(self, closing: Closing, blanks: np.ndarray) -> bool:
        gate = closing.gate.profile
        # Rules run in order, so `if GATE is filtered` must come after the gate's own.
        if closing.closed[FILTERED_SLOT] and gate in self.waiting:
            return False
        if not _is_simple(closing, blanks):
            return False
        # Many columns are skipped together. Only the parts of one question follow from each other.
        if not closing.closed_values.any():
            return self._is_near(closing) and gate.name[:_SHARED_LETTERS] == self.target.name[:_SHARED_LETTERS]
        # A later column may be a summary of the real gate, but also a consequence of a few lost answers.
        return gate.place < self.target.place or closing.explained >= 0.01 * len(closing.gate.slots)

    def _is_corroborated(self, closing: Closing) -> bool:
        """Whether it has next to no strays, and either gates another column or is a simple test just before."""
        is_short = closing.closed_values.sum() <= 4 or closing.gate.profile.is_numeric
        is_known = closing.condition in self.proven or (is_short and self._is_near(closing))
        return is_known and 1000 * closing.strays < closing.explained

    def _is_near(self, closing: Closing) -> bool:
        """A question usually follows its gate closely."""
        return 0 < self.target.place - closing.gate.profile.place <= NEAR

    def _awkwardness(self, closing: Closing) -> tuple[bool, ...]:
        """Among gates that do equally well, the plainest wins, and then the nearest."""
        gate = closing.gate.profile
        return (
            closing.strays > 0,
            not closing.closed_values.any(),
            closing.condition not in self.proven,
            gate.place > self.target.place,
            not self._is_near(closing) and gate.column.state_counts[MISSING] > 0,
        )


def _is_simple(closing: Closing, blanks: np.ndarray) -> bool:
    """Whether someone might have written this condition into a questionnaire."""
    gate, closed = closing.gate, closing.closed_values
    if not gate.profile.is_numeric:
        return min(closed.sum(), (~closed).sum()) <= _MOST_LABELS
    if len(closed) <= _FINE or closed.sum() <= 1 or closed.all():
        return True
    # Some cut in a fine measurement will always separate a few blanks, and any trend will find a series' late start.
    rows = np.flatnonzero(closing.rows)
    is_late_start = rows[-1] - rows[0] < 1.1 * len(rows) and not gate.profile.numbers.is_whole
    return not is_late_start and 2 * closing.explained > len(blanks) and 200 * closing.strays < closing.explained


def blank_elsewhere(closings: list[Closing], blank: np.ndarray, asked: np.ndarray) -> float:
    """The share of blanks among the rows that pass all of these gates."""
    is_open = ~np.any([closing.rows for closing in closings], axis=0)
    return float((blank & is_open).sum() / max(1, ((blank | asked) & is_open).sum()))

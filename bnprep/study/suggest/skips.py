"""Finding skip rules: a column is blank just where other columns, its gates, have certain values."""

from typing import NamedTuple

import numpy as np

from bnprep.study.suggest.closing import Closing
from bnprep.study.suggest.gate_choice import MOST_UNEXPLAINED, GateChoice, blank_elsewhere
from bnprep.study.suggest.gates import Gates
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import is_named, plain
from bnprep.table.cells import FILTERED, MISSING

_COMMON_CODE = 0.02  # a code in this share of the rows may spell a skip
# The names of gates that tell who was not observed, rather than to whom a question does not apply.
_UNOBSERVED = (
    r"wave|round|cycle|ballot|version|(survey|svy|quest|int) ?(yr|year)|^(year|yr|form|survey|study|site|cent(er|re))$"
    r"|censored|lost|dropout|dropped|attrit\w*|examined|interviewed"
)


class Skip(NamedTuple):
    target: Profile
    gate: Profile
    condition: str
    rows: int  # where the condition holds
    strays: int  # the answers among those rows
    closed_at_zero: bool
    blank_elsewhere: float  # of the rows that pass all of the target's gates

    @property
    def is_proof(self) -> bool:
        """Whether the condition is surely a gate, since it leaves few of this column's blanks unexplained."""
        return self.blank_elsewhere <= MOST_UNEXPLAINED and not self.may_be_missing

    @property
    def may_be_missing(self) -> bool:
        """A question that one wave left out, or that a dropout never saw, still had an answer, which is missing."""
        return is_named(self.gate.name, _UNOBSERVED) and not self.condition.endswith(" is filtered")


def may_be_skipped(profile: Profile) -> bool:
    answered = profile.answers.rows or profile.labels
    return bool(answered and (profile.column.state_counts[MISSING] or any(_common_codes(profile))))


def find_skips(targets: list[Profile], gates: Gates) -> list[Skip]:
    """The fullest columns come first, so that a rule can say `if GATE is filtered` after the gate's own rules."""
    targets = sorted(targets, key=lambda one: -one.answers.rows - sum(one.words[label] for label in one.labels))
    waiting, skips = set(targets), list[Skip]()
    proven: set[str] = set()
    screened = gates.screen(targets, lambda index: np.logical_or(*_gaps(targets[index])))
    for target, candidates in zip(targets, screened):
        if len(candidates):
            blank, filtered = _gaps(target)
            asked = ~(blank | filtered)
            choice = GateChoice(target, gates, candidates, len(targets) * len(gates.profiles), waiting, proven)
            if closings := choice.closings(blank, asked):
                found = _described(target, closings, blank, asked)
                sure = [closing.rows for closing, skip in zip(closings, found) if not skip.may_be_missing]
                gates.record_skipped(target, np.any(sure, axis=0) & blank)
                proven.update(skip.condition for skip in found if skip.is_proof)
                skips += found
        waiting.remove(target)
    return skips


def _common_codes(profile: Profile) -> tuple[list[float], list[str]]:
    """The numbers and the words that may spell a skip."""
    least = _COMMON_CODE * len(profile.column)
    words = [word for word in profile.gap_words if word not in profile.skip_words]
    return (
        [code for code in profile.codes if profile.numbers.rows_of(code) >= least],
        [word for word in words if profile.words[word] >= least or plain(word) in ("n a", "na")],
    )


def _gaps(profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """The blank rows and the filtered ones. A rare code, such as a refusal, shows that the question was asked."""
    states = profile.column.all_states()
    blank = (states == MISSING) | profile.holds(*_common_codes(profile))
    return blank, (states == FILTERED) | profile.holds([], profile.skip_words)


def _described(target: Profile, closings: list[Closing], blank: np.ndarray, asked: np.ndarray) -> list[Skip]:
    elsewhere = blank_elsewhere(closings, blank, asked)
    answered = asked & ~target.holds(target.codes, target.gap_words)
    skips = []
    for closing in closings:
        gate, rows = closing.gate, closing.rows
        at_zero = gate.profile.is_numeric and np.asarray(gate.values)[closing.closed_values].tolist() == [0]
        strays = int((rows & answered).sum())
        skips.append(Skip(target, gate.profile, closing.condition, int(rows.sum()), strays, at_zero, elsewhere))
    return skips

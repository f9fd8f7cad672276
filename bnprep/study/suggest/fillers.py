"""Finding skips that were filled in with a value: unticked boxes, an impossible 0, or a special code such as 96.

A filler is also a fair answer, so much more is asked of its gate than of a blank's.
"""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bnprep.errors import counted, shown
from bnprep.study.rules.syntax import spell_name, spell_text
from bnprep.study.suggest import zeros
from bnprep.study.suggest.closing import Closing, find_closing
from bnprep.study.suggest.entries import Suggestion
from bnprep.study.suggest.gate_choice import NEAR
from bnprep.study.suggest.gates import Gates
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.skip_rules import both
from bnprep.study.suggest.vocabulary import plain
from bnprep.table.cells import FILTERED, OBSERVED
from bnprep.table.levels import spell_number

_REACH = 10  # gates before the question
_FEW_LEVELS = 6  # at most, in such a gate
_NO = {"0", "no", "n", "false", "never", "none"}
_UNTICKED = {"unchecked": "checked", "false": "true", "not selected": "selected", "not mentioned": "mentioned"}
# The question in the name of a box: `pets`, from `pets___1`, `pets (dog)`, `pets_dog` or `pets1`; `q3`, from `q3a`.
_BOX_NAME = re.compile(r"(.+?)(?:___.+|\s*[(\[:].+|[\W_]+[^\W_]+|(?<=\d)[a-z]|(?<=\D)\d+)", re.DOTALL)


class Filler(NamedTuple):
    """The columns of one question, and how each spells "not asked"."""

    spellings: dict[Profile, float | str]

    @property
    def first(self) -> Profile:
        return next(iter(self.spellings))

    def filled(self) -> np.ndarray:
        """For each column and row, whether the cell holds the filler or no answer."""
        return np.array(
            [_holds(one, value) | (one.column.all_states() != OBSERVED) for one, value in self.spellings.items()]
        )


class FilledSkip(NamedTuple):
    filler: Filler
    closing: Closing
    confident: bool


def may_be_filled(profiles: list[Profile]) -> list[Filler]:
    """Each run of one question's boxes, and each number's 0 or special code."""
    fillers = []
    for question, group in groupby(profiles, key=_question):
        members = list(group)
        if question and len(members) > 1:
            fillers.append(Filler({one: _unticked(one) or 0.0 for one in members}))
    for one in profiles:
        if len(one.answers.values) > 3:
            values = [0.0, *one.doubtful_codes] if one.answers.values[0] == 0 else one.doubtful_codes
            fillers += [Filler({one: value}) for value in values]
    return fillers


def find_filled_skips(fillers: list[Filler], gates: Gates, proven: Collection[str]) -> list[FilledSkip]:
    """`proven` holds the conditions under which other columns are blank."""
    few = [
        index for index, one in enumerate(gates.profiles) if 2 <= len(one.labels or one.answers.values) <= _FEW_LEVELS
    ]
    places, skips = gates.places[few], []
    for filler in fillers:
        end = int(np.searchsorted(places, filler.first.place))
        near = few[max(0, end - _REACH) : end][::-1]
        if near and (skip := _best(filler, near, gates, proven, _REACH * len(fillers))):
            skips.append(skip)
    return skips


def filler_rules(skips: list[FilledSkip]) -> Iterator[Suggestion]:
    for filler, closing, confident in skips:
        held = f"{shown(filler.first.name)} is {_spelled(filler.spellings[filler.first])}"
        if len(filler.spellings) > 1:
            held = f"None of these {len(filler.spellings)} boxes is ticked"
        rows = counted(closing.explained + closing.strays, "row")
        evidence = [f"{held} in {closing.explained:,} of the {rows} where {closing.condition}."]
        if not confident:
            evidence.append('That may be a true "none". Use this rule only if the question was not asked.')
        for one, value in filler.spellings.items():
            name = spell_name(one.name)
            guard = f"{name} is missing" if one.column.is_checkbox else f"{name} == {_spelled(value)}"
            yield Suggestion("filtered", f"{name}: if {both(closing.condition, guard)}", evidence, confident)


def _best(filler: Filler, near: list[int], gates: Gates, proven: Collection[str], searched: int) -> FilledSkip | None:
    filled = filler.filled()
    is_blank = filled.all(0)
    is_skipped = (filler.first.column.all_states() == FILTERED) | gates.skipped_rows(filler.first)
    blank, asked = np.flatnonzero(is_blank & ~is_skipped), np.flatnonzero(~is_blank)
    if not len(blank) or not len(asked):
        return None
    is_boxes = len(filled) > 1
    # Those who were shown the boxes may tick none, but a lone filler must be all but absent where the gate is open.
    least = 0.3 if is_boxes else 0.9
    for index, share in gates.ranked(np.array(near), blank, asked):
        if share < 0.8 * least:
            break
        closing = find_closing(gates[index], blank, asked, searched)
        if not closing or closing.explained < least * len(blank) or not closing.closed_values.any():
            continue
        if not _holds(filler.first, filler.spellings[filler.first])[closing.rows & ~is_skipped].any():
            continue
        gate = closing.gate.profile
        if is_boxes and (
            closing.condition in proven or (_says_no(closing) and _are_ticked_freely(filler, filled, gate))
        ):
            return FilledSkip(filler, closing, True)
        is_follow_up = closing.condition in proven or filler.first.place - gate.place <= NEAR
        if not is_boxes and is_follow_up and _says_no(closing):
            return FilledSkip(filler, closing, _cannot_be_an_answer(filler))
    return None


def _are_ticked_freely(filler: Filler, filled: np.ndarray, gate: Profile) -> bool:
    """Dummies are no boxes: they never have two ticks in a row, and are all 0 at their own column's baseline."""
    if "___" in filler.first.name or filler.first.column.is_checkbox:
        return True
    return len(filled) > 2 and (~filled).sum(0).max() > 1 and _question(gate) != _question(filler.first)


def _says_no(closing: Closing) -> bool:
    """Whether the gate closes at the answer "no", which surveys also code as 2 or 5 beside a 1 for "yes"."""
    values = [plain(value) if isinstance(value, str) else spell_number(value) for value in closing.gate.values]
    closed = {value for value, is_closed in zip(values, closing.closed_values) if is_closed}
    if values in (["1", "2"], ["1", "5"]):
        return "1" not in closed
    # Among more than two numbers, 0 is an amount.
    return bool(closed & _NO) and (len(values) == 2 or "0" not in closed)


def _cannot_be_an_answer(filler: Filler) -> bool:
    """A count thins out from 1 upwards, and 0 is one of its values. An age at onset or a rating has no 0."""
    profile = filler.first
    if filler.spellings[profile] != 0:
        return False
    counts = profile.answers.counts[1:]
    is_rating = len(counts) <= 10 and profile.answers.values[-1] == len(counts) and counts[-2:].sum() > counts[0] / 2
    return (is_rating or zeros.stands_apart(profile)) and not zeros.is_amount(profile.name)


def _question(profile: Profile) -> str:
    """What the names of one question's boxes share; nothing for a column that is no box."""
    is_box = _unticked(profile) or (profile.is_numeric and set(profile.answers.values[:3]) in ({0}, {0, 1}))
    if is_box and (match := _BOX_NAME.fullmatch(profile.name)):
        return match[1]
    # Neighbouring checkboxes that are named only for their options belong together too.
    return "boxes" if profile.column.is_checkbox else ""


def _unticked(profile: Profile) -> str:
    """The label of an unticked box, if the column is a box that is spelled in words."""
    if profile.column.is_checkbox:
        return profile.labels[0]
    if len(profile.labels) > 2:
        return ""
    labels = {plain(label): label for label in profile.labels}
    return next((labels[no] for no, yes in _UNTICKED.items() if no in labels and set(labels) <= {no, yes}), "")


def _holds(profile: Profile, value: float | str) -> np.ndarray:
    return profile.holds([], [value]) if isinstance(value, str) else profile.holds([value], [])


def _spelled(value: float | str) -> str:
    return spell_text(value) if isinstance(value, str) else spell_number(value)

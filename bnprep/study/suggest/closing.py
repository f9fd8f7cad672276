"""Testing one gate against one column: at which of the gate's values was the question not asked?

Those values *close* the gate. *Surprise* is minus the log of a chance, in nats.
"""

import math
from typing import NamedTuple

import numpy as np

from bnprep.study.rules.syntax import spell_name, spell_text
from bnprep.study.suggest.gates import FILTERED_SLOT, FIRST_VALUE, MISSING_SLOT, Gate
from bnprep.table.levels import as_number, spell_number

_STRAYS = 0.03  # answers given anyway, as a share of those that an open gate would bring
_SURPRISE = 8.0  # in nats, beyond the cost of the search
_LEAST_PART = 0.15  # of the blanks where the gate has a value
_EDGE_ANSWERS = 30  # just past a threshold, among which its sharpness is judged
_SHARP = 0.3  # of the usual rate of answers, the share that must be reached there
_MOST_STRAYS = 0.2  # of all the column's answers
_NOMINAL_VALUES = 12  # whole numbers with more values than this close only at their ends


class Closing(NamedTuple):
    gate: Gate
    closed: np.ndarray  # for each of the gate's slots
    explained: int  # the blanks in the closed slots
    strays: int  # the answers there

    @property
    def rows(self) -> np.ndarray:
        return self.closed[self.gate.slots]

    @property
    def closed_values(self) -> np.ndarray:
        return self.closed[FIRST_VALUE:]

    @property
    def condition(self) -> str:
        name = spell_name(self.gate.profile.name)
        parts = _value_tests(name, self.gate, self.closed_values)
        if self.closed[FILTERED_SLOT]:
            parts.append(f"{name} is filtered")
        return " or ".join(parts)


def find_closing(gate: Gate, blank: np.ndarray, asked: np.ndarray, searched: int) -> Closing | None:
    """`blank` and `asked` list the column's rows; `searched` counts the pairs of columns that could be tested."""
    size = len(gate.values) + FIRST_VALUE
    blanks, answers = np.bincount(gate.slots[blank], minlength=size), np.bincount(gate.slots[asked], minlength=size)
    cost = math.log(searched) + _SURPRISE
    closed = _closed_slots(gate, blanks, answers, asked, cost)
    explained, strays = int(blanks[closed].sum()), int(answers[closed].sum())
    if not explained or strays > _MOST_STRAYS * len(asked) or (closed[FIRST_VALUE:].all() and not gate.profile.codes):
        return None
    # The hypergeometric chance that so many of the blanks would fall in the closed rows.
    closed_rows, open_rows = explained + strays, len(blank) + len(asked) - explained - strays
    surprise = _log_choose(closed_rows + open_rows, len(blank))
    surprise -= _log_choose(closed_rows, explained) + _log_choose(open_rows, len(blank) - explained)
    return Closing(gate, closed, explained, strays) if surprise > cost + math.log(size) else None


def _closed_slots(gate: Gate, blanks: np.ndarray, answers: np.ndarray, asked: np.ndarray, cost: float) -> np.ndarray:
    """From the column's blanks and answers in each slot."""
    rate = _open_rate(blanks, answers)
    # A value closes the gate only if it has next to no answers, and its own blanks are too many to be chance.
    is_quiet = answers <= _STRAYS * rate * (blanks + answers)
    closed = is_quiet & (blanks * -math.log1p(-rate) > math.log(len(blanks)) + 2)
    closed[MISSING_SLOT] = False
    if gate.profile.is_numeric:
        values = closed[FIRST_VALUE:]
        if not answers[FIRST_VALUE:].any():
            values[:] = _follows_up_a_code(gate, asked)
        elif len(values) > _NOMINAL_VALUES or not gate.profile.numbers.is_whole:
            values[:] = _closed_ends(blanks[FIRST_VALUE:], answers[FIRST_VALUE:], cost) | _lone_values(gate, values)
    # Values that account for little of what was left open are no part of the gate.
    if blanks[FIRST_VALUE:][closed[FIRST_VALUE:]].sum() < _LEAST_PART * blanks[FIRST_VALUE:].sum():
        closed[FIRST_VALUE:] = False
    return closed


def _open_rate(blanks: np.ndarray, answers: np.ndarray) -> float:
    """How often the question is answered where the gate is plainly open. It is kept under 1."""
    is_open = answers > _STRAYS * (blanks + answers)
    is_open[MISSING_SLOT] = True
    if not answers[is_open].any():
        is_open = answers > 0
    return float(answers[is_open].sum() / (answers[is_open].sum() + blanks[is_open].sum() + 1))


def _follows_up_a_code(gate: Gate, asked: np.ndarray) -> bool:
    """Whether the question was put only to those who did not know the gate's answer."""
    return bool(gate.profile.codes) and gate.profile.holds(gate.profile.codes, [])[asked].mean() > 0.9


def _lone_values(gate: Gate, closed: np.ndarray) -> np.ndarray:
    """In a long list of numbers, only a special one such as 95 for "never" closes the gate by itself."""
    return closed & np.isin(gate.values, gate.profile.doubtful_codes)


def _closed_ends(blanks: np.ndarray, answers: np.ndarray, cost: float) -> np.ndarray:
    places = np.arange(len(blanks))
    low, high = _closed_run(blanks, answers, cost), _closed_run(blanks[::-1], answers[::-1], cost)
    return (places < low) | (places[::-1] < high)


def _closed_run(blanks: np.ndarray, answers: np.ndarray, cost: float) -> int:
    """How many of the first values close the gate.

    At a real threshold the answers start at once. Where they only thicken by degrees, the gate is merely
    correlated with the real one, or the column is rare at that end by chance.
    """
    answered, rows = np.cumsum(answers), np.cumsum(blanks + answers)
    # The usual rate of answers is that among the values which hold the middle 80% of them.
    first, last = np.searchsorted(answered, [0.1 * answered[-1], 0.9 * answered[-1]])
    rate = answers[first : last + 1].sum() / (blanks + answers)[first : last + 1].sum()
    # The run ends where its blanks most outweigh its answers. One answer offsets the rows that usually bring ten.
    end = int(np.argmax(np.cumsum(blanks - 10 / rate * answers)))
    if end >= last or answered[end] > _STRAYS * rate * rows[end]:
        return 0
    beyond = min(int(np.searchsorted(rows, rows[end] + min(_EDGE_ANSWERS, answered[-1] / 3) / rate)), len(rows) - 1)
    edge_rate = (answered[beyond] - answered[end]) / (rows[beyond] - rows[end] + 1)
    surprise = (rows[end] - answered[end]) * -math.log1p(-edge_rate)
    return end + 1 if edge_rate > _SHARP * rate and surprise > cost else 0


def _value_tests(name: str, gate: Gate, closed: np.ndarray) -> list[str]:
    """The closed values as tests in the rule language, of which any may hold."""
    if not closed.any():
        return []
    if closed.all():
        return [f"{name} is observed"]
    if isinstance(gate.values, list) or (len(closed) <= _NOMINAL_VALUES and gate.profile.numbers.is_whole):
        return [_listing(name, gate.values, closed)]
    if set(gate.values[closed]) <= set(gate.profile.doubtful_codes):
        return [_listing(name, gate.values, closed)]
    values = gate.values
    low, high = np.flatnonzero(~closed)[[0, -1]]  # the first and last open values
    tests = [f"{name} == {spell_number(value)}" for value in values[low:high][closed[low:high]]]
    if low:
        at_zero = low == 1 and values[0] == 0
        tests.insert(0, f"{name} == 0" if at_zero else f"{name} {_below(values[low - 1], values[low])}")
    if high < len(values) - 1:
        tests.append(f"{name} {_above(values[high], values[high + 1])}")
    return tests


def _listing(name: str, values: np.ndarray | list[str], closed: np.ndarray) -> str:
    negated = closed.sum() > max(2, len(closed) / 2)
    spelled = [_literal(values[place]) for place in np.flatnonzero(closed != negated)]
    if len(spelled) == 1:
        return f"{name} {'!=' if negated else '=='} {spelled[0]}"
    return f"{name} {'not in' if negated else 'in'} ({', '.join(spelled)})"


def _literal(value: float | str) -> str:
    if not isinstance(value, str):
        return spell_number(value)
    # Unquoted, the label 12 also matches cells that hold 12.0.
    number = as_number(value)
    return value if number is not None and number % 1 == 0 and spell_number(number) == value else spell_text(value)


def _below(closed: float, lowest_open: float) -> str:
    cut = lowest_open if lowest_open - closed == 1 else _roundest(closed, lowest_open)
    return f"{'<' if cut > closed else '<='} {spell_number(cut)}"


def _above(highest_open: float, closed: float) -> str:
    cut = highest_open if closed - highest_open == 1 else _roundest(highest_open, closed)
    return f"{'>' if cut < closed else '>='} {spell_number(cut)}"


def _roundest(low: float, high: float) -> float:
    """The roundest number that separates two neighbouring values."""
    for digits in range(1, 18):
        for near in (low / 2 + high / 2, low, high):
            cut = float(f"{near:.{digits}g}")
            if low <= cut <= high:
                return cut
    raise AssertionError("17 digits spell any double")


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)

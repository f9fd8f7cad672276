"""Finding codes such as 999, -1 or an impossible 0, which stand apart from a column's real values."""

import math
import re
from typing import NamedTuple

import numpy as np

from bnprep.binning.marginal import value_starts
from bnprep.table.levels import spell_number

_CODE = re.compile(r"-[1-9]|-?(9+[5-9]|8{2,}|7{2,}|6{2,})(\.9+)?|[89]|9\.9+")
_MOST_CODES = 5
_SURPRISE = 7.0  # in nats: about one in a thousand


class Spike(NamedTuple):
    counts: dict[float, int]
    low: float  # the range of the other values
    high: float
    median: float


def find_codes(ordered: np.ndarray) -> Spike | None:
    """Conventional codes at either end that the tail of the other values does not explain.

    The helpers look only at the top end. The bottom end is given to them negated, with `sign` -1.
    """
    tops, bottoms = _outer_codes(ordered, 1), _outer_codes(-ordered[::-1], -1)
    accepted: dict[float, int] = {}
    # Each end is judged against the values that are left once both ends' candidates are set aside.
    for sign, own, other in ((1, tops, bottoms), (-1, bottoms, tops)):
        values = (ordered if sign > 0 else -ordered[::-1])[sum(other.values()) :]
        for size in range(len(own), 0, -1):
            codes = dict(list(own.items())[:size])
            rest = values[: len(values) - sum(codes.values())]
            if _stands_apart(rest, min(codes), codes[min(codes)], sign):
                accepted |= {sign * code: count for code, count in codes.items()}
                break
    return _spike(ordered[~np.isin(ordered, list(accepted))], dict(sorted(accepted.items()))) if accepted else None


def find_zeros(ordered: np.ndarray) -> Spike | None:
    """Zeros piled up below a measurement that otherwise keeps clear of zero."""
    count = int(np.searchsorted(ordered, 0, side="right"))
    rest = ordered[count:]
    if not count or ordered[0] < 0 or len(value_starts(rest)) <= 10:
        return None
    step, surprise = _tail(-rest[::-1], 0, count)
    return _spike(rest, {0.0: count}) if rest[0] > 2.5 * step and surprise > _SURPRISE else None


def _outer_codes(ordered: np.ndarray, sign: int) -> dict[float, int]:
    """The run of code-like values at the top, outermost first."""
    codes: dict[float, int] = {}
    end = len(ordered)
    while end and len(codes) < _MOST_CODES:
        value = float(ordered[end - 1])
        if value <= 0 or not _CODE.fullmatch(spell_number(sign * value)):
            break
        start = int(np.searchsorted(ordered, value))
        codes[value], end = end - start, start
    return codes


def _stands_apart(rest: np.ndarray, code: float, count: int, sign: int) -> bool:
    if len(rest) < 8:
        return False
    step, surprise = _tail(rest, code, count)
    if code - rest[-1] > 1.5 * step:
        return surprise > (_SURPRISE if count > 1 else 3 * _SURPRISE)
    # A few -1 just below many 0 are a code too: real values would not peak at 0 and then all but stop.
    sizes = np.diff(np.append(value_starts(rest), len(rest)))
    return bool(sign < 0 and rest[-1] == 0 and len(sizes) > 3 and sizes[-1] > 3 * count > 6 and sizes[-1] >= sizes[-3])


def _tail(rest: np.ndarray, code: float, count: int) -> tuple[float, float]:
    """The spacing of the top values, and how unlikely `count` at `code` is if their tail were exponential."""
    top = rest[-min(30, max(4, len(rest) // 3)) :]
    distinct = rest[value_starts(rest)][-12:]
    step = float(np.median(np.diff(distinct))) if len(distinct) > 1 else 1.0
    scale = max(float(top.mean() - top[0]), step / 2)
    log_expected = math.log(len(top) * min(1, step / scale)) - (code - step / 2 - top[0]) / scale
    if log_expected >= math.log(count):
        return step, 0.0
    return step, math.exp(log_expected) - count * log_expected + math.lgamma(count + 1)


def _spike(rest: np.ndarray, counts: dict[float, int]) -> Spike:
    return Spike(counts, float(rest[0]), float(rest[-1]), float(rest[len(rest) // 2]))

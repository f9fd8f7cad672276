"""Finding numbers such as 9, 98 or -1 that stand for no answer.

A code is first sought in each column alone, where it must stand well apart from the real values. Codes found
that way show the table's convention, and then less evidence will do for the same codes in other columns.
"""

import math
import re
from collections.abc import Collection

import numpy as np

from bnprep.study.suggest.profile import Profile, Tally
from bnprep.study.suggest.vocabulary import is_named, stem
from bnprep.table.levels import spell_number

# 6 to 9; 94 to 99, 994 to 999 and so on; 66, 777, 8888; 99.9; and the negative -1 to -9, -90 to -99, -11, -77, -99.9.
_CODE = re.compile(r"[6-9]|9+[4-9]|6{2,}|7{2,}|8{2,}|9+\.9+|-([1-9]|9+[0-9]|([1678])\2+|9+\.9+)")
_MOST_CODES = 7
SURPRISE = 7.0  # in nats: about one in a thousand
_SURPRISE_IN_CONVENTION = 2.0
_RARE = 0.2  # a larger share of 8 or 9 is more likely an answer
_LEAST_ROWS = 8  # of real values, to judge their tail by


def find_codes(profiles: list[Profile]) -> None:
    """Fill in each profile's `codes` and `doubtful_codes`."""
    numeric = [one for one in profiles if one.is_numeric]
    found = _codes_by_column(numeric, ())
    if convention := _convention(found.values()):
        expected = _codes_by_column(numeric, convention)
        found = {one: sorted({*found[one], *expected[one]}) for one in numeric}
    # Some agencies write "not applicable" as 6, 96 or 996, and then do so in column after column.
    sixes = sum(any(code % 10 == 6 and _is_special(code) for code in codes) for codes in found.values())
    sixes_are_codes = sixes >= max(3, _RARE * sum(map(bool, found.values())))
    for one, codes in found.items():
        doubted = [code for code in codes if not (sixes_are_codes and code % 10 == 6)]
        one.doubtful_codes = [code for code in doubted if _may_be_an_answer(code, codes, one.numbers)]
        one.codes = [code for code in codes if code not in one.doubtful_codes]


def _codes_by_column(profiles: list[Profile], convention: Collection[float]) -> dict[Profile, list[float]]:
    found = {one: _codes(one, convention) for one in profiles}
    fullest = {stem(one.name): one for one in sorted(profiles, key=lambda one: one.numbers.rows)}
    for one in profiles:
        # A second or third mention has the first one's list of answers, with holes where none was given.
        first = fullest[stem(one.name)]
        if found[one] and 2 * one.numbers.rows < first.numbers.rows:
            answers = first.numbers.without(found[first])
            found[one] = [code for code in found[one] if not (0 < code < 10 and answers.rows_of(code))]
    return found


def tail_surprise(rest: Tally, code: float, count: int) -> float:
    """How unlikely `count` rows at `code` are, in nats, if the top of `rest` had an exponential tail."""
    size = min(30, max(4, rest.rows // 3))
    top = np.repeat(rest.values[-size:], np.minimum(rest.counts[-size:], size))[-size:]
    step = spacing(rest)
    scale = max(float(top.mean() - top[0]), step / 2)
    log_expected = math.log(len(top) * min(1, step / scale)) - (code - step / 2 - top[0]) / scale
    if log_expected >= math.log(count):
        return 0.0
    # Minus the log of a Poisson probability.
    return math.exp(log_expected) - count * log_expected + math.lgamma(count + 1)


def spacing(tally: Tally) -> float:
    """The usual distance between neighbouring values at the top."""
    steps = np.sort(np.diff(tally.values[-12:]))
    return float(steps[(len(steps) - 1) // 2]) if len(steps) > 1 else 1.0


def _lies_apart(rest: Tally, code: float) -> bool:
    """Whether a value is skipped between the top of `rest` and the code."""
    return bool(code - rest.values[-1] > 1.5 * spacing(rest))


def _enough_surprise(count: int, expected: bool) -> float:
    """A code in a single row needs far more, since it may be a mere outlier."""
    if expected:
        return _SURPRISE_IN_CONVENTION
    return SURPRISE if count > 1 else 3 * SURPRISE


def _convention(found: Collection[list[float]]) -> set[float]:
    """The codes to expect anywhere. A table that uses 9 or 98 in several columns may use 7, 8, 97 or 999 too."""
    expected = {code for codes in found for code in codes}
    if sum(any(code > 0 and not _is_special(code) for code in codes) for codes in found) > 1:
        expected |= {10**digits - less for digits in range(1, 8) for less in (1, 2, 3)}
    if sum(any(code < 0 for code in codes) for codes in found) > 1:
        expected |= {-1, *range(-9, -2)}
    return expected


def _codes(profile: Profile, convention: Collection[float]) -> list[float]:
    """At each end of the column, the longest run of values that look like codes and stand apart from the rest.

    In the tests below, `expected` says that the table's convention has those codes.
    """
    tally = profile.numbers
    tops, bottoms = _outermost(tally.values[::-1], 1), _outermost(tally.values, -1)
    # Each end is judged without the other end's candidates.
    for_tops, for_bottoms = tally.without(bottoms), tally.without([code for code in tops if code > 9])
    found: list[float] = []
    for candidates, values, test in ((tops, for_tops, _are_high_codes), (bottoms, for_bottoms, _are_low_codes)):
        for size in range(len(candidates), 0, -1):
            run = candidates[:size]
            codes, rest = values.where(np.isin(values.values, run)), values.without(run)
            expected = run[0] in convention and all(code in convention or _is_special(code) for code in run)
            if rest.rows and test(codes, rest, expected) and not _may_be_a_ceiling(profile.name, codes, rest, expected):
                found += run
                break
    return sorted(found)


def _is_special(code: float) -> bool:
    """Beside the usual codes, 6 and 94 to 96 are often answers, such as "never" or "still at school"."""
    return bool(re.fullmatch(r"6|9+[4-6]", spell_number(code)))


def _may_be_a_ceiling(name: str, codes: Tally, rest: Tally, expected: bool) -> bool:
    """Where real values come close to it, a pile at 99 is as likely to mean "99 or more"."""
    if not 10 < codes.values[0] < min(100, 1.2 * rest.values[-1]):
        return False
    if is_named(name, r"\w*(hours|hrs|percent\w*|pct)|therm\w*") or _is_special(codes.values[0]):
        return True
    return not expected and len(codes.values) == 1 and not (codes.values[0] > 90 and is_named(name, r"age\w*"))


def _outermost(values: np.ndarray, sign: int) -> list[float]:
    """The leading values of one sign that look like codes."""
    run: list[float] = []
    for value in values[:_MOST_CODES].tolist():
        if sign * value <= 0 or not _CODE.fullmatch(spell_number(value)):
            break
        run.append(value)
    return run


def _are_high_codes(codes: Tally, rest: Tally, expected: bool) -> bool:
    lowest, count = float(codes.values[0]), int(codes.counts[0])
    if lowest < 10:
        return _end_a_scale(codes, rest, expected)
    # Where 9999 is the code, 99 is a value unless it is plainly piled up too.
    expected = expected and codes.values[-1] < 2 * lowest
    if _is_special(lowest) and len(codes.values) == 1:
        return rest.rows >= _LEAST_ROWS and lowest > 1.5 * rest.values[-1] and count > 2
    if expected and lowest > 3 * rest.values[-1] > 0:
        return True
    if rest.rows < _LEAST_ROWS:
        return False
    if _lies_apart(rest, lowest):
        return tail_surprise(rest, lowest, count) > _enough_surprise(count, expected)
    # Ages may run right up to 96, but then 97 to 99 tower over a thin tail.
    towering = codes.counts.min() > max(5, 4 * rest.counts[-3:].max())
    return bool(towering and (expected or len(codes.values) > 1) and rest.values[-1] % 1 == 0)


def _end_a_scale(codes: Tally, rest: Tally, expected: bool) -> bool:
    """Whether 6 to 9 stand apart from answers such as 1 to 5. The sign is an unused value in between."""
    digits = codes.where(codes.values < 10)
    unused, has_nine = digits.values[0] - rest.values[-1] - 1, digits.values[-1] == 9
    is_next_step = spacing(rest) == unused + 1  # as 9 is after 1, 3, 5 and 7
    if not rest.is_whole or rest.values[0] < -5 or unused < 1 or is_next_step:
        return False
    # A list of answers that needs 98 or 99 for its codes is long enough to reach 8 and 9.
    if digits.values[-1] == 6 or (len(digits.values) < len(codes.values) and unused < 2):
        return False
    # A skip may fill most rows, so beyond a wide gap the codes need not be rare.
    is_unbroken = 1 < len(rest.values) == rest.values[-1] - rest.values[0] + 1 and rest.values[0] in (0, 1)
    is_far = is_unbroken and unused > 1 and (has_nine or expected or len(digits.values) > 1)
    share = 0 if is_far else digits.without([6]).rows / (digits.rows + rest.rows)
    # Were the codes real, each unused value would hold about as many rows as its neighbours do.
    absent_rows = unused * math.sqrt(rest.counts[-1] * digits.counts[0])
    if not expected:
        is_usual = has_nine or (unused > 1 and digits.rows > 2)
        is_scale = len(rest.values) > 1 and not _thins_out(rest)
        return is_usual and is_scale and share <= _RARE and absent_rows > 2 * SURPRISE
    if _thins_out(rest):
        return absent_rows > SURPRISE and (has_nine or digits.rows > 2)
    is_yes_or_no = set(rest.values) <= {0, 1, 2} or set(rest.values) <= {1, 5}
    return (is_yes_or_no and has_nine and share <= 3 * _RARE) or (share <= 2 * _RARE and absent_rows > 3)


def _thins_out(tally: Tally) -> bool:
    """Whether the numbers look like a count, whose tail may have holes."""
    if len(tally.values) < (3 if tally.values[0] == 0 else 4):
        return False
    return bool(tally.counts[-1] < min(0.04 * tally.rows, max(10, tally.counts[-2] / 2)))


def _are_low_codes(codes: Tally, rest: Tally, expected: bool) -> bool:
    highest, count = float(codes.values[-1]), int(codes.counts[-1])
    mirrored = rest.negated()
    if rest.values[0] < 0 and highest > -10:
        # Below other negative values, a small one is a code only on a short scale such as -2 to 2.
        is_scale = rest.is_whole and rest.values[0] == -rest.values[-1] and rest.counts[0] > 10
        return is_scale and highest < rest.values[0] - 2
    share = codes.rows / (codes.rows + rest.rows)
    # A scale that is symmetric about zero, such as -1 and 1. But 1 and 2 are also yes and no, beside two codes.
    is_symmetric = set(-codes.values) == set(rest.values[rest.values > 0])
    if is_symmetric and not (expected and (share < _RARE / 2 or rest.values.tolist() == [1, 2])):
        return False
    # Values that run on through zero, as in -3, -2, -1, 0, are real unless the table's codes run that way.
    runs_on = rest.values[0] == 0 and highest == -1
    if expected and rest.values[0] >= 0 and not (runs_on and _rises_smoothly(codes, rest)):
        return True
    # A scatter of different small values is the tail of a measurement.
    is_scatter = highest > -10 and len(codes.values) > 1 and codes.rows < 3 * len(codes.values)
    is_within_reach = highest < -10 and rest.values[0] < highest / 2
    if rest.rows < _LEAST_ROWS or len(rest.values) < 2 or is_scatter or is_within_reach:
        return False
    if _lies_apart(mirrored, -highest):
        return tail_surprise(mirrored, -highest, count) > _enough_surprise(count, expected)
    # A few -1 just below many 0 are a code too: real values would not peak at 0 and then all but stop.
    peaks_at_zero = len(rest.values) > 3 and rest.counts[0] > 3 * count > 6 and rest.counts[0] >= rest.counts[2]
    return bool(runs_on and peaks_at_zero and -2 not in codes.values)


def _rises_smoothly(codes: Tally, rest: Tally) -> bool:
    """Whether the negative values look like the flank of a bell, as those of a change or a temperature do."""
    if codes.values.tolist() == [-1]:
        return bool(rest.counts[0] < rest.counts.max() / 4 and codes.rows < 3 * rest.counts[:2].mean())
    unbroken = codes.values[0] == -len(codes.values)
    counts = np.concatenate([codes.counts, rest.counts[:1]])
    return bool(unbroken and (np.diff(counts) > 0).all() and counts[-1] < 3 * counts[-2])


def _may_be_an_answer(code: float, codes: list[float], tally: Tally) -> bool:
    """Some surveys write "none" as 88, beside the codes 77 and 99; it is then far commoner than they are."""
    if re.fullmatch("88+", spell_number(code)) and code / 8 * 7 in codes:
        return tally.rows_of(code) > _RARE * tally.rows
    return _is_special(code)

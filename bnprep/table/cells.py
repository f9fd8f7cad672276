"""What each cell of a chunk holds: a number, a word, or one of the spellings of a gap."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.table import arrow
from bnprep.table.names import Names, as_list

# The state of a cell.
OBSERVED, MISSING, FILTERED = range(3)
STATE_NAMES = ("observed", "missing", "filtered")
FILTERED_MARK = "*"

# The kind of a cell, from which its state follows once the column's role is known.
NUMBER = 0
WORD = 1
PADDED = 2  # a number with a leading zero, such as 007, which may be a code
BLANK = 3  # empty or null; this kind and those after it hold no number
MARKER = 4  # one of `Markers.anywhere`
NUMERIC_MARKER = 5  # one of `Markers.among_numbers`: missing in a column of numbers, else a word
STAR = 6  # the filtered mark
NA = 7  # among the default markers, the one that may also be a code, or mean not applicable
KINDS = 8

# The state of each kind of cell. They differ only at NUMERIC_MARKER.
STATE_IN_TEXT = np.array([OBSERVED, OBSERVED, OBSERVED, MISSING, MISSING, OBSERVED, FILTERED, MISSING], np.uint8)
STATE_IN_NUMBERS = np.array([OBSERVED, OBSERVED, OBSERVED, MISSING, MISSING, MISSING, FILTERED, MISSING], np.uint8)

NUMBER_PATTERN = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)"
_FEW_SPELLINGS, _LONG_CHUNK = 40, 4096
_SPREADSHEET_ERRORS = (
    *("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NUL!", "#N/D", "#¡VALOR!", "#¡DIV/0!", "#¡NULO!"),
)


class Markers(NamedTuple):
    """The spellings of a missing cell, besides an empty one."""

    anywhere: tuple[str, ...] = ("NA", "?", *_SPREADSHEET_ERRORS)
    among_numbers: tuple[str, ...] = ("na", "nan", "-nan", "n/a", "#n/a", "null", "none", ".", "..")


def markers_of(na: Names | None) -> Markers:
    if na is None:
        return Markers()
    return Markers(tuple(token.strip() for text in as_list(na) for token in text.split(",")), ())


class Reading(NamedTuple):
    """The kind and the number of each cell of a chunk."""

    kinds: np.ndarray | None  # None when every cell is a number
    numbers: np.ndarray | None  # NaN where a cell is no number; None when none is


def read_cells(array: pa.Array, markers: Markers, filtered: np.ndarray | None = None) -> Reading:
    if pa.types.is_dictionary(array.type):
        kinds, numbers = _read_by_distinct_value(array, markers)
    elif arrow.is_text(array.type):
        kinds, numbers = _read_text(arrow.as_text(array), markers)
    elif arrow.is_number(array.type):
        kinds, numbers = _read_numbers(array)
    else:
        kinds, numbers = np.where(arrow.valid(array), WORD, BLANK).astype(np.uint8), None
        if array.type == pa.bool_():
            numbers = arrow.floats(array)
    if numbers is not None and (numeric_codes := _numbers_among(markers.anywhere)):
        kinds, numbers = _override(kinds, numbers, np.isin(numbers, numeric_codes), MARKER)
    if filtered is not None:
        kinds, numbers = _override(kinds, numbers, filtered, STAR)
    return Reading(kinds, numbers)


def read_spellings(spellings: pa.Array, markers: Markers) -> tuple[np.ndarray, np.ndarray]:
    """The kind and the number of each of a chunk's distinct texts."""
    if len(spellings) > _FEW_SPELLINGS:
        return _in_full(spellings, markers)
    texts = spellings.to_pylist()
    place_of, kinds, numbers = _read_few_spellings(frozenset(texts), markers)
    places = [place_of[text] for text in texts]
    return kinds.take(places), numbers.take(places)


@lru_cache(4096)
def _read_few_spellings(
    texts: frozenset[str | None], markers: Markers
) -> tuple[dict[str | None, int], np.ndarray, np.ndarray]:
    """The same few spellings turn up in batch after batch, and column after column."""
    return {text: place for place, text in enumerate(texts)}, *_in_full(arrow.strings(texts), markers)


def _in_full(text: pa.Array, markers: Markers) -> tuple[np.ndarray, np.ndarray]:
    """A `Reading` with arrays in place of None."""
    kinds, numbers = read_cells(text, markers)
    return (
        np.zeros(len(text), np.uint8) if kinds is None else kinds,
        np.full(len(text), np.nan) if numbers is None else numbers,
    )


def may_have_blanks(text: pa.Array) -> bool:
    if text.null_count or not np.diff(arrow.offsets(text)).all():
        return True
    # As signed bytes, all white space is at most a space, even outside ASCII.
    return bool((np.frombuffer(arrow.content(text), np.int8) <= ord(" ")).any())


def are_words(spellings: Iterable[str], markers: Markers) -> bool:
    return bool((_classify(arrow.strings(spellings), markers)[0][:-1] == WORD).all())


def _read_numbers(array: pa.Array) -> Reading:
    # A float32 0.1 would widen to 0.10000000149. Going through text keeps it 0.1, as it would be in a CSV.
    exact = pa.types.is_integer(array.type) or array.type == pa.float64()
    numbers = arrow.floats(array if exact else arrow.as_text(array))
    gaps = np.isnan(numbers)
    return Reading(gaps * np.uint8(BLANK) if gaps.any() else None, numbers)


def _read_text(text: pa.Array, markers: Markers) -> Reading:
    """Convert the cells that start like a plain number at once, and look closely only at the rest."""
    plain = _starts_like_number(text)
    plain_cells = np.count_nonzero(plain)
    if not plain_cells:
        return _read_by_distinct_value(text, markers)
    candidates = text if plain_cells + text.null_count == len(text) else arrow.only_where(text, plain)
    try:
        if len(text) > _LONG_CHUNK:
            # A cast that fails on every cell, as on dates, is slow, so let a few cells fail first.
            arrow.floats(candidates[:16])
        numbers = arrow.floats(candidates)
    except pa.ArrowInvalid:
        return _read_by_distinct_value(text, markers)
    is_unread = np.isnan(numbers)
    if np.count_nonzero(is_unread) == text.null_count:
        return Reading(is_unread * np.uint8(BLANK) if text.null_count else None, numbers)
    rest, kinds = np.flatnonzero(is_unread), np.zeros(len(text), np.uint8)
    others = _read_by_distinct_value(arrow.take(text, rest), markers)
    kinds[rest] = NUMBER if others.kinds is None else others.kinds
    if others.numbers is not None:
        numbers = numbers.copy()
        numbers[rest] = others.numbers
    return Reading(kinds, numbers)


def _starts_like_number(text: pa.Array) -> np.ndarray:
    """Which cells start with a digit or a minus sign, leaving out zero-padded ones."""
    content = np.frombuffer(arrow.content(text), np.uint8)
    if not len(content):
        return np.zeros(len(text), bool)
    bounds = arrow.offsets(text)
    starts = np.subtract(bounds[:-1], bounds[0], dtype=np.intp)
    lengths = bounds[1:] - bounds[:-1]
    first, second = content.take(starts, mode="clip"), content.take(starts + 1, mode="clip")
    zero = np.uint8(ord("0"))
    # Unsigned bytes wrap round, so `byte - zero < 10` holds only for the digits.
    padded = (first == zero) & (second - zero < 10) & (lengths > 1)
    plain = ((first - zero < 10) | (first == ord("-"))) & (lengths > 0) & ~padded
    return plain & arrow.valid(text) if text.null_count else plain


def _read_by_distinct_value(array: pa.Array, markers: Markers) -> Reading:
    distinct, places = arrow.encode(array)
    text = arrow.as_text(distinct)
    kinds, numbers = _classify_few(tuple(text.to_pylist()), markers) if len(text) < 12 else _classify(text, markers)
    return Reading(kinds.take(places), None if np.isnan(numbers).all() else numbers.take(places))


@lru_cache(1024)
def _classify_few(spellings: tuple[str | None, ...], markers: Markers) -> tuple[np.ndarray, np.ndarray]:
    """Among numbers, the same few spellings of a gap turn up in column after column."""
    return _classify(arrow.strings(spellings), markers)


def _classify(text: pa.Array, markers: Markers) -> tuple[np.ndarray, np.ndarray]:
    """The kind and number of each spelling, with one more entry at the end for null."""
    text = arrow.trim(text)
    kinds = np.full(len(text) + 1, WORD, np.uint8)
    numbers = np.full(len(text) + 1, np.nan)
    spelled_kinds = kinds[:-1]  # a view
    if arrow.holds_any(text, b"0123456789fF"):  # the f is for "inf"
        signed = arrow.replace(text, "\N{MINUS SIGN}", "-")
        is_number = arrow.matches(signed, f"^{NUMBER_PATTERN}$", ignore_case=True)
        if is_number.any():
            numbers[:-1] = arrow.floats(arrow.replace(arrow.only_where(signed, is_number), "+", ""))
            spelled_kinds[is_number] = NUMBER
            spelled_kinds[is_number & arrow.matches(text, r"^0\d")] = PADDED
    spelled_kinds[arrow.is_in(arrow.call("ascii_lower", text), markers.among_numbers)] = NUMERIC_MARKER
    spelled_kinds[arrow.is_in(text, [FILTERED_MARK])] = STAR
    spelled_kinds[arrow.is_in(text, markers.anywhere)] = MARKER
    if markers == Markers():
        spelled_kinds[arrow.is_in(text, ["NA"])] = NA
    spelled_kinds[arrow.is_in(text, [""]) | ~arrow.valid(text)] = BLANK
    kinds[-1] = BLANK
    numbers[kinds >= BLANK] = np.nan
    return kinds, numbers


@lru_cache
def _numbers_among(spellings: tuple[str, ...]) -> list[float]:
    return [float(text) for text in spellings if re.fullmatch(NUMBER_PATTERN, text, re.IGNORECASE)]


def _override(kinds: np.ndarray | None, numbers: np.ndarray | None, where: np.ndarray, kind: int) -> Reading:
    if not where.any():
        return Reading(kinds, numbers)
    kinds = np.where(where, np.uint8(kind), np.uint8(NUMBER) if kinds is None else kinds)
    return Reading(kinds, None if numbers is None else np.where(where, np.nan, numbers))

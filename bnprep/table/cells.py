"""What each cell of a chunk holds: a number, a word, or one of the spellings of a gap."""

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
NUMBER, WORD, PADDED, BLANK, MARKER, NUMERIC_MARKER, STAR = range(7)
KINDS = 7

NUMBER_PATTERN = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)"


class Markers(NamedTuple):
    """The spellings of a missing cell, besides an empty one."""

    anywhere: tuple[str, ...] = ("NA",)
    among_numbers: tuple[str, ...] = ("na", "nan", "-nan", "n/a", "#n/a", "null", "none", "?", ".")


def markers_of(na: Names | None) -> Markers:
    if na is None:
        return Markers()
    return Markers(tuple(token.strip() for text in as_list(na) for token in text.split(",")), ())


class Cells(NamedTuple):
    kinds: np.ndarray | None  # None when every cell is a number
    numbers: np.ndarray | None  # NaN where a cell is no number; None when none is


def read_cells(array: pa.Array, markers: Markers, filtered: np.ndarray | None = None) -> Cells:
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
    if numbers is not None and (coded := _numbers_among(markers.anywhere)):
        kinds, numbers = _override(kinds, numbers, np.isin(numbers, coded), MARKER)
    if filtered is not None:
        kinds, numbers = _override(kinds, numbers, filtered, STAR)
    return Cells(kinds, numbers)


def _read_numbers(array: pa.Array) -> Cells:
    # Going through text makes a float32's 0.1 the same 0.1 that a CSV pipe would carry.
    exact = pa.types.is_integer(array.type) or array.type == pa.float64()
    numbers = arrow.floats(array if exact else arrow.as_text(array))
    gaps = np.isnan(numbers)
    return Cells(gaps * np.uint8(BLANK) if gaps.any() else None, numbers)


def _read_text(text: pa.Array, markers: Markers) -> Cells:
    """Convert the cells that start like a plain number at once, and look closely only at the rest."""
    plain = _starts_like_number(text)
    all_plain = bool(plain.all())
    try:
        if not plain.any():
            return _read_by_distinct_value(text, markers)
        candidates = text if all_plain else arrow.only_where(text, plain)
        if len(text) > 4096:
            arrow.floats(candidates[:16])  # a cast that fails throughout, as on dates, is slow
        numbers = arrow.floats(candidates)
    except pa.ArrowInvalid:
        return _read_by_distinct_value(text, markers)
    rest = np.flatnonzero(np.isnan(numbers))
    if not len(rest):
        return Cells(None, numbers)
    kinds = np.zeros(len(text), np.uint8)
    if len(rest) == text.null_count:
        kinds[rest] = BLANK
        return Cells(kinds, numbers)
    others = _read_by_distinct_value(arrow.take(text, rest), markers)
    kinds[rest] = NUMBER if others.kinds is None else others.kinds
    if others.numbers is not None:
        numbers = numbers.copy()
        numbers[rest] = others.numbers
    return Cells(kinds, numbers)


def _starts_like_number(text: pa.Array) -> np.ndarray:
    content = np.frombuffer(arrow.content(text), np.uint8)
    if not len(content):
        return np.zeros(len(text), bool)
    bounds = arrow.offsets(text)
    starts = np.subtract(bounds[:-1], bounds[0], dtype=np.intp)
    lengths = bounds[1:] - bounds[:-1]
    first, second = content.take(starts, mode="clip"), content.take(starts + 1, mode="clip")
    zero = np.uint8(ord("0"))
    padded = (first == zero) & (second - zero < 10) & (lengths > 1)
    plain = ((first - zero < 10) | (first == ord("-"))) & (lengths > 0) & ~padded
    return plain & arrow.valid(text) if text.null_count else plain


def _read_by_distinct_value(array: pa.Array, markers: Markers) -> Cells:
    distinct, places = arrow.encode(array)
    text = arrow.as_text(distinct)
    kinds, numbers = _classify_few(tuple(text.to_pylist()), markers) if len(text) < 12 else _classify(text, markers)
    return Cells(kinds.take(places), None if np.isnan(numbers).all() else numbers.take(places))


@lru_cache(1024)
def _classify_few(spellings: tuple[str | None, ...], markers: Markers) -> tuple[np.ndarray, np.ndarray]:
    """The same few spellings turn up in column after column."""
    return _classify(arrow.strings(spellings), markers)


def _classify(text: pa.Array, markers: Markers) -> tuple[np.ndarray, np.ndarray]:
    """The kind and number of each spelling, and last those of a null."""
    text = arrow.trim(text)
    kinds = np.full(len(text) + 1, WORD, np.uint8)
    numbers = np.full(len(text) + 1, np.nan)
    known = kinds[:-1]
    if arrow.holds_any(text, b"0123456789fF"):
        signed = arrow.replace(text, "\N{MINUS SIGN}", "-")
        is_number = arrow.matches(signed, f"^{NUMBER_PATTERN}$", ignore_case=True)
        if is_number.any():
            numbers[:-1] = arrow.floats(arrow.replace(arrow.only_where(signed, is_number), "+", ""))
            known[is_number] = NUMBER
            known[is_number & arrow.matches(text, r"^0\d")] = PADDED
    known[arrow.is_in(arrow.call("ascii_lower", text), markers.among_numbers)] = NUMERIC_MARKER
    known[arrow.is_in(text, [FILTERED_MARK])] = STAR
    known[arrow.is_in(text, markers.anywhere)] = MARKER
    known[arrow.is_in(text, [""]) | ~arrow.valid(text)] = BLANK
    kinds[-1] = BLANK
    numbers[kinds >= BLANK] = np.nan
    return kinds, numbers


def _numbers_among(spellings: tuple[str, ...]) -> list[float]:
    return [float(text) for text in spellings if text.removeprefix("-").replace(".", "", 1).isdecimal()]


def _override(kinds: np.ndarray | None, numbers: np.ndarray | None, where: np.ndarray, kind: int) -> Cells:
    if not where.any():
        return Cells(kinds, numbers)
    kinds = np.where(where, np.uint8(kind), np.uint8(NUMBER) if kinds is None else kinds)
    return Cells(kinds, None if numbers is None else np.where(where, np.nan, numbers))

"""Deciding what a column is for: a measurement, a category, or something to pass through."""

import re

import numpy as np
import pyarrow as pa

from bnprep.errors import counted, listed, shown
from bnprep.runtime import Stage
from bnprep.table import arrow, cells, levels
from bnprep.table.identifiers import are_personal, are_serial_codes, has_id_name
from bnprep.table.raw_column import RawColumn
from bnprep.table.roles import FEW_FRACTIONS, FEW_VALUES, WEIGHTS, Role, Verdict
from bnprep.table.weights import has_count_name, has_weight_name

_ENOUGH_TO_TELL = 30  # in fewer rows than this, even a measurement may have few values
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?"
_DATE = (
    rf"^(([a-z]{{3,9}},? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{{4}}"
    rf"|\d\d\.\d\d\.\d\d|\d\d?(st|nd|rd|th|\.)?[- ]?{_MONTH}[- ,]*\d\d(\d\d)?"
    rf"|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}})([t ,]+{_TIME})?|\d\d?:\d\d:\d\d(\.\d+)?)$"
)
_WITH_COMMA = r"[+-]?[\d.]*(,\d+)+(\.\d+)?"
_WITH_UNIT = r"^[-+(]?[$€£¥]? ?-?\d[\d.,' \x{a0}\x{202f}]*\)? ?([$€£¥%]|[a-z]{1,3})?$"
_STATA_CODE = r"\.[a-z]"
_SAMPLE = 1000


def judge(column: RawColumn) -> Verdict:
    if column.is_checkbox:
        return Verdict(Role.CATEGORICAL, is_checkbox=True)
    if column.declared:
        return _judge_as(column, Verdict(column.declared))
    return _judge_as(column, column.presumed) if column.presumed else _infer(column)


def _judge_as(column: RawColumn, given: Verdict) -> Verdict:
    """The role is known. What is left to decide is whether the cells are read as numbers."""
    if given.role in (Role.NUMERIC, *WEIGHTS):
        words = column.kind_counts[cells.WORD] and column.type != pa.bool_()
        return Verdict(given.role, True, _stray_problem(column) if words else "")
    if given.role in (Role.IDENTIFIER, Role.CLUSTER):
        inferred = _infer(column)
        return Verdict(given.role, inferred.holds_numbers and not inferred.problem)
    if given.role != Role.CATEGORICAL:
        return Verdict(given.role, arrow.is_number(column.type))
    numbers, words, padded, markers = column.kind_counts[[cells.NUMBER, cells.WORD, cells.PADDED, cells.NUMERIC_MARKER]]
    if words or padded:
        return Verdict(given.role)
    # Among codes, `.` and NaN are gaps whatever the role, but "none" can be an answer.
    has_gaps = numbers and markers and "none" not in map(str.lower, _sample(column, cells.NUMERIC_MARKER).to_pylist())
    return Verdict(given.role, bool(given.holds_numbers or arrow.is_number(column.type) or has_gaps))


def _infer(column: RawColumn) -> Verdict:
    arrow_type = column.type
    if arrow.is_number(arrow_type) or pa.types.is_null(arrow_type):
        return _judge_numbers(column)
    if arrow.is_date(arrow_type):
        return Verdict(Role.DATE)
    if arrow_type == pa.bool_():
        return Verdict(Role.CATEGORICAL)
    if pa.types.is_dictionary(arrow_type):
        return Verdict(Role.CATEGORICAL) if arrow_type.ordered and column.words is not None else _judge_words(column)
    return _judge_text(column) if arrow.is_text(arrow_type) else Verdict(Role.NESTED)


def _judge_text(column: RawColumn) -> Verdict:
    numbers, words, padded, markers = column.kind_counts[[cells.NUMBER, cells.WORD, cells.PADDED, cells.NUMERIC_MARKER]]
    if not words and not padded and (numbers or not markers):
        return _judge_words(column) if _has_long_codes(column) else _judge_numbers(column)
    if padded and not words and padded < 0.05 * numbers:
        row, text = _first(column, cells.PADDED)
        cause = f"{shown(column.name)} has the zero-padded {shown(text)} in row {row:,}"
        if not column.is_whole:
            return Verdict(Role.NUMERIC, True, f"{cause}, among numbers; say --numeric or --categorical.")
        warning = f"{cause}, so it is read as codes; see --numeric."
        return _judge_words(column)._replace(warning=warning, concerns=Stage.BINNING)
    if words and not padded:
        strays = set(_sample(column, cells.WORD).to_pylist())
        if all(re.fullmatch(_WITH_COMMA, text) for text in strays):
            return Verdict(Role.NUMERIC, True, _stray_problem(column))
        if numbers and all(re.fullmatch(_STATA_CODE, text) for text in strays):
            return Verdict(Role.NUMERIC, True, _stray_problem(column))
        # A question that most people skipped is a measurement still.
        is_measured = numbers > words or column.distinct_numbers(FEW_VALUES) is None
        if numbers > 19 * words or (is_measured and len(strays) <= 5):
            return _judge_mostly_numbers(column, strays)
    return _judge_words(column)


def _judge_numbers(column: RawColumn) -> Verdict:
    count = column.kind_counts[cells.NUMBER]
    if not column.name:
        return Verdict(Role.IDENTIFIER, True)
    if count > 2 and has_id_name(column.name, distinct=True) and column.is_whole:
        ordered = np.sort(column.all_numbers())[:count]
        # Past 2**53, different identifiers may be read as the same double, so repeats prove nothing.
        if (ordered[1:] != ordered[:-1]).all() or ordered[-1] >= 2**53:
            return Verdict(Role.IDENTIFIER, True)
        if has_id_name(column.name, distinct=False) and column.distinct_numbers(FEW_VALUES) is None:
            return Verdict(Role.IDENTIFIER, True)
    if count and has_weight_name(column.name) and np.nanmin(column.all_numbers()) >= 0:
        return Verdict(Role.WEIGHT, True)
    if count and has_count_name(column.name) and column.is_whole and np.nanmin(column.all_numbers()) >= 0:
        return Verdict(Role.COUNT, True)
    return Verdict(Role.CATEGORICAL if _are_codes(column) else Role.NUMERIC, True)


def _are_codes(column: RawColumn) -> bool:
    """Whether the numbers are a few values that repeat."""
    values = column.distinct_numbers(FEW_VALUES)
    if values is None or not len(values) or not could_be_codes(values):
        return False
    if len(values) == 2 or column.kind_counts.sum() >= _ENOUGH_TO_TELL:
        return True
    numbers = column.all_numbers()
    repeated = [value for value in values if np.count_nonzero(numbers == value) > 1]
    return 2 * len(repeated) >= len(values)


def could_be_codes(values: np.ndarray) -> bool:
    return len(values) <= FEW_FRACTIONS or (len(values) <= FEW_VALUES and bool((np.floor(values) == values).all()))


def _judge_mostly_numbers(column: RawColumn, strays: set[str]) -> Verdict:
    """A scale such as 1, 2, 3, `4+` is categories; one odd word among measurements is a mistake."""
    is_scale = column.distinct_numbers(FEW_VALUES) is not None
    if is_scale and strays == {levels.MISSING_LEVEL}:
        return Verdict(Role.CATEGORICAL)
    numbers, words = column.kind_counts[[cells.NUMBER, cells.WORD]]
    if is_scale and words > len(strays) and (column.is_whole or 10 * words > numbers):
        row, text = _first(column, cells.WORD)
        warning = f"{shown(column.name)} is read as categories, because row {row:,} holds {shown(text)}."
        return Verdict(Role.CATEGORICAL, warning=warning)
    return Verdict(Role.NUMERIC, True, _stray_problem(column))


def _judge_words(column: RawColumn) -> Verdict:
    sample = _sample(column, cells.WORD)
    if len(sample) and arrow.holds_any(sample, b"012") and arrow.matches(sample, _DATE, True).mean() > 0.9:
        return Verdict(Role.DATE)
    words, warning = column.words, ""
    observed = column.kind_counts[[cells.NUMBER, cells.WORD, cells.PADDED, cells.NUMERIC_MARKER]].sum()
    many = words is None or len(words) > min(2 * FEW_VALUES, max(observed / 2, 4))
    if many and len(sample) and arrow.matches(sample, _WITH_UNIT, True).mean() > 0.9:
        warning = (
            f"{shown(column.name)} is read as text, since its numbers carry units or spaces, like "
            f"{shown(sample[0].as_py())}; remove them to use it as a measurement."
        )
    if words is None:
        return Verdict(Role.TEXT, warning=warning, concerns=Stage.BINNING)
    named = not column.name or has_id_name(column.name, distinct=True)
    distinct = len(words) > 0.9 * observed and (observed >= 10 or named) and not levels.bounds(words[0])
    if distinct or not column.name or are_personal(column.name, words) or are_serial_codes(words, observed):
        return Verdict(Role.IDENTIFIER, warning=warning, concerns=Stage.BINNING)
    if "NA" in column.literal_marks:
        warning = f"NA in {shown(column.name)} is read as a code, like its other values; if it is missing, say --na NA."
        return Verdict(Role.CATEGORICAL, warning=warning)
    if alike := levels.differing_in_case(words):
        warning = f"{shown(column.name)} has categories that differ only in case: {listed(alike)}."
        return Verdict(Role.CATEGORICAL, warning=warning, concerns=Stage.LEARNING)
    return Verdict(Role.CATEGORICAL, warning=warning, concerns=Stage.BINNING)


def _has_long_codes(column: RawColumn) -> bool:
    """Whole numbers too long for a double are codes: converting them would change their digits."""
    return column.is_whole and any(
        (np.abs(column.scan(batch).values()) >= 2**53).any()
        and arrow.matches(column.text(batch), r"^\s*[+-]?\d{16,}\s*$").any()
        for batch in column.batches
    )


def _stray_problem(column: RawColumn) -> str:
    row, text = _first(column, cells.WORD)
    others = column.kind_counts[cells.WORD] - 1
    where = f"{shown(column.name)} is a numeric column, but row {row:,} holds {shown(text)}"
    where += f" (and {counted(others, 'more cell')} hold text)" if others > 1 else ""
    if re.fullmatch(_WITH_COMMA, text):
        return (
            f"{where}. Say --decimal ',' if the comma is a decimal mark, --decimal '.' if it groups "
            "thousands, or --categorical if these are not numbers."
        )
    if row == 1 and not others:
        where += " (if that row belongs to the header, say --header-rows 2)"
    return f"{where}. Correct it, mark it as missing with --na or filter-values, or say --categorical."


def _first(column: RawColumn, kind: int) -> tuple[int, str]:
    """The row, counted from 1 below the header, and the text of the first cell of a kind."""
    start = 1
    for batch in column.batches:
        kinds = column.kinds(batch)
        for row in np.flatnonzero(kinds == kind)[:1]:
            return start + int(row), column.text(batch)[int(row)].as_py().strip()
        start += len(kinds)
    raise LookupError(kind)


def _sample(column: RawColumn, kind: int) -> pa.Array:
    """The first cells of a kind. They may span batches, so that the size of a batch cannot change a role."""
    parts, wanted = [arrow.strings([])], min(_SAMPLE, column.kind_counts[kind])
    for batch in column.batches:
        if not wanted:
            break
        rows = np.flatnonzero(column.kinds(batch) == kind)[:wanted]
        if len(rows):
            parts.append(arrow.trim(arrow.take(arrow.as_text(column.chunks[batch]()[: rows[-1] + 1]), rows)))
            wanted -= len(rows)
    return pa.concat_arrays(parts)

"""Dates and times, which each package stores as numbers that only their display format gives away.

pyreadstat knows few of the formats, and fails on a number that is no date, so they are converted here.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep.table import arrow
from bnprep.table.column import Column

ToSeconds = Callable[[np.ndarray], np.ndarray]  # from stored numbers to seconds since 1970, or since midnight
_DAY = 86_400
_SINCE_1582, _SINCE_1960, _YEAR_1, _YEAR_10000 = (
    int(np.datetime64(day, "s").astype(np.int64)) for day in ("1582-10-14", "1960-01-01", "0001-01-01", "10000-01-01")
)


class Display(NamedTuple):
    pattern: str  # for the start of a display format
    to_seconds: ToSeconds
    shows: str  # "date", "moment" or "time"


Package = tuple[Display, ...]  # the first that matches counts


def _days(numbers: np.ndarray) -> np.ndarray:
    return numbers * _DAY + _SINCE_1960


def _months(length: int, numbers: np.ndarray) -> np.ndarray:
    months = np.clip(numbers * length, -1e9, 1e9).astype(np.int64)
    return (np.datetime64("1960-01") + months).astype("M8[s]").astype(np.float64)


def _weeks(numbers: np.ndarray) -> np.ndarray:
    """Stata's year has 52 weeks, and the first starts on 1 January."""
    years, weeks = np.divmod(np.clip(numbers, -1e9, 1e9), 52)
    return _months(12, years) + weeks * 7 * _DAY


SPSS: Package = (
    Display(r"([AEJS]?DATE|QYR|MOYR|WKYR)(\d|$)", lambda seconds: seconds + _SINCE_1582, "date"),
    Display(r"DATETIME|YMDHMS", lambda seconds: seconds + _SINCE_1582, "moment"),
    Display(r"[DM]?TIME", lambda seconds: seconds, "time"),
)
STATA: Package = (
    Display(r"%-?t?d", _days, "date"),
    Display(r"%-?t[cC][Hh][HhMmSsAaPp:._]*$", lambda milliseconds: milliseconds / 1000 % _DAY, "time"),
    Display(r"%-?t[cC]", lambda milliseconds: milliseconds / 1000 + _SINCE_1960, "moment"),
    Display(r"%-?tw", _weeks, "date"),
    Display(r"%-?tm", partial(_months, 1), "date"),
    Display(r"%-?tq", partial(_months, 3), "date"),
    Display(r"%-?th", partial(_months, 6), "date"),
)
SAS: Package = (
    Display(
        r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YYQC)|NLDATM|EURDFDT|(E|B|IS)8601D[TNZX]",
        lambda seconds: seconds + _SINCE_1960,
        "moment",
    ),
    Display(r"(DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDFD[DE])", _days, "date"),
    Display(r"(E|B|IS)8601DA", _days, "date"),
    Display(r"TIME|HHMM|TOD|(E|B|IS)8601TM", lambda seconds: seconds, "time"),
)


def as_dates(column: Column, package: Package, display_format: str) -> Column | None:
    """None if the format shows no date or time, or some number cannot be one, as a time of 30 hours."""
    display = next((display for display in package if re.match(display.pattern, display_format)), None)
    if display is None or not arrow.is_number(column.type):
        return None

    def seconds(batch: int) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            return display.to_seconds(np.nan_to_num(arrow.floats(column.chunks[batch]())))

    first, end = (0, _DAY) if display.shows == "time" else (_YEAR_1, _YEAR_10000)
    whole_days = whole_seconds = True
    for part in map(seconds, column.batches):
        if not ((first <= part) & (part < end)).all():
            return None
        whole_days &= not (part % _DAY).any()
        whole_seconds &= not (part % 1).any()
    if display.shows == "date" and whole_days:
        arrow_type, per_second = pa.date32(), 1 / _DAY
    elif display.shows == "time":
        arrow_type, per_second = (pa.time32("s"), 1) if whole_seconds else (pa.time32("ms"), 1000)
    else:
        arrow_type, per_second = (pa.timestamp("s"), 1) if whole_seconds else (pa.timestamp("ms"), 1000)

    def chunk(batch: int) -> pa.Array:
        ticks = np.round(seconds(batch) * per_second).astype(f"int{arrow_type.bit_width}")
        return pa.array(ticks, mask=~arrow.valid(column.chunks[batch]())).view(arrow_type)

    return column.with_chunks([partial(chunk, batch) for batch in column.batches], type=arrow_type)

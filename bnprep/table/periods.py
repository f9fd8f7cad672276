"""pandas' Period columns, which Arrow stores as a count of months, weeks or the like since 1970."""

import json
import re

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, shown

NAME = "pandas.period"
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_MONTHS_IN = {"Y": 12, "A": 12, "Q": 3, "M": 1}
# pandas 2.2 renamed these.
_CLOCK_UNITS = {"h": "h", "min": "m", "s": "s", "ms": "ms", "us": "us", "ns": "ns"}
_CLOCK_UNITS |= {"H": "h", "T": "m", "S": "s", "L": "ms", "U": "us", "N": "ns"}
_FREQUENCY = (
    rf"\d*([YAQMWDB]|{'|'.join(_CLOCK_UNITS)})(?:(?<=[YAQ])-({'|'.join(_MONTHS)})|(?<=W)-({'|'.join(_WEEKDAYS)}))?"
)


class PeriodType(pa.ExtensionType):
    """Stands in for pandas' own type, so that the column is written back as it came without importing pandas."""

    def __init__(self, freq: str) -> None:
        self.freq = freq
        super().__init__(pa.int64(), NAME)

    def __arrow_ext_serialize__(self) -> bytes:
        return json.dumps({"freq": self.freq}).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: pa.DataType, serialized: bytes) -> PeriodType:
        return cls(json.loads(serialized)["freq"])


def type_of(field: pa.Field) -> pa.DataType:
    """A field's type. Until pandas registers its periods, Arrow takes them for integers with a note attached."""
    notes = field.metadata or {}
    if field.type != pa.int64() or notes.get(b"ARROW:extension:name") != NAME.encode():
        return field.type
    stated = re.search(r'"freq": ?"(.*?)"', notes.get(b"ARROW:extension:metadata", b"").decode(errors="replace"))
    if not stated or not re.fullmatch(_FREQUENCY, stated[1]):
        raise DataError(f"{shown(field.name)} holds periods of an unknown length; save them as dates.")
    return PeriodType(stated[1])


def is_period(arrow_type: pa.DataType) -> bool:
    return getattr(arrow_type, "extension_name", None) == NAME


def starts(periods: pa.ExtensionArray) -> pa.Array:
    """The day or the moment at which each period starts."""
    frequency = re.fullmatch(_FREQUENCY, periods.type.freq)
    assert frequency
    unit, last_month, last_weekday = frequency.groups()
    counts = periods.storage.fill_null(0).to_numpy()
    gaps = periods.storage.is_null().to_numpy(zero_copy_only=False)
    if unit in _CLOCK_UNITS:
        moments = counts.view(f"M8[{_CLOCK_UNITS[unit]}]")
        return pa.array(moments.astype(np.result_type(moments, "M8[s]")), mask=gaps)
    if unit in _MONTHS_IN:
        days = (counts * _MONTHS_IN[unit] + _MONTHS.index(last_month or "DEC") - 11).view("M8[M]")
    elif unit == "W":
        days = (7 * counts - 10 + _WEEKDAYS.index(last_weekday or "SUN")).view("M8[D]")
    else:
        days = np.busday_offset(np.datetime64(0, "D"), counts) if unit == "B" else counts.view("M8[D]")
    return pa.array(days.astype("M8[D]"), mask=gaps)

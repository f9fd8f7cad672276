"""The Arrow kernels that bnprep uses, and views of Arrow's buffers.

Importing `pyarrow.compute` generates hundreds of wrappers, which takes 37 ms: an eighth of a small job, in every
stage of a pipe. So this module, and no other, takes the same objects from the private extension behind it.
A test checks that each one is still the object that `pyarrow.compute` exports.
"""

import json
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from pyarrow import _compute

from bnprep.errors import DataError, shown
from bnprep.table import periods


def call(kernel: str, *arguments: object, options: object = None) -> pa.Array:
    return _compute.call_function(kernel, list(map(_as_arrow, arguments)), options)


def from_numpy(values: np.ndarray, gaps: np.ndarray | None = None) -> pa.Array:
    """Numbers or Booleans, with null where `gaps` is set. `pa.array` would first spend 12 ms importing `numpy.ma`."""
    validity = _packed(~gaps) if gaps is not None and gaps.any() else None
    data = _packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def cast(array: pa.Array, target: pa.DataType, safe: bool = True) -> pa.Array:
    if array.type == target:
        return array
    options = _compute.CastOptions.safe(target) if safe else _compute.CastOptions.unsafe(target)
    return call("cast", array, options=options)


def take(array: pa.Array, indices: pa.Array | np.ndarray) -> pa.Array:
    try:
        return call("take", array, indices)
    except pa.ArrowNotImplementedError as error:  # such as a list of run-end encoded values
        raise DataError(f"cannot pick cells of type {shown(array.type)}; save them as a plainer type.") from error


def look_up(values: pa.Array, places: np.ndarray) -> pa.Array:
    """`take`, for places that are known to be in bounds."""
    return call("take", values, places, options=_compute.TakeOptions(boundscheck=False))


def put(array: pa.Array, mask: np.ndarray, value: object) -> pa.Array:
    """A copy with `value` (an array, a scalar or None) wherever `mask` is set."""
    if not mask.any():
        return array
    if value is None and not (is_text(array.type) or is_number(array.type)):
        return take(array, from_numpy(np.arange(len(array)), mask))  # `if_else` lacks many of the rarer types
    value = value if isinstance(value, pa.Array) else pa.scalar(value, array.type)
    return call("if_else", mask, value, array)


def trim(text: pa.Array) -> pa.Array:
    return call("utf8_trim_whitespace", text)


def matches(text: pa.Array, pattern: str, ignore_case: bool = False) -> np.ndarray:
    options = _compute.MatchSubstringOptions(pattern, ignore_case=ignore_case)
    return flags(call("match_substring_regex", text, options=options))


def is_in(text: pa.Array, values: Iterable[str]) -> np.ndarray:
    return flags(call("is_in", text, options=_compute.SetLookupOptions(strings(values))))


def replace(text: pa.Array, old: str, new: str) -> pa.Array:
    if not holds_any(text, old.encode()[:1]):
        return text
    return call("replace_substring", text, options=_compute.ReplaceSubstringOptions(old, new))


def join(parts: Iterable[pa.Array | str], separator: str = "") -> pa.Array:
    options = _compute.JoinOptions(null_handling="replace")
    return call("binary_join_element_wise", *parts, separator, options=options)


def strings(values: Iterable[str | None]) -> pa.Array:
    return pa.array(list(values), pa.string())


def flags(booleans: pa.Array) -> np.ndarray:
    """A Boolean array as NumPy, with null as false."""
    if not len(booleans):
        return np.zeros(0, bool)
    return _bits(booleans, 1) & valid(booleans) if booleans.null_count else _bits(booleans, 1)


def valid(array: pa.Array) -> np.ndarray:
    if not array.null_count:
        return np.ones(len(array), bool)
    return _bits(array, 0) if is_text(array.type) else flags(call("is_valid", array))


def floats(array: pa.Array) -> np.ndarray:
    """Numbers as doubles, with NaN for null."""
    doubles = cast(array, pa.float64(), safe=False)
    numbers = stored_doubles(doubles)
    if doubles.null_count:  # several times quicker than `to_numpy`
        numbers = numbers.copy()
        numbers[np.flatnonzero(~_bits(doubles, 0))] = np.nan
    return numbers


def stored_doubles(doubles: pa.Array) -> np.ndarray:
    """A read-only view, in which a null may be any number."""
    stored = np.frombuffer(doubles.buffers()[1] or b"", float, len(doubles), 8 * doubles.offset if len(doubles) else 0)
    stored.flags.writeable = False
    return stored


def encode(array: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct values, and each cell's index among them. A null's index is the number of distinct values."""
    if not pa.types.is_dictionary(array.type):
        array = call("dictionary_encode", array)
    indices, null = cast(array.indices, pa.int32()), len(array.dictionary)
    if not indices.null_count:
        return array.dictionary, indices.to_numpy()
    places = np.frombuffer(indices.buffers()[1], np.int32, len(indices), 4 * indices.offset)
    return array.dictionary, (places - null) * _bits(indices, 0) + null  # several times quicker than `coalesce`


def offsets(text: pa.Array) -> np.ndarray:
    """The byte at which each string starts, and then the byte at which the last one ends."""
    return np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, 4 * text.offset)


def content(text: pa.Array) -> pa.Buffer:
    """The bytes of all the strings, end to end."""
    if not len(text) or text.buffers()[2] is None:
        return pa.py_buffer(b"")
    bounds = offsets(text)
    return text.buffers()[2][int(bounds[0]) : int(bounds[-1])]


def holds_any(text: pa.Array, characters: bytes) -> bool:
    """Whether any of these bytes is in any of the strings: a quick check before a slow kernel."""
    whole = content(text).to_pybytes()
    return any(character in whole for character in characters)


def only_where(text: pa.Array, mask: np.ndarray) -> pa.Array:
    """The same strings, uncopied, and null outside `mask`."""
    validity = _packed(np.concatenate([np.zeros(text.offset, bool), mask]))
    buffers = [validity, *text.buffers()[1:]]
    return pa.Array.from_buffers(text.type, len(text), buffers, offset=text.offset)


def is_text(arrow_type: pa.DataType) -> bool:
    return pa.types.is_string(arrow_type) or pa.types.is_large_string(arrow_type)


def is_number(arrow_type: pa.DataType) -> bool:
    return pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type) or pa.types.is_decimal(arrow_type)


def is_date(arrow_type: pa.DataType) -> bool:
    return pa.types.is_temporal(arrow_type) or periods.is_period(arrow_type)


def can_hold_marks(arrow_type: pa.DataType) -> bool:
    """Whether a cell of this type can be the text `*`."""
    return is_text(arrow_type.value_type if pa.types.is_dictionary(arrow_type) else arrow_type)


def as_text(array: pa.Array) -> pa.Array:
    """Any array as strings; nested values become JSON."""
    try:
        return _as_text(array)
    except (OverflowError, ValueError, LookupError) as error:  # such as an unknown time zone, or the year 10000
        raise DataError(f"cannot turn values of type {shown(array.type)} into text: {shown(error, 200)}.") from error


def _as_text(array: pa.Array) -> pa.Array:
    arrow_type = array.type
    if pa.types.is_dictionary(arrow_type):
        return take(_as_text(array.dictionary), array.indices)
    if periods.is_period(arrow_type):
        return _as_text(periods.starts(array))
    if pa.types.is_duration(arrow_type):
        # A bare count would be read back as a measurement.
        return call("binary_join_element_wise", cast(array, pa.string()), arrow_type.unit, " ")
    if (
        is_text(arrow_type)
        or is_number(arrow_type)
        or (pa.types.is_temporal(arrow_type) and not pa.types.is_interval(arrow_type))
        or arrow_type in (pa.bool_(), pa.null())
    ):
        return cast(array, pa.string())
    values = map(_keeping_nanoseconds, array) if _has_nanoseconds(arrow_type) else array.to_pylist()
    return strings(map(_spell, values))


def _has_nanoseconds(arrow_type: pa.DataType) -> bool:
    if isinstance(arrow_type, pa.BaseExtensionType):
        return _has_nanoseconds(arrow_type.storage_type)
    if pa.types.is_dictionary(arrow_type):
        return _has_nanoseconds(arrow_type.value_type)
    inner_types = (arrow_type.field(number).type for number in range(arrow_type.num_fields))
    return getattr(arrow_type, "unit", None) == "ns" or any(map(_has_nanoseconds, inner_types))


def _keeping_nanoseconds(scalar: pa.Scalar) -> object:
    """Like `as_py`, but a time too fine for Python's own types becomes text. `as_py` would need pandas for it."""
    if not scalar.is_valid or not _has_nanoseconds(scalar.type):
        return scalar.as_py()
    if isinstance(scalar, pa.MapScalar):
        return [list(map(_keeping_nanoseconds, entry.values())) for entry in scalar.values]
    if isinstance(scalar, pa.ListScalar):
        return list(map(_keeping_nanoseconds, scalar.values))
    if isinstance(scalar, pa.StructScalar):
        return {name: _keeping_nanoseconds(value) for name, value in scalar.items()}
    if not pa.types.is_temporal(scalar.type):  # a union, a dictionary or an extension, around one value
        return _keeping_nanoseconds(scalar.value)
    return _as_text(pa.repeat(scalar, 1))[0].as_py() if scalar.value % 1000 else scalar.as_py()


def _spell(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, default=_spell, ensure_ascii=False)
    if isinstance(value, bytes):
        return "0x" + value.hex()
    return None if value is None else str(value)


def _as_arrow(argument: object) -> object:
    """Left to work out an argument's type, pyarrow would import dateutil in case it is a date."""
    if isinstance(argument, np.ndarray):
        return from_numpy(argument)
    return pa.scalar(argument, pa.string()) if isinstance(argument, str) else argument


def _packed(booleans: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(booleans, bitorder="little"))


def _bits(array: pa.Array, buffer: int) -> np.ndarray:
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[array.offset // 8 :]
    start = array.offset % 8
    return np.unpackbits(packed, count=start + len(array), bitorder="little")[start:].view(bool)

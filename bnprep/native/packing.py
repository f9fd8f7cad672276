"""Arrays, numbers and tuples of them, as the row of 8-byte words that compiled code reads.

A tuple's fields follow one another, and an array is its address and then its shape. `references.py` is the other end.
"""

import struct
from typing import Any

import numpy as np


def pack(value: Any) -> bytes:
    """Arrays are not copied, so they must outlive the result."""
    if isinstance(value, tuple):
        return b"".join(map(pack, _fields(value)))
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return struct.pack(f"Q{value.ndim}q", value.ctypes.data, *value.shape)
    return struct.pack("d" if isinstance(value, float) else "q", value)


def blank(value: Any) -> Any:
    """The same types with no content, which is all that compiling needs."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(blank, _fields(value)))
    if isinstance(value, np.ndarray):
        return np.empty((0,) * value.ndim, value.dtype)
    return 0.0 if isinstance(value, float) else False if isinstance(value, bool) else 0


def layout(value: Any) -> str:
    """Those types, in words. Code that was compiled for other ones would read the wrong memory."""
    if isinstance(value, tuple):
        return f"({' '.join(map(layout, _fields(value)))})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype.descr}{value.ndim}"
    return repr(blank(value))


def _fields(group: tuple[Any, ...]) -> list[Any]:
    """A named tuple's numbers take their declared types, so that 1 and 1.0 need no separate code."""
    kinds = getattr(type(group), "__annotations__", {}).values() or [None] * len(group)
    return [kind(value) if kind in (int, float, bool) else value for kind, value in zip(kinds, group)]

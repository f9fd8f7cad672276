"""Named tuples of arrays and numbers, as the row of 8-byte words that the compiled code reads.

The fields follow one another. An array is its address and then its shape. `kernels/references.py` is the other end.
"""

import struct
from typing import Any

import numpy as np


def pack(group: Any) -> bytes:
    """The arrays are not copied, so they must outlive the result."""
    parts = []
    for kind, value in zip(group.__annotations__.values(), group):
        if kind is np.ndarray:
            assert value.flags.c_contiguous
            parts.append(np.array([value.ctypes.data, *value.shape], np.uint64).tobytes())
        else:
            parts.append(pack(value) if isinstance(value, tuple) else struct.pack("d" if kind is float else "q", value))
    return b"".join(parts)


def blank(group: Any) -> Any:
    """The same types with no content, which is all that compiling needs."""
    return type(group)(
        *(
            np.empty((0,) * value.ndim, value.dtype)
            if kind is np.ndarray
            else (blank(value) if isinstance(value, tuple) else kind())
            for kind, value in zip(group.__annotations__.values(), group)
        )
    )

"""How kernels are compiled, and where the compiled code is kept."""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
LANES = 16  # counters that one word of a row's bits stands for

# Kernels allocate nothing, so they can do without reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """A function that only other kernels call."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def compiled(function: Callable[..., Any], signature: Any, **options: bool) -> Any:
    """Compile a function with all the kernels under it, or load it from the cache."""
    folder, setting = _cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder
    try:
        return numba.njit(signature, cache=bool(folder), **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = setting


def _cache_folder() -> str:
    # numba notices a change only in the entry point's own file, so the folder is named after all of them.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    for parent in _cache_places():
        with suppress(OSError):
            folder = parent / f"kernels-{zlib.crc32(sources):08x}"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return str(folder)
    return ""


def _cache_places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "bnprep"
    yield Path(__file__).parent / "__pycache__"
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(user_cache):
        yield Path(user_cache) / "bnprep"
    with suppress(OSError, AttributeError):
        private = Path(tempfile.gettempdir()) / f"bnprep-{os.getuid()}"
        private.mkdir(mode=0o700, exist_ok=True)
        # Cached code gets run, so a folder that someone else could have filled is not used.
        found = private.lstat()
        if found.st_uid == os.getuid() and not found.st_mode & 0o077:
            yield private


@intrinsic
def _add_where_set(_: Any, counters: Any, start: Any, word: Any, weight: Any) -> Any:
    """`counters[start + k] += weight` for each set bit k of a 16-bit word, as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, offset, bits, amount = arguments
        vector = ir.VectorType(ir.IntType(32), LANES)
        data = context.make_array(signature.args[0])(context, builder, array).data
        address = builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())

        def repeated(value: Any) -> Any:
            first = builder.insert_element(ir.Constant(vector, ir.Undefined), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.Constant(vector, [0] * LANES))

        each = ir.Constant(vector, [1 << lane for lane in range(LANES)])
        is_set = builder.icmp_unsigned(
            "==", builder.and_(repeated(builder.zext(bits, ir.IntType(32))), each), each
        )
        added = builder.select(is_set, repeated(amount), ir.Constant(vector, [0] * LANES))
        builder.store(builder.add(builder.load(address, align=4), added), address, align=4)
        return context.get_dummy_value()

    return numba.void(counters, numba.int64, numba.uint16, numba.int32), generate


add_where_set: Callable[[Any, int, int, int], None] = _add_where_set

"""How kernels are compiled, and where the compiled code is kept."""

import os
import pickle
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counting (`_nrt`).
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """A function that only other kernels call."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel that is merged into its callers. A real call copies every field of every tuple that it passes."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function))


def view(function: Function) -> Function:
    """A kernel that returns part of an array. Without reference counting, numba allows that only if it is pasted in."""
    return cast(Function, numba.njit(inline="always")(function))


def compiled(function: Callable[..., Any], signature: Any, **options: bool) -> Any:
    """Compile a function with all the kernels under it, or load it from the cache."""
    folder, setting = _cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder
    try:
        return numba.njit(signature, cache=bool(folder), **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = setting


@contextmanager
def compiling_aside(function: Callable[..., Any], signature: Any, **options: bool) -> Iterator[None]:
    """On a cold cache, fill it for one function in a second process. If that fails, only time is lost."""
    folder, helper = _cache_folder(), None
    if folder and not any(Path(folder).glob(f"*/*.{function.__name__}-*.nbi")):
        with suppress(OSError):
            script = "import pickle, sys; sys.path[:] = sys.argv[1:]; pickle.load(sys.stdin.buffer)()"
            command = [sys.executable, "-P", "-c", script, *sys.path]
            helper = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            with cast(BinaryIO, helper.stdin) as orders:
                pickle.dump(partial(compiled, function, signature, **options), orders)
    try:
        yield
        if helper:
            helper.wait()
    finally:
        if helper:
            helper.kill()


def source_files() -> list[Path]:
    """Every file whose code or constants may be compiled in."""
    search = Path(__file__).parent.parent
    return sorted([*search.glob("kernels/*.py"), *search.glob("scores/*.py")])


@cache
def _cache_folder() -> str:
    # numba notices a change only in the entry point's own file, so the folder is named after all of them.
    sources = b"".join(path.read_bytes() for path in source_files())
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
        status = private.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            yield private

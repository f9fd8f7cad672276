"""How kernels are compiled."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import numba
from numba.extending import register_jitable

from bnprep.network.search.kernels.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counting (`_nrt`).
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """A function that only other kernels call."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel that is merged into its callers. It suits small ones, in busy loops."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function))


def summing(function: Function) -> Function:
    """A kernel whose sum may be added up in any order, as vector instructions need."""
    options = {**_OPTIONS, "fastmath": {"reassoc", "contract"}}
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **options)(function))


def pasted(function: Function) -> Function:
    """A kernel that numba pastes into its callers before it compiles them.

    Only such a kernel may return part of an array. It also suits one that just passes a call on, since numba
    optimises a kernel again at every level above it.
    """
    return cast(Function, numba.njit(inline="always")(function))


def compiled(function: Callable[..., Any], signature: Any, **options: bool) -> Any:
    """Compile a function with all the kernels under it, or load it from the cache."""
    folder, setting = cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder
    try:
        dispatcher = numba.njit(cache=bool(folder), **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = setting
    # On a full disk the code is compiled all the same, and only saving it fails.
    with suppress(OSError):
        dispatcher.compile(signature)
    if not dispatcher.signatures:
        return numba.njit(signature, **_OPTIONS, **options)(function)
    dispatcher.disable_compile()
    return dispatcher


@contextmanager
def compiling_aside(function: Callable[..., Any], signature: Any, **options: bool) -> Iterator[None]:
    """On a cold cache, fill it for one function in a second process. If that fails, only time is lost."""
    folder, helper = cache_folder(), None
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

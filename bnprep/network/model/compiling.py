"""Compiling the few loops that fitting needs. They share the search's cache."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numba

from bnprep.network.search.kernels.cache import verified_cache
from bnprep.network.search.kernels.compiler import Function, compiled

_lock = threading.Lock()


def compiled_when_called(function: Function) -> Function:
    """For the types of its first arguments. All that it calls must be in its own file, the only one numba watches."""
    loaded: Callable[..., Any] | None = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal loaded
        with _lock:
            if loaded is None:
                with verified_cache():
                    loaded = compiled(function, tuple(map(numba.typeof, arguments)), no_cfunc_wrapper=True)
        return loaded(*arguments)

    return cast(Function, call)

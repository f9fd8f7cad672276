"""The marks that make a function a kernel. `native/building.py` compiles them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counting (`_nrt`).
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
INLINED: list[str] = []  # the full names of those kernels


def kernel(function: Function) -> Function:
    """A function that only other kernels call."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel that is merged into its callers. It suits small ones, in busy loops."""
    # numba's own `forceinline` spreads to whatever the kernel calls, and is redone at every level above it.
    INLINED.append(f"{function.__module__}.{function.__qualname__}")
    return kernel(function)


def summing(function: Function) -> Function:
    """A kernel whose sum may be added up in any order, as vector instructions need."""
    return cast(Function, register_jitable(fastmath={"reassoc", "contract"}, **OPTIONS)(function))


def pasted(function: Function) -> Function:
    """A kernel that numba pastes into its callers before it compiles them. Only it may return part of an array."""
    return cast(Function, numba.njit(inline="always")(function))

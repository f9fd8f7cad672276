"""The marks that let compiled code call a function. They only note it, so it is still a plain Python function."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Mark(NamedTuple):
    function: Callable[..., Any]
    is_inlined: bool = False
    options: dict[str, Any] = {}  # numba's


MARKS: list[Mark] = []


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    MARKS.append(Mark(function))
    return function


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is merged into its callers. It suits small ones, in busy loops."""
    MARKS.append(Mark(function, is_inlined=True))
    return function


def summing[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose sum may be added up in any order, as vector instructions need."""
    MARKS.append(Mark(function, options={"fastmath": {"reassoc", "contract"}}))
    return function

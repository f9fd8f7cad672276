"""Values that are worked out when first asked."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property` without the lock that Python 3.11 shares between all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value

"""Passing a named tuple to a kernel by its address, through numba's extension interface.

numba passes a tuple as all of its fields, and an array as seven numbers, so a `Problem` would be some 250
arguments. That slows every call, and doubles the time that compiling takes. A reference reads like the tuple itself.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

Group = TypeVar("Group")


class Reference(numba.types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")


@register_model(Reference)
class _AsPointer(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, field: str) -> Any:
        return reference.target[reference.target.fields.index(field)]


@lower_getattr_generic(Reference)
def _load_field(context: Any, builder: Any, reference: Reference, address: Any, field: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, reference.target.fields.index(field)))


@intrinsic
def _refer_to(_: Any, group: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(group)(group), generate


# The reference is good until the function that made it returns.
refer_to: Callable[[Group], Group] = _refer_to

"""Reading tuples as `packing.py` lays them out, through numba's extension interface.

A kernel gets the address of a tuple's first word. That *reference* reads like the tuple itself, and is one argument
where numba would pass seven or more for each array in it.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

_WORD = ir.IntType(64)


class Reference(numba.types.Type):
    def __init__(self, group: Any) -> None:
        self.group = group
        super().__init__("Reference")  # a full description would make every symbol pages long

    @property
    def key(self) -> Any:
        return self.group


@register_model(Reference)
class _AsPointer(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, _WORD.as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, field: str) -> Any:
        return _as_read(reference.group[reference.group.fields.index(field)])


@lower_getattr_generic(Reference)
def _read_by_name(context: Any, builder: Any, reference: Reference, address: Any, field: str) -> Any:
    return _read_field(context, builder, reference, address, reference.group.fields.index(field))


@intrinsic
def fields_of(_: Any, reference: Reference) -> Any:
    kinds = numba.types.Tuple([_as_read(kind) for kind in reference.group.types])

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = [_read_field(context, builder, reference, arguments[0], place) for place in range(len(kinds))]
        return context.make_tuple(builder, kinds, fields)

    return kinds(reference), generate


def _read_field(context: Any, builder: Any, reference: Reference, address: Any, position: int) -> Any:
    kind, first = reference.group[position], sum(map(_count_words, reference.group.types[:position]))
    if _is_group(kind):
        return builder.gep(address, [_WORD(first)])

    def read(word: int, as_type: Any) -> Any:
        value = builder.load(builder.bitcast(builder.gep(address, [_WORD(first + word)]), as_type.as_pointer()))
        # No kernel writes to these words, and knowing that lets LLVM take the reading out of loops.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if kind == numba.boolean:
        return builder.trunc(read(0, _WORD), ir.IntType(1))
    if not isinstance(kind, numba.types.Array):
        return read(0, context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    shape = [read(1 + axis, _WORD) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(length, strides[0]))
    data = read(0, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def _as_read(kind: Any) -> Any:
    return Reference(kind) if _is_group(kind) else kind


def _is_group(kind: Any) -> bool:
    return isinstance(kind, numba.types.BaseTuple)


def _count_words(kind: Any) -> int:
    return sum(map(_count_words, kind.types)) if _is_group(kind) else 1 + getattr(kind, "ndim", 0)

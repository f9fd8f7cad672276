"""The innermost loops. Kernels use these for whole-array operations, as numba's own would allocate.

The two busiest are written in vector instructions that LLVM fits to any processor. On rows this short, a loop
that LLVM vectorises by itself spends most of its time in checks and remainders.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from bnprep.network.search.kernels.compiler import inlined, kernel
from bnprep.network.search.kernels.state import LANES


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, vector: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(ir.Constant(vector, ir.Undefined), value, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), [0] * vector.count)
    return builder.shuffle_vector(first, first, zeros)


@intrinsic
def _add_where_set(_: Any, counters: Any, start: Any, word: Any, weight: Any) -> Any:
    """`counters[start + k] += weight` for each set bit k of a 16-bit word."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, offset, bits, amount = arguments
        vector = ir.VectorType(ir.IntType(32), LANES)
        address = _address(context, builder, signature.args[0], array, offset, vector)
        each = ir.Constant(vector, [1 << lane for lane in range(LANES)])
        own_bits = builder.and_(_repeated(builder, builder.zext(bits, ir.IntType(32)), vector), each)
        is_set, zeros = builder.icmp_unsigned("==", own_bits, each), ir.Constant(vector, [0] * LANES)
        added = builder.select(is_set, _repeated(builder, amount, vector), zeros)
        builder.store(builder.add(builder.load(address, align=4), added), address, align=4)
        return context.get_dummy_value()

    return numba.void(counters, numba.int64, numba.uint16, numba.int32), generate


@intrinsic
def _add_four(_: Any, target: Any, source: Any, start: Any, factor: Any) -> Any:
    """`target[start : start + 4] += factor * source[start : start + 4]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), 4)
        into, out_of = (
            _address(context, builder, signature.args[side], arguments[side], arguments[2], vector) for side in (0, 1)
        )
        added = builder.fmul(builder.load(out_of, align=8), _repeated(builder, arguments[3], vector))
        builder.store(builder.fadd(builder.load(into, align=8), added), into, align=8)
        return context.get_dummy_value()

    return numba.void(target, source, numba.int64, numba.float64), generate


@intrinsic
def _lowest_set_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit of a number that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return numba.int64(numba.int64), generate


add_where_set: Callable[[Any, int, int, int], None] = _add_where_set
lowest_set_bit: Callable[[Any], int] = _lowest_set_bit


@kernel
def add_scaled(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    """`target += factor * source`, over the length of `target`."""
    fours = len(target) >> 2
    for four in range(fours):
        _add_four(target, source, 4 * four, factor)
    for left in range(3):
        last = np.uint64(4 * fours + left)
        if last < np.uint64(len(target)):
            target[last] += factor * source[last]


@kernel
def add_squares(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    """`target += factor * source**2`, over the length of `target`."""
    for index in range(len(target)):
        target[index] += factor * source[index] * source[index]


@inlined
def fill(target: np.ndarray, value: float) -> None:
    for index in range(len(target)):
        target[index] = value


@inlined
def copy(target: np.ndarray, source: np.ndarray) -> None:
    """Over the length of `target`."""
    for index in range(len(target)):
        target[index] = source[index]


@kernel
def copy_matrix(target: np.ndarray, source: np.ndarray) -> None:
    for row in range(len(target)):
        copy(target[row], source[row])

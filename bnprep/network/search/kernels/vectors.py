"""The innermost loops. Kernels use these for whole-array operations, as numba's own would allocate.

The busiest are written in vector instructions that LLVM fits to any processor. On rows this short, a loop
that LLVM vectorises by itself spends most of its time in checks and remainders.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bnprep.native.marks import inlined, kernel
from bnprep.network.search.kernels.state import LANES, LINES_AT_ONCE, ROWS_AT_ONCE, WORDS_AT_ONCE


def _address(context: Any, builder: Any, signature: Any, arguments: Any, at: int, vector: Any) -> Any:
    """Of a vector in the array that is argument number `at`. The next argument is its offset."""
    data = context.make_array(signature.args[at])(context, builder, arguments[at]).data
    return builder.bitcast(builder.gep(data, [arguments[at + 1]]), vector.as_pointer())


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(ir.Constant(vector, ir.Undefined), value, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), [0] * vector.count)
    return builder.shuffle_vector(first, first, zeros)


@intrinsic
def _move_bits(_: Any, target: Any, start: Any, source: Any, source_start: Any, up: Any, down: Any, mask: Any) -> Any:
    """`target |= (source >> down & mask) << up`, for the words of `ROWS_AT_ONCE` rows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(LANES), ROWS_AT_ONCE)
        into, out_of = (_address(context, builder, signature, arguments, at, vector) for at in (0, 2))
        ups, downs, masks = (_repeated(builder, argument, vector) for argument in arguments[4:])
        moved = builder.shl(builder.and_(builder.lshr(builder.load(out_of, align=2), downs), masks), ups)
        builder.store(builder.or_(builder.load(into, align=2), moved), into, align=2)
        return context.get_dummy_value()

    return numba.void(target, numba.int64, source, numba.int64, numba.uint16, numba.uint16, numba.uint16), generate


def _counting(size: int) -> Any:
    """An instruction that adds up some rows' counts, each in its own line and in the lanes that it sets.

    The `sums` have `size` bits while they are made, and then go to `counters`, whose `shape` is lines by lanes.
    `bits` has up to `WORDS_AT_ONCE` words for each row, and each number of words has its own loop.
    """

    @intrinsic
    def count(_: Any, counters: Any, sums: Any, bits: Any, counts: Any, rows: Any, lines: Any, shape: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            whole = ir.IntType(64)
            vector, stored, flags = (ir.VectorType(ir.IntType(width), LANES) for width in (size, 32, 1))
            target, scratch, words, amounts, listed_rows, listed_lines = (
                context.make_array(kind)(context, builder, given) for kind, given in zip(signature.args, arguments[:6])
            )
            n_lines, n_lanes = cgutils.unpack_tuple(builder, arguments[6])
            given_words, length = cgutils.unpack_tuple(builder, words.shape)
            all_sums, zeros = builder.bitcast(scratch.data, vector.as_pointer()), ir.Constant(vector, None)

            def item(array: Any, index: Any) -> Any:
                return builder.load(builder.gep(array.data, [index]))

            def sums_of(line: Any, n_words: int) -> list[Any]:
                first = builder.gep(all_sums, [builder.mul(line, whole(n_words))])
                return [builder.gep(first, [whole(word)]) for word in range(n_words)]

            def add_up(n_words: int) -> None:
                with cgutils.for_range(builder, n_lines) as loop:
                    for total in sums_of(loop.index, n_words):
                        builder.store(zeros, total, align=4)
                with cgutils.for_range(builder, builder.extract_value(listed_rows.shape, 0)) as loop:
                    row, line = (builder.zext(item(array, loop.index), whole) for array in (listed_rows, listed_lines))
                    amount = _repeated(builder, builder.trunc(item(amounts, row), vector.element), vector)
                    for word, total in enumerate(sums_of(line, n_words)):
                        is_set = builder.bitcast(item(words, builder.add(builder.mul(length, whole(word)), row)), flags)
                        added = builder.select(is_set, amount, zeros)
                        builder.store(builder.add(builder.load(total, align=4), added), total, align=4)
                with cgutils.for_range(builder, n_lines) as loop:
                    first = builder.gep(target.data, [builder.mul(loop.index, n_lanes)])
                    for word, total in enumerate(sums_of(loop.index, n_words)):
                        into = builder.gep(builder.bitcast(first, stored.as_pointer()), [whole(word)])
                        builder.store(builder.zext(builder.load(total, align=4), stored), into, align=4)

            for n_words in range(1, WORDS_AT_ONCE + 1):
                with builder.if_then(builder.icmp_signed("==", given_words, whole(n_words))):
                    add_up(n_words)
            return context.get_dummy_value()

        return numba.void(counters, sums, bits, counts, rows, lines, shape), generate

    return count


def _scaling(element: Any, width: int, adds: bool) -> Any:
    """An instruction for `target[start : start + width] = factor * source[source_start : source_start + width]`.

    If it `adds`, that is `+=`. Whole numbers may go into a target of floats.
    """

    @intrinsic
    def scale(_: Any, target: Any, start: Any, source: Any, source_start: Any, factor: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, given = (ir.VectorType(context.get_value_type(one), width) for one in (element, source.dtype))
            times, plus = (builder.fmul, builder.fadd) if element == numba.float64 else (builder.mul, builder.add)
            into = _address(context, builder, signature, arguments, 0, vector)
            values = builder.load(_address(context, builder, signature, arguments, 2, given), align=4)
            values = values if given == vector else builder.sitofp(values, vector)
            values = times(values, _repeated(builder, arguments[4], vector))
            builder.store(plus(builder.load(into, align=4), values) if adds else values, into, align=4)
            return context.get_dummy_value()

        return numba.void(target, numba.int64, source, numba.int64, element), generate

    return scale


@intrinsic
def _turn_word(_: Any, target: Any, start: Any, stride: Any, table: Any, starts: Any, line: Any) -> Any:
    """Transpose the first word of `LINES_AT_ONCE` lines, which lie at `starts[line:]` in the table."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow, whole = ir.IntType(32), ir.IntType(64)
        into, counts, places = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data for at in (0, 3, 4)
        )

        def pick(first: Any, second: Any, positions: list[int]) -> Any:
            return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(narrow, len(positions)), positions))

        words = []
        for number in range(LINES_AT_ONCE):
            place = builder.load(builder.gep(places, [builder.add(arguments[5], whole(number))]))
            word = builder.gep(counts, [builder.zext(place, whole)])
            words.append(builder.load(builder.bitcast(word, ir.VectorType(narrow, LANES).as_pointer()), align=4))
        # Three riffles, as of cards, put the counts of eight lines in the order of their lanes.
        riffled = [position for lane in range(LANES) for position in (lane, LANES + lane)]
        for _ in range(3):
            pairs = zip(words[:4], words[4:])
            words = [pick(*pair, half) for pair in pairs for half in (riffled[:LANES], riffled[LANES:])]
        for lane in range(LANES):
            word, first = words[lane // 2], lane % 2 * LINES_AT_ONCE
            own = pick(word, word, list(range(first, first + LINES_AT_ONCE)))
            place = builder.gep(into, [builder.add(arguments[1], builder.mul(arguments[2], whole(lane)))])
            builder.store(own, builder.bitcast(place, own.type.as_pointer()), align=4)
        return context.get_dummy_value()

    return numba.void(target, numba.int64, numba.int64, table, starts, numba.int64), generate


@intrinsic
def _multiply_four(_: Any, target: Any, start: Any, source: Any, source_start: Any) -> Any:
    """Multiply four numbers of `target` by four of `source`, and return their new sum."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), 4)
        into, out_of = (_address(context, builder, signature, arguments, at, vector) for at in (0, 2))
        product = builder.fmul(builder.load(into, align=8), builder.load(out_of, align=8))
        builder.store(product, into, align=8)
        a, b, c, d = (builder.extract_element(product, ir.IntType(32)(place)) for place in range(4))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return numba.float64(target, numba.int64, source, numba.int64), generate


@intrinsic
def _lowest_set_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit of a number that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return numba.int64(numba.int64), generate


move_bits: Callable[[Any, int, Any, int, int, int, int], None] = _move_bits
count_small: Callable[..., None] = _counting(16)
count_large: Callable[..., None] = _counting(32)
add_word: Callable[[Any, int, Any, int, int], None] = _scaling(numba.int32, LANES, adds=True)
add_four: Callable[[Any, int, Any, int, float], None] = _scaling(numba.float64, 4, adds=True)
add_eight: Callable[[Any, int, Any, int, float], None] = _scaling(numba.float64, LINES_AT_ONCE, adds=True)
set_eight: Callable[[Any, int, Any, int, float], None] = _scaling(numba.float64, LINES_AT_ONCE, adds=False)
turn_word: Callable[[Any, int, int, Any, Any, int], None] = _turn_word
multiply_four: Callable[[Any, int, Any, int], float] = _multiply_four
lowest_set_bit: Callable[[Any], int] = _lowest_set_bit


@kernel
def add_scaled(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    """`target += factor * source`, over the length of `target`."""
    in_vectors = len(target) & -4
    add_fours(target, 0, source, 0, in_vectors, factor)
    for left in range(3):
        last = np.uint64(in_vectors + left)
        if last < np.uint64(len(target)):
            target[last] += factor * source[last]


@inlined
def add_fours(
    target: np.ndarray, start: int, source: np.ndarray, source_start: int, length: int, factor: float
) -> None:
    """As `add_scaled`, for a stretch whose length is a multiple of four. That is much quicker on short ones."""
    for four in range(length >> 2):
        add_four(target, start + 4 * four, source, source_start + 4 * four, factor)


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

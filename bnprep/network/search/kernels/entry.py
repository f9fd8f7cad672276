"""The one compiled function that Python calls: weigh the rows, search, and score the result."""

import threading
import warnings
from collections.abc import Callable
from typing import Any

import numba

from bnprep.network.search.kernels.climb import climb
from bnprep.network.search.kernels.compiler import compiled, compiling_aside, kernel
from bnprep.network.search.kernels.families import score_arcs
from bnprep.network.search.kernels.gains import Learn, forget, learn
from bnprep.network.search.kernels.gaussian import add_squares
from bnprep.network.search.kernels.order import search_orders
from bnprep.network.search.kernels.state import (
    LANES,
    ORDER,
    SCORE_ONLY,
    Memory,
    Problem,
    Rows,
    Search,
)
from bnprep.network.search.kernels.vectors import add_scaled, add_where_set

_lock = threading.Lock()
_loaded: list[Any] = []


def run(data: Rows, problem: Problem, memory: Memory, search: Search, *choices: int) -> tuple[float, float, float]:
    with _lock:
        if not _loaded:
            _loaded.extend(_compile(data, problem, memory, search))
    return _loaded[0](_loaded[1], data, problem, memory, search, *choices)


def _compile(*arguments: Any) -> tuple[Callable[..., Any], Any]:
    """numba optimises a kernel again inside each caller. Passing `learn` as a value spares it that."""
    data, problem, memory, search = map(numba.typeof, arguments)
    whole = numba.int64
    learning = whole(problem, memory, numba.uint64, whole, whole[::1], whole)
    running = (numba.types.FunctionType(learning), data, problem, memory, search, whole, whole, whole)
    with warnings.catch_warnings(action="ignore", category=numba.NumbaExperimentalFeatureWarning):
        with compiling_aside(learn, learning, no_cpython_wrapper=True):
            runner = compiled(_run, running, no_cfunc_wrapper=True)
        learner = compiled(learn, learning, no_cpython_wrapper=True)
    return runner.overloads[running].entry_point, learner


def _run(
    learn: Learn,
    data: Rows,
    problem: Problem,
    memory: Memory,
    search: Search,
    method: int,
    restarts: int,
    patience: int,
) -> tuple[float, float, float]:
    """With `SCORE_ONLY`, return what the arcs add to the empty network's score, likelihood and cost."""
    _load(data, problem)
    forget(memory)
    if method == SCORE_ONLY:
        return score_arcs(learn, problem, memory, search)
    if method == ORDER:
        search_orders(learn, problem, memory, search, restarts)
    climb(learn, problem, memory, search, patience)
    return 0.0, 0.0, 0.0


@kernel
def _load(data: Rows, problem: Problem) -> None:
    """Copy the rows that have any weight, and total them."""
    rows, tables = problem.rows, problem.tables
    columns, found = data.values.shape[1], 0
    for lane in range(len(tables.lane_totals)):
        tables.lane_totals[lane] = 0
    for first in range(columns + 1):
        for second in range(columns):
            tables.gram[first, second] = 0
    for row in range(len(data.counts)):
        count = data.counts[row]
        if not count:
            continue
        tables.picked[found], rows.counts[found] = row, count
        for word in range(data.bits.shape[1]):
            rows.bits[found, word] = data.bits[row, word]
            add_where_set(tables.lane_totals, word * LANES, data.bits[row, word], count)
        if columns > 1:
            values, weight = data.values[row], count * problem.settings.unit
            for first in range(columns):
                rows.values[found, first] = values[first]
                add_scaled(tables.gram[first], values, weight * values[first])
            add_squares(tables.gram[columns], values, weight)
        found += 1
    for variable in range(len(data.codes)):
        source, target = data.codes[variable], rows.codes[variable]
        for row in range(found if problem.variables.codes[variable] > 1 else 0):
            target[row] = source[tables.picked[row]]

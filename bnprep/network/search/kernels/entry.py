"""The one compiled function that Python calls: take in the weighted rows, then search or score."""

import threading
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numba

from bnprep.network.search.kernels.cache import verified_cache
from bnprep.network.search.kernels.climb import climb
from bnprep.network.search.kernels.compiler import compiled, compiling_aside, kernel
from bnprep.network.search.kernels.gains import Weigh, weigh_candidates
from bnprep.network.search.kernels.memory import forget
from bnprep.network.search.kernels.network_score import gain_fit_and_cost
from bnprep.network.search.kernels.order import search_orders
from bnprep.network.search.kernels.references import Reference, refer_to
from bnprep.network.search.kernels.state import LANES, ORDER, SCORE_ONLY, Memory, Problem, Rows, Search
from bnprep.network.search.kernels.vectors import add_scaled, add_squares, add_where_set, fill

_lock = threading.Lock()
_compiled_run: Callable[..., tuple[float, float, float]] | None = None


def run(
    data: Rows, problem: Problem, memory: Memory, search: Search, job: int, restarts: int, patience: int
) -> tuple[float, float, float]:
    """A search leaves its result in `search.arcs`. `SCORE_ONLY` returns those arcs' gain, fit and cost."""
    global _compiled_run
    with _lock:
        _compiled_run = _compiled_run or _compile(data, problem, memory, search)
    return _compiled_run(data, problem, memory, search, job, restarts, patience)


def _compile(*arguments: Any) -> Callable[..., tuple[float, float, float]]:
    """numba optimises a kernel again inside each caller. Passing the largest one as a value spares it that."""
    data, problem, memory, search = map(numba.typeof, arguments)
    whole = numba.int64
    weigh_signature = numba.void(Reference(problem), whole, whole[::1])
    run_signature = (numba.types.FunctionType(weigh_signature), data, problem, memory, search, whole, whole, whole)
    with verified_cache(), warnings.catch_warnings(action="ignore", category=numba.NumbaExperimentalFeatureWarning):
        with compiling_aside(weigh_candidates, weigh_signature, no_cpython_wrapper=True):
            runner = compiled(_run, run_signature, no_cfunc_wrapper=True)
        weigh = compiled(weigh_candidates, weigh_signature, no_cpython_wrapper=True)
    return partial(runner.overloads[run_signature].entry_point, weigh)


def _run(
    weigh: Weigh,
    data: Rows,
    problem_value: Problem,
    memory_value: Memory,
    search_value: Search,
    job: int,
    restarts: int,
    patience: int,
) -> tuple[float, float, float]:
    problem, memory, search = refer_to(problem_value), refer_to(memory_value), refer_to(search_value)
    _take_rows(data, problem)
    if job == SCORE_ONLY:
        return gain_fit_and_cost(weigh, problem, search)
    forget(memory)
    if job == ORDER:
        search_orders(weigh, problem, memory, search, restarts)
    climb(weigh, problem, memory, search, patience)
    return 0.0, 0.0, 0.0


@kernel
def _take_rows(data: Rows, problem: Problem) -> None:
    """Copy the rows that have any weight to `problem.rows`, and fill `problem.totals`."""
    rows, totals, picked_rows = problem.rows, problem.totals, problem.counting.picked_rows
    n_columns, n_picked = data.values.shape[1], 0
    fill(totals.lanes, 0)
    fill(totals.squares, 0.0)
    for column in range(n_columns):
        fill(totals.products[column], 0.0)
    for row in range(len(data.counts)):
        count = data.counts[row]
        if not count:
            continue
        picked_rows[n_picked], rows.counts[n_picked] = row, count
        for word in range(data.bits.shape[1]):
            rows.bits[n_picked, word] = data.bits[row, word]
            add_where_set(totals.lanes, word * LANES, data.bits[row, word], count)
        if n_columns > 1:
            values, weight = data.values[row], count * problem.settings.unit
            for column in range(n_columns):
                rows.values[n_picked, column] = values[column]
                add_scaled(totals.products[column], values, weight * values[column])
            add_squares(totals.squares, values, weight)
        n_picked += 1
    for variable in range(len(data.codes)):
        if problem.variables.n_codes[variable] > 1:
            source, target = data.codes[variable], rows.codes[variable]
            for row in range(n_picked):
                target[row] = source[picked_rows[row]]

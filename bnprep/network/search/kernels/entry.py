"""The one compiled function that Python calls: take in the weighted rows, search or score."""

import threading
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numba

from bnprep.network.search.kernels.cache import verified_cache
from bnprep.network.search.kernels.climb import climb, survey
from bnprep.network.search.kernels.compiler import compiled, compiling_aside
from bnprep.network.search.kernels.gains import Weigh, weigh_candidates
from bnprep.network.search.kernels.memory import forget
from bnprep.network.search.kernels.merging import forget_lines
from bnprep.network.search.kernels.network_score import gain_fit_and_cost
from bnprep.network.search.kernels.order import search_orders
from bnprep.network.search.kernels.references import Reference, refer_to
from bnprep.network.search.kernels.rows import take_rows
from bnprep.network.search.kernels.state import (
    ORDER,
    SCORE,
    SURVEY,
    TABU_PATIENCE,
    TAKE_ROWS,
    Memory,
    Problem,
    Rows,
    Search,
)

_lock = threading.Lock()
_compiled_run: Callable[..., tuple[float, float, float]] | None = None


def run(
    data: Rows, problem: Problem, memory: Memory, search: Search, job: int, effort: int
) -> tuple[float, float, float]:
    """A search leaves its result in `search.arcs`. `SCORE` returns those arcs' gain, fit and cost.

    `effort` is the restarts of `ORDER`, or the patience of `ARC_MOVES`.
    """
    global _compiled_run
    with _lock:
        _compiled_run = _compiled_run or _compile(data, problem, memory, search)
    return _compiled_run(data, problem, memory, search, job, effort)


def _compile(*arguments: Any) -> Callable[..., tuple[float, float, float]]:
    """numba optimises a kernel again inside each caller. Passing the largest one as a value spares it that."""
    data, problem, memory, search = map(numba.typeof, arguments)
    whole = numba.int64
    weigh_signature = numba.void(Reference(problem), whole, whole[::1], whole)
    run_signature = (numba.types.FunctionType(weigh_signature), data, problem, memory, search, whole, whole)
    with verified_cache(), warnings.catch_warnings(action="ignore", category=numba.NumbaExperimentalFeatureWarning):
        with compiling_aside(weigh_candidates, weigh_signature, no_cpython_wrapper=True):
            runner = compiled(_run, run_signature, no_cfunc_wrapper=True)
        weigh = compiled(weigh_candidates, weigh_signature, no_cpython_wrapper=True)
    # Given the dispatcher itself, numba would look its address up again on every call.
    by_address = numba.types.CompileResultWAP(weigh.overloads[weigh_signature.args])
    return partial(runner.overloads[run_signature].entry_point, by_address)


def _run(
    weigh: Weigh,
    data: Rows,
    problem_value: Problem,
    memory_value: Memory,
    search_value: Search,
    job: int,
    effort: int,
) -> tuple[float, float, float]:
    problem, memory, search = refer_to(problem_value), refer_to(memory_value), refer_to(search_value)
    forget_lines(problem.merging)
    if job == TAKE_ROWS:
        take_rows(data, problem)
    elif job == SCORE:
        return gain_fit_and_cost(weigh, problem, search)
    elif job == SURVEY:
        survey(weigh, problem, search)
    else:
        forget(memory)
        if job == ORDER:
            search_orders(weigh, problem, memory, search, effort)
        climb(weigh, problem, memory, search, TABU_PATIENCE if job == ORDER else effort)
    return 0.0, 0.0, 0.0

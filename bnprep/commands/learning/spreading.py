"""Spreading long pieces of work over threads, or over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from bnprep.runtime import Runtime
lazy from bnprep.cluster import connect

# From a function, the first argument that all its calls share, and their second ones, to the results in order.
Spread = Callable[[Callable[[Any, Any], Any], Any, Sequence[Any]], Iterator[Any]]


@contextmanager
def spreading(scheduler: str | None, runtime: Runtime) -> Iterator[Spread]:
    """A cluster is reached at once, so that a wrong address fails before any work is done."""
    if scheduler is None:
        yield lambda function, shared, items: runtime.map(partial(function, shared), items, ahead=len(items))
        return

    with connect(scheduler) as cluster:
        yield cluster.map

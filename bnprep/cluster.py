"""Mapping a function over a Dask cluster, with one shared argument that is sent once."""

import logging
import pickle
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from bnprep.errors import DataError, UsageError, shown
from bnprep.version import __version__

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, shown(address)

    def map(self, function: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]) -> Iterator[Any]:
        from distributed import KilledWorker

        try:
            # Asked through the standard library, so that a worker with any release can answer.
            for version in self.client.run(pkgutil.resolve_name, "bnprep.version:__version__").values():
                _require_version(version, __version__)
            # As a task rather than scattered data, it stays with the scheduler and outlives any worker.
            with warnings.catch_warnings(action="ignore"):
                loaded = self.client.submit(_run, __version__, pickle.loads, pickle.dumps(shared), pure=False)
            task = partial(_run, __version__, function)
            for future in self.client.map(task, [loaded] * len(items), items, pure=False):
                yield self._result(future)
        except ImportError as error:
            raise DataError(
                f"a worker at {self.address} cannot run bnprep ({error}); install {__version__} there."
            ) from error
        except (OSError, CancelledError, KilledWorker, RuntimeError) as error:
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            raise DataError(f"the cluster at {self.address} failed: {cause}") from error

    def _result(self, future: Any) -> Any:
        staffed = time.monotonic()
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=5)
            if self.client.status == "running" and self.client.nthreads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > _WORKER_SECONDS:
                raise DataError(f"the cluster at {self.address} has had no workers for a minute; start some.")


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask; install bnprep with its dask extra: pip install '.[dask]'.") from None
    # Dask logs what it recovers from, such as a lost worker; what it cannot recover from is raised.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(
            f"cannot reach a Dask scheduler at {shown(address)}; check the address, or leave out --scheduler."
        ) from error
    try:
        yield Cluster(client, address)
    finally:
        with suppress(OSError):
            client.close(timeout=2)


def _run(client_version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Every task checks, since a worker may join at any time."""
    _require_version(__version__, client_version)
    return function(*arguments)


def _require_version(on_worker: str, on_client: str) -> None:
    if on_worker != on_client:
        raise ImportError(f"it has version {on_worker}")

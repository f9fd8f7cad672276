"""Where a table's chunks live: in memory while they fit a budget, else in a temporary file."""

import os
import pickle
import threading
from collections.abc import Callable
from typing import Any, BinaryIO
lazy import tempfile

import pyarrow as pa

from bnprep.errors import DataError, require

DEFAULT_BUDGET_MB = 512


def memory_budget() -> float:
    setting = os.environ.get("BNPREP_MEMORY_MB", str(DEFAULT_BUDGET_MB))
    require(setting.isdecimal(), "BNPREP_MEMORY_MB must be a whole number of megabytes.")
    return int(setting) << 20


class Spool:
    def __init__(self, budget: float = float("inf")) -> None:
        self._room = budget
        self._held: dict[int, Any] = {}
        self._in_file: dict[int, int] = {}  # the byte at which each starts
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()

    def put[Value](self, array: Value) -> Callable[[], Value]:
        """Store an Arrow or NumPy array; the result fetches it."""
        with self._lock:
            key = len(self._held) + len(self._in_file)
            self._held[key] = array
            self._room -= _size(array)
            if self._room < 0:
                self._spill()
        return lambda: self._get(key)

    def _get(self, key: int) -> Any:
        array = self._held.get(key)
        if array is not None:
            return array
        with self._lock:
            assert self._file is not None
            self._file.seek(self._in_file[key])
            # Only this process can reach the file, so unpickling is safe.
            return pickle.load(self._file)

    def _spill(self) -> None:
        """Move every array to the file, not just the excess: steps need the memory to work on whole columns."""

        first = self._file is None
        try:
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            # A buffer that outlived a failed write would fail again when it was collected, with a traceback.
            with open(self._file.fileno(), "ab", closefd=False) as stream:
                for key in list(self._held):
                    start = stream.tell()
                    pickle.dump(self._held[key], stream, protocol=5)
                    stream.flush()
                    self._in_file[key] = start
                    del self._held[key]
        except OSError as error:
            raise no_room(error) from error
        if first:
            release_unused_memory()


def release_unused_memory() -> None:
    """Arrow and NumPy each keep what they have freed, and neither can use the other's."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def no_room(error: OSError) -> DataError:
    return DataError(f"cannot write a temporary file: {error.strerror}. Set TMPDIR to a folder with room.")


def _size(array: Any) -> int:
    return array.get_total_buffer_size() if isinstance(array, pa.Array) else array.nbytes

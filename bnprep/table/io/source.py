"""An input's bytes, which can be opened again and again even when they came down a pipe."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Any, BinaryIO
lazy import shutil
lazy import tempfile

import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError, UsageError, shown
from bnprep.pipes import Mark, mark_on_stdin
from bnprep.table.spool import memory_budget, no_room

_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "zstd": rb"\x28\xb5\x2f\xfd", "bz2": rb"BZh[1-9]1AY&SY"}
_FIRST_BYTES = 4096  # enough to recognise a format


@dataclass
class Source:
    path: str  # as the user gave it; "-" is stdin
    content: str | pa.Buffer  # a path that can be opened again, or the bytes themselves
    from_bnprep: bool = False  # an earlier stage wrote it, so its layout need not be guessed

    def __post_init__(self) -> None:
        self._first_version = self._version()

    @property
    def label(self) -> str:
        return "stdin" if self.path == "-" else shown(self.path, 200)

    @property
    def is_folder(self) -> bool:
        return isinstance(self.content, str) and os.path.isdir(self.content)

    def open(self) -> pa.NativeFile:
        return open_file(self.content) if isinstance(self.content, str) else pa.BufferReader(self.content)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """For reading it again. If another program has written to it since, that is the error, whatever else failed."""
        try:
            yield
        finally:
            if self._version() != self._first_version:
                raise DataError(f"{self.label} changed while it was being read; run the command again.")

    def _version(self) -> tuple[int, int, int] | None:
        """What changes when a file is written to or replaced."""
        with suppress(OSError):
            if isinstance(self.content, str):
                status = os.stat(self.content)
                return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def first_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(_FIRST_BYTES)

    def plain_size(self) -> int | None:
        """In bytes, unless it is compressed."""
        with self.open() as stream:
            return None if self._codec() else stream.size()

    def open_text(self, encoding: str, start: int = 0) -> io.BufferedReader:
        """The bytes decompressed and as UTF-8, from `start` on."""
        file = self.open()
        text = pa.transcoding_input_stream(pa.input_stream(file, compression=self._codec()), encoding, "utf-8")
        stream: io.BufferedReader = io.BufferedReader(_Limited(text, file, self.label))
        for done in range(0, start, 1 << 22):
            stream.read(min(1 << 22, start - done))
        return stream

    def check_expansion(self) -> None:
        """Unpack the start of a file for as long as it expands too far. Parsing it would take much longer."""
        if codec := self._codec():
            file, size = self.open(), 0
            with _Limited(pa.input_stream(file, compression=codec), file, self.label) as stream:
                # The decompressor reads ahead, so the first bytes that it takes prove nothing.
                while file.tell() <= max(1 << 17, size / limits.EXPANSION) and (more := stream.read(1 << 18)):
                    size += len(more)

    def _codec(self) -> str | None:
        first_bytes = self.first_bytes()
        return next((name for name, signature in _COMPRESSIONS.items() if re.match(signature, first_bytes)), None)

    def lines(self, encoding: str) -> Iterator[tuple[int, str]]:
        """Numbered lines, for saying where an error is."""
        with io.TextIOWrapper(self.open_text(encoding), "utf-8-sig", errors="surrogateescape") as text:
            yield from enumerate((line.rstrip("\n") for line in text), 1)

    def line_at(self, encoding: str, position: int) -> int:
        """The number of the line that holds this byte of `open_text`."""
        with io.TextIOWrapper(self.open_text(encoding), "latin-1", newline="") as text:
            return 1 + sum(1 for _ in takewhile(lambda end: end <= position, accumulate(map(len, text))))


class _Limited(io.RawIOBase):
    """A stream that stops with an error once it is far larger than the part of its file that it came from."""

    def __init__(self, stream: pa.NativeFile, file: pa.NativeFile, label: str) -> None:
        self._stream, self._file, self._label, self._size = stream, file, label, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._size += count
        if self._size > limits.EXPANDED_BYTES and self._size > limits.EXPANSION * self._file.tell():
            raise DataError(
                f"{self._label} expands past {limits.EXPANDED_BYTES >> 20} MB, to over {limits.EXPANSION} times its "
                "size, which is the limit. If it is a real table, decompress it first."
            )
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()


def open_file(path: str) -> pa.NativeFile:
    return pa.OSFile(os.fsencode(path))


@contextmanager
def open_source(path: str, from_bnprep: bool = False) -> Iterator[Source]:
    with ExitStack() as stack:
        try:
            if path == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise UsageError("no input: name a file, or pipe a table in. --help shows examples.")
                content = _keep(sys.stdin.buffer, stack)
            elif os.path.isdir(path):
                content = path
            else:
                with open(path, "rb") as stream:
                    content = path if os.path.isfile(path) and not path.startswith("/dev/") else _keep(stream, stack)
        except OSError as error:
            raise DataError(f"cannot read {shown(path, 200)}: {error.strerror}.") from error
        yield Source(path, content, from_bnprep or (path == "-" and mark_on_stdin() is Mark.TABLE))


def _keep(stream: BinaryIO, stack: ExitStack) -> str | pa.Buffer:
    """Hold what a pipe gives in memory or, past a share of the budget, in a temporary file."""
    room = int(memory_budget()) // 4
    start = stream.read(room + 1)
    if len(start) <= room:
        return pa.py_buffer(start)

    try:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="bnprep-", ignore_cleanup_errors=True))
        # Closed before it is read, because Windows may not open a temporary file twice.
        with open(os.path.join(folder, "input"), "wb") as copy:
            copy.write(start)
            del start
            shutil.copyfileobj(stream, copy, 1 << 20)
    except OSError as error:
        raise no_room(error) from error
    return copy.name

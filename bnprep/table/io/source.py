"""An input's bytes, which can be opened again and again even when they came down a pipe."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa

from bnprep.errors import DataError, UsageError, shown
from bnprep.table.spool import memory_budget, no_room

_FORMATS = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff\xff\xff\xff": "arrow"}
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Source:
    path: str  # as the user gave it; "-" is stdin
    content: str | pa.Buffer

    @property
    def label(self) -> str:
        return "stdin" if self.path == "-" else shown(self.path, 200)

    def open(self) -> pa.NativeFile:
        return open_file(self.content) if isinstance(self.content, str) else pa.BufferReader(self.content)

    def magic(self) -> bytes:
        with self.open() as stream:
            return stream.read(8)

    def format(self) -> str:
        """Told from the content, since a pipe has no extension and an extension may lie."""
        if isinstance(self.content, str) and os.path.isdir(self.content):
            return "parquet"
        magic = self.magic()
        if magic.startswith(_WORKBOOKS):
            raise DataError(f"{self.label} is an Excel workbook or a zip archive; save the sheet as CSV.")
        if magic.startswith(b"PAR1") and b"\x15" not in magic and len(magic) == 8 and magic.isascii():
            return "text"  # a header that happens to start with PAR1
        return next((name for start, name in _FORMATS.items() if magic.startswith(start)), "text")

    def open_text(self, encoding: str, start: int = 0) -> pa.NativeFile:
        """The bytes decompressed and as UTF-8, from `start` on."""
        magic = self.magic()
        codec = next((name for start, name in _COMPRESSIONS.items() if magic.startswith(start)), None)
        stream = pa.transcoding_input_stream(pa.input_stream(self.open(), compression=codec), encoding, "utf-8")
        if stream.seekable():
            stream.seek(start)
        else:
            for done in range(0, start, 1 << 22):
                stream.read(min(1 << 22, start - done))
        return stream

    def lines(self, encoding: str) -> Iterator[tuple[int, str]]:
        """Numbered lines, for saying where an error is."""
        with io.TextIOWrapper(self.open_text(encoding), "utf-8-sig", errors="surrogateescape") as text:
            yield from enumerate((line.rstrip("\n") for line in text), 1)


def open_file(path: str) -> pa.NativeFile:
    return pa.OSFile(os.fsencode(path))


@contextmanager
def open_source(path: str) -> Iterator[Source]:
    with ExitStack() as stack:
        try:
            if path == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise UsageError("no input: name a file, or pipe a table in. --help shows examples.")
                content = _keep(sys.stdin.buffer, stack)
            elif os.path.isdir(path):
                content = path
            else:
                stream = stack.enter_context(open(path, "rb"))
                content = path if os.path.isfile(path) and not path.startswith("/dev/") else _keep(stream, stack)
        except OSError as error:
            raise DataError(f"cannot read {shown(path, 200)}: {error.strerror}.") from error
        yield Source(path, content)


def _keep(stream: BinaryIO, stack: ExitStack) -> str | pa.Buffer:
    """Hold what a pipe gives in memory or, past a share of the budget, in a temporary file."""
    room = int(memory_budget()) // 4
    start = stream.read(room + 1)
    if len(start) <= room:
        return pa.py_buffer(start)
    import shutil
    import tempfile

    try:
        copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="bnprep-"))  # noqa: SIM115
        copy.write(start)
        del start
        shutil.copyfileobj(stream, copy, 1 << 20)
        copy.flush()
    except OSError as error:
        raise no_room(error) from error
    return copy.name

"""Writing a command's outputs so that either all of them change or none does."""

import os
import re
import signal
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from bnprep.errors import DataError, require, shown

Writer = Callable[[BinaryIO], object]
_STANDARD = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}


class Target:
    """Somewhere to write: a file, replaced by renaming, or a stream, written in place."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = os.fspath(path)
        self.descriptor = _descriptor(self.name)
        self.path = os.path.realpath(self.name)
        special = os.path.exists(self.path) and not os.path.isfile(self.path)
        self.is_stream = self.descriptor is not None or special
        self.holds_only_copy = False  # it is also the input

    def is_among(self, paths: Sequence[str]) -> bool:
        return not self.is_stream and self.path in map(os.path.realpath, paths)

    def check(self) -> None:
        """Fail now, rather than after the long work, if this cannot be written."""
        if self.descriptor is not None:
            return
        if os.path.isdir(self.path) or self.name.endswith(os.sep):
            raise DataError(f"cannot write {shown(self.name)}: it is a directory; name a file in it.")
        if os.path.exists(self.path) and not os.access(self.path, os.W_OK):
            raise DataError(f"cannot write {shown(self.name)}: it is read-only.")
        if not self.is_stream:
            draft = self.draft_path()
            with self.explained():
                open(draft, "xb").close()
                os.unlink(draft)

    def draft_path(self) -> str:
        return os.path.join(os.path.dirname(self.path), f".bnprep-{os.urandom(6).hex()}.tmp")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            name = "to stdout" if self.name == "-" else shown(self.name, 200)
            reason = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
            raise DataError(f"cannot write {name}: {reason or error}. No file was changed.") from error


def check_targets(targets: Sequence[Target]) -> None:
    seen = set()
    for target in targets:
        target.check()
        place = target.path if target.descriptor is None else target.descriptor
        name = "stdout" if place == 1 else shown(target.name)
        require(place not in seen or place == os.devnull, f"two outputs go to {name}; give each its own path.")
        seen.add(place)


def protect_inputs(target: Target, inputs: Sequence[str]) -> None:
    require(
        not target.is_among(inputs), f"{shown(target.name)} is an input, and would be overwritten; choose another path."
    )


def text_writer(text: str) -> Writer:
    return lambda stream: stream.write(text.encode(errors="backslashreplace"))


def deliver(outputs: Sequence[tuple[Target, Writer]]) -> None:
    """Draft every file, then write the streams, and only then rename the drafts into place."""
    drafts: list[tuple[str, Target]] = []
    try:
        for target, write in outputs:
            if not target.is_stream:
                drafts.append((target.draft_path(), target))
                _write_draft(drafts[-1][0], target, write)
        # Stdout goes last: once the next stage has a whole table, little can still fail here.
        for target, write in sorted(outputs, key=lambda output: output[0].descriptor == 1):
            if target.is_stream:
                _write_stream(target, write)
        with _uninterrupted():
            for draft, target in drafts:
                with target.explained():
                    os.replace(draft, target.path)
    except BaseException:
        for draft, _ in drafts:
            with suppress(OSError):
                os.unlink(draft)
        raise


@contextmanager
def folders(paths: Sequence[str], keep: bool = True) -> Iterator[None]:
    """Make folders for outputs, and take the new ones away again if the outputs fail or it was only a trial."""
    new = set()
    for folder in map(os.path.abspath, paths):
        while not os.path.lexists(folder):
            new.add(folder)
            folder = os.path.dirname(folder)
    wanted = False
    try:
        for path in paths:
            with Target(path).explained():
                os.makedirs(path, exist_ok=True)
        yield
        wanted = keep
    finally:
        for folder in () if wanted else sorted(new, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)


def _write_draft(draft: str, target: Target, write: Writer) -> None:
    with target.explained(), open(draft, "xb") as stream:
        with suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(target.path).st_mode))
        write(stream)
        if target.holds_only_copy:
            # Otherwise a power cut just after the renaming could leave neither the old table nor the new.
            stream.flush()
            os.fsync(stream.fileno())


def _write_stream(target: Target, write: Writer) -> None:
    # A reader that leaves early, like `head`, has what it wanted.
    with target.explained(), suppress(BrokenPipeError):
        place = target.path if target.descriptor is None else os.dup(target.descriptor)
        with open(place, "wb") as stream:
            write(stream)


def _descriptor(path: str) -> int | None:
    """The open descriptor that a path stands for; renaming over its file would cut the shell off."""
    for _ in range(40):
        if path in _STANDARD:
            return _STANDARD[path]
        if match := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", path):
            return int(match[1])
        if not os.path.islink(path):
            break
        path = os.path.abspath(os.path.join(os.path.dirname(path), os.readlink(path)))
    return None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """The work is done by now, so a signal between two renames could only leave them inconsistent."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)

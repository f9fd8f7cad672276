"""How the stages of a pipe tell each other who is writing, without adding a byte to the table.

Both ends of an anonymous pipe share its permission bits, which mean nothing else there. Where a system does not
allow changing them, nothing is marked, and each stage just speaks for itself.
"""

import os
import stat
import sys
from contextlib import suppress
from enum import IntEnum

_STDIN, _STDOUT = 0, 1


class Mark(IntEnum):
    WORKING = 0o700
    TABLE = 0o701  # what it writes is a table
    FAILED = 0o710  # and has said why


def mark_stdout(mark: Mark) -> None:
    with suppress(OSError, AttributeError):
        if _is_anonymous_pipe(_STDOUT):
            os.fchmod(_STDOUT, mark)


def mark_on_stdin() -> Mark | None:
    """None unless an earlier bnprep command is, or was, writing to it."""
    with suppress(OSError, ValueError):
        if _is_anonymous_pipe(_STDIN):
            return Mark(stat.S_IMODE(os.fstat(_STDIN).st_mode))
    return None


def is_fed_by_another_program() -> bool:
    """Such as `cat`. Only on Linux is a pipe sure to take a mark, so that the lack of one tells."""
    return sys.platform == "linux" and mark_on_stdin() is None


def is_piped(descriptor: int) -> bool:
    with suppress(OSError):
        return stat.S_ISFIFO(os.fstat(descriptor).st_mode)
    return False


def _is_anonymous_pipe(descriptor: int) -> bool:
    """A named pipe is a user's file, whose permissions are not ours to change. It lies on another device."""
    status, ends = os.fstat(descriptor), os.pipe()
    device = os.fstat(ends[0]).st_dev
    for end in ends:
        os.close(end)
    return stat.S_ISFIFO(status.st_mode) and status.st_dev == device

"""bnprep as a process: its settings, its signals, its messages and its exit code."""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

lazy import click

from bnprep.errors import BnprepError, DataError
from bnprep.pipes import Mark, mark_on_stdin, mark_stdout
from bnprep.slow_imports import SkipSlowImports
lazy from bnprep.cli.group import cli

_TRANSFORMS = ("filter-values", "dedup", "discretize", "apply")


class _Stopped(BaseException):
    """A signal, raised as an exception so that drafts are cleaned up on the way out."""


def main() -> NoReturn:
    # Imports make many objects and no garbage, so collecting during them is wasted time. click's come after this.
    gc.set_threshold(100_000)
    command = next((word for word in sys.argv[1:2] if word in cli.commands), "")
    _configure()
    _spare_fresh_pages(command)
    mark_stdout(Mark.WORKING)
    code = _run(f"bnprep {command}".strip())
    if code:
        mark_stdout(Mark.FAILED)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    if code > 128:
        # A shell loop, or make, stops only if the process is ended by the signal itself.
        signal.signal(code - 128, signal.SIG_DFL)
        os.kill(os.getpid(), code - 128)
    # Every output is closed, and tearing down the interpreter takes as long as a small job.
    os._exit(code)


def _configure() -> None:
    # bnprep runs its own threads. BLAS's would ignore --jobs, and take time to start.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.meta_path.insert(0, SkipSlowImports())
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)


def _spare_fresh_pages(command: str) -> None:
    """In a virtual machine, getting fresh memory can take longer than the work that is done in it."""
    if command not in _TRANSFORMS:
        return
    # Once a block of this size has been freed, glibc reuses smaller ones, rather than give them back each time.
    bytes(16 << 20)
    # Parsing a large text leaves Arrow's huge pages half used, and does not repay clearing them. Parquet does.
    if any(map(_is_large_text, sys.argv[2:])):
        os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")


def _is_large_text(word: str) -> bool:
    return word.lower().endswith((".csv", ".tsv")) and os.path.isfile(word) and os.path.getsize(word) > 32 << 20


def _stop(number: int, frame: FrameType | None) -> None:
    signal.signal(number, signal.SIG_IGN)
    raise _Stopped(number)


def _run(name: str) -> int:

    try:
        # On Windows, click would expand a pattern for columns, such as pool_*, as one for files.
        return cli.main(prog_name="bnprep", standalone_mode=False, windows_expand_args=False) or 0
    except _Stopped as stopped:
        return 128 + stopped.args[0]
    except click.exceptions.NoArgsIsHelpError as error:
        message, code = error.format_message(), 2
    except click.ClickException as error:
        message, code = f"{name}: {error.format_message()} See '{name} --help'.", error.exit_code
    except BnprepError as error:
        if isinstance(error, DataError) and mark_on_stdin() is Mark.FAILED:
            return error.exit_code  # another complaint would bury the cause
        message, code = f"{name}: {error}", error.exit_code
    except MemoryError:
        message, code = f"{name}: out of memory; use fewer columns or rows, or lower --jobs.", 1
    with suppress(OSError):
        click.echo(message, err=True)
    return code

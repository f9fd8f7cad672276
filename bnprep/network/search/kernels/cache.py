"""Where the compiled code is kept, and making sure that it is whole before it is run."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path


@contextmanager
def verified_cache() -> Iterator[None]:
    """Empty the cache unless it is as the last run left it; numba would run cut or zeroed code, and crash."""
    if not cache_folder():
        yield
        return
    seal = Path(cache_folder(), "checksums")
    sealed = b""
    with suppress(OSError):
        sealed = seal.read_bytes()
    if sealed != _checksums():
        for path in _cached_files():
            with suppress(OSError):
                path.unlink()
    yield
    with suppress(OSError):
        if sealed != (checksums := _checksums()):
            seal.write_bytes(checksums)


def _cached_files() -> list[Path]:
    return sorted(Path(cache_folder()).glob("*/*.nb[ic]"))


def _checksums() -> bytes:
    lines = []
    for path in _cached_files():
        with suppress(OSError):  # another run may be replacing it
            lines.append(f"{zlib.crc32(path.read_bytes()):08x} {path.name}\n")
    return "".join(lines).encode()


def source_files() -> list[Path]:
    """Every file whose code or constants may be compiled in."""
    search = Path(__file__).parent.parent
    return sorted([*search.glob("kernels/*.py"), *search.glob("scores/*.py")])


@cache
def cache_folder() -> str:
    # numba notices a change only in the entry point's own file, so the folder is named after all of them.
    sources = b"".join(path.read_bytes() for path in source_files())
    for parent in _cache_places():
        with suppress(OSError):
            folder = parent / f"kernels-{zlib.crc32(sources):08x}"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return str(folder)
    return ""


def _cache_places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "bnprep"
    yield Path(__file__).parent / "__pycache__"
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(user_cache):
        yield Path(user_cache) / "bnprep"
    with suppress(OSError, AttributeError):
        private = Path(tempfile.gettempdir()) / f"bnprep-{os.getuid()}"
        private.mkdir(mode=0o700, exist_ok=True)
        # Cached code gets run, so a folder that someone else could have filled is not used.
        status = private.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            yield private

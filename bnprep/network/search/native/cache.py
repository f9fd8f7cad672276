"""Where the machine code is kept, and making sure that it is whole before it is run."""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path


def cached(purpose: str, build: Callable[[], bytes]) -> bytes:
    """The code for this purpose, from today's sources. With nowhere to keep it, only time is lost."""
    name = f"search-{_checksum(b''.join(path.read_bytes() for path in source_files()) + purpose.encode()).hex()}.o"
    for folder in _places():
        with suppress(OSError):
            kept = (folder / name).read_bytes()
            if kept[4:] and kept[:4] == _checksum(kept[4:]):
                return kept[4:]
        if _is_writable(folder):
            code = build()
            # A run that reads half of this file sees a wrong checksum, and builds its own.
            with suppress(OSError):
                (folder / name).write_bytes(_checksum(code) + code)
            return code
    return build()


def source_files() -> list[Path]:
    """Every file whose code or constants may be compiled in."""
    search = Path(__file__).parent.parent
    return sorted(path for folder in ("kernels", "scores", "native") for path in (search / folder).glob("*.py"))


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return True
    return False


def _places() -> Iterator[Path]:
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

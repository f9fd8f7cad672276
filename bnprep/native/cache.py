"""Where the machine code is kept, and making sure that it is whole before it is run."""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path


def cached(name: str, purpose: str, folders: Sequence[Path], build: Callable[[], bytes]) -> bytes:
    """The code for this purpose, from the sources now in these folders. If it cannot be kept, only time is lost."""
    # This folder's sources say how the code is built.
    sources = [
        path.read_bytes() for folder in (Path(__file__).parent, *folders) for path in sorted(folder.glob("*.py"))
    ]
    name += f"-{_checksum(b''.join([*sources, purpose.encode()])).hex()}.o"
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

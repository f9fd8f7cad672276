"""Loading a kernel's machine code, and calling it. It runs without Python's lock, so threads work side by side."""

import ctypes
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, cast

from bnprep.errors import BnprepError
from bnprep.native.cache import cached
from bnprep.native.marks import kernel
from bnprep.native.packing import blank, layout, pack
lazy from bnprep.native import machine

_BUILD = "import sys; sys.path[:] = sys.argv[1:]; from bnprep.native.building import main; main()"
_lock = threading.Lock()


class Compiled:
    """A kernel that Python calls. It returns a float or nothing. All that it uses must lie in `folders`."""

    def __init__(self, module: str, name: str, folders: Sequence[Path]) -> None:
        self._module, self._name, self._folders = module, name, folders
        self._loaded: dict[str, Any] = {}

    def __call__(self, *arguments: Any) -> float:
        return self.taking(*arguments)(pack(arguments))

    def taking(self, *arguments: Any) -> Callable[[bytes], float]:
        """The function for arguments of these types, which takes them packed."""

        types = layout(arguments)
        with _lock:
            if types not in self._loaded:
                purpose = f"{self._module} {machine.processor()} {types}"
                code = cached(self._name, purpose, self._folders, lambda: self._build(blank(arguments)))
                self._loaded[types] = machine.load(code)
        entry = self._loaded[types]

        def call(packed: bytes) -> float:
            result, exception = ctypes.c_double(), ctypes.c_void_p()
            status = entry(ctypes.byref(result), ctypes.byref(exception), packed)
            assert status <= 0, f"{self._name} raised an exception"
            return result.value

        return call

    def _build(self, example: tuple[Any, ...]) -> bytes:
        # numba would optimise each kernel again inside every caller, whereas `building` optimises the whole once.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        done = subprocess.run(
            [sys.executable, "-P", "-c", _BUILD, *sys.path],
            input=pickle.dumps((self._module, self._name, example)),
            env=environment | {"NUMBA_OPT": "0"},
            capture_output=True,
        )
        code = re.search("<code>([0-9a-f]+)</code>", done.stdout.decode(errors="replace"))
        if not code:
            errors = re.findall(r"(?m)^[\w.]+Error\b.*", done.stderr.decode(errors="replace"))
            cause = errors[-1] if errors else "it was stopped"
            raise BnprepError(f"compiling failed ({cause}); it needs numba, and about 1 GB of memory.")
        return bytes.fromhex(code[1])


def compiled_when_called[Function: Callable[..., Any]](function: Function) -> Function:
    """For a kernel that uses nothing from outside its own folder and this one."""
    folder = Path(function.__code__.co_filename).parent
    return cast(Function, wraps(function)(Compiled(function.__module__, kernel(function).__name__, [folder])))

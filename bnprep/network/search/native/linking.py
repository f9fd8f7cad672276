"""Loading the machine code, and calling it."""

import ctypes
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

import llvmlite.binding as llvm

from bnprep.errors import BnprepError
from bnprep.network.search.kernels.state import Settings, Workspace
from bnprep.network.search.native.cache import cached
from bnprep.network.search.native.packing import blank, pack

ENTRY = "bnprep_run"
# numba's convention: a status is returned, and the arguments follow room for the result and for an exception.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_BUILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.building import main; main()"

_lock = threading.Lock()
_loaded: dict[str, llvm.ExecutionEngine] = {}  # for each layout; there is only one in practice


class CompiledSearch:
    """`kernels/entry.py`, on one workspace. It runs without Python's lock, so threads work side by side."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._after_settings = pack(workspace)[len(pack(workspace.problem.settings)) :]
        self._entry = _Entry(_load(blank(workspace)).get_function_address(ENTRY))

    def run(self, settings: Settings) -> tuple[float, float, float]:
        result, exception = (ctypes.c_double * 3)(), ctypes.c_void_p()
        status = self._entry(result, ctypes.byref(exception), pack(settings) + self._after_settings)
        assert status == 0, "a kernel raised an exception"
        return result[0], result[1], result[2]


def this_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)


def _processor() -> tuple[str, str, str]:
    features = ""
    with suppress(RuntimeError):  # on some systems LLVM cannot tell, and goes by the name
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _load(example: Workspace) -> llvm.ExecutionEngine:
    layout = _describe(example)
    with _lock:
        if layout not in _loaded:
            code = cached(f"{_processor()} {layout}", lambda: _build(example))
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), this_machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _loaded[layout] = engine
    return _loaded[layout]


def _describe(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_describe, value))
    return f"{getattr(value, 'dtype', '')}{getattr(value, 'shape', '')}"


def _build(example: Workspace) -> bytes:
    # numba would optimise each kernel again inside every caller, whereas `building` optimises the whole once.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    done = subprocess.run(
        [sys.executable, "-P", "-c", _BUILD, *sys.path],
        input=pickle.dumps(example),
        env=environment | {"NUMBA_OPT": "0"},
        capture_output=True,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was stopped"
        raise BnprepError(f"compiling the search failed ({cause}); it needs numba, and about 1 GB of memory.")
    return done.stdout

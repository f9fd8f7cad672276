"""This machine's processor, as LLVM sees it."""

import ctypes
from collections.abc import Callable
from contextlib import suppress

import llvmlite.binding as llvm

ENTRY = "bnprep_entry"
# numba's convention: room for the result and for an exception comes first, and a status is returned.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_engines: list[llvm.ExecutionEngine] = []  # each owns the memory that its code lies in


def processor() -> tuple[str, str, str]:
    features = ""
    with suppress(RuntimeError):  # on some systems LLVM cannot tell, and goes by the name
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name, features = processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)


def load(code: bytes) -> Callable[..., int]:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return _Entry(engine.get_function_address(ENTRY))

"""Compiling a kernel to machine code that needs nothing but the C library. `calling.py` runs this as a process."""

import inspect
import pickle
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.extending import register_jitable

from bnprep.native import machine
from bnprep.native.marks import MARKS
from bnprep.native.references import Reference, fields_of

# Kernels allocate nothing, so they can do without numba's reference counting (`_nrt`), which is not in the C library.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def main() -> None:
    module, name, example = pickle.load(sys.stdin.buffer)
    function = inspect.unwrap(getattr(import_module(module), name))
    # It is marked off, since whatever else this process loads, such as `sitecustomize`, may print too.
    print(f"<code>{_optimise(_translate(function, example)).hex()}</code>")


def _translate(function: Callable[..., Any], example: tuple[Any, ...]) -> llvm.ModuleRef:
    """Into LLVM's language. Only the entry point is left public, so LLVM may drop whatever nothing uses."""
    for mark in MARKS:
        register_jitable(**mark.options, **_OPTIONS)(mark.function)

    def entry(arguments: Any) -> Any:
        return function(*fields_of(arguments))

    types = (Reference(numba.typeof(example)),)
    compiled = numba.njit(types, no_cpython_wrapper=True, **_OPTIONS)(entry)
    assert compiled.overloads[types].signature.return_type in (numba.float64, numba.none)
    module = llvm.parse_assembly(compiled.inspect_llvm(types))
    for part in (*module.functions, *module.global_variables):
        if not part.is_declaration:
            part.linkage = "internal"
    start = module.get_function(compiled.overloads[types].fndesc.llvm_func_name)
    start.name, start.linkage = machine.ENTRY, "external"
    return module


def _optimise(module: llvm.ModuleRef) -> bytes:
    # numba's own `forceinline` spreads to whatever a kernel calls, and is redone at every level above it.
    for mark in MARKS:
        symbol = _start_of_symbol(mark.function)
        for function in module.functions:
            if function.name.startswith(symbol):
                function.add_function_attribute("alwaysinline" if mark.is_inlined else "noinline")
    target = machine.target()
    passes = llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    needed = [one.name for one in module.functions if one.name.startswith(("numba", "NRT", "Py", "_Py"))]
    assert not needed, f"the code would need numba for {needed}"
    return bytes(target.emit_object(module))


def _start_of_symbol(function: Callable[..., Any]) -> str:
    """numba spells names as C++ compilers do, with each part after its length."""
    parts = f"{function.__module__}.{function.__qualname__}".split(".")
    return "_ZN" + "".join(f"{len(part)}{part}" for part in parts)

"""Compiling the kernels to machine code that needs nothing but the C library. `linking.py` runs this as a process."""

import pickle
import sys

import llvmlite.binding as llvm
import numba

from bnprep.network.search.kernels import entry
from bnprep.network.search.kernels.compiler import INLINED, OPTIONS
from bnprep.network.search.kernels.references import Reference
from bnprep.network.search.kernels.state import Workspace
from bnprep.network.search.native.linking import ENTRY, this_machine


def main() -> None:
    sys.stdout.buffer.write(build(pickle.load(sys.stdin.buffer)))


def build(example: Workspace) -> bytes:
    types = (Reference(numba.typeof(example)),)
    function = numba.njit(types, no_cpython_wrapper=True, **OPTIONS)(entry.run)
    module = llvm.parse_assembly(function.inspect_llvm(types))
    # With all else private to the module, LLVM may drop the arguments and checks that nothing uses.
    for defined in (*module.functions, *module.global_variables):
        if not defined.is_declaration:
            defined.linkage = "internal"
    inlined = tuple(map(_start_of_symbol, INLINED))
    for defined in module.functions:
        if defined.name.startswith(_start_of_symbol("bnprep")):
            defined.add_function_attribute("alwaysinline" if defined.name.startswith(inlined) else "noinline")
    start = module.get_function(function.overloads[types].fndesc.llvm_func_name)
    start.name, start.linkage = ENTRY, "external"

    machine = this_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)

    return bytes(machine.emit_object(module))


def _start_of_symbol(full_name: str) -> str:
    """numba spells names as C++ compilers do, with each part after its length."""
    return "_ZN" + "".join(f"{len(part)}{part}" for part in full_name.split("."))

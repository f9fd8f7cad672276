"""Running the kernels without numba, which takes longer to import and start than most searches take.

`building` compiles them to machine code, once, in a process of its own. `cache` keeps that code, `linking` loads it,
and `packing` hands it the arrays.
"""

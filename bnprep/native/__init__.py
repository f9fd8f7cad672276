"""Running hot loops without numba, which takes longer to import and start than most of them take.

`marks` makes a function a *kernel*. `building` has numba compile it to machine code, once, in a process of its own.
`cache` keeps that code, `calling` loads it, and `packing` and `references` hand it its arguments.
"""

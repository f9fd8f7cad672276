"""Keeping pyarrow from importing what bnprep's own processes never use."""

import inspect


class SkipSlowImports:
    """An import hook that makes optional packages look absent to pyarrow, which imports them just in case.

    It imports pandas to check whether a value is a Series (0.24 s, nearly doubling a small job), and commands use none.
    It prefers cloudpickle (4 ms) only for pickling the functions that a user gives to its datasets.
    Without pandas, pyarrow cannot turn nanoseconds into Python values, so use `table.arrow.as_text` for those.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas" or (name == "cloudpickle" and _is_called_from("pyarrow")):
            raise ModuleNotFoundError(name, name=name)


def _is_called_from(module: str) -> bool:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") != module:
        frame = frame.f_back
    return frame is not None

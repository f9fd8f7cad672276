"""One function for each command, built from its declared options. Keywords have `_` for `-`."""

import os
import warnings
from collections.abc import Callable
from inspect import Parameter, Signature, cleandoc
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from bnprep.api.frames import library_of, to_frame, to_table
from bnprep.commands.options import Product
from bnprep.commands.registry import COMMANDS, Command
from bnprep.commands.runner import Run
from bnprep.errors import BnprepWarning, require
from bnprep.options import Option, declared_in
from bnprep.table.cells import markers_of
from bnprep.table.io.options import ReadOptions

_LOADED_LIBRARIES = ThreadpoolController()  # among them numpy's BLAS


class Outcome(NamedTuple):
    table: Any  # a frame of the kind that was passed, or else of pandas
    report: dict[str, Any]


def _function(command: Command) -> Callable[..., Outcome]:
    options = {option.python_name or option.name: option for option in command.offered(in_shell=False)}
    first = [Parameter("data", Parameter.POSITIONAL_OR_KEYWORD)] if command.reads_table else []
    parameters = [_parameter(keyword, option) for keyword, option in options.items()]
    signature = Signature(first + sorted(parameters, key=lambda parameter: parameter.kind))

    def function(*arguments: Any, **keywords: Any) -> Outcome:
        bound = signature.bind(*arguments, **keywords).arguments
        data: Any = bound.pop("data") if command.reads_table else None
        given = {options[keyword].name: _as_option(value) for keyword, value in bound.items()}
        is_path = isinstance(data, str | os.PathLike)
        if is_path:
            given["source"] = os.fspath(data)
        elif command.reads_table:
            _check_frame(data, given)
        run = Run(command, given | {"order_given": list(keywords)}, in_shell=False)
        read = None if is_path else lambda reading: to_table(data, markers_of(reading.na))
        # bnprep runs its own threads. BLAS's would ignore `jobs`, and on a busy machine take several times as long.
        with _LOADED_LIBRARIES.limit(limits=1, user_api="blas"):
            source, result, report, _ = run.execute(read)
        for message in () if run.running.quiet else run.runtime.warnings:
            warnings.warn(message, BnprepWarning, stacklevel=2)
        if result.table is None or run.options.product is Product.CHANGED_INPUT:
            return Outcome(to_frame(result.table or source, run.runtime, data, source), report)
        return Outcome(to_frame(result.table, run.runtime, data), report)

    function.__name__ = function.__qualname__ = command.python_name
    function.__module__ = "bnprep"
    function.__doc__ = f"{(command.options.__doc__ or '').splitlines()[0]}\n\n{cleandoc(command.options.PYTHON_HELP)}"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _parameter(keyword: str, option: Option) -> Parameter:
    if option.required:
        return Parameter(keyword, Parameter.POSITIONAL_OR_KEYWORD)
    return Parameter(keyword, Parameter.KEYWORD_ONLY, default=option.default)


def _check_frame(data: object, given: dict[str, Any]) -> None:
    expected = "a pandas or polars DataFrame, an Arrow Table or a path"
    require(library_of(data), f"expected {expected}, not {type(data).__name__}.")
    for option in declared_in(ReadOptions):
        fits = option.name == "na" or given.get(option.name) in (None, option.default)
        require(fits, f"{option.name} is for reading a file; leave it out, or pass a path.")


def _as_option(value: Any) -> Any:
    """An outcome stands for its report. A list of arcs may come as a DataFrame, in which `NA` could be a name."""
    if isinstance(value, Outcome):
        return value.report
    if isinstance(value, list | tuple) and any(isinstance(item, Outcome) for item in value):
        return list(map(_as_option, value))
    return to_table(value, markers_of("")) if library_of(value) else value


FUNCTIONS = {command.python_name: _function(command) for command in COMMANDS.values()}

"""One function for each command, built from its declared options. Keywords have `_` for `-`."""

import warnings
from collections.abc import Callable
from inspect import Parameter, Signature, cleandoc
from typing import Any, NamedTuple

import pandas as pd

from bnprep.api.frames import to_frame, to_table
from bnprep.commands.options import Product
from bnprep.commands.registry import COMMANDS, Command
from bnprep.commands.runner import Run
from bnprep.errors import BnprepWarning
from bnprep.options import Option
from bnprep.table.cells import markers_of


class Outcome(NamedTuple):
    table: pd.DataFrame
    report: dict[str, Any]


def _function(command: Command) -> Callable[..., Outcome]:
    options = {option.python_name or option.name: option for option in command.offered(in_shell=False)}
    data = [Parameter("data", Parameter.POSITIONAL_OR_KEYWORD)] if command.reads_table else []
    parameters = [_parameter(keyword, option) for keyword, option in options.items()]
    signature = Signature(data + sorted(parameters, key=lambda parameter: parameter.kind))

    def function(*arguments: Any, **keywords: Any) -> Outcome:
        bound = signature.bind(*arguments, **keywords).arguments
        frame = bound.pop("data", None)
        given = {options[keyword].name: _table_if_frame(value) for keyword, value in bound.items()}
        run = Run(command, given | {"order_given": list(keywords)}, in_shell=False)
        source, result, report = run.execute(lambda reading: to_table(frame, markers_of(reading.na)))
        for message in () if run.running.quiet else run.runtime.warnings:
            warnings.warn(message, BnprepWarning, stacklevel=2)
        if result.table is None or run.options.product is Product.CHANGED_INPUT:
            return Outcome(to_frame(result.table or source, source, frame), report)
        return Outcome(to_frame(result.table), report)

    function.__name__ = function.__qualname__ = command.python_name
    function.__module__ = "bnprep"
    function.__doc__ = f"{(command.options.__doc__ or '').splitlines()[0]}\n\n{cleandoc(command.options.PYTHON_HELP)}"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _parameter(keyword: str, option: Option) -> Parameter:
    if option.required:
        return Parameter(keyword, Parameter.POSITIONAL_OR_KEYWORD)
    return Parameter(keyword, Parameter.KEYWORD_ONLY, default=option.default)


def _table_if_frame(value: Any) -> Any:
    """A list of arcs may come as a DataFrame, in which `NA` could be a node's name."""
    return to_table(value, markers_of("")) if isinstance(value, pd.DataFrame) else value


FUNCTIONS = {command.python_name: _function(command) for command in COMMANDS.values()}

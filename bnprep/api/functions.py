"""One function for each command. Keywords are the options' names, with `_` for `-`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Unpack

import pandas as pd

from bnprep.api import keywords
from bnprep.api.frames import to_frame, to_table
from bnprep.errors import BnprepWarning
from bnprep.outputs import Target, check_targets, deliver, text_writer
from bnprep.reports import Report, ReportSource
from bnprep.runtime import Runtime
from bnprep.steps import base
from bnprep.table.cells import markers_of
from bnprep.table.names import Names, as_list
from bnprep.table.table import Table


class Outcome(NamedTuple):
    table: pd.DataFrame
    report: Report


def filter_values(data: pd.DataFrame, **options: Unpack[keywords.FilterValues]) -> Outcome:
    """Mark cells as missing or filtered. `missing`, `filtered` and `rules` (a TOML file) run in the order given.

    With `suggest=True` the table comes back as it was, and `report["rules_file"]` holds the rules as TOML.

    >>> marked, report = filter_values(guests, missing="age: 999", filtered='pool_*: if has_pool == "no"')
    """
    given: dict[str, Any] = dict(options)
    kinds = [kind for kind in given if kind in ("missing", "filtered", "rules")]
    rules = [(kind, text) for kind in kinds for text in as_list(_path_as_text(given.pop(kind)))]
    return _run("filter-values", data, given | {"rules": rules})


def dedup(data: pd.DataFrame, **options: Unpack[keywords.Dedup]) -> Outcome:
    """Drop columns that repeat another.

    >>> kept, report = dedup(bodies, threshold=0.95, keep=["weight"])
    """
    return _run("dedup", data, dict(options))


def discretize(data: pd.DataFrame, **options: Unpack[keywords.Discretize]) -> Outcome:
    """Turn measurements into ordered categoricals. `method`, `bins` and `cuts` also take a dict by column.

    >>> binned, report = discretize(bodies, method="hartemink", bins=3, cuts={"age": [30, 50]})
    """
    return _run("discretize", data, dict(options))


def bootstrap(data: pd.DataFrame, **options: Unpack[keywords.Bootstrap]) -> Outcome:
    """Measure how strongly the data support each arc: a table of from, to, strength and direction.

    >>> arcs, report = bootstrap(binned, replicates=200, roots=["age"], mixture="bag.json")
    """
    return _run("bootstrap", data, dict(options))


def priors(data: pd.DataFrame, **options: Unpack[keywords.Priors]) -> Outcome:
    """Learn priors for arcs, and a network that uses them: a table of from, to and prob.

    >>> beta, report = priors(binned, roots=["age", "sex"], network="bodies.bif")
    """
    return _run("priors", data, dict(options))


def apply(
    data: pd.DataFrame, reports: ReportSource | Sequence[ReportSource], **options: Unpack[keywords.Apply]
) -> Outcome:
    """Put new data through fitted steps, given their reports or the reports' paths, in order.

    >>> new_binned, report = apply(new_guests, [marking_report, binning_report], strict=True)
    """
    replay = [reports] if isinstance(reports, str | os.PathLike | Mapping) else list(reports)
    return _run("apply", data, dict(options) | {"replay": replay})


def query(
    mixtures: keywords.Path | Sequence[keywords.Path], target: Names, **options: Unpack[keywords.Query]
) -> Outcome:
    """Give a variable's posterior from the mixture files that `bootstrap` saved.

    >>> posterior, report = query("bag.json", target="returns", given={"age": 42})
    """
    paths = [mixtures] if isinstance(mixtures, str | os.PathLike) else list(mixtures)
    return _run("query", None, dict(options) | {"mixtures": paths, "target": target})


def _run(command: str, frame: pd.DataFrame | None, given: dict[str, Any]) -> Outcome:
    step = import_module(f"bnprep.steps.{command.replace('-', '_')}")
    given = {key: _engine_value(value) for key, value in given.items() if value is not None}
    runtime = Runtime(given.pop("jobs", None), given.pop("seed", 0))
    quiet, na = given.pop("quiet", False), given.pop("na", None)
    options = step.Options(**given)
    check_targets([Target(given[key]) for key in ("network", "mixture") if key in given])
    table: Table | None = None
    if command == "query":
        result = step.run(options, runtime)
    else:
        na = options.inherited()["na"] if na is None and command == "apply" else na
        table = to_table(frame, markers_of(na))
        result = step.run(table, options, runtime)
    report = base.full_report(base.envelope(command, [options, {"na": na}], table, result, runtime), result)
    deliver([(Target(path), text_writer(text)) for path, text in result.documents.items()])
    for message in () if quiet else runtime.warnings:
        warnings.warn(message, BnprepWarning, stacklevel=3)
    if table is None or command in ("bootstrap", "priors"):
        return Outcome(to_frame(result.table), report)
    return Outcome(to_frame(result.table or table, table, frame), report)


def _engine_value(value: Any) -> Any:
    return to_table(value, markers_of("")) if isinstance(value, pd.DataFrame) else _path_as_text(value)


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value

"""The JSON report as a file: its version, its text, and reading one back."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bnprep.errors import BnprepError, DataError, shown
from bnprep.inputs import read_json

SCHEMA = 1
Report = dict[str, Any]
ReportSource = str | os.PathLike[str] | Mapping[str, Any]


def report_text(report: Report) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def load_report(source: ReportSource) -> tuple[Report, str]:
    """A report from a path or from memory, and what to call it in messages."""
    in_memory = isinstance(source, Mapping)
    label = "a report" if isinstance(source, Mapping) else shown(os.fspath(source), 200)
    report = dict(source) if in_memory else read_json(os.fspath(source), "a bnprep report")  # type: ignore[arg-type]
    if not isinstance(report, dict) or type(report.get("schema")) is not int or "command" not in report:
        raise DataError(f"{label} is not a bnprep report; pass a file that --report wrote.")
    if report["schema"] > SCHEMA:
        raise DataError(f"{label} has schema {report['schema']}, from a newer bnprep; upgrade to read it.")
    return report, label


@contextmanager
def damage_named(label: str) -> Iterator[None]:
    """Turn what a cut or edited file sets off into one message."""
    try:
        yield
    except BnprepError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise DataError(f"{label} is damaged ({cause}); run the command that wrote it again.") from error

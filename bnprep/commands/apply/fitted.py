"""Loading the reports that can be replayed."""

from collections.abc import Mapping
from typing import Any

from bnprep.commands.reports import Loaded, load_report
from bnprep.errors import DataError, shown
from bnprep.options import Path


def load_fitted(source: Path | Mapping[str, Any]) -> Loaded:
    loaded = load_report(source)
    # Only a transform that changed a table records the roles that new data must be given.
    if "roles" not in loaded.report["input"]:
        raise DataError(
            f"{loaded.label} is a report of {shown(loaded.command.name)}, which has nothing to replay; "
            "apply takes those of filter-values (without --suggest), dedup and discretize."
        )
    return loaded

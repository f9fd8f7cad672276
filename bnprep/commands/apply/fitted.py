"""Loading the reports that can be replayed."""

from collections.abc import Mapping
from typing import Any

from bnprep.commands.envelope import Baseline
from bnprep.commands.reports import Loaded, load_report
from bnprep.documents import checked, expect
from bnprep.errors import DataError, shown
from bnprep.options import Path


def load_fitted(source: Path | Mapping[str, Any]) -> Loaded:
    loaded = load_report(source)
    # Only a transform that changed a table records the roles that new data must be given.
    if "roles" not in loaded.report["input"]:
        raise DataError(
            f"{loaded.label} is a report of {shown(loaded.command.name)}, which has nothing to replay; "
            "apply takes those of filter-values (without --suggest), dedup, discretize and impute."
        )
    if "baseline" in loaded.report["input"]:
        checked(loaded.label, _check_baseline, loaded.report["input"]["baseline"])
    return loaded


def _check_baseline(baseline: Baseline) -> None:
    for numbers in (profile["numbers"] for profile in baseline["columns"].values() if "numbers" in profile):
        low, high = numbers["low"], numbers["high"]
        edges = [-low["end"], *numbers["cuts"], high["end"]]
        agree = edges == sorted(edges) and len(edges) == len(numbers["counts"]) + 1
        expect(agree, "a baseline's cuts and counts do not agree")
        expect(all(tail["centre"] < tail["end"] for tail in (low, high) if tail["values"]), "a tail has no length")

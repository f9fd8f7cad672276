"""The baseline that can be pieced together from a report of release 0.1.0, which stored none."""

import math
from typing import Any, NamedTuple

import numpy as np

from bnprep.binning.report import Binning
from bnprep.binning.summary import OWN_STATES
from bnprep.commands.envelope import Baseline, Numbers, Profile
from bnprep.commands.profiles import describe_numbers

_MOST_VALUES = 100_000  # enough to show the shape of a tail


class Moments(NamedTuple):
    rows: int
    mean: float
    variance: float


def pieced_baseline(report: Any) -> Baseline:
    """`filter-values` counted each column's gaps, and `discretize` those of its measurements and their values."""
    columns: dict[str, Profile] = {}
    for name, entry in report.get("columns", {}).items():
        profile: Profile = {"observed": entry["observed"], "missing": entry["missing"], "filtered": entry["filtered"]}
        if entry.get("method") == OWN_STATES:
            profile["categories"] = dict(zip(entry["labels"], entry["counts"]))
        elif entry.get("histogram") and (numbers := _numbers(entry)):
            profile["numbers"] = numbers
        columns[name] = profile
    return {"columns": columns, "count": None, "cluster": None}


def moments_in(report: Any) -> dict[str, Moments]:
    """From the posteriors of `filter-values`, which under flat priors are the sample's own mean and variance."""
    if report["options"].get("mean_prior") or report["options"].get("precision_prior"):
        return {}
    return {
        name: Moments(entry["observed"], mean["mean"], variance)
        for name, entry in report.get("columns", {}).items()
        if (mean := (entry.get("posterior") or {}).get("mean"))
        and 0 < (variance := mean["variance"] * entry["observed"]) < math.inf
    }


def _numbers(entry: Binning) -> Numbers | None:
    assert entry["histogram"] and entry["range"]
    (low, high), bars = entry["range"], entry["histogram"]
    at_most = dict(zip(bars["edges"][1:-1], np.cumsum(bars["counts"], dtype=float).tolist()))
    if not entry["infinite"]:
        at_most |= zip(entry["cuts"], np.cumsum(entry["counts"], dtype=float).tolist())
    cuts, total = sorted(cut for cut in at_most if low <= cut < high), float(sum(bars["counts"]))
    running = np.maximum.accumulate(np.minimum([0, *(at_most[cut] for cut in cuts), total], total))
    # The tails come from values that are spread evenly within each bar.
    places = np.linspace(1, total, int(min(total, _MOST_VALUES)))
    spread = np.interp(places, np.maximum(running, 1), [low, *cuts, high])
    numbers = describe_numbers(np.sort(np.concatenate([[low], spread[1:-1], [high]])))
    if numbers is None:
        return None
    return {**numbers, "cuts": cuts, "counts": np.diff(running).tolist(), "infinite": bool(entry["infinite"])}

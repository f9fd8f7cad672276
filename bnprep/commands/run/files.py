"""What a folder of results holds."""

import os

from bnprep.errors import DataError, shown

TRANSFORMS = ("filter-values", "dedup", "discretize")
STAGES = (*TRANSFORMS, "bootstrap", "priors")

CLEAN, ARCS, PRIORS = "clean.csv", "arcs.csv", "priors.csv"
NETWORK, MIXTURE = "network.net", "mixture.json"
PAGE, SUGGESTED, REPORTS = "report.html", "suggested.toml", "reports"


def report_of(stage: str) -> str:
    return os.path.join(REPORTS, f"{stage}.json")


def reports_in(path: str, stages: tuple[str, ...]) -> list[str]:
    """The reports of these stages if the path is a folder of results, or else the path itself."""
    if not os.path.isdir(path):
        return [path]
    if not os.path.isdir(os.path.join(path, REPORTS)):
        raise DataError(
            f"{shown(path, 200)} is a folder, but not one that bnprep run wrote: it has no folder called {REPORTS}."
        )
    return [os.path.join(path, report_of(stage)) for stage in stages]


STAGE_FILES = (CLEAN, ARCS, PRIORS, NETWORK, MIXTURE, *map(report_of, STAGES))
FILES = (*STAGE_FILES, PAGE, SUGGESTED)

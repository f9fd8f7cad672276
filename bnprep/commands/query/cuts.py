"""The exact cuts behind the rounded labels of a mixture's bins."""

import os

from bnprep.commands.run import files
from bnprep.errors import DataError, shown
from bnprep.network.model.mixture import Cuts, Mixture
from bnprep.options import Path
from bnprep.table.levels import bounds
lazy from bnprep.binning.summary import exact_cuts
lazy from bnprep.commands.reports import load_report


def known_cuts(report: Path | None, paths: list[str], mixtures: list[Mixture]) -> Cuts:
    """A text file cannot carry cuts, so a mixture in a folder from `run` has them in the report beside it."""
    cuts: Cuts = {}
    for path, mixture in zip(paths, mixtures):
        beside = os.path.join(os.path.dirname(path), files.report_of("discretize"))
        if report is None and os.path.basename(path) == files.MIXTURE and os.path.isfile(beside):
            cuts = _reported(beside, mixture) | cuts
        cuts |= mixture.cuts
    if report is not None:
        if not (stated := _reported(report, mixtures[0])):
            raise DataError(f"--cuts-from {shown(report, 200)} has the bins of no variable in {shown(paths[0], 200)}.")
        cuts |= stated
    return cuts


def _reported(path: Path, mixture: Mixture) -> Cuts:
    """Only for the variables whose labels show that this report binned them."""

    loaded = load_report(path)
    if loaded.command.name != "discretize":
        raise DataError(f"{loaded.label} is a report of {loaded.command.name}; the cuts are in that of discretize.")
    binned = loaded.report["columns"]
    return {
        name: exact_cuts(binned[name])
        for name, states in zip(mixture.names, mixture.states)
        if name in binned and set(filter(bounds, states)) <= set(binned[name]["labels"])
    }

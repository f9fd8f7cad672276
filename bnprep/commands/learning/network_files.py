"""The files that hold networks: `--network` and `--mixture`."""

import math
from functools import partial

import numpy as np

from bnprep import limits
from bnprep.commands.learning.bag import Job, Member
from bnprep.commands.learning.describe import describe_arcs, ranked_arcs, required_arcs
from bnprep.commands.learning.report import NetworkFile
from bnprep.commands.learning.task import Task
from bnprep.errors import DataError
from bnprep.network.model import export, spelling
from bnprep.network.model.mixture import network_json, write_mixture
from bnprep.network.model.parameters import Fitter
from bnprep.network.resampling import generator_for
from bnprep.outputs import Writer
from bnprep.runtime import Runtime

_LEAST_DIGITS = 4
_FITTING = 2  # after the purposes that `bag.py` draws random numbers for


def network_file(path: str, task: Task, dag: np.ndarray, strength: np.ndarray | None) -> tuple[str, NetworkFile]:
    """The file's text, and how it spells the names and labels."""
    form, names = export.format_of(path), task.data.names
    if form == "dot":
        return dot_file(names, dag, strength, required_arcs(task.constraints))
    fitter = Fitter(task.data, task.constraints, task.is_additive)
    fitted, spelled = fitter.fit(dag), export.spell(form, names, fitter.cases.states)
    arcs, required = fitted.arcs, required_arcs(task.constraints)
    return export.network_text(form, spelled, fitted), {
        "format": form,
        "names": dict(zip(names, spelled.names)),
        "labels": {
            name: dict(zip(own, safe))
            for name, own, safe in zip(names, fitter.cases.states, spelled.states)
            if name not in task.unlisted
        },
        "gates": describe_arcs(names, ranked_arcs(arcs & ~dag & ~dag.T)),
        "reversed": describe_arcs(names, ranked_arcs(dag & arcs.T), required),
        "dropped": describe_arcs(names, ranked_arcs(dag & ~arcs & ~arcs.T)),
    }


def dot_file(
    names: list[str], dag: np.ndarray, strength: np.ndarray | None, required: np.ndarray | None = None
) -> tuple[str, NetworkFile]:
    ids = spelling.distinct(names, spelling.identifier)
    return export.dot_text(ids, names, dag, strength, required), {"format": "dot", "names": dict(zip(names, ids))}


def mixture_file(task: Task, jobs: list[Job], members: list[Member], runtime: Runtime) -> Writer:
    """The first member is the reference. Each is fitted to the weights that it was learned with."""
    data, fitter = task.data, Fitter(task.data, task.constraints, task.is_additive)
    # Rounding then moves a probability by about a twentieth of its standard error at most.
    digits = max(_LEAST_DIGITS, 2 + math.ceil(math.log10(data.total_weight) / 2))

    def fit(member: int) -> tuple[bytes, int]:
        weights = jobs[member].draw(data.sampling)
        assert weights is not None
        network = fitter.refit(members[member].dag, weights, generator_for(runtime.seed, member, _FITTING))
        return network_json(network, digits, weight=1 / (len(jobs) - 1)), sum(table.size for table in network.tables)

    with runtime.progress("Fitting the mixture", len(jobs)) as advance:
        networks, all_cells = [network_json(fitter.fit(members[0].dag, is_compact=True))], 0
        advance()
        for network, cells in runtime.map(fit, range(1, len(jobs))):
            networks.append(network)
            all_cells += cells
            if all_cells > limits.MIXTURE_CELLS:
                raise DataError(
                    f"the mixture would hold over {limits.MIXTURE_CELLS:,} probabilities; "
                    "lower --replicates or --max-parents."
                )
            advance()
    return partial(write_mixture, data.names, fitter.cases.states, task.cuts, networks)

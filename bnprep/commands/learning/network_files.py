"""The files that hold networks: `--network` and `--mixture`."""

import numpy as np

from bnprep import limits
from bnprep.commands.learning.bag import Job, Member
from bnprep.commands.learning.describe import describe_arcs, ranked_arcs, required_arcs
from bnprep.commands.learning.report import NetworkFile
from bnprep.commands.learning.task import Task
from bnprep.errors import DataError
from bnprep.network.model import export, spelling
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.mixture import Mixture
from bnprep.network.model.parameters import Fitter
from bnprep.network.resampling import generator_for
from bnprep.runtime import Runtime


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


def mixture_text(task: Task, jobs: list[Job], members: list[Member], runtime: Runtime) -> str:
    """The first member is the reference. Each is fitted to the weights that it was learned with."""
    data, fitter = task.data, Fitter(task.data, task.constraints, task.is_additive)

    def fit(member: int) -> Fitted:
        weights = jobs[member].draw(data.sampling)
        return fitter.refit(members[member].dag, weights, generator_for(runtime.seed, member, 2))

    networks, cells = [fitter.fit(members[0].dag)], 0
    for network in runtime.map(fit, range(1, len(jobs))):
        networks.append(network)
        cells += sum(table.size for table in network.tables)
        if cells > limits.MIXTURE_CELLS:
            raise DataError(
                f"the mixture would hold over {limits.MIXTURE_CELLS:,} probabilities; "
                "lower --replicates or --max-parents."
            )
    reference, *replicates = networks
    return Mixture(
        data.names, fitter.cases.states, reference, replicates, [1 / len(replicates) for _ in replicates], task.cuts
    ).to_text()

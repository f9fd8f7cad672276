"""bootstrap: how strongly the data support each arc."""

import os
from dataclasses import dataclass

import numpy as np

from bnprep.errors import require, require_choice
from bnprep.network import averaging, graph
from bnprep.network.resampling import SCHEMES
from bnprep.network.search.loading import start_learner
from bnprep.reports import Report
from bnprep.runtime import Runtime
from bnprep.steps import bag, base, learning, network_files
from bnprep.steps.arc_lists import arc_table
from bnprep.steps.bag import Job, Member
from bnprep.steps.base import Result
from bnprep.steps.learning import LearningOptions, describe_arcs, describe_network
from bnprep.steps.resamples import Resamples
from bnprep.steps.variables import row_weights
from bnprep.table import names
from bnprep.table.table import Table


@dataclass(kw_only=True)
class Options(LearningOptions):
    resampling: str = "classic"
    threshold: float | None = None
    emit: str = "arcs"
    mixture: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--resampling", self.resampling, SCHEMES)
        require_choice("--emit", self.emit, ("arcs", "resamples"))
        require(self.threshold is None or 0 <= self.threshold <= 1, "--threshold must be between 0 and 1.")
        self.mixture = self.mixture and os.fspath(self.mixture)
        if self.emit == "resamples":
            require(
                not (self.network or self.mixture),
                "--emit resamples learns nothing for --network or --mixture.",
            )
            require(self.replicates, "--emit resamples needs at least one replicate.")


def run(table: Table, options: Options, runtime: Runtime) -> Result:
    restarts = bag.replicate_restarts(options.restarts)
    jobs = [Job(runtime.seed, options.coefficient, options.restarts)] + [
        Job(runtime.seed, options.coefficient, restarts, replicate, options.resampling, options.sigma)
        for replicate in range(options.replicates)
    ]
    if options.emit == "resamples":
        return _resamples(table, jobs[1:], options, runtime)
    task = learning.prepare_task(table, options, runtime, "--mixture" if options.mixture else "")
    with bag.workers(options.scheduler, runtime) as learn:
        learner = start_learner(task.data, task.constraints, options.search, options.score, runtime)
        reference, *replicates = learn(learner, jobs)

    found = averaging.average(member.equivalence_class for member in replicates or [reference])
    threshold = options.threshold
    if threshold is None:
        threshold = averaging.significance_threshold(found.strength)
    dag, skipped = averaging.consensus(found, threshold, reference.dag, task.constraints)
    values = {}
    if replicates:
        values = found._asdict() | {"standard_error": np.sqrt(found.strength * (1 - found.strength) / len(replicates))}
    else:
        dag, skipped = reference.dag, []
    node_names, joined = task.data.names, reference.dag | reference.dag.T
    absent = [arc for arc in found.pairs() if found.strength[arc] > max(threshold, 0.5) and not joined[arc]]
    findings: Report = task.describe() | {
        "replicates": len(replicates),
        "threshold": threshold,
        "reference": describe_network(learner, reference.dag, options.coefficient, **values),
        "network": describe_network(learner, dag, options.coefficient, **values),
        "absent_from_reference": describe_arcs(node_names, absent, **values),
        "distance": _distances(reference, replicates),
    }
    findings["network"]["skipped"] = [
        describe_arcs(node_names, [arc], **values)[0] | {"reason": reason} for arc, reason in skipped
    ]
    documents = {}
    if options.network:
        documents[options.network], findings["network_file"] = network_files.network_file(
            options.network, task, dag, found.strength
        )
    if options.mixture:
        documents[options.mixture] = network_files.mixture_text(task, jobs, [reference, *replicates], runtime)

    def details() -> Report:
        return {"strengths": describe_arcs(node_names, found.pairs() if replicates else [], **values)}

    return Result(arc_table(node_names, found.ranked(), **found._asdict()), findings, details, documents)


def _distances(reference: Member, replicates: list[Member]) -> Report | None:
    """How far the replicates fall from the reference, in structural Hamming distance."""
    if not replicates:
        return None
    edges = reference.equivalence_class
    distances = np.array([graph.structural_hamming_distance(edges, one.equivalence_class) for one in replicates])
    ordered = np.sort(distances)
    low, median, high = np.interp([0.025, 0.5, 0.975], np.linspace(0, 1, len(ordered)), ordered).tolist()
    return {
        "mean": float(distances.mean()),
        "sd": float(distances.std()),
        "min": int(ordered[0]),
        "median": median,
        "max": int(ordered[-1]),
        "interval": [low, high],
        "counts": np.bincount(distances).tolist(),
    }


def _resamples(table: Table, jobs: list[Job], options: Options, runtime: Runtime) -> Result:
    table, selected = base.prepare(table, options)
    base.require_rows(table)
    column = table[names.find(options.weights, table.by_name, "--weights")] if options.weights else None
    weights = None if column is None else row_weights(column, runtime)
    resamples = Resamples(table.with_columns(c for c in selected if c is not column), jobs, weights)
    return Result(resamples.stacked(), {"replicates": len(jobs)}, parts=resamples.separate())

import numpy as np

from bnprep.commands.bootstrap.consensus import find_consensus
from bnprep.commands.bootstrap.options import Options
from bnprep.commands.bootstrap.report import Distance, Findings
from bnprep.commands.bootstrap.resamples import Resamples
from bnprep.commands.design import COUNT, clusters_of, weights_of
from bnprep.commands.learning import bag
from bnprep.commands.learning.arc_lists import arc_table
from bnprep.commands.learning.bag import Job, Member
from bnprep.commands.learning.describe import describe_arcs, describe_network, required_arcs
from bnprep.commands.learning.task import prepare_task
from bnprep.commands.selection import prepare
from bnprep.commands.step import Result, Step, require_rows
from bnprep.network import averaging, graph
from bnprep.network.resampling import Sampling
from bnprep.outputs import Writer
from bnprep.runtime import Runtime, Stage
from bnprep.table.table import Table
lazy from bnprep.commands.learning import network_files


class Bootstrap(Step[Options]):
    SHOWS_PROGRESS = True
    STAGE = Stage.LEARNING

    def run(self, table: Table, options: Options) -> Result:
        runtime = self.runtime
        jobs = [Job(runtime.seed, options.coefficient, options.restarts)] + [
            Job(
                runtime.seed, options.coefficient, options.replicate_restarts, number, options.resampling, options.sigma
            )
            for number in range(options.replicates)
        ]
        if options.emit == "resamples":
            return _resamples(table, jobs[1:], options, runtime)
        task = prepare_task(table, options, runtime, "--mixture" if options.mixture else "")
        with bag.workers(options.scheduler, runtime) as learn:
            learner, gap_arcs = task.learner(options, options.coefficient, runtime)
            reference, *replicates = learn(learner, jobs)

        strengths = averaging.average(member.equivalence_class for member in replicates or [reference])
        strength, threshold = strengths.strength, options.threshold
        if threshold is None:
            threshold = averaging.significance_threshold(strength)
        if replicates:
            consensus, skipped = find_consensus(learner, strengths, threshold, reference.dag, options, runtime)
            measures = strengths._asdict() | {"standard_error": np.sqrt(strength * (1 - strength) / len(replicates))}
        else:
            consensus, skipped, measures = reference.dag, [], {}
        node_names, in_reference = task.data.names, reference.dag | reference.dag.T
        absent = [arc for arc in strengths.pairs() if strength[arc] > max(threshold, 0.5) and not in_reference[arc]]
        required = required_arcs(task.constraints)
        skipped_arcs = describe_arcs(node_names, [arc for arc, _ in skipped], required, **measures)
        findings: Findings = {
            **task.describe(gap_arcs),
            "replicates": len(replicates),
            "threshold": threshold,
            "reference": describe_network(learner, reference.dag, options.coefficient, **measures),
            "network": {
                **describe_network(learner, consensus, options.coefficient, **measures),
                "skipped": [{**arc, "reason": reason} for arc, (_, reason) in zip(skipped_arcs, skipped)],
            },
            "absent_from_reference": describe_arcs(node_names, absent, required, **measures),
            "distance": _distances(reference, replicates),
        }
        documents: dict[str, str | Writer] = {}
        if options.network:
            documents[options.network], findings["network_file"] = network_files.network_file(
                options.network, task, consensus, strength
            )
        if options.mixture:
            documents[options.mixture] = network_files.mixture_file(task, jobs, [reference, *replicates], runtime)
        return Result(
            arc_table(node_names, strengths.ranked(), **strengths._asdict()),
            findings,
            lambda: {
                "strengths": describe_arcs(node_names, strengths.pairs() if replicates else [], required, **measures)
            },
            documents,
        )


STEP = Bootstrap


def _distances(reference: Member, replicates: list[Member]) -> Distance | None:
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
    table, selected = prepare(table, options)
    require_rows(table)
    weights, clusters = weights_of(table, options), clusters_of(table, options.cluster, runtime)
    kept = table.with_columns(column for column in selected if not weights or column is not weights.column)
    sampling = Sampling(table.rows, clusters=clusters.of_row if clusters else None)
    if weights:
        sampling = sampling._replace(weights=weights.values, are_counts=weights.kind == COUNT)
    resamples = Resamples(kept, jobs, sampling)
    return Result(resamples.stacked(), {"replicates": len(jobs)}, parts=resamples.separate())

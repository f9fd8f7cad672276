import math
from typing import Any

import numpy as np

from bnprep.commands.learning import bag
from bnprep.commands.learning.arc_lists import ArcList, arc_table
from bnprep.commands.learning.bag import Job, Member
from bnprep.commands.learning.describe import describe_arcs, describe_network, ranked_arcs, required_arcs
from bnprep.commands.learning.relearning import best_from
from bnprep.commands.learning.task import prepare_task
from bnprep.commands.priors.options import Options
from bnprep.commands.priors.report import Conversion, Findings, GridPoint, Spread
from bnprep.commands.priors.tables import read_priors, read_strengths
from bnprep.commands.step import Result, Step
from bnprep.errors import require
from bnprep.network import averaging
from bnprep.network.averaging import Strengths
from bnprep.network.priors import arc_coefficients, elbow
from bnprep.network.search.learner import Learner
from bnprep.options import declared_in
from bnprep.runtime import Stage
from bnprep.table.table import Table
lazy from bnprep.commands.learning import network_files

_ARC_TABLE_COLUMNS = 5  # at most; a wider table with such names is data


class Priors(Step[Options]):
    SHOWS_PROGRESS = True
    STAGE = Stage.LEARNING

    def run(self, table: Table, options: Options) -> Result:
        given = ArcList(table, lambda row: f"the arc table, row {row + 1}")
        if given.has("from", "to", "strength") and len(table.columns) <= _ARC_TABLE_COLUMNS:
            return _from_arc_table(given, options)
        runtime, coefficient = self.runtime, options.coefficient
        task = prepare_task(table, options, runtime)
        node_names = task.data.names
        stated = read_priors(options.use, table, node_names) if options.use else None
        grid = sorted({*options.grid, coefficient})
        jobs = [Job(runtime.seed, point, options.restarts) for point in grid]
        jobs += _bag_jobs(options, runtime.seed) if stated is None else []
        with bag.workers(options.scheduler, runtime) as learn:
            learner, gap_arcs = task.learner(options, grid[0], runtime)
            members = learn(learner, jobs)
        on_grid, perturbed = dict(zip(grid, members)), members[len(grid) :]
        strengths = stated or averaging.average(member.equivalence_class for member in perturbed)
        probability = _rounded(strengths.probability)
        plain = on_grid[coefficient].dag
        best = max(perturbed, key=lambda member: member.score, default=None)
        with runtime.progress("Learning with the priors", None):
            starts = [plain] if best is None else [best.dag, plain]
            coefficients = coefficient * arc_coefficients(probability, options.score)
            dag = best_from(starts, learner, coefficients, options.restarts, runtime)

        measures = strengths._asdict() | {"prob": probability}
        below = [point for point in options.grid if point < coefficient] or [coefficient]
        lower = below[len(below) // 2]
        curve = [_grid_point(learner, point, on_grid[point]) for point in options.grid]
        bend = elbow(
            np.array([point["structure_bits"] for point in curve]), np.array([point["data_bits"] for point in curve])
        )
        findings: Findings = {
            **task.describe(gap_arcs),
            "reference": describe_network(learner, plain, coefficient, **measures),
            "lower": {**describe_network(learner, on_grid[lower].dag, coefficient, **measures), "coefficient": lower},
            "network": {**describe_network(learner, dag, coefficient, **measures), "priors": _spread(probability[dag])},
            "coefficients": curve,
            "suggested_coefficient": curve[bend]["coefficient"],
            "bag": {"replicates": len(perturbed), "best_score": None if best is None else best.score},
        }
        result = _result(node_names, strengths, probability, findings, required_arcs(task.constraints))
        if options.network:
            result.documents[options.network], findings["network_file"] = network_files.network_file(
                options.network, task, dag, strengths.strength
            )
        return result


STEP = Priors


def _bag_jobs(options: Options, seed: int) -> list[Job]:
    """The members are spread evenly over the grid: each has the coefficient at the middle of its own share."""
    grid, count = options.grid, options.replicates
    return [
        Job(
            seed,
            coefficient=grid[(2 * number + 1) * len(grid) // (2 * count)],
            restarts=options.replicate_restarts,
            replicate=number,
            scheme="perturb",
            sigma=options.sigma,
            rescore=options.coefficient,
        )
        for number in range(count)
    ]


def _grid_point(learner: Learner, coefficient: float, member: Member) -> GridPoint:
    dag, score = member.dag, learner.score(member.dag)
    return {
        "coefficient": coefficient,
        "structure_bits": score.cost / math.log(2),
        "data_bits": -score.likelihood / math.log(2),
        "arcs": int(dag.sum()),
        "orphans": int((~(dag.any(0) | dag.any(1))).sum()),
    }


def _from_arc_table(given: ArcList, options: Options) -> Result:
    for option in declared_in(Options):
        if option.section in ("Constraints", "Design") or option.name == "use":
            unused = getattr(options, option.name) in (None, (), []) or option.name in options.from_study
            require(unused, f"{option.flag} needs the data, but the input is a table of arcs.")
    require(
        options.network_format in (None, "dot"),
        "a table of arcs has no probabilities for --network; write .dot, or give priors the data.",
    )
    node_names, strengths = read_strengths(given)
    probability = _rounded(strengths.probability)
    threshold = averaging.significance_threshold(strengths.strength)
    dag, _ = averaging.consensus(strengths, threshold)
    arcs = describe_arcs(node_names, ranked_arcs(dag, strengths.strength), **strengths._asdict(), prob=probability)
    findings: Conversion = {
        "data": "arcs",
        "threshold": threshold,
        "reference": {"arcs": []},
        "network": {"arcs": arcs, "priors": _spread(probability[dag])},
        "coefficients": [],
    }
    result = _result(node_names, strengths, probability, findings)
    if options.network:
        result.documents[options.network], findings["network_file"] = network_files.dot_file(
            node_names, dag, strengths.strength
        )
    return result


def _rounded(probability: np.ndarray) -> np.ndarray:
    """Short enough to edit, and rounded down so that no pair sums to more than 1."""
    return np.floor(probability * 1e12 + 0.01) / 1e12  # 0.3 may be stored a hair below itself


def _spread(priors: np.ndarray) -> Spread:
    if not len(priors):
        return {"min": None, "max": None, "mean": None}
    return {"min": float(priors.min()), "max": float(priors.max()), "mean": float(priors.mean())}


def _result(
    node_names: list[str],
    strengths: Strengths,
    probability: np.ndarray,
    findings: Findings | Conversion,
    required: np.ndarray | None = None,
) -> Result:
    def details() -> dict[str, Any]:
        measures = strengths._asdict() | {"prob": probability}
        return {"connections": describe_arcs(node_names, strengths.pairs(), required, **measures)}

    return Result(arc_table(node_names, strengths.ranked(), prob=probability), findings, details)

"""priors: learn which arcs are plausible from a bag of networks, and learn again with that knowledge."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bnprep.errors import require, shown
from bnprep.network import averaging
from bnprep.network.averaging import Strengths
from bnprep.network.model import export
from bnprep.network.priors import arc_coefficients, elbow
from bnprep.network.resampling import generator_for
from bnprep.network.search.loading import start_learner
from bnprep.reports import Report
from bnprep.runtime import Runtime
from bnprep.steps import bag, learning, network_files, parsing
from bnprep.steps.arc_lists import ArcList, arc_table
from bnprep.steps.bag import Job, Member
from bnprep.steps.base import Result
from bnprep.steps.learning import ArcSource, LearningOptions, describe_arcs, describe_network
from bnprep.steps.prior_tables import read_priors, read_strengths
from bnprep.table.table import Table

if TYPE_CHECKING:
    from bnprep.network.search.learner import Learner

_GRID_POINTS, _MOST_GRID_POINTS = 9, 200
_NEEDING_DATA = (
    "use",
    "forbid",
    "require",
    "roots",
    "tier",
    "blacklist",
    "whitelist",
    "weights",
    "max_parents",
)


@dataclass(kw_only=True)
class Options(LearningOptions):
    replicates: int = 100
    coefficients: parsing.Numbers = "0.2:1.0"
    use: ArcSource | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.replicates or self.use, "priors needs at least one replicate, or --use.")
        self.grid = _grid(self.coefficients)


def run(table: Table, options: Options, runtime: Runtime) -> Result:
    given = ArcList(table, lambda row: f"the arc table, row {row + 1}")
    if given.has("from", "to", "strength") and len(table.columns) <= 5:
        return _from_arc_table(given, options)
    task = learning.prepare_task(table, options, runtime)
    node_names, base = task.data.names, options.coefficient
    found = read_priors(options.use, table, node_names) if options.use else None
    grid = sorted({*options.grid, base})
    jobs = [Job(runtime.seed, coefficient, options.restarts) for coefficient in grid]
    jobs += _bag_jobs(options, runtime.seed) if found is None else []
    with bag.workers(options.scheduler, runtime) as learn:
        learner = start_learner(task.data, task.constraints, options.search, options.score, runtime)
        members = learn(learner, jobs)
    on_grid, perturbed = dict(zip(grid, members)), members[len(grid) :]
    found = found or averaging.average(member.equivalence_class for member in perturbed)
    probability = _rounded(found.probability)
    plain = on_grid[base].dag
    best = max(perturbed, key=lambda member: member.score, default=None)
    with runtime.progress("Learning with the priors", None):
        starts = [plain] if best is None else [best.dag, plain]
        dag = _relearn(learner, base * arc_coefficients(probability), starts, options.restarts, runtime)

    values = {"strength": found.strength, "direction": found.direction, "prob": probability}
    below = [coefficient for coefficient in options.grid if coefficient < base] or [base]
    lower = below[len(below) // 2]
    networks = {"reference": plain, "lower": on_grid[lower].dag, "network": dag}
    findings = task.describe() | {key: describe_network(learner, one, base, **values) for key, one in networks.items()}
    findings["lower"]["coefficient"] = lower
    findings["network"]["priors"] = _spread(probability[dag])
    findings |= _analysis(learner, {coefficient: on_grid[coefficient] for coefficient in options.grid})
    findings["bag"] = {"replicates": len(perturbed), "best_score": best and best.score}
    result = _result(node_names, found, probability, findings)
    if options.network:
        result.documents[options.network], findings["network_file"] = network_files.network_file(
            options.network, task, dag, found.strength
        )
    return result


def _grid(coefficients: parsing.Numbers) -> list[float]:
    is_range = isinstance(coefficients, str) and ":" in coefficients
    shape = "LOW:HIGH, LOW:HIGH:STEP or a list, all above 0"
    grid = parsing.numbers(coefficients, "--coefficients", shape, separator=":" if is_range else ",")
    in_order = not is_range or len(grid) < 4 and grid[0] <= grid[1]
    require(0 < min(grid) <= max(grid) <= 1e6 and in_order, f"--coefficients takes {shape}, not {shown(coefficients)}.")
    if is_range:
        step = grid[2] if len(grid) == 3 else (grid[1] - grid[0]) / (_GRID_POINTS - 1) or 1
        count = min(math.floor((grid[1] - grid[0]) / step + 1e-9), _MOST_GRID_POINTS) + 1
        grid = [grid[0] + step * at for at in range(count)]
    require(len(grid) <= _MOST_GRID_POINTS, f"--coefficients can have at most {_MOST_GRID_POINTS} values.")
    return sorted({float(f"{coefficient:.10g}") for coefficient in grid})


def _bag_jobs(options: Options, seed: int) -> list[Job]:
    grid, count, restarts = options.grid, options.replicates, bag.replicate_restarts(options.restarts)
    return [
        Job(
            seed,
            grid[(2 * at + 1) * len(grid) // (2 * count)],
            restarts,
            at,
            "perturb",
            options.sigma,
            options.coefficient,
        )
        for at in range(count)
    ]


def _relearn(
    learner: "Learner", coefficients: np.ndarray, starts: list[np.ndarray], restarts: int, runtime: Runtime
) -> np.ndarray:
    def search(start: np.ndarray) -> tuple[float, np.ndarray]:
        dag = learner.learn(generator_for(runtime.seed), None, coefficients, restarts, start, learner.data.column_order)
        return learner.score(dag, coefficients).value, dag

    return max(runtime.map(search, starts), key=lambda scored: scored[0])[1]


def _analysis(learner: "Learner", members: dict[float, Member]) -> Report:
    rows = []
    for coefficient, member in members.items():
        dag, score = member.dag, learner.score(member.dag)
        rows.append(
            {
                "coefficient": coefficient,
                "structure_bits": score.cost / math.log(2),
                "data_bits": -score.likelihood / math.log(2),
                "arcs": int(dag.sum()),
                "orphans": int((~(dag.any(0) | dag.any(1))).sum()),
            }
        )
    bend = elbow(*(np.array([row[key] for row in rows]) for key in ("structure_bits", "data_bits")))
    return {"coefficients": rows, "suggested_coefficient": rows[bend]["coefficient"]}


def _from_arc_table(given: ArcList, options: Options) -> Result:
    for name in _NEEDING_DATA:
        unused = getattr(options, name) in (None, (), [])
        require(unused, f"--{name.replace('_', '-')} needs the data, but the input is a table of arcs.")
    require(
        not options.network or export.format_of(options.network) == "dot",
        "a table of arcs has no probabilities for --network; write .dot, or give priors the data.",
    )
    node_names, found = read_strengths(given)
    probability = _rounded(found.probability)
    threshold = averaging.significance_threshold(found.strength)
    dag, _ = averaging.consensus(found, threshold)
    ranked = learning.strongest_first(dag, found.strength)
    network = describe_arcs(node_names, ranked, **found._asdict(), prob=probability)
    findings: Report = {
        "data": "arcs",
        "threshold": threshold,
        "reference": {"arcs": []},
        "network": {"arcs": network, "priors": _spread(probability[dag])},
        "coefficients": [],
    }
    result = _result(node_names, found, probability, findings)
    if options.network:
        result.documents[options.network], findings["network_file"] = network_files.dot_file(
            node_names, dag, found.strength
        )
    return result


def _rounded(probability: np.ndarray) -> np.ndarray:
    """Short enough to edit, and rounded down so that no pair sums to more than 1."""
    return np.floor(probability * 1e12 + 0.01) / 1e12


def _spread(priors: np.ndarray) -> Report:
    return {key: float(getattr(priors, key)()) if len(priors) else None for key in ("min", "max", "mean")}


def _result(node_names: list[str], found: Strengths, probability: np.ndarray, findings: Report) -> Result:
    def details() -> Report:
        return {"connections": describe_arcs(node_names, found.pairs(), **found._asdict(), prob=probability)}

    return Result(arc_table(node_names, found.ranked(), prob=probability), findings, details)

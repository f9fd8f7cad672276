"""The options that bootstrap and priors share, and the learner that they describe."""

import math
import os
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import DataError, UsageError, listed, require, require_choice, shown
from bnprep.network import graph
from bnprep.network.constraints import Arcs, Constraints, build_constraints
from bnprep.network.dataset import Dataset
from bnprep.network.model import export
from bnprep.reports import Report
from bnprep.runtime import Runtime
from bnprep.steps import base
from bnprep.steps.arc_lists import read_arc_list
from bnprep.steps.base import Selection
from bnprep.steps.variables import build_dataset
from bnprep.table import names
from bnprep.table.names import Names
from bnprep.table.table import Table

if TYPE_CHECKING:
    from bnprep.network.search.learner import Learner

ArcSource = str | os.PathLike[str] | Table
DEFAULT_RESTARTS = 30


@dataclass(kw_only=True)
class LearningOptions(Selection):
    search: str = "order"
    score: str = "bic"
    coefficient: float = 1.0
    restarts: int = DEFAULT_RESTARTS
    max_parents: int | None = None
    forbid: Names | None = None
    require: Names | None = None
    roots: Names | None = None
    tier: Any = None  # a list of `Names`, earliest first
    blacklist: ArcSource | None = None
    whitelist: ArcSource | None = None
    weights: str | None = None
    replicates: int = 200
    sigma: float = 0.5
    network: str | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        require_choice("--search", self.search, ("order", "hc", "tabu"))
        require_choice("--score", self.score, ("bic", "bde", "mdl"))
        require(0 < self.coefficient <= 1e6, "--coefficient must be above 0 and at most a million.")
        require(0 <= self.sigma < math.inf, "--sigma cannot be negative.")
        require(0 <= self.restarts <= limits.REPLICATES, f"--restarts must be from 0 to {limits.REPLICATES:,}.")
        require(
            0 <= self.replicates <= limits.REPLICATES,
            f"--replicates must be from 0 to {limits.REPLICATES:,}.",
        )
        require(self.max_parents is None or self.max_parents >= 0, "--max-parents cannot be negative.")
        self.coefficient = float(self.coefficient)
        if self.network is not None:
            self.network = os.fspath(self.network)
            export.format_of(self.network)


class Task(NamedTuple):
    """A table made ready for learning."""

    data: Dataset
    constraints: Constraints
    left_out: dict[str, str]

    def describe(self) -> Report:
        variables = [self.data.variables[at] for at in self.data.column_order]
        return {
            "data": self.data.kind,
            "variables": {
                variable.name: {"type": "discrete", "levels": variable.levels}
                if variable.levels
                else {"type": "continuous"}
                for variable in variables
            },
            "left_out": self.left_out,
        }


def prepare_task(table: Table, options: LearningOptions, runtime: Runtime, needs_tables: str = "") -> Task:
    """`needs_tables` names an option that needs probability tables, and so discrete data."""
    table, selected = base.prepare(table, options)
    weights = table[names.find(options.weights, table.by_name, "--weights")] if options.weights else None
    data, left_out = build_dataset(table, selected, weights, runtime)
    if options.network and export.format_of(options.network) != "dot":
        needs_tables = "--network (except as .dot)"
    needs_discrete = needs_tables or ("--score bde" if options.score == "bde" else "")
    if needs_discrete and data.kind != "discrete":
        continuous = [data.names[at] for at in data.column_order if data.continuous[at]]
        raise DataError(
            f"{needs_discrete} is for discrete data, and {listed(continuous, 5)} "
            f"{'is' if len(continuous) == 1 else 'are'} continuous; run bnprep discretize first."
        )
    return Task(data, _constraints(table, data, options), left_out)


def describe_network(learner: "Learner", dag: np.ndarray, coefficient: float, **values: np.ndarray) -> Report:
    """`values` are matrices to look each arc up in; the first puts the arcs in order."""
    data, compelled = learner.data, ~graph.equivalence_class(dag, learner.constraints.reversible).T
    score = learner.score(dag, coefficient)
    return {
        "arcs": describe_arcs(data.names, strongest_first(dag, *values.values()), **values, compelled=compelled),
        "score": score.value,
        "log_likelihood": score.likelihood,
        "parameters": data.parameters(dag),
        "orphans": [data.names[at] for at in data.column_order if not (dag[at].any() or dag[:, at].any())],
        "several_parents": [data.names[at] for at in data.column_order if dag[:, at].sum() > 1],
    }


def strongest_first(arcs: np.ndarray, *values: np.ndarray) -> list[tuple[int, int]]:
    found = [(source, target) for source, target in np.argwhere(arcs).tolist()]
    return sorted(found, key=lambda arc: -values[0][arc]) if values else found


def describe_arcs(node_names: list[str], arcs: list[tuple[int, int]], **values: np.ndarray) -> list[Report]:
    return [
        {"from": node_names[arc[0]], "to": node_names[arc[1]]}
        | {key: matrix[arc].item() for key, matrix in values.items()}
        for arc in arcs
    ]


def _constraints(table: Table, data: Dataset, options: LearningOptions) -> Constraints:
    # A column that is not learned on may still be named, as long as no arc of it is required.
    places = dict.fromkeys(table.by_name, -1) | {name: at for at, name in enumerate(data.names)}

    def nodes(patterns: Names | None, option: str) -> list[int]:
        return [places[name] for name in names.select(patterns, places, option)]

    def arcs(patterns: Names | None, option: str, source: ArcSource | None, list_option: str) -> Arcs:
        found = dict.fromkeys(read_arc_list(source, list_option).arcs(places), list_option) if source else {}
        for text in names.as_list(patterns):
            sides, where = names.split(text, "->"), f"{option} {shown(text)}"
            require(
                len(sides) == 2 and all(map(str.strip, sides)),
                f"{where}: write one arc as 'A->B', in quotes.",
            )
            pairs = list(product(nodes(sides[0], where), nodes(sides[1], where)))
            is_class = len(pairs) > 1
            found |= {arc: where for arc in pairs if not is_class or (arc[0] != arc[1] and min(arc) >= 0)}
        return found

    forbidden = arcs(options.forbid, "--forbid", options.blacklist, "--blacklist")
    required = arcs(options.require, "--require", options.whitelist, "--whitelist")
    for arc, where in required.items():
        if min(arc) < 0:
            raise UsageError(f"{where} asks for an arc of a column that is left out of learning.")
    tiers = [options.tier] if isinstance(options.tier, str) else options.tier or []
    return build_constraints(
        data,
        {arc: where for arc, where in forbidden.items() if min(arc) >= 0},
        required,
        [node for node in nodes(options.roots, "--roots") if node >= 0],
        [[node for node in nodes(tier, "--tier") if node >= 0] for tier in tiers],
        options.max_parents,
    )

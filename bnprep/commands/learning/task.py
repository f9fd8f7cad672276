"""A table made ready for learning: its variables, and the constraints that the options put on them."""

from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np

from bnprep.commands.design import Clusters, Weights, clusters_of, weights_of
from bnprep.commands.learning.arc_lists import read_arc_list
from bnprep.commands.learning.options import LearningOptions, TableSource
from bnprep.commands.learning.report import Design, LearnedOn
from bnprep.commands.learning.report import Variable as DescribedVariable
from bnprep.commands.learning.variables import build_dataset
from bnprep.commands.selection import Finder, prepare
from bnprep.commands.step import has_listable_levels, require_rows
from bnprep.errors import DataError, UsageError, listed, require, shown
from bnprep.network.constraints import Arcs, Constraints, build_constraints
from bnprep.network.copies import find_copies, with_copies_aside
from bnprep.network.dataset import Dataset, Variable
from bnprep.network.gap_arcs import GapArc
from bnprep.network.search.gap_correction import without_gap_arcs
from bnprep.network.search.learner import Learner
from bnprep.network.search.loading import start_learner
from bnprep.network.search.scores import SCORES
from bnprep.options import flag_of
from bnprep.runtime import Runtime
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.names import Names
from bnprep.table.roles import Role
from bnprep.table.table import Table


class Task(NamedTuple):
    data: Dataset
    constraints: Constraints
    left_out: dict[str, str]
    unlisted: set[str]  # the variables whose categories a report must not name
    weights: Weights | None
    clusters: Clusters | None
    cuts: dict[str, dict[str, float]]  # of the binned variables, where the input kept them
    copies: dict[int, int]  # each exact recoding of another variable, and that variable
    is_additive: bool  # whether the score may choose parents for their additive effects

    def learner(
        self, options: LearningOptions, least_coefficient: float, runtime: Runtime
    ) -> tuple[Learner, list[GapArc]]:
        """Also the pairs that only the gaps join, which the learner is kept from."""
        constraints = with_copies_aside(self.constraints, self.copies)
        learner = start_learner(self.data, constraints, options.search, options.score, runtime, options.iss or 1.0)
        with runtime.progress("Checking the gaps", None):
            return without_gap_arcs(learner, least_coefficient)

    def describe(self, gap_arcs: list[GapArc]) -> LearnedOn:
        variables, names = [self.data.variables[node] for node in self.data.column_order], self.data.names
        return {
            "data": cast(Any, self.data.kind),
            "variables": {variable.name: self._describe_variable(variable) for variable in variables},
            "left_out": self.left_out,
            "copies": {self.data.names[copy]: self.data.names[original] for copy, original in self.copies.items()},
            "explained_by_gaps": [
                {
                    "from": names[arc.source],
                    "to": names[arc.target],
                    "blank": [names[node] for node in arc.blank],
                    "according_to": [names[node] for node in arc.according_to],
                }
                for arc in gap_arcs
            ],
            "effective_rows": round(self.data.effective_rows, 1),
            "design": self.describe_design(),
        }

    def describe_design(self) -> Design:
        return {
            "weights": self.weights.column.name if self.weights else None,
            "weight_kind": cast(Any, self.weights.kind) if self.weights else None,
            "cluster": self.clusters.column.name if self.clusters else None,
            "clusters": self.clusters.size if self.clusters else None,
        }

    def _describe_variable(self, variable: Variable) -> DescribedVariable:
        if variable.levels is None:
            return {"type": "continuous"}
        return (
            {"type": "discrete"} if variable.name in self.unlisted else {"type": "discrete", "levels": variable.levels}
        )


def prepare_task(table: Table, options: LearningOptions, runtime: Runtime, needs_tables: str = "") -> Task:
    """`needs_tables` names an option that needs probability tables, and so discrete data."""
    return task_for(*prepare(table, options), options, runtime, needs_tables)


def task_for(
    table: Table,
    selected: list[Column],
    options: LearningOptions,
    runtime: Runtime,
    needs_tables: str = "",
    will_bin: bool = False,
) -> Task:
    """For a table whose columns have their roles. With `will_bin`, the score will see measurements only as bins."""
    require_rows(table)
    asked = [
        name.strip()
        for text in names.as_list(options.columns)
        if text not in table.by_name
        for name in names.split(text)
    ]
    if gone := [name for name in asked if name and not names.matching(name, table.by_name)]:
        runtime.warn(f"left out of learning (dropped by an earlier stage): {listed(gone)}; see dedup's --keep.")
    weights, clusters = weights_of(table, options), clusters_of(table, options.cluster, runtime)
    data, left_out = build_dataset(table, selected, weights, clusters, runtime)
    if options.network_format not in (None, "dot"):
        needs_tables = "--network (except as .dot)"
    needs_discrete = needs_tables or (f"--score {options.score}" if SCORES[options.score].needs_discrete else "")
    if needs_discrete and data.kind != "discrete" and not will_bin:
        continuous = [data.names[node] for node in data.column_order if data.continuous[node]]
        raise DataError(
            f"{needs_discrete} is for discrete data, and {listed(continuous, 5)} "
            f"{'is' if len(continuous) == 1 else 'are'} continuous; run bnprep discretize first."
        )
    unlisted = {
        name for name in data.names if table[name].role == Role.CATEGORICAL and not has_listable_levels(table[name])
    }
    cuts = {name: dict(table[name].cuts) for name in data.names if table[name].cuts}
    constraints = _constraints(table, data, options, runtime, will_bin)
    copies = find_copies(data, constraints) if SCORES[options.score].uses_ranks else {}
    return Task(
        data, constraints, left_out, unlisted, weights, clusters, cuts, copies, SCORES[options.score].offers_additive
    )


def _constraints(
    table: Table, data: Dataset, options: LearningOptions, runtime: Runtime, will_bin: bool
) -> Constraints:
    # A column that is not learned on may still be named, as long as no arc of it is required.
    places = dict.fromkeys(table.by_name, -1) | {name: node for node, name in enumerate(data.names)}

    find = Finder(table, options)

    def nodes(patterns: Names | None, option: str, where: str = "") -> list[int]:
        return [places[name] for name in find(patterns, option, where)]

    def arcs(patterns: Names | None, option: str, source: TableSource | None, list_option: str) -> Arcs:
        named = dict.fromkeys(read_arc_list(source, list_option).arcs(places), list_option) if source else {}
        for text in names.as_list(patterns):
            sides, where = names.split(text, "->"), f"{flag_of(option)} {shown(text)}"
            require(
                len(sides) == 2 and all(map(str.strip, sides)),
                f"{where}: write one arc as 'A->B', in quotes.",
            )
            pairs = list(product(nodes(sides[0], option, where), nodes(sides[1], option, where)))
            if not pairs and option == "require":
                runtime.warn(f"{where} is ignored, since an earlier stage dropped its column; see dedup's --keep.")
            is_class = len(pairs) > 1
            named |= {arc: where for arc in pairs if not is_class or (arc[0] != arc[1] and min(arc) >= 0)}
        return named

    forbidden = arcs(options.forbid, "forbid", options.blacklist, "--blacklist")
    required = arcs(options.require, "require", options.whitelist, "--whitelist")
    for arc, where in required.items():
        if min(arc) < 0:
            raise UsageError(f"{where} asks for an arc of a column that is left out of learning.")
    tiers = [options.tier] if isinstance(options.tier, str) else options.tier or []
    constraints = build_constraints(
        data,
        {arc: where for arc, where in forbidden.items() if min(arc) >= 0},
        required,
        [node for node in nodes(options.roots, "roots") if node >= 0],
        [[node for node in nodes(tier, "tier") if node >= 0] for tier in tiers],
        options.max_parents,
        SCORES[options.score].uses_ranks or will_bin,
    )
    if barred := [
        f"{data.names[first]} -> {data.names[second]}"
        for first, second in np.argwhere(constraints.barred)
        if data.continuous[first]
    ]:
        runtime.warn(
            f"no arc is possible for {listed(barred, 4)}: the constraints allow only that direction, and under "
            f"--score {options.score} a measurement cannot be the parent of a category. Use --score auto."
        )
    return constraints

"""The Bayesian information criterion (Schwarz 1978): each free parameter costs (ln n) / 2."""

import math

from bnprep.native.marks import inlined
from bnprep.network.search.kernels.lanes import seen_as
from bnprep.network.search.kernels.state import Family, Problem, Variables


@inlined
def add_costs(problem: Problem, family: Family) -> float:
    variables, price = problem.variables, max(math.log(problem.settings.total_weight), 0.0) / 2
    n_groups, n_slopes = charged_groups(variables, family), 0
    for parent in family.parents:
        n_slopes += variables.column[parent] > 0
    without_parents = 2 if variables.column[family.child] else variables.n_states[family.child] - 1
    per_group = without_parents + n_slopes

    for node in family.candidates:
        candidate = seen_as(variables, node, family.child)
        # A continuous candidate adds a slope to each group, and a discrete one splits each group.
        added = n_groups if variables.column[candidate] else n_groups * (variables.n_states[candidate] - 1) * per_group
        problem.candidates.cost[node] = added * price
    return (n_groups * per_group - without_parents) * price


@inlined
def charged_groups(variables: Variables, family: Family) -> float:
    """Most groups with a filtered parent cannot occur, so only those that do are charged for."""
    n_groups = 1.0
    for parent in family.parents:
        n_groups *= variables.n_states[parent]
    return n_groups + family.n_filtered_groups

"""Minimum description length, as BayesiaLab counts it: BIC, plus the cost of naming each node's parents.

Among p nodes, saying how many parents one has costs ln p, and saying which k they are costs ln C(p, k).
"""

import math

from bnprep.native.marks import inlined
from bnprep.network.search.kernels.state import Family, Problem
from bnprep.network.search.scores import bic


@inlined
def add_costs(problem: Problem, family: Family) -> float:
    parameters_cost = bic.add_costs(problem, family)
    p, k = len(problem.candidates.cost), len(family.parents)
    one_more = math.log((p - k) / (k + 1))  # ln C(p, k + 1) - ln C(p, k)
    for node in family.candidates:
        problem.candidates.cost[node] += one_more
    return parameters_cost + (math.lgamma(p + 1.0) - math.lgamma(k + 1.0) - math.lgamma(p - k + 1.0))

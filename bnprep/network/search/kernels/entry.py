"""The one compiled function that Python calls: take in the weighted rows, search or score."""

from bnprep.network.search.kernels.climb import climb, survey
from bnprep.network.search.kernels.memory import forget
from bnprep.network.search.kernels.merging import forget_bits, forget_lines
from bnprep.network.search.kernels.network_score import gain_fit_and_cost
from bnprep.network.search.kernels.order import search_orders
from bnprep.network.search.kernels.rows import take_rows
from bnprep.network.search.kernels.state import ORDER, SCORE, SURVEY, TAKE_ROWS, Workspace


def run(workspace: Workspace) -> tuple[float, float, float]:
    """A search leaves its result in `search.arcs`. `SCORE` returns those arcs' gain, fit and cost."""
    problem, memory, search, job = workspace.problem, workspace.memory, workspace.search, workspace.problem.settings.job
    forget_bits(problem.merging)
    forget_lines(problem.merging)
    if job == TAKE_ROWS:
        take_rows(workspace.data, problem)
    elif job == SCORE:
        return gain_fit_and_cost(problem, search)
    elif job == SURVEY:
        survey(problem, search)
    else:
        forget(memory)
        if job == ORDER:
            search_orders(problem, memory, search, problem.settings.restarts)
        climb(problem, memory, search, problem.settings.patience)
    return 0.0, 0.0, 0.0

"""The one compiled function that Python calls: take in the weighted rows, search or score."""

from bnprep.native.marks import kernel
from bnprep.network.search.kernels.climb import climb, survey
from bnprep.network.search.kernels.memory import forget
from bnprep.network.search.kernels.merging import forget_bits, forget_lines
from bnprep.network.search.kernels.network_score import score_arcs
from bnprep.network.search.kernels.order import search_orders
from bnprep.network.search.kernels.rows import take_rows
from bnprep.network.search.kernels.state import ORDER, SCORE, SURVEY, TAKE_ROWS, Workspace


@kernel
def run(workspace: Workspace) -> None:
    """A search leaves its result in `search.arcs`. `SCORE` scores those arcs."""
    problem, memory, search, job = workspace.problem, workspace.memory, workspace.search, workspace.problem.settings.job
    forget_bits(problem.merging)
    forget_lines(problem.merging)
    if job == TAKE_ROWS:
        take_rows(workspace.data, problem)
    elif job == SCORE:
        score_arcs(problem, search)
    elif job == SURVEY:
        survey(problem, search)
    else:
        forget(memory)
        if job == ORDER:
            search_orders(problem, memory, search, problem.settings.restarts)
        climb(problem, memory, search, problem.settings.patience)

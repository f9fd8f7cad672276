"""Learning many networks, each seeded on its own, on threads or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bnprep.network import graph
from bnprep.network.resampling import draw_weights, generator_for
from bnprep.runtime import Runtime

if TYPE_CHECKING:
    from bnprep.network.search.learner import Learner


class Job(NamedTuple):
    seed: int
    coefficient: float
    restarts: int
    replicate: int | None = None  # None: the original data
    scheme: str = "classic"
    sigma: float = 0.0
    rescore: float | None = None  # also score the result on the original data, at this coefficient

    def draw(self, rows: int, weights: np.ndarray | None, clusters: np.ndarray | None) -> np.ndarray | None:
        if self.replicate is None:
            return None
        return draw_weights(
            self.scheme, generator_for(self.seed, self.replicate, 0), rows, weights, self.sigma, clusters
        )


class Member(NamedTuple):
    """Arcs are kept as places in the matrix, since a bag may hold thousands of large networks."""

    nodes: int
    arcs: np.ndarray
    edges: np.ndarray
    score: float

    @property
    def dag(self) -> np.ndarray:
        return self._matrix(self.arcs)

    @property
    def equivalence_class(self) -> np.ndarray:
        return self._matrix(self.edges)

    def _matrix(self, places: np.ndarray) -> np.ndarray:
        matrix = np.zeros((self.nodes, self.nodes), bool)
        matrix.flat[places] = True
        return matrix


LearnBag = Callable[["Learner", Sequence[Job]], list[Member]]


def learn_member(learner: "Learner", job: Job) -> Member:
    data = learner.data
    original = job.replicate is None
    generator = generator_for(job.seed) if job.replicate is None else generator_for(job.seed, job.replicate, 1)
    # On the original data, hill climbing settles ties by column order, as bnlearn does.
    ties = data.column_order if original else None
    dag = learner.learn(
        generator, job.draw(data.rows, data.weights, data.clusters), job.coefficient, job.restarts, ties=ties
    )
    edges = graph.equivalence_class(dag, learner.constraints.reversible)
    score = 0.0 if job.rescore is None else learner.score(dag, job.rescore).value
    return Member(len(dag), np.flatnonzero(dag), np.flatnonzero(edges), score)


@contextmanager
def workers(scheduler: str | None, runtime: Runtime) -> Iterator[LearnBag]:
    """A cluster is reached at once, so that a wrong address fails before any work is done."""

    def collect(members: Iterator[Member], count: int) -> list[Member]:
        learned = []
        with runtime.progress("Learning networks", count) as advance:
            for member in members:
                learned.append(member)
                advance()
        return learned

    def on_threads(learner: "Learner", jobs: Sequence[Job]) -> list[Member]:
        try:
            return collect(runtime.map(lambda job: learn_member(learner, job), jobs, ahead=len(jobs)), len(jobs))
        except BaseException:
            learner.stop()
            raise

    if scheduler is None:
        yield on_threads
        return
    from bnprep.cluster import connect

    with connect(scheduler) as cluster:
        yield lambda learner, jobs: collect(cluster.map(learn_member, learner, jobs), len(jobs))

"""Learning a *bag* of networks, its *members*, each seeded on its own, on threads or on a Dask cluster.

A *relay* is a run of replicates that one worker learns in turn.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

import numpy as np

from bnprep.commands.learning.spreading import spreading
from bnprep.network import graph
from bnprep.network.resampling import Sampling, draw_weights, generator_for
from bnprep.network.search.learner import Learner
from bnprep.runtime import Runtime

RELAY = 10  # replicates
_ROWS, _SEARCH = range(2)  # what a replicate draws random numbers for


class Job(NamedTuple):
    seed: int
    coefficient: float
    restarts: int
    replicate: int | None = None  # None: the original data
    scheme: str = "classic"
    sigma: float = 0.0
    rescore: float | None = None  # also score the result on the original data, at this coefficient

    def draw(self, sampling: Sampling) -> np.ndarray | None:
        if self.replicate is None:
            return None
        return draw_weights(self.scheme, generator_for(self.seed, self.replicate, _ROWS), sampling, self.sigma)


class Member(NamedTuple):
    """Arcs are kept as places in the matrix, since a bag may hold thousands of large networks."""

    nodes: int
    dag_places: np.ndarray
    class_places: np.ndarray
    score: float

    @property
    def dag(self) -> np.ndarray:
        return self._matrix(self.dag_places)

    @property
    def equivalence_class(self) -> np.ndarray:
        return self._matrix(self.class_places)

    def _matrix(self, places: np.ndarray) -> np.ndarray:
        matrix = np.zeros((self.nodes, self.nodes), bool)
        matrix.flat[places] = True
        return matrix


LearnBag = Callable[[Learner, Sequence[Job]], list[Member]]


def learn_relay(learner: Learner, jobs: Sequence[Job]) -> list[Member]:
    """Each search of orders starts where the last ended, so that replicates differ by their rows, not by their luck."""
    data, members, start = learner.data, [], None
    for job in jobs:
        generator = (
            generator_for(job.seed) if job.replicate is None else generator_for(job.seed, job.replicate, _SEARCH)
        )
        # On the original data, hill climbing settles ties by column order, as bnlearn does.
        ties = data.column_order if job.replicate is None else None
        weights = job.draw(data.sampling)
        dag = learner.learn(generator, weights, job.coefficient, job.restarts, start, ties)
        start = dag if learner.search == "order" else None
        edges = graph.equivalence_class(dag, learner.constraints.reversible)
        score = 0.0 if job.rescore is None else learner.score(dag, job.rescore).value
        members.append(Member(len(dag), np.flatnonzero(dag), np.flatnonzero(edges), score))
    return members


def _relays(jobs: Sequence[Job]) -> list[list[Job]]:
    """Runs of replicates, the same whatever the workers. None takes over from a search of the original data."""
    relays: list[list[Job]] = []
    for job in jobs:
        if job.replicate is None or job.replicate % RELAY == 0 or not relays or relays[-1][-1].replicate is None:
            relays.append([])
        relays[-1].append(job)
    return relays


@contextmanager
def workers(scheduler: str | None, runtime: Runtime) -> Iterator[LearnBag]:
    with spreading(scheduler, runtime) as spread:

        def learn(learner: Learner, jobs: Sequence[Job]) -> list[Member]:
            learned = []
            try:
                with runtime.progress("Learning networks", len(jobs)) as advance:
                    for member in chain.from_iterable(spread(learn_relay, learner, _relays(jobs))):
                        learned.append(member)
                        advance()
            except BaseException:
                learner.stop()
                raise
            return learned

        yield learn

"""Learning a *bag* of networks, its *members*, each seeded on its own, on threads or on a Dask cluster.

A *relay* is a run of replicates, each of which starts from the one before.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from bnprep.commands.learning.spreading import spreading
from bnprep.network import graph
from bnprep.network.resampling import Sampling, draw_weights, generator_for
from bnprep.network.search.learner import Learner
from bnprep.runtime import Advance, Runtime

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


def learn_member(learner: Learner, job: Job, previous: Member | None) -> Member:
    """A search of orders starts where the previous ended, so that replicates differ by their rows, not by luck."""
    data, is_original = learner.data, job.replicate is None
    generator = generator_for(job.seed) if job.replicate is None else generator_for(job.seed, job.replicate, _SEARCH)
    start = previous.dag if previous and learner.search == "order" else None
    # On the original data, hill climbing settles ties by column order, as bnlearn does.
    ties = data.column_order if is_original else None
    dag = learner.learn(generator, job.draw(data.sampling), job.coefficient, job.restarts, start, ties)
    edges = graph.equivalence_class(dag, learner.constraints.reversible)
    score = 0.0 if job.rescore is None else learner.score(dag, job.rescore).value
    return Member(len(dag), np.flatnonzero(dag), np.flatnonzero(edges), score)


def learn_relay(learner: Learner, jobs: Sequence[Job]) -> list[Member]:
    members: list[Member] = []
    for job in jobs:
        members.append(learn_member(learner, job, members[-1] if members else None))
    return members


def _relays(jobs: Sequence[Job]) -> list[list[Job]]:
    """Runs of replicates, the same whatever the workers. None takes over from a search of the original data."""
    relays: list[list[Job]] = []
    for job in jobs:
        if job.replicate is None or job.replicate % RELAY == 0 or not relays or relays[-1][-1].replicate is None:
            relays.append([])
        relays[-1].append(job)
    return relays


class _Leg:
    """One job of a relay. The first thread to need its member learns it, and any other waits."""

    def __init__(self, learner: Learner, job: Job, previous: _Leg | None) -> None:
        self._learner, self._job, self._previous = learner, job, previous
        self._lock = threading.Lock()
        self._member: Member | None = None

    def member(self) -> Member:
        with self._lock:
            if self._member is None:
                previous = self._previous.member() if self._previous else None
                self._member = learn_member(self._learner, self._job, previous)
            return self._member


def _learn_in_turns(learner: Learner, jobs: Sequence[Job], runtime: Runtime, advance: Advance) -> list[Member]:
    """The relays take turns, a leg at a time, so that no thread is left with a whole one at the end."""
    relays: list[list[_Leg]] = []
    for relay in _relays(jobs):
        legs: list[_Leg] = []
        for job in relay:
            legs.append(_Leg(learner, job, legs[-1] if legs else None))
        relays.append(legs)
    for _ in runtime.map(_Leg.member, filter(None, chain.from_iterable(zip_longest(*relays))), ahead=len(jobs)):
        advance()
    return [leg.member() for relay in relays for leg in relay]


@contextmanager
def workers(scheduler: str | None, runtime: Runtime) -> Iterator[LearnBag]:
    with spreading(scheduler, runtime) as spread:

        def learn(learner: Learner, jobs: Sequence[Job]) -> list[Member]:
            try:
                with runtime.progress("Learning networks", len(jobs)) as advance:
                    if scheduler is None:
                        return _learn_in_turns(learner, jobs, runtime, advance)
                    members = []
                    for member in chain.from_iterable(spread(learn_relay, learner, _relays(jobs))):
                        members.append(member)
                        advance()
                    return members
            except BaseException:
                learner.stop()
                raise

        yield learn

"""Learning and scoring networks on one data set, under any row weights, from any thread."""

import math
from typing import Any, NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import UsageError, require, shown
from bnprep.network import graph
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import Dataset
from bnprep.network.search.empty_score import score_empty
from bnprep.network.search.engine import Engine, Prices
from bnprep.network.search.kernels.state import TABU_PATIENCE
from bnprep.network.search.ranking import by_ranks
from bnprep.network.search.scores import SCORES
from bnprep.network.search.shortlist import shortlisted
from bnprep.network.search.stand_ins import stand_ins

_RESTARTS_FOR_A_SHORTLIST = 10
_FIRST_RESTARTS = 3  # at least, for a replicate that has no other's network to start from


class Score(NamedTuple):
    """In nats. `value` is the likelihood less the cost as the structural coefficients weigh it."""

    value: float
    likelihood: float
    cost: float


class _Request(NamedTuple):
    """One search. See `Learner.learn`."""

    generator: np.random.Generator
    weights: np.ndarray | None
    prices: Prices
    restarts: int
    start: np.ndarray | None
    ties: np.ndarray


class _Found(NamedTuple):
    dag: np.ndarray
    among: Constraints  # those that it was found under, with any shortlist


class Learner:
    def __init__(
        self,
        data: Dataset,
        constraints: Constraints,
        search: str = "order",
        score: str = "auto",
        imaginary_rows: float = 1.0,
        arc_charge: float | None = None,
    ) -> None:
        self.data, self.constraints, self.search = data, constraints, search
        self.score_name, self.imaginary_rows = score, imaginary_rows
        self.scored = data = by_ranks(data) if SCORES[score].uses_ranks else data
        self._engine = Engine(data, score, imaginary_rows)
        self._empty = score_empty(data, score, imaginary_rows)
        self._check_required_families()
        # Where a measurement is a parent through its bins, what those lose would pass for weak parents.
        self._offers_additive = SCORES[score].offers_additive and data.kind == "discrete"
        self.arc_charge = arc_charge or 0.0
        if arc_charge is None and SCORES[score].fits_arc_charge:
            self.arc_charge = self._odds_against_an_arc()
        parts = stand_ins(data) if search == "order" else None
        self._searches_orders = search == "order" and parts is None
        # A guide searches a stand-in for some of the nodes, to propose where the search on the real data starts.
        self._guides = [
            (nodes, Learner(part, constraints.among(nodes), search, score, imaginary_rows, self.arc_charge))
            for nodes, part in parts or ()
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker builds its own engine."""
        settings = self.search, self.score_name, self.imaginary_rows, self.arc_charge
        return Learner, (self.data, self.constraints, *settings)

    def with_constraints(self, constraints: Constraints) -> Learner:
        """It shares this one's engine, which `copy.copy` would build afresh."""
        guides = [(nodes, guide.with_constraints(constraints.among(nodes))) for nodes, guide in self._guides]
        other = object.__new__(Learner)
        vars(other).update(vars(self), constraints=constraints, _guides=guides)
        return other

    def load(self) -> None:
        """Load the compiled search or, the first time, compile it."""
        self._engine.take_rows(None, self.constraints)

    def stop(self) -> None:
        """Make running searches return at once, with whatever they have."""
        self._engine.stop[0] = True
        for _, guide in self._guides:
            guide.stop()

    def learn(
        self,
        generator: np.random.Generator,
        weights: np.ndarray | None = None,
        coefficient: float | np.ndarray = 1.0,
        restarts: int = 0,
        start: np.ndarray | None = None,
        ties: np.ndarray | None = None,
    ) -> np.ndarray:
        """A DAG. `ties` is the order of nodes that decides between equally good arc moves; else it is random."""
        if ties is None or self.search == "order":
            ties = generator.permutation(len(self.data.names))
        prices = Prices(coefficient, self.arc_charge)
        found = self._search(_Request(generator, weights, prices, restarts, start, ties))
        if self._offers_additive:
            prices = prices._replace(offers_additive=True)
            found = [_Found(self._engine.climb(dag, among, prices, ties), among) for dag, among in found]
        dag, among = self._best(found, prices)
        # On the original data it is worth the time to finish with every arc on offer.
        if weights is None and among is not self.constraints:
            dag = self._engine.climb(dag, self.constraints, prices, ties)
        self._check_joined(dag)
        return dag

    def score(self, arcs: np.ndarray, coefficient: float | np.ndarray = 1.0) -> Score:
        """On the original data. With gaps, each family's parents are added the most complete first."""
        self._engine.take_rows(None, self.constraints)
        prices = Prices(coefficient, self.arc_charge, self._offers_additive)
        gain, fit, cost = self._engine.score(arcs, self.constraints, prices)
        empty_likelihood, empty_cost = self._empty
        empty_coefficient = coefficient if isinstance(coefficient, float) else 1.0
        value = gain + empty_likelihood - empty_coefficient * empty_cost
        return Score(value, fit + empty_likelihood, cost + empty_cost)

    def _search(self, request: _Request) -> list[_Found]:
        """One network, or several to choose from, before any phase with the additive model."""
        engine, constraints = self._engine, self.constraints
        engine.take_rows(request.weights, constraints)
        if self._searches_orders:
            return self._search_orders(request)
        start = self._propose(request) if self._guides else request.start
        starts = [constraints.required if start is None else start]
        if self._guides and request.restarts > 1 and request.weights is None:
            # Stand-ins cannot see a category that changes a slope or a spread, so a thorough search also goes without.
            starts.append(constraints.required)
        patience = 0 if self.search == "hc" else TABU_PATIENCE
        dags = [engine.climb(one, constraints, request.prices, request.ties, patience) for one in starts]
        return [_Found(dag, constraints) for dag in dags]

    def _search_orders(self, request: _Request) -> list[_Found]:
        """The result of each round. With gaps, or under another shortlist, a later round can end lower."""
        engine, constraints = self._engine, self.constraints
        generator, weights, prices, restarts, dag, ties = request
        if dag is None and weights is not None:
            restarts = max(restarts, _FIRST_RESTARTS)

        def near(arcs: np.ndarray) -> Constraints:
            # Gaussian families are quick to weigh, and a restart gets further when it may pass through dense ones.
            if restarts and self.scored.kind == "gaussian":
                return constraints
            return shortlisted(engine, arcs, constraints, prices)

        if dag is None:
            dag = engine.climb(constraints.required, near(constraints.required), prices, ties)
        rounds = []
        for done in range(0, max(restarts, 1), _RESTARTS_FOR_A_SHORTLIST):
            among, order = near(dag), graph.topological_order(constraints.before | dag, ties)
            now = min(restarts - done, _RESTARTS_FOR_A_SHORTLIST)
            dag = engine.search_orders(order, among, prices, now, int(generator.integers(2**63)))
            rounds.append(_Found(dag, among))
        return rounds

    def _best(self, found: list[_Found], prices: Prices) -> _Found:
        """On the rows that the engine has taken."""
        if len(found) == 1:
            return found[0]
        return max(found, key=lambda one: self._engine.score(one.dag, self.constraints, prices)[0])

    def _propose(self, request: _Request) -> np.ndarray | None:
        """The guides' networks put together, or the request's start if that would break a constraint."""
        proposed = self.constraints.required.copy()
        for nodes, guide in self._guides:
            block = np.ix_(nodes, nodes)
            prices = request.prices._replace(coefficient=np.full(proposed.shape, request.prices.coefficient)[block])
            start = None if request.start is None else request.start[block]
            own = request._replace(prices=prices, start=start, ties=request.generator.permutation(len(nodes)))
            proposed[block] = guide._best(guide._search(own), prices).dag
        return proposed if self.constraints.admit(proposed) else request.start

    def _odds_against_an_arc(self) -> float:
        """In nats: the arcs that are allowed, for each one that a quick search of the original data finds."""
        self.load()
        constraints, ties = self.constraints, np.arange(len(self.data.names))
        dag, prices = constraints.required, Prices()
        for _ in range(2):
            dag = self._engine.climb(dag, shortlisted(self._engine, dag, constraints, prices), prices, ties)
        return math.log1p(constraints.allowed.sum() / (dag.sum() + 1))

    def _check_joined(self, dag: np.ndarray) -> None:
        unjoined = np.argwhere(self.constraints.joined & ~dag & ~dag.T)
        if len(unjoined) and not self._engine.stop[0]:
            first, second = unjoined[0]
            raise UsageError(
                f"the search found no room for the required edge between {shown(self.data.names[first])} and "
                f"{shown(self.data.names[second])}; raise --max-parents, or require one direction."
            )

    def _check_required_families(self) -> None:
        variables = self._engine.variables
        for child, name in enumerate(self.data.names):
            parents = np.flatnonzero(self.constraints.required[:, child])
            seen = parents if variables.column[child] else variables.binned[parents]
            cells = math.prod(variables.n_strata[seen].tolist()) * int(variables.n_states[child])
            require(
                cells <= limits.FAMILY_CELLS,
                f"the required parents of {shown(name)} need a table of {cells:,} cells, and the limit is "
                f"{limits.FAMILY_CELLS:,}; require fewer, or use fewer bins.",
            )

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


class Learner:
    def __init__(
        self,
        data: Dataset,
        constraints: Constraints,
        search: str = "order",
        score: str = "bic",
        imaginary_rows: float = 1.0,
        arc_charge: float | None = None,
    ) -> None:
        self.data, self.constraints, self.search = data, constraints, search
        self.score_name, self.imaginary_rows = score, imaginary_rows
        self.scored = data = by_ranks(data) if SCORES[score].uses_ranks else data
        self._engine = Engine(data, score, imaginary_rows)
        self._empty = score_empty(data, score, imaginary_rows)
        self._patience = 0 if search == "hc" else TABU_PATIENCE
        self._check_required_families()
        # Where a measurement is a parent through its bins, what those lose would pass for weak parents.
        self._has_final_phase = SCORES[score].has_final_phase and data.kind == "discrete"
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
        return Learner, (
            self.data,
            self.constraints,
            self.search,
            self.score_name,
            self.imaginary_rows,
            self.arc_charge,
        )

    def under(self, constraints: Constraints) -> "Learner":
        """The same learner, with other constraints."""
        guides = [(nodes, guide.under(constraints.among(nodes))) for nodes, guide in self._guides]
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
        dag, searched = self._search(generator, weights, prices, restarts, start, ties)
        # On the original data it is worth the time to finish with every arc on offer.
        last = self.constraints if weights is None else searched
        if self._has_final_phase or last is not searched:
            dag = self._engine.climb(dag, last, prices._replace(is_final=self._has_final_phase), ties, 0)
        self._check_joined(dag)
        return dag

    def score(self, arcs: np.ndarray, coefficient: float | np.ndarray = 1.0) -> Score:
        """On the original data. With gaps, each family's parents are added the most complete first."""
        self._engine.take_rows(None, self.constraints)
        prices = Prices(coefficient, self.arc_charge, self._has_final_phase)
        gain, fit, cost = self._engine.score(arcs, self.constraints, prices)
        empty_likelihood, empty_cost = self._empty
        empty_coefficient = coefficient if isinstance(coefficient, float) else 1.0
        value = gain + empty_likelihood - empty_coefficient * empty_cost
        return Score(value, fit + empty_likelihood, cost + empty_cost)

    def _search(
        self,
        generator: np.random.Generator,
        weights: np.ndarray | None,
        prices: Prices,
        restarts: int,
        start: np.ndarray | None,
        ties: np.ndarray,
    ) -> tuple[np.ndarray, Constraints]:
        """All but the final phase. Also return the constraints that it ended under, with any shortlist."""
        engine, constraints = self._engine, self.constraints
        engine.take_rows(weights, constraints)
        if self._searches_orders:
            if start is None and weights is not None:
                restarts = max(restarts, _FIRST_RESTARTS)
            return self._search_orders(generator, prices, restarts, start, ties)
        arcs = self._propose(generator, weights, prices, restarts, start) if self._guides else start
        dag = engine.climb(constraints.required if arcs is None else arcs, constraints, prices, ties, self._patience)
        if self._guides and restarts > 1 and weights is None:
            # Stand-ins cannot see a category that changes a slope or a spread, so a thorough search also goes without.
            unguided = engine.climb(constraints.required, constraints, prices, ties, self._patience)
            dag = max(dag, unguided, key=lambda one: self.score(one, prices.coefficient).value)
        return dag, constraints

    def _search_orders(
        self, generator: np.random.Generator, prices: Prices, restarts: int, dag: np.ndarray | None, ties: np.ndarray
    ) -> tuple[np.ndarray, Constraints]:
        engine, constraints = self._engine, self.constraints

        def near(arcs: np.ndarray) -> Constraints:
            # Gaussian families are quick to weigh, and a restart gets further when it may pass through dense ones.
            return (
                constraints
                if restarts and self.scored.kind == "gaussian"
                else shortlisted(engine, arcs, constraints, prices)
            )

        if dag is None:
            dag = engine.climb(constraints.required, near(constraints.required), prices, ties, 0)
        rounds = []
        for done in range(0, max(restarts, 1), _RESTARTS_FOR_A_SHORTLIST):
            searched = near(dag)
            order = graph.topological_order(constraints.before | dag, ties)
            now = min(restarts - done, _RESTARTS_FOR_A_SHORTLIST)
            dag = engine.search_orders(order, searched, prices, now, int(generator.integers(2**63)))
            rounds.append((dag, searched))
        # With gaps, or under another shortlist, a later round can end lower.
        return max(rounds, key=lambda one: engine.score(one[0], constraints, prices)[0]) if rounds[1:] else rounds[0]

    def _propose(
        self,
        generator: np.random.Generator,
        weights: np.ndarray | None,
        prices: Prices,
        restarts: int,
        start: np.ndarray | None,
    ) -> np.ndarray | None:
        """The guides' networks put together, or `start` if that would break a constraint."""
        proposed = self.constraints.required.copy()
        for nodes, guide in self._guides:
            block, ties = np.ix_(nodes, nodes), generator.permutation(len(nodes))
            own_prices = prices._replace(coefficient=np.full(proposed.shape, prices.coefficient)[block])
            own_start = None if start is None else start[block]
            proposed[block], _ = guide._search(generator, weights, own_prices, restarts, own_start, ties)
        return proposed if self.constraints.admit(proposed) else start

    def _odds_against_an_arc(self) -> float:
        """In nats: the arcs that are allowed, for each one that a quick search of the original data finds."""
        self.load()
        constraints, ties = self.constraints, np.arange(len(self.data.names))
        dag, prices = constraints.required, Prices(1.0, 0.0)
        for _ in range(2):
            dag = self._engine.climb(dag, shortlisted(self._engine, dag, constraints, prices), prices, ties, 0)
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

"""Learning and scoring networks on one data set, under any row weights, from any thread."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import UsageError, require, shown
from bnprep.network import graph
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import GAP_FILTERED, Dataset
from bnprep.network.search.empty_score import score_empty
from bnprep.network.search.encoding import encode
from bnprep.network.search.kernels import entry, state
from bnprep.network.search.ranking import by_ranks
from bnprep.network.search.scores import SCORES
from bnprep.network.search.stand_ins import stand_ins
from bnprep.network.search.workspace import Workspace, allocate

_PATIENCE = {"order": 20, "hc": 0, "tabu": 20}  # arc moves past the best network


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
        self._encoded = encode(data)
        self._design_effects = (
            np.ones(constraints.allowed.shape) if data.design_effects is None else data.design_effects
        )
        gaps = [np.count_nonzero(variable.codes >= GAP_FILTERED) for variable in data.variables]
        self._most_complete = np.argsort(gaps, kind="stable")
        self._empty = score_empty(data, score, imaginary_rows)
        self._stop = np.zeros(1, bool)
        self._local = threading.local()
        self._check_required_families()
        # Where a measurement is a parent through its bins, what those lose would pass for weak parents.
        self._has_final_phase = SCORES[score].has_final_phase and data.kind != "mixed"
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
        for _, guide in self._guides:
            guide._has_final_phase = False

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
        return Learner(self.data, constraints, self.search, self.score_name, self.imaginary_rows, self.arc_charge)

    def load(self) -> None:
        """Load the compiled search or, the first time, compile it."""
        self._run(self.constraints.required, self.data.column_order, None, 1.0, state.SCORE_ONLY, 0)

    def stop(self) -> None:
        """Make running searches return at once, with whatever they have."""
        self._stop[0] = True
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
        arcs = self.constraints.required if start is None else start
        order = generator.permutation(len(arcs))
        job = state.ARC_MOVES
        if self._guides:
            arcs = self._propose(generator, weights, coefficient, restarts, arcs)
        if self._searches_orders:
            job, order = state.ORDER, graph.topological_order(self.constraints.before | arcs, order)
        elif ties is not None and self.search != "order":
            order = ties
        search = self._workspace().search
        search.ordering.random[0] = generator.integers(2**63)
        self._run(arcs, order, weights, coefficient, job, restarts)
        learned = search.arcs.copy()
        if self._guides and restarts > 1 and weights is None:
            # Stand-ins cannot see a category that changes a slope or a spread, so a thorough search also goes without.
            self._run(self.constraints.required, order, None, coefficient, job, 0)
            unguided = search.arcs.copy()
            learned = max(learned, unguided, key=lambda dag: self.score(dag, coefficient).value)
        if self._has_final_phase:
            self._run(learned, order, weights, coefficient, state.FINAL_MOVES, 0)
            learned = search.arcs.copy()
        self._check_joined(learned)
        return learned

    def score(self, arcs: np.ndarray, coefficient: float | np.ndarray = 1.0) -> Score:
        """On the original data. With gaps, each family's parents are added the most complete first."""
        gain, fit, cost = self._run(arcs, self._most_complete, None, coefficient, state.SCORE_ONLY, 0)
        empty_likelihood, empty_cost = self._empty
        empty_coefficient = coefficient if isinstance(coefficient, float) else 1.0
        value = gain + empty_likelihood - empty_coefficient * empty_cost
        return Score(value, fit + empty_likelihood, cost + empty_cost)

    def _odds_against_an_arc(self) -> float:
        """In nats: the arcs that are allowed, for each one that a quick search of the original data finds."""
        required = self.constraints.required
        self._run(required, np.arange(len(required)), None, 1.0, state.ARC_MOVES, 0)
        return math.log1p(self.constraints.allowed.sum() / (self._workspace().search.arcs.sum() + 1))

    def _propose(
        self,
        generator: np.random.Generator,
        weights: np.ndarray | None,
        coefficient: float | np.ndarray,
        restarts: int,
        start: np.ndarray,
    ) -> np.ndarray:
        """The guides' networks put together, or `start` if that would break a constraint."""
        proposed, coefficients = self.constraints.required.copy(), np.full(start.shape, coefficient)
        for nodes, guide in self._guides:
            block = np.ix_(nodes, nodes)
            proposed[block] = guide.learn(generator, weights, coefficients[block], restarts, start[block])
        return proposed if self.constraints.admit(proposed) else start

    def _run(
        self,
        arcs: np.ndarray,
        order: np.ndarray,
        weights: np.ndarray | None,
        coefficient: Any,
        job: int,
        restarts: int,
    ) -> tuple[float, float, float]:
        rows, totals, counting, listing, regression, candidates, memory, search = self._workspace()
        counts, unit = self._counts(self.data.weights if weights is None else weights)
        total = float(counts.sum()) * unit
        constraints = self.constraints
        settings = state.Settings(
            score=list(SCORES).index(self.score_name),
            n_rows=int(np.count_nonzero(counts)),
            unit=unit,
            total_weight=total,
            max_parents=constraints.max_parents,
            max_cells=limits.FAMILY_CELLS,
            is_searching=job != state.SCORE_ONLY,
            is_final=self._has_final_phase and job in (state.SCORE_ONLY, state.FINAL_MOVES),
            arc_charge=self.arc_charge,
            imaginary_rows=self.imaginary_rows,
            tolerance=2**-26 + 1e-12 * total,
        )
        rules = state.Rules(
            constraints.allowed,
            constraints.required,
            constraints.before,
            np.full(arcs.shape, coefficient, float),
            self._design_effects,
            constraints.joined & (job != state.SCORE_ONLY),
        )
        search.arcs[:], search.order[:] = arcs, order
        problem = state.Problem(
            self._encoded.variables, rows, totals, settings, rules, counting, listing, regression, candidates
        )
        data = self._encoded.rows._replace(counts=counts)
        patience = 0 if job == state.FINAL_MOVES else _PATIENCE[self.search]
        return entry.run(data, problem, memory, search, job, restarts, patience)

    def _counts(self, weights: np.ndarray | None) -> tuple[np.ndarray, float]:
        """Weights as whole multiples of a unit: 1 if they are whole, else as fine as 31 bits allow."""
        weights = np.ones(self.data.rows) if weights is None else weights
        if self._encoded.distinct_row is not None:
            weights = np.bincount(self._encoded.distinct_row, weights)
        total = float(weights.sum())
        if total < 2**31 and (np.rint(weights) == weights).all():
            return weights.astype(np.int32), 1.0
        unit = 2.0 ** math.ceil(math.log2(total) - 30)
        return np.rint(weights / unit).astype(np.int32), unit

    def _workspace(self) -> Workspace:
        if not hasattr(self._local, "workspace"):
            self._local.workspace = allocate(self._encoded.rows, self._most_complete, self._stop)
        return self._local.workspace

    def _check_joined(self, dag: np.ndarray) -> None:
        unjoined = np.argwhere(self.constraints.joined & ~dag & ~dag.T)
        if len(unjoined) and not self._stop[0]:
            first, second = unjoined[0]
            raise UsageError(
                f"the search found no room for the required edge between {shown(self.data.names[first])} and "
                f"{shown(self.data.names[second])}; raise --max-parents, or require one direction."
            )

    def _check_required_families(self) -> None:
        variables = self._encoded.variables
        for child, name in enumerate(self.data.names):
            parents = np.flatnonzero(self.constraints.required[:, child])
            seen = parents if variables.column[child] else variables.binned[parents]
            cells = math.prod(variables.n_strata[seen].tolist()) * int(variables.n_states[child])
            require(
                cells <= limits.FAMILY_CELLS,
                f"the required parents of {shown(name)} need a table of {cells:,} cells, and the limit is "
                f"{limits.FAMILY_CELLS:,}; require fewer, or use fewer bins.",
            )

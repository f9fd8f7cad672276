"""Learning and scoring networks on one data set, under any row weights, from any thread."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from bnprep import limits
from bnprep.errors import require, shown
from bnprep.network import graph
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import GAP_FILTERED, Dataset
from bnprep.network.encoding import encode, standardize
from bnprep.network.kernels import entry, gaussian, state
from bnprep.network.kernels.state import LANES
from bnprep.network.stand_ins import stand_ins
from bnprep.stats.information import total_entropy, x_log_x

_SCORES = {"bic": state.BIC, "bde": state.BDEU, "mdl": state.MDL}
_PATIENCE = {"order": 20, "hc": 0, "tabu": 20}
_TABLE_BYTES = 64 << 20
_MEMORY_BYTES = 128 << 20


class Score(NamedTuple):
    """In nats. `value` is the likelihood less the cost as the structural coefficients weigh it."""

    value: float
    likelihood: float
    cost: float


class Learner:
    def __init__(
        self, data: Dataset, constraints: Constraints, search: str = "order", score: str = "bic"
    ) -> None:
        self.data, self.constraints, self.search, self.score_name = data, constraints, search, score
        self._encoded = encode(data)
        self._lanes = self._encoded.rows.bits.shape[1] * LANES
        gaps = [np.count_nonzero(variable.codes >= GAP_FILTERED) for variable in data.variables]
        self._most_complete = np.argsort(gaps, kind="stable")
        self._stop = np.zeros(1, bool)
        self._local = threading.local()
        self._check_required_families()
        parts = stand_ins(data) if search == "order" else None
        self._searches_orders = search == "order" and parts is None
        self._guides = [(at, Learner(part, constraints.among(at), search, score)) for at, part in parts or ()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self.data, self.constraints, self.search, self.score_name)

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
        method = state.ARC_MOVES
        if self._guides:
            proposed, coefficients = self.constraints.required.copy(), np.full(arcs.shape, coefficient)
            for nodes, guide in self._guides:
                block = np.ix_(nodes, nodes)
                proposed[block] = guide.learn(generator, weights, coefficients[block], restarts, arcs[block])
            arcs = proposed if self.constraints.admit(proposed) else arcs
        if self._searches_orders:
            method, order = state.ORDER, graph.topological_order(self.constraints.before | arcs, order)
        elif ties is not None and self.search != "order":
            order = ties
        search = self._workspace()[3]
        search.random[0] = generator.integers(2**63)
        self._run(arcs, order, weights, coefficient, method, restarts)
        found = [search.arcs.copy()]
        if self._guides and restarts > 1 and weights is None:
            # Stand-ins cannot see a category that changes a slope or a spread, so a thorough search also goes without.
            self._run(self.constraints.required, order, None, coefficient, method, 0)
            found.append(search.arcs.copy())
            return max(found, key=lambda dag: self.score(dag, coefficient).value)
        return found[0]

    def score(self, arcs: np.ndarray, coefficient: float | np.ndarray = 1.0) -> Score:
        """On the original data. With gaps, each family's parents are added the most complete first."""
        if not hasattr(self, "_empty"):
            self._empty = self._score_empty()
        value, fit, cost = self._run(arcs, self._most_complete, None, coefficient, state.SCORE_ONLY, 0)
        likelihood, own_cost = self._empty
        weight = coefficient if isinstance(coefficient, float) else 1.0
        return Score(value + likelihood - weight * own_cost, fit + likelihood, cost + own_cost)

    def _run(
        self,
        arcs: np.ndarray,
        order: np.ndarray,
        weights: np.ndarray | None,
        coefficient: Any,
        method: int,
        restarts: int,
    ) -> tuple[float, float, float]:
        rows, tables, memory, search = self._workspace()
        counts, unit = self._counts(self.data.weights if weights is None else weights)
        total = float(counts.sum()) * unit
        constraints = self.constraints
        settings = state.Settings(
            _SCORES[self.score_name],
            int(np.count_nonzero(counts)),
            unit,
            total,
            constraints.max_parents,
            limits.FAMILY_CELLS,
            2**-26 + 1e-12 * total,
        )
        rules = state.Rules(
            constraints.allowed,
            constraints.required,
            constraints.before,
            np.full(arcs.shape, coefficient, float),
        )
        search.arcs[:], search.order[:] = arcs, order
        problem = state.Problem(self._encoded.variables, rows, settings, rules, tables)
        data = self._encoded.rows._replace(counts=counts)
        return entry.run(data, problem, memory, search, method, restarts, _PATIENCE[self.search])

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

    def _workspace(self) -> tuple[state.Rows, state.Tables, state.Memory, state.Search]:
        """One for each thread. Most of it is never touched, and so never takes memory."""
        if not hasattr(self._local, "workspace"):
            data, count = self._encoded.rows, len(self.data.variables)
            length, columns = data.codes.shape[1], data.values.shape[1]
            rows = state.Rows(*(np.empty_like(array) for array in data[:3]), np.empty(length, np.int32))  # type: ignore[call-arg]
            tables = state.Tables(
                cell=np.empty(length, np.int32),
                picked=np.empty(length, np.uint32),
                counts=_aligned(_TABLE_BYTES // 4),
                lane_totals=np.empty(self._lanes, np.int32),
                lane_terms=np.empty(self._lanes),
                running=np.empty(self._lanes + 1, np.int64),
                x_log_x=x_log_x(np.arange(1 << 16)),
                gram=np.empty((columns + 1, columns)),
                moments=np.empty(_TABLE_BYTES // 8),
                small=np.empty(
                    (gaussian.SMALL_ROWS, (limits.PARENTS + 3) * max(limits.PARENTS + 3, columns))
                ),
                sums=np.empty((state.FAMILY + 1, max(count, 2))),
            )
            slots = min(
                1 << (64 * count * count).bit_length(),
                1 << 17,
                1 << (_MEMORY_BYTES // (10 * count)).bit_length() - 1,
            )
            memory = state.Memory(
                arc_keys=np.random.default_rng(0).integers(2**64, size=(count, count), dtype=np.uint64),
                keys=np.empty(2 * slots, np.uint64),
                slots=np.empty(2 * slots, np.int32),
                gains=np.empty((slots, count)),
                ranked=np.empty((slots, count), np.int16),
                used=np.zeros(1, np.int64),
            )
            search = state.Search(
                arcs=np.empty((count, count), bool),
                parents=np.zeros(limits.PARENTS + 1, np.int64),
                order=np.empty(count, np.int64),
                best_order=np.empty(count, np.int64),
                turn=np.zeros(count, np.int64),
                place=np.empty(count, np.int64),
                families=np.zeros((2 * count + 1, limits.PARENTS + 3), np.int64),
                most_complete=self._most_complete,
                toggles=np.empty((count, count)),
                ancestors=np.empty((count, count), bool),
                best_arcs=np.empty((count, count), bool),
                visited=np.empty(200 + 2 * limits.PARENTS * count, np.uint64),
                random=np.zeros(1, np.uint64),
                stop=self._stop,
            )
            self._local.workspace = rows, tables, memory, search
        return self._local.workspace

    def _check_required_families(self) -> None:
        for name, parents, states in zip(self.data.names, self.constraints.required.T, self.data.states):
            cells = math.prod(self._encoded.variables.strata[parents].tolist()) * int(states)
            require(
                cells <= limits.FAMILY_CELLS,
                f"the required parents of {shown(name)} need a table of {cells:,} cells, and the limit is "
                f"{limits.FAMILY_CELLS:,}; require fewer, or use fewer bins.",
            )

    def _score_empty(self) -> tuple[float, float]:
        """The likelihood and the cost of the network with no arcs."""
        weights = np.ones(self.data.rows) if self.data.weights is None else self.data.weights
        per_parameter = max(math.log(weights.sum()), 0) / 2
        likelihood = cost = 0.0
        for variable in self.data.variables:
            counts = np.bincount(variable.codes, weights, 256)[: len(variable.levels or [""])]
            total = counts.sum()
            if variable.levels is None:
                values, floor, scale = standardize(variable)
                scatter = (weights * values**2).sum() - (weights * values).sum() ** 2 / total
                variance = max(scatter / max(total - 1, 1), floor)
                likelihood -= (
                    total * math.log(2 * math.pi * variance) + scatter / variance
                ) / 2 + total * math.log(scale)
                cost += 2 * per_parameter
                continue
            fit = -float(total_entropy(counts))
            likelihood += fit
            if self.score_name == "bde":
                prior = 1 / len(counts)
                cost += (
                    fit
                    + math.lgamma(1 + total)
                    - sum(math.lgamma(prior + n) - math.lgamma(prior) for n in counts)
                )
            else:
                cost += (len(counts) - 1) * per_parameter
        count = len(self.data.variables)
        return float(likelihood), float(cost + (count * math.log(count) if self.score_name == "mdl" else 0))


def _aligned(length: int) -> np.ndarray:
    """Counters that start on a cache line, so that no vector straddles two."""
    spare = np.empty(length + LANES, np.int32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + length]

"""The compiled search on one data set: each call is one job, on the rows that its thread last took."""

import math
import threading
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.native.calling import Compiled
from bnprep.native.packing import pack
from bnprep.network.constraints import Constraints
from bnprep.network.dataset import GAP_FILTERED, Dataset
from bnprep.network.search.encoding import encode
from bnprep.network.search.kernels import state
from bnprep.network.search.scores import SCORES
from bnprep.network.search.workspace import allocate

_SOURCES = [Path(__file__).parent / folder for folder in ("kernels", "scores")]
_SEARCH = Compiled("bnprep.network.search.kernels.entry", "run", _SOURCES)


class Prices(NamedTuple):
    """What decides the cost of an arc, besides the score's own formula."""

    coefficient: float | np.ndarray = 1.0
    arc_charge: float = 0.0
    offers_additive: bool = False  # see `state.Settings`


class Engine:
    def __init__(self, data: Dataset, score: str, imaginary_rows: float) -> None:
        self._data, self._score, self._imaginary_rows = data, score, imaginary_rows
        self._encoded = encode(data)
        self.variables = self._encoded.variables
        n_nodes = len(data.variables)
        self._n_node_lanes = 1 + int((self.variables.n_codes[:n_nodes] - 1).sum())
        self._design_effects = np.ones((n_nodes, n_nodes)) if data.design_effects is None else data.design_effects
        gaps = [np.count_nonzero(variable.codes >= GAP_FILTERED) for variable in data.variables]
        self._most_complete = np.argsort(gaps, kind="stable")
        self._local = threading.local()
        self.stop = np.zeros(1, bool)  # once set, searches return at once, with whatever they have

    def take_rows(self, weights: np.ndarray | None, constraints: Constraints) -> None:
        """For this thread's later jobs. No weights stand for the data as they are."""
        local = self._local
        if not hasattr(local, "workspace"):
            workspace = allocate(
                self.variables, self._encoded.rows, self._design_effects, self._most_complete, self.stop
            )
            local.search = _SEARCH.taking(workspace)
            local.workspace, local.after_settings = workspace, pack(workspace)[len(pack(workspace.problem.settings)) :]
        elif weights is None and local.has_original:
            return
        local.has_original = False
        counts, unit = self._counts(self._data.weights if weights is None else weights)
        self._workspace.data.counts[:] = counts
        local.taken = unit, int(np.count_nonzero(counts)), int(counts.sum())
        self._run(state.TAKE_ROWS, constraints.required, constraints, Prices())
        local.has_original = weights is None

    def score(self, arcs: np.ndarray, constraints: Constraints, prices: Prices) -> tuple[float, float, float]:
        """What the arcs add to the empty network's score, likelihood and cost."""
        self._run(state.SCORE, arcs, replace(constraints, allowed=arcs, joined=np.zeros_like(arcs)), prices)
        return tuple(self._workspace.search.scored.tolist())

    def survey(self, arcs: np.ndarray, constraints: Constraints, prices: Prices) -> tuple[np.ndarray, np.ndarray]:
        """Roughly what each arc would gain: beside these arcs, and alone. Good until the thread's next job."""
        self._run(state.SURVEY, arcs, constraints, prices)
        climbing = self._workspace.search.climbing
        return climbing.toggle_gain, climbing.lone_gain

    def climb(
        self, arcs: np.ndarray, constraints: Constraints, prices: Prices, ties: np.ndarray, patience: int = 0
    ) -> np.ndarray:
        """By arc moves. `ties` is the order of nodes that decides between equally good ones."""
        self._workspace.search.order[:] = ties
        self._run(state.ARC_MOVES, arcs, constraints, prices, patience=patience)
        return self._workspace.search.arcs.copy()

    def search_orders(
        self, order: np.ndarray, constraints: Constraints, prices: Prices, restarts: int, seed: int
    ) -> np.ndarray:
        search = self._workspace.search
        search.order[:], search.ordering.random[0] = order, seed
        self._run(state.ORDER, constraints.required, constraints, prices, restarts, state.TABU_PATIENCE)
        return search.arcs.copy()

    @property
    def _workspace(self) -> state.Workspace:
        return self._local.workspace

    def _run(
        self, job: int, arcs: np.ndarray, constraints: Constraints, prices: Prices, restarts: int = 0, patience: int = 0
    ) -> None:
        unit, n_rows, total_count = self._local.taken
        total = total_count * unit
        settings = state.Settings(
            job=job,
            restarts=restarts,
            patience=patience,
            score=list(SCORES).index(self._score),
            n_rows=n_rows,
            n_node_lanes=self._n_node_lanes,
            total_count=total_count,
            unit=unit,
            total_weight=total,
            max_parents=constraints.max_parents,
            max_cells=limits.FAMILY_CELLS,
            is_searching=job != state.SCORE,
            is_rough=job == state.SURVEY,
            offers_additive=prices.offers_additive,
            arc_charge=prices.arc_charge,
            imaginary_rows=self._imaginary_rows,
            tolerance=2**-26 + 1e-12 * total,
        )
        rules = self._workspace.problem.rules
        rules.allowed[:], rules.required[:] = constraints.allowed | arcs, constraints.required
        rules.before[:], rules.joined[:] = constraints.before, constraints.joined
        rules.coefficient[:], self._workspace.search.arcs[:] = prices.coefficient, arcs
        self._local.search(pack(settings) + self._local.after_settings)

    def _counts(self, weights: np.ndarray | None) -> tuple[np.ndarray, float]:
        """Weights as whole multiples of a unit: 1 if they are whole, else as fine as 31 bits allow."""
        weights = np.ones(self._data.rows) if weights is None else weights
        if self._encoded.distinct_row is not None:
            weights = np.bincount(self._encoded.distinct_row, weights)
        total = float(weights.sum())
        if total < 2**31 and (np.rint(weights) == weights).all():
            return weights.astype(np.int32), 1.0
        unit = 2.0 ** math.ceil(math.log2(total) - 30)
        return np.rint(weights / unit).astype(np.int32), unit

"""The memory that one thread's searches work in; `kernels/state.py` says what each array holds.

Most of it is never touched, and so costs nothing.
"""

from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.network.search.kernels import state
from bnprep.network.search.kernels.gaussian import count_moments
from bnprep.network.search.kernels.state import LANES, PARENT_SET
from bnprep.stats.information import x_log_x

_MEMORY_BYTES = 128 << 20
# A family whose tables do not fit takes no further parent, so their room grows with the lanes.
_TABLE_BYTES = 64 << 20
_LEAST_CELLS = 1024
_MOST_TERMS = limits.PARENTS + 2


class Workspace(NamedTuple):
    rows: state.Rows
    totals: state.Totals
    counting: state.Counting
    listing: state.Listing
    regression: state.Regression
    candidates: state.Candidates
    memory: state.Memory
    search: state.Search


def allocate(data: state.Rows, most_complete: np.ndarray, stop: np.ndarray) -> Workspace:
    n_nodes, (n_variables, n_rows) = len(most_complete), data.codes.shape
    n_lanes, n_columns = data.bits.shape[1] * LANES, data.values.shape[1]
    return Workspace(
        state.Rows(*map(np.empty_like, data._replace(counts=np.empty(n_rows, np.int32)))),
        state.Totals(np.empty(n_lanes, np.int32), np.empty((n_columns, n_columns)), np.empty(n_columns)),
        _counting(n_rows, n_lanes),
        _listing(n_lanes),
        _regression(n_columns, n_lanes),
        state.Candidates._make(np.empty((len(state.Candidates._fields), n_variables)))._replace(gain=np.empty(n_nodes)),
        _memory(n_nodes),
        _search(n_nodes, most_complete, stop),
    )


def _counting(n_rows: int, n_lanes: int) -> state.Counting:
    return state.Counting(
        parents=np.empty(limits.PARENTS + 1, np.int64),
        cell_of_row=np.empty(n_rows, np.int32),
        picked_rows=np.empty(n_rows, np.uint32),
        table=_aligned_counters(max(_TABLE_BYTES // 4, _LEAST_CELLS * n_lanes)),
        margin=_aligned_counters(n_lanes),
        kept=_aligned_counters(n_lanes),
        lane_terms=np.empty(n_lanes),
        running_sums=np.empty(n_lanes + 1, np.int64),
        x_log_x=x_log_x(np.arange(1 << 16)),
    )


def _listing(n_lanes: int) -> state.Listing:
    most = limits.FAMILY_CELLS
    return state.Listing(
        groups=np.empty(most, np.int64),
        group_shares=np.empty(most),
        group_codes=np.empty(most * limits.PARENTS, np.uint8),
        group_chances=np.empty(most),
        line_group=np.empty(most, np.uint32),
        line_code=np.empty(most, np.uint8),
        line_shares=np.empty(most),
        line_totals=np.empty(most),
        weights=np.empty(most),
        expected=np.empty(most),
        margin=np.empty(most),
        expected_margin=np.empty(most),
        pooled=np.empty((2, 256, n_lanes)),
        state_totals=np.empty(256),
        whole=np.ones(1),
        terms=np.empty(2 * most + LANES),
        term_partners=np.empty(2 * most + LANES),
    )


def _regression(n_columns: int, n_lanes: int) -> state.Regression:
    n_moments = count_moments(_MOST_TERMS)
    room = max(_TABLE_BYTES // 8, _LEAST_CELLS * n_lanes // 2) if n_columns > 1 else 0
    return state.Regression(
        term_columns=np.empty(_MOST_TERMS, np.int64),
        products=np.empty(room),
        squares=np.empty(room // 3),  # a regression has two terms or more, so `products` is at least twice this
        lane_moments=np.empty(room),
        row_moments=np.empty(n_moments),
        group_moments=np.empty(n_moments),
        rest_moments=np.empty(n_moments),
        pooled_moments=np.empty(n_moments),
        group_factor=np.empty(n_moments),
        part_factor=np.empty(n_moments),
        partial_products=np.empty((_MOST_TERMS, n_columns)),
        partial_squares=np.empty(n_columns),
    )


def _memory(n_nodes: int) -> state.Memory:
    bytes_per_slot = (8 + 2) * n_nodes
    most_slots = min(64 * n_nodes * n_nodes, _MEMORY_BYTES // bytes_per_slot, 1 << 17)
    n_slots = 1 << (most_slots.bit_length() - 1)
    return state.Memory(
        member_keys=np.random.default_rng(0).integers(2**64, size=(n_nodes, n_nodes), dtype=np.uint64),
        bucket_keys=np.empty(2 * n_slots, np.uint64),
        bucket_slots=np.empty(2 * n_slots, np.int32),
        gains=np.empty((n_slots, n_nodes)),
        ranked=np.empty((n_slots, n_nodes), np.int16),
        n_used=np.zeros(1, np.int64),
        trail_keys=np.empty(4 * limits.PARENTS, np.uint64),
        trail_gains=np.empty(4 * limits.PARENTS),
    )


def _search(n_nodes: int, most_complete: np.ndarray, stop: np.ndarray) -> state.Search:
    ordering = state.Ordering(
        best_order=np.empty(n_nodes, np.int64),
        turns=np.zeros(n_nodes, np.int64),
        place=np.empty(n_nodes, np.int64),
        current=np.zeros(n_nodes, PARENT_SET),
        trial=np.zeros(n_nodes, PARENT_SET),
        at_best_place=np.zeros(1, PARENT_SET),
        random=np.zeros(1, np.uint64),
    )
    climbing = state.Climbing(
        toggle_gain=np.empty((n_nodes, n_nodes)),
        ancestors=np.empty((n_nodes, n_nodes), bool),
        visited=np.empty(200 + 2 * limits.PARENTS * n_nodes, np.uint64),
    )
    return state.Search(
        arcs=np.empty((n_nodes, n_nodes), bool),
        best_arcs=np.empty((n_nodes, n_nodes), bool),
        order=np.empty(n_nodes, np.int64),
        most_complete=most_complete,
        parents=np.zeros(limits.PARENTS + 1, np.int64),
        stop=stop,
        ordering=ordering,
        climbing=climbing,
    )


def _aligned_counters(length: int) -> np.ndarray:
    """Counters that start on a cache line, so that no vector straddles two."""
    spare = np.empty(length + LANES, np.int32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + length]

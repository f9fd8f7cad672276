"""The memory that one thread's searches work in; `kernels/state.py` says what each array holds.

Most of it is never touched, and so costs nothing.
"""

import numpy as np

from bnprep import limits
from bnprep.network.search.kernels import state
from bnprep.network.search.kernels.state import (
    LANES,
    LINES_AT_ONCE,
    PARENT_SET,
    ROWS_AT_ONCE,
    WORDS_AT_ONCE,
    count_moments,
    in_fours,
)

_MEMORY_BYTES = 128 << 20
# A family whose tables do not fit takes no further parent, so their room grows with the lanes.
_TABLE_BYTES = 64 << 20
_LEAST_CELLS = 1024
_MOST_TERMS = limits.PARENTS + 2
_MOST_CODES = 256
_MOST_MERGED_CELLS = 1 << 20


def allocate(
    variables: state.Variables,
    data: state.Rows,
    design_effects: np.ndarray,
    most_complete: np.ndarray,
    stop: np.ndarray,
) -> state.Workspace:
    n_nodes, (n_variables, n_rows) = len(most_complete), data.codes.shape
    data = data._replace(counts=np.empty(n_rows, np.int32))
    n_rows += ROWS_AT_ONCE - n_rows % ROWS_AT_ONCE
    n_lanes, n_columns = int((variables.n_codes - 1).sum()) + 2 * LANES, data.values.shape[1]
    problem = state.Problem(
        state.Settings._make([0] * len(state.Settings._fields)),
        variables,
        state.Rows(np.zeros((n_variables, n_rows), np.uint8), np.empty_like(data.values), np.empty(n_rows, np.int32)),
        state.Totals(
            np.empty(variables.shares.shape, np.int32),
            np.empty(n_variables),
            np.empty(n_variables),
            np.empty((n_columns, n_columns)),
        ),
        _rules(n_nodes, design_effects),
        _counting(n_variables, n_rows, n_lanes),
        _merging(n_nodes, n_variables, n_rows, n_lanes),
        _terms(n_lanes),
        _listing(n_lanes),
        _regression(n_columns, n_lanes),
        state.Candidates(np.empty(n_nodes, np.int64), *np.empty((len(state.Candidates._fields) - 1, n_nodes))),
    )
    return state.Workspace(problem, data, _memory(n_nodes), _search(n_nodes, most_complete, stop))


def _rules(n_nodes: int, design_effects: np.ndarray) -> state.Rules:
    allowed, required, before, joined = np.empty((4, n_nodes, n_nodes), bool)
    coefficient = np.empty((n_nodes, n_nodes))
    return state.Rules(allowed, required, before, coefficient, np.ascontiguousarray(design_effects, float), joined)


def _counting(n_variables: int, n_rows: int, n_lanes: int) -> state.Counting:
    all_bits, bits = _aligned(2 * (n_lanes // LANES) * n_rows, np.uint16).reshape(2, -1, n_rows)
    return state.Counting(
        parents=np.empty(limits.PARENTS + 1, np.int64),
        with_lanes=np.empty(n_variables, np.int64),
        first_lane=np.zeros(n_variables, np.int64),
        lane_totals=np.empty(n_lanes, np.int32),
        all_bits=all_bits,
        bits=bits,
        bits_key=np.empty(1, np.uint64),
        cell_of_row=np.empty(n_rows, np.int32),
        table=_aligned(_count_counters(n_lanes), np.int32),
    )


def _merging(n_nodes: int, n_variables: int, n_rows: int, n_lanes: int) -> state.Merging:
    return state.Merging(
        n_asked=np.zeros((n_nodes, n_variables), np.int64),
        listed=np.empty(limits.PARENTS + 1, np.int64),
        members=np.empty((n_nodes, n_variables), bool),
        first_line=np.empty(n_nodes, np.int64),
        first_counter=np.empty(n_nodes, np.int64),
        n_lines=np.empty(n_nodes, np.int64),
        lanes_key=np.empty(n_nodes, np.uint64),
        used=np.empty(2, np.int64),
        examples=np.empty(_count_counters(n_lanes) // LANES, np.uint32),
        counters=_aligned(_count_counters(n_lanes), np.int32),
        line_of_cell=np.empty(_MOST_MERGED_CELLS, np.int32),
        first_rows=np.empty(n_rows, np.uint32),
        listed_rows=np.empty(n_rows, np.uint32),
        listed_lines=np.empty(n_rows, np.uint32),
        sums=_aligned(min(n_rows * WORDS_AT_ONCE * LANES, _count_counters(n_lanes)), np.int32),
        line_codes=np.empty((n_variables, n_rows), np.uint8),
    )


def _count_counters(n_lanes: int) -> int:
    return 2 * max(_TABLE_BYTES // 4, _LEAST_CELLS * n_lanes)


def _terms(n_lanes: int) -> state.Terms:
    most = 2 * limits.FAMILY_CELLS + 2 * LINES_AT_ONCE * _MOST_CODES  # a group may have a single cell
    return state.Terms(
        starts=np.empty(most, np.uint32),
        line_shares=_aligned(most, np.float64),
        by_lane=_aligned(_count_counters(n_lanes) + 2 * LINES_AT_ONCE * n_lanes, np.int32),
        counts=_aligned(most, np.float64),
        shares=_aligned(most, np.float64),
    )


def _listing(n_lanes: int) -> state.Listing:
    most, most_members = limits.FAMILY_CELLS, limits.PARENTS + 1
    padded, margins = 4 * most, most_members * _MOST_CODES * _MOST_CODES
    return state.Listing(
        groups=np.empty(most, np.int64),
        group_codes=np.empty(most * limits.PARENTS, np.uint8),
        group_chances=_aligned(padded, np.float64),
        line_group=np.empty(most, np.uint32),
        line_margins=np.empty((most_members, most + LANES), np.uint32),
        line_totals=np.empty(most),
        weights=_aligned(padded, np.float64),
        expected=_aligned(padded, np.float64),
        margin_starts=np.empty(most_members + 1, np.int64),
        margins=_aligned(margins, np.float64),
        expected_margins=_aligned(margins, np.float64),
        factors=_aligned(margins, np.float64),
        pooled=np.empty((_MOST_CODES, n_lanes)),
    )


def _regression(n_columns: int, n_lanes: int) -> state.Regression:
    n_moments, n_used = in_fours(count_moments(_MOST_TERMS)), in_fours(_MOST_TERMS + n_columns)
    room = max(_TABLE_BYTES // 8, _LEAST_CELLS * n_lanes // 2) if n_columns > 1 else 0
    return state.Regression(
        columns=np.empty(n_used, np.int64),
        row_values=np.empty(n_used),
        products=np.empty(room),
        squares=np.empty(room // 3),  # a regression has two terms or more, so `products` is at least twice this
        lane_moments=np.empty(room),
        row_moments=np.empty(n_moments),
        group_moments=np.empty(n_moments),
        rest_moments=np.empty(n_moments),
        pooled_moments=np.empty(n_moments),
        group_factor=np.empty(n_moments),
        part_factor=np.empty(n_moments),
        partial_products=np.empty((_MOST_TERMS, n_used)),
        partial_squares=np.empty(n_used),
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
        single_keys=np.empty(max(n_slots // 4, 1), np.uint64),
        single_gains=np.empty(max(n_slots // 4, 1)),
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
        allowed_arcs=np.empty((n_nodes * n_nodes, 2), np.int64),
        ancestors=np.empty(((n_nodes + 63) // 64, n_nodes), np.int64),
        tier_ancestors=np.empty(((n_nodes + 63) // 64, n_nodes), np.int64),
        lone_gain=np.empty((n_nodes, n_nodes)),
        n_gains=np.empty((n_nodes, n_nodes), np.uint8),
        visited=np.empty(200 + 2 * limits.PARENTS * n_nodes, np.uint64),
    )
    return state.Search(
        arcs=np.empty((n_nodes, n_nodes), bool),
        best_arcs=np.empty((n_nodes, n_nodes), bool),
        order=np.empty(n_nodes, np.int64),
        most_complete=most_complete,
        parents=np.zeros(limits.PARENTS + 1, np.int64),
        scored=np.empty(3),
        stop=stop,
        ordering=ordering,
        climbing=climbing,
    )


def _aligned(length: int, kind: type) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    spare: np.ndarray = np.empty(length + 64, kind)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + length]

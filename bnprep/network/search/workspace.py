"""The memory that one thread's searches work in. Most of it is never touched, and so costs nothing."""

from typing import NamedTuple

import numpy as np

from bnprep import limits
from bnprep.network.search.kernels import gaussian, state
from bnprep.network.search.kernels.state import LANES
from bnprep.stats.information import x_log_x

_TABLE_BYTES = 64 << 20
_MEMORY_BYTES = 128 << 20


class Workspace(NamedTuple):
    rows: state.Rows
    tables: state.Tables
    memory: state.Memory
    search: state.Search


def allocate(data: state.Rows, most_complete: np.ndarray, stop: np.ndarray) -> Workspace:
    count, lanes = len(data.codes), data.bits.shape[1] * LANES
    length, columns = data.codes.shape[1], data.values.shape[1]
    rows = state.Rows(*map(np.empty_like, (data.codes, data.bits, data.values, np.empty(length, np.int32))))
    tables = state.Tables(
        cell=np.empty(length, np.int32),
        picked=np.empty(length, np.uint32),
        counts=_aligned(_TABLE_BYTES // 4),
        lane_totals=np.empty(lanes, np.int32),
        lane_terms=np.empty(lanes),
        running=np.empty(lanes + 1, np.int64),
        x_log_x=x_log_x(np.arange(1 << 16)),
        gram=np.empty((columns + 1, columns)),
        moments=np.empty(_TABLE_BYTES // 8),
        small=np.empty((gaussian.SMALL_ROWS, (limits.PARENTS + 3) * max(limits.PARENTS + 3, columns))),
        sums=np.empty((state.FAMILY + 1, max(count, 2))),
    )
    most = min(64 * count * count, _MEMORY_BYTES // (10 * count), 1 << 17)
    slots = 1 << (most.bit_length() - 1)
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
        most_complete=most_complete,
        toggles=np.empty((count, count)),
        ancestors=np.empty((count, count), bool),
        best_arcs=np.empty((count, count), bool),
        visited=np.empty(200 + 2 * limits.PARENTS * count, np.uint64),
        random=np.zeros(1, np.uint64),
        stop=stop,
    )
    return Workspace(rows, tables, memory, search)


def _aligned(length: int) -> np.ndarray:
    """Counters that start on a cache line, so that no vector straddles two."""
    spare = np.empty(length + LANES, np.int32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + length]

"""What a network says about each row of a table with missing cells.

Given the rest of its row, a missing cell depends only on the other missing cells that it is linked to through
families. So each such *patch* is summed out on its own, once for all the rows that have it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bnprep.network import graph
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.inference import log_joint

_NO_PATCH = np.iinfo(np.int16).max


class _Patches(NamedTuple):
    """All are nodes by rows. A patch goes by its lowest node."""

    matters: np.ndarray  # false for a missing cell with nothing known below it, whose table sums to 1
    of_cell: np.ndarray
    of_family: np.ndarray


def predict(network: Fitted, target: int, codes: np.ndarray) -> np.ndarray:
    """Rows by states: the log of the target's posterior, plus a constant. `codes` is nodes by rows, -1 if missing."""
    unknown = codes < 0
    unknown[target] = True
    patches, logs = (
        _find_patches(network, unknown, target),
        np.empty((codes.shape[1], network.tables[target].shape[-1])),
    )
    for rows, families, known in _alike(network, codes, patches, patches.of_cell[target]):
        logs[rows] = log_joint(network, families, known, target)
    return logs


def log_likelihoods(network: Fitted, codes: np.ndarray) -> np.ndarray:
    """Of the cells that each row has."""
    patches, logs = _find_patches(network, codes < 0, None), np.zeros(codes.shape[1])
    for node, whole in enumerate(patches.matters & (patches.of_family == _NO_PATCH)):
        if whole.any():
            known = {member: codes[member, whole] for member in (*network.parents[node], node)}
            logs[whole] += log_joint(network, [node], known)[:, 0]
        lowest = np.where(patches.of_cell[node] == node, node, -1)
        for rows, families, known in _alike(network, codes, patches, lowest):
            logs[rows] += log_joint(network, families, known)[:, 0]
    return logs


def _find_patches(network: Fitted, unknown: np.ndarray, target: int | None) -> _Patches:
    matters = ~unknown
    if target is not None:
        matters[target] = True
    for node in graph.topological_order(network.arcs)[::-1]:
        matters[network.parents[node]] |= matters[node]
    of_cell = np.where(unknown & matters, np.arange(len(unknown))[:, None], _NO_PATCH).astype(np.int16)
    of_family, is_settled = np.full_like(of_cell, _NO_PATCH), False
    while not is_settled:
        before = of_cell.copy()
        for node, parents in enumerate(network.parents):
            family = [*parents, node]
            of_family[node] = np.where(matters[node], of_cell[family].min(0), _NO_PATCH)
            of_cell[family] = np.where(unknown[family] & matters[node], of_family[node], of_cell[family])
        is_settled = np.array_equal(before, of_cell)
    return _Patches(matters, of_cell, of_family)


def _alike(
    network: Fitted, codes: np.ndarray, patches: _Patches, chosen: np.ndarray
) -> Iterator[tuple[np.ndarray, list[int], dict[int, np.ndarray]]]:
    """The rows whose chosen patch (-1 for none) is the same, with its families and their known cells."""
    rows = np.flatnonzero(chosen >= 0)
    is_inside, is_touched = (own[:, rows] == chosen[rows] for own in (patches.of_cell, patches.of_family))
    places: dict[bytes, list[int]] = {}
    for place, key in enumerate(np.packbits(np.vstack([is_inside, is_touched]), axis=0).T):
        places.setdefault(key.tobytes(), []).append(place)
    for same in places.values():
        families = np.flatnonzero(is_touched[:, same[0]]).tolist()
        members = {member for node in families for member in (*network.parents[node], node)}
        yield rows[same], families, {one: codes[one, rows[same]] for one in members if not is_inside[one, same[0]]}

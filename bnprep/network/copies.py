"""Variables that are exact recodings of each other.

No data can say which of them an arc belongs to. Left free, they would share each arc out at random, so that it had
a strength of a half with both, and the consensus would lose it.
"""

from dataclasses import replace

import numpy as np

from bnprep.network.constraints import Constraints
from bnprep.network.dataset import GAP_FILTERED, Dataset, Variable

_FIRST_ROWS = 256


def find_copies(data: Dataset, constraints: Constraints) -> dict[int, int]:
    """Each copy's original, which is the first by name."""
    alike = [list(range(len(data.variables)))]
    # Most variables differ within their first rows, which spares sorting all of them.
    for rows in (slice(_FIRST_ROWS), slice(None)):
        groups: dict[tuple[int, bytes], list[int]] = {}
        for number, nodes in enumerate(alike):
            for node in nodes:
                groups.setdefault((number, _pattern(data.variables[node], rows)), []).append(node)
        alike = [nodes for nodes in groups.values() if len(nodes) > 1]
    return {copy: first for first, *copies in alike for copy in copies if _are_treated_alike(constraints, first, copy)}


def with_copies_aside(constraints: Constraints, originals: dict[int, int]) -> Constraints:
    """Allow each copy an arc only with its original."""
    allowed = constraints.allowed.copy()
    for copy, original in originals.items():
        allowed[copy] = allowed[:, copy] = False
        allowed[copy, original] = allowed[original, copy] = True
    return replace(constraints, allowed=allowed)


def _pattern(variable: Variable, rows: slice) -> bytes:
    """Some rows, with categories stripped of their names, and measurements of all but their order or its reverse."""
    codes = variable.codes[rows]
    observed = codes < GAP_FILTERED
    if variable.levels is None and variable.values is not None:
        ranks = np.unique(variable.values[rows][observed], return_inverse=True)[1]
        pattern = b"measured" + min(ranks.tobytes(), (ranks.max(initial=0) - ranks).tobytes())
    else:
        _, firsts, places = np.unique(codes[observed], True, True)
        pattern = firsts[places].tobytes()
    return pattern + np.where(observed, 0, codes).tobytes()


def _are_treated_alike(constraints: Constraints, first: int, second: int) -> bool:
    """Constraints that tell the two apart say more than the data do."""
    pair, allowed = [first, second], constraints.allowed | np.eye(len(constraints.allowed), dtype=bool)
    is_named = any(arcs[pair].any() or arcs[:, pair].any() for arcs in (constraints.required, constraints.joined))
    return (
        not is_named and (allowed[first] == allowed[second]).all() and (allowed[:, first] == allowed[:, second]).all()
    )

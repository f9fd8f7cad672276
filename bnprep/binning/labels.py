"""Labels for bins, with as many digits as it takes to be true."""

import numpy as np

_DIGITS = 6


def bin_labels(ordered: np.ndarray, cuts: np.ndarray, style: str) -> list[str]:
    bins = len(cuts) + 1
    if style == "index":
        # Over ten whole numbers would be read back as a measurement, unless zeros pad them.
        return [f"{number:0{len(str(bins - 1))}}" for number in range(1, bins + 1)]
    if style == "padded":
        return [f"{number:0{len(str(bins)) + 1}}" for number in range(1, bins + 1)]
    bounds = _spelled_bounds(ordered, cuts)
    if style == "safe":
        # The index leads, at a fixed width, because pyAgrum sorts labels as text.
        width = len(str(bins))
        return [
            f"b{position + 1:0{width}}_{bounds[position]}_{bounds[position + 1]}".replace("+", "")
            for position in range(bins)
        ]
    return [f"{'(' if position else '['}{bounds[position]},{bounds[position + 1]}]" for position in range(bins)]


def _spelled_bounds(ordered: np.ndarray, cuts: np.ndarray) -> list[str]:
    low = ordered[0] if len(ordered) and ordered[0] <= cuts[0] else -np.inf
    high = ordered[-1] if len(ordered) and ordered[-1] > cuts[-1] else np.inf
    bounds = [float(bound) + 0.0 for bound in (low, *cuts, high)]
    digits = [_DIGITS] * len(bounds)

    def rounded(position: int) -> float:
        return float(f"{bounds[position]:.{digits[position]}g}")

    def make_true(position: int) -> None:
        while 0 < position < len(bounds) - 1 and not _splits_alike(ordered, rounded(position), bounds[position]):
            digits[position] += 1

    for position in range(len(bounds)):
        make_true(position)
    position = 1
    while position < len(bounds):
        # Rounding may neither join two bounds nor part equal ones.
        if np.sign(rounded(position) - rounded(position - 1)) == np.sign(bounds[position] - bounds[position - 1]):
            position += 1
            continue
        for place in (position - 1, position):
            digits[place] += rounded(place) != bounds[place]
            make_true(place)
        position = max(1, position - 1)
    return [f"{bound:.{count}g}" for bound, count in zip(bounds, digits)]


def _splits_alike(ordered: np.ndarray, one: float, other: float) -> bool:
    return bool(np.searchsorted(ordered, one, side="right") == np.searchsorted(ordered, other, side="right"))

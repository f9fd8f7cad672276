"""Labels for bins, with as many digits as it takes to be true."""

import numpy as np

STYLES = ("interval", "index", "safe")
_DIGITS = 6


def bin_labels(ordered: np.ndarray, cuts: np.ndarray, style: str) -> list[str]:
    bins = len(cuts) + 1
    if style == "index":
        # Over ten whole numbers would be read back as a measurement, unless zeros pad them.
        return [f"{number:0{len(str(bins - 1))}}" for number in range(1, bins + 1)]
    bounds = _spelled_bounds(ordered, cuts)
    if style == "safe":
        # The index leads, at a fixed width, because pyAgrum sorts labels as text.
        width = len(str(bins))
        return [f"b{at + 1:0{width}}_{bounds[at]}_{bounds[at + 1]}".replace("+", "") for at in range(bins)]
    return [f"{'(' if at else '['}{bounds[at]},{bounds[at + 1]}]" for at in range(bins)]


def _spelled_bounds(ordered: np.ndarray, cuts: np.ndarray) -> list[str]:
    low = ordered[0] if len(ordered) and ordered[0] <= cuts[0] else -np.inf
    high = ordered[-1] if len(ordered) and ordered[-1] > cuts[-1] else np.inf
    bounds = [float(bound) + 0.0 for bound in (low, *cuts, high)]
    digits = [_DIGITS] * len(bounds)

    def rounded(at: int) -> float:
        return float(f"{bounds[at]:.{digits[at]}g}")

    def make_true(at: int) -> None:
        while 0 < at < len(bounds) - 1 and not _splits_alike(ordered, rounded(at), bounds[at]):
            digits[at] += 1

    for at in range(len(bounds)):
        make_true(at)
    at = 1
    while at < len(bounds):
        # Rounding may neither join two bounds nor part equal ones.
        if np.sign(rounded(at) - rounded(at - 1)) == np.sign(bounds[at] - bounds[at - 1]):
            at += 1
            continue
        for place in (at - 1, at):
            digits[place] += rounded(place) != bounds[place]
            make_true(place)
        at = max(1, at - 1)
    return [f"{bound:.{count}g}" for bound, count in zip(bounds, digits)]


def _splits_alike(ordered: np.ndarray, one: float, other: float) -> bool:
    return bool(np.searchsorted(ordered, one, side="right") == np.searchsorted(ordered, other, side="right"))

"""Cuts from one column's own distribution. Values come sorted and finite; a value on a cut goes below it."""

from decimal import Decimal

import numpy as np

from bnprep.binning.sample import Sample


def assign(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Each value's bin; NaN lands in the first."""
    if len(cuts) > 64:
        return np.where(np.isnan(values), 0, np.searchsorted(cuts, values)).astype(np.int16)
    # For a few cuts, comparing with each is several times faster than a binary search.
    bins = np.zeros(len(values), np.int8)
    for cut in cuts:
        bins += (values > cut).view(np.int8)
    return bins.astype(np.int16)


def bin_edges(ordered: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Where each bin starts in the sorted values, and where the last one ends."""
    return np.concatenate([[0], np.searchsorted(ordered, cuts, side="right"), [len(ordered)]])


def finite_part(ordered: np.ndarray) -> slice:
    return slice(np.searchsorted(ordered, -np.inf, "right"), np.searchsorted(ordered, np.inf))


def value_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each distinct value first stands."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))[: len(ordered)]


def few_values(ordered: np.ndarray, at_most: int) -> np.ndarray | None:
    """The distinct values, or None as soon as there prove to be more than `at_most`."""
    distinct: list[float] = []
    start = 0
    while start < len(ordered) and len(distinct) <= at_most:
        distinct.append(ordered[start])
        start = int(np.searchsorted(ordered, ordered[start], side="right"))
    return np.array(distinct) if len(distinct) <= at_most else None


def between(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Midpoints that stay under `above` even when the two are neighbouring doubles."""
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    return np.where((below <= middle) & (middle < above), middle, below)


def standardized(ordered: np.ndarray, middle: float) -> np.ndarray:
    """Centred and within [-1, 1], so that squares neither overflow nor cancel."""
    return (ordered - middle) / (max(ordered[-1] - middle, middle - ordered[0]) or 1)


def interval_cuts(ordered: np.ndarray, bins: int) -> np.ndarray:
    # In decimal arithmetic, so that 0.1 to 0.5 is cut at 0.4 and not just under it.
    low, high = Decimal(repr(float(ordered[0]))), Decimal(repr(float(ordered[-1])))
    cuts = {float(low + (high - low) * step / bins) for step in range(1, bins)}
    return np.array(sorted(cut for cut in cuts if cut < ordered[-1]))


def plain_quantile_cuts(sample: Sample, bins: int) -> np.ndarray | None:
    """Hyndman and Fan's type 7, or None when ties make two cuts coincide."""
    # Whole-number positions, since 90 * 0.7 is under 63 in doubles.
    row, remainder = np.array([divmod((sample.rows - 1) * step, bins) for step in range(1, bins)]).T
    below, above = sample.in_rows(row), sample.in_rows(row + (remainder > 0))
    share = remainder / bins
    cuts = (1 - share) * below + share * above
    cuts = np.where((below <= cuts) & (cuts < above), cuts, below)
    bounds = np.concatenate([sample.values[:1], cuts, sample.values[-1:]])
    return cuts if (bounds[1:] > bounds[:-1]).all() else None


def quantile_cuts(sample: Sample, bins: int) -> np.ndarray:
    """Bins of equal counts; where ties prevent that, the commonest value gets a bin of its own."""
    cuts: list[float] = []
    parts = [(sample, bins)]
    while parts:
        part, wanted = parts.pop()
        distinct = few_values(part.values, wanted)
        plain = plain_quantile_cuts(part, wanted) if distinct is None and wanted > 1 else None
        if distinct is not None:
            cuts += distinct[:-1].tolist()
        elif plain is not None and np.diff(bin_edges(part.values, plain)).all():
            cuts += plain.tolist()
        elif wanted > 1:
            pieces = _around_commonest(part, wanted)
            cuts += [piece.values[-1] for piece, _ in pieces[:-1]]
            parts += pieces
    return np.array(sorted(cuts))


def _around_commonest(sample: Sample, bins: int) -> list[tuple[Sample, int]]:
    """The values below, at and above the commonest one, each with its share of the bins."""
    edges = np.append(value_starts(sample.values), len(sample.values))
    commonest = int(np.argmax(np.diff(sample.rows_before(edges))))
    start, end = edges[commonest], edges[commonest + 1]
    below, tied, above = sample.part(0, start), sample.part(start, end), sample.part(end)
    if not below.total:
        return [(tied, 1), (above, bins - 1)]
    if not above.total:
        return [(below, bins - 1), (tied, 1)]
    if bins == 2:
        split = end if below.total <= above.total else start
        return [(sample.part(0, split), 1), (sample.part(split), 1)]
    distinct_above = len(edges) - 2 - commonest
    share = round((bins - 1) * below.total / (below.total + above.total))
    share = min(max(share, 1, bins - 1 - distinct_above), bins - 2, commonest)
    return [(below, share), (tied, 1), (above, bins - 1 - share)]

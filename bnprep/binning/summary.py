"""What a report says about a binned column."""

import numpy as np

from bnprep.binning.labels import bin_labels
from bnprep.binning.marginal import bin_edges, standardized
from bnprep.binning.sample import Sample
from bnprep.binning.task import Plan, Sorted
from bnprep.table.cells import FILTERED, MISSING, OBSERVED
from bnprep.table.column import Column
from bnprep.table.levels import bounds, spell_number
lazy from bnprep.binning.report import Binning, Histogram

OWN_STATES = "states"  # stands for the method where a column kept its few values
_BARS = 24


def describe(
    column: Column, values: Sorted, plan: Plan, cuts: np.ndarray, style: str, states: np.ndarray | None = None
) -> Binning:
    finite = values.finite
    if states is not None:
        labels = [spell_number(state) for state in states]
    else:
        labels = bin_labels(finite, cuts, "padded" if style == "index" and plan.stays_numeric else style)
    return {
        "method": plan.method if states is None else OWN_STATES,
        "bins": {"asked": plan.bins or "auto", "made": len(labels)},
        "cuts": (np.nan_to_num(cuts) + 0.0).tolist(),  # adding 0 turns -0 into 0
        "labels": labels,
        "counts": np.diff(bin_edges(values.observed, cuts)).tolist(),
        "r2": r_squared(values.sample, cuts),
        "range": [float(finite[0]), float(finite[-1])] if len(finite) else None,
        "observed": column.state_counts[OBSERVED],
        "missing": column.state_counts[MISSING],
        "filtered": column.state_counts[FILTERED],
        "infinite": len(values.observed) - len(finite),
        "histogram": histogram(finite),
    }


def exact_cuts(binning: Binning) -> dict[str, float]:
    """The cut that ends each bin, if its label gives a bound at all."""
    return {label: float(cut) for label, cut in zip(binning["labels"], binning["cuts"]) if bounds(label)}


def r_squared(sample: Sample, cuts: np.ndarray) -> float | None:
    """The share of the variance that the bins' means keep."""
    ordered = sample.values
    if not len(ordered) or ordered[0] == ordered[-1]:
        return None
    values = standardized(ordered, sample.middle)
    weighed = values if sample.running is None else values * np.diff(sample.running)
    edges = bin_edges(ordered, cuts)
    counts = np.diff(sample.rows_before(edges))
    sums = np.add.reduceat(weighed, edges[:-1][counts > 0])
    centre = sums.sum() ** 2 / sample.total
    total = np.einsum("i,i", weighed, values) - centre
    return float(np.clip(((sums**2 / counts[counts > 0]).sum() - centre) / total, 0, 1))


def histogram(ordered: np.ndarray) -> Histogram | None:
    if not len(ordered) or ordered[0] == ordered[-1]:
        return None
    low, high = float(ordered[0]), float(ordered[-1])
    bars, span = _BARS, high - low
    if span < 10 * _BARS and (ordered[:: 1 + len(ordered) // 1000] % 1 == 0).all():
        # Bars that hold unequal numbers of whole values would show a false comb.
        width = np.ceil((span + 1) / _BARS)
        bars = int(np.ceil((span + 1) / width))
        low, high = low - 0.5, low - 0.5 + bars * width
    shares = np.linspace(0, 1, bars + 1)
    edges = low * (1 - shares) + high * shares
    return {"edges": edges.tolist(), "counts": np.diff(bin_edges(ordered, edges[1:-1])).tolist()}

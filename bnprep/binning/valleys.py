"""The valleys between clusters of values."""

import numpy as np

from bnprep.binning import marginal
from bnprep.binning.sample import Sample
from bnprep.stats.information import total_entropy

_BARS, _SPANS = 36, (3, 7)  # the bars of the histogram, and how many of them are summed
_DEPTH = 0.8  # a valley's floor lies below this share of its lower peak
_SIGNIFICANCE = 3.5  # and by this many standard errors


def valley_cuts(sample: Sample, least: float, most_bins: int) -> np.ndarray:
    """A cut in each clear valley that leaves `least` rows on both sides. Smooth data have none."""
    cuts: list[float] = []
    parts = [sample]
    for part in parts:
        place = _deepest(part, least) if len(cuts) + 1 < most_bins else 0
        if place:
            cuts.append(float(marginal.between(part.values[place - 1], part.values[place])))
            parts += [part.part(0, place), part.part(place)]
    return np.array(sorted(cuts))


def _deepest(sample: Sample, least: float) -> int:
    """Where a histogram, summed over a few bars, falls most surely below a peak on either side; 0 if nowhere."""
    ordered, rows = sample.values, sample.rows
    low, high = sample.in_rows(np.array([rows // 500, rows - 1 - rows // 500]))
    steps = np.diff(sample.in_rows(np.arange(0, rows, 1 + rows // 2000))) / 2
    if not steps.any() or low == high:
        return 0
    # Bars hold equally many steps of rounded data, which would otherwise show a comb of false valleys.
    steps = steps[steps > 0]
    step, reach = steps.min() * 2 if len(steps) > 1 else steps[0] / 4, high / _BARS - low / _BARS
    width = step * np.ceil(reach / step) if reach < 100 * step else reach
    with np.errstate(over="ignore"):
        edges = sample.rows_before(np.searchsorted(ordered, low - step / 2 + width * np.arange(-6, _BARS + 8)))
    best = (_SIGNIFICANCE, 0)
    for span in _SPANS:
        counts, middles = (
            edges[span:] - edges[:-span],
            (edges[1:] + edges[:-1])[span // 2 : -(span // 2)] // 2,
        )
        places = np.searchsorted(ordered, sample.in_rows(np.minimum(middles, rows - 1)))
        below = sample.rows_before(places)
        peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        # The likelihood-ratio test that two counts have the same mean.
        ratio = (peaks + counts) * np.log(2) - total_entropy(np.stack([peaks, counts], axis=1))
        ratio[(counts >= _DEPTH * peaks) | (below < least) | (below > sample.total - least)] = 0
        best = max(best, (float(np.sqrt(2 * ratio.max())), int(places[np.argmax(ratio)])))
    return best[1]

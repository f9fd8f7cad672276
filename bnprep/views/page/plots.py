"""The page's plots. They hold only numbers and fixed words: names stay in the HTML, as text."""

from bnprep.views.blocks import Curve, Histogram, StrengthPlot, label_start
from bnprep.views.page.canvas import image_address, new_axes, page_style

_MAIN, _PALE, _ALERT, _INK = "#2f6db0", "#9dbde0", "#d9730d", "#1f2937"
_PAIR_COLOURS = {"other pairs": "#b4bcc8", "in the reference": _MAIN, "absent from the reference": _ALERT}
_AXIS_CHARACTERS = 36


@page_style()
def histogram(histogram: Histogram) -> str:
    axes = new_axes(2.8, 1.15, 0.05, 0.22)
    bars = len(histogram.counts)
    axes.stairs(histogram.counts, [edge / bars for edge in range(bars + 1)], fill=True, color=_PALE)
    axes.axhline(0, color=_PALE, clip_on=False)
    axes.vlines([cut.place for cut in histogram.cuts], 0, max(histogram.counts), color=_ALERT, linewidth=1.3)
    for mark in histogram.axis_labels(_AXIS_CHARACTERS):
        start = label_start(mark, _AXIS_CHARACTERS)
        side = "left" if not start else "right" if start + len(mark.label) == _AXIS_CHARACTERS else "center"
        colour = _INK if mark in histogram.cuts else "grey"
        axes.text(mark.place, -0.06, mark.label, ha=side, va="top", color=colour, transform=axes.transAxes)
    axes.set(xlim=(-0.005, 1.005), ylim=(0, max(histogram.counts)))
    axes.set_axis_off()
    return image_address(axes)


@page_style()
def strengths(block: StrengthPlot) -> str:
    axes = new_axes(6.1, 3.1, 0.6, 0.5)
    # A wide table has a hundred thousand pairs, so those that would overlap are drawn once.
    spacing, size = 1 + len(block.strengths) // 1000, 5 if len(block.strengths) < 150 else 3.5
    groups: dict[str, dict[tuple[int, float], tuple[int, float]]] = {label: {} for label in _PAIR_COLOURS}
    other, joined, absent = groups.values()
    for rank, (strength, in_reference) in enumerate(zip(block.strengths, block.in_reference), 1):
        group = joined if in_reference else absent if strength > block.threshold else other
        group[rank // spacing, round(strength, 2)] = rank, strength
    for label, points in groups.items():
        if points:
            axes.plot(*zip(*points.values()), "o", color=_PAIR_COLOURS[label], markersize=size, label=label)
    axes.axhline(block.threshold, color=_INK, linewidth=1, linestyle="--", label=f"threshold {block.threshold:.3g}")
    axes.set(xlabel="pairs of variables, strongest first", ylabel="strength", ylim=(-0.04, 1.04))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    mostly_strong = block.strengths[len(block.strengths) // 2] > 0.5
    axes.legend(loc="lower left" if mostly_strong else "upper right", frameon=True, edgecolor="none")
    return image_address(axes)


@page_style()
def curve(curve: Curve) -> str:
    axes = new_axes(3.8, 2.4, 0.85, 0.5, right=0.25)  # room for half of the last tick's label
    axes.plot(curve.x, curve.y, "o-", color=_MAIN, markersize=3.5, linewidth=1.3)
    axes.plot(curve.x[curve.chosen], curve.y[curve.chosen], "o", color=_ALERT, markersize=10, fillstyle="none")
    axes.set(xlabel=curve.x_label, ylabel=curve.y_label)
    axes.margins(0.08)
    axes.locator_params(nbins=5)
    axes.locator_params(axis="y", integer=True, min_n_ticks=1)
    return image_address(axes)

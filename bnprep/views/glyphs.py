"""Bars, bands and histograms made of characters. They differ in shape, so they need no colour."""

import math
from itertools import accumulate
from typing import NamedTuple

from rich.text import Text

from bnprep.views.blocks import Band, Bar, Histogram, Tone, label_start

_COLOURS = {"main": "blue", "alert": "yellow", "muted": "bright_black"}
_HISTOGRAM_LINES = 4


class Glyphs(NamedTuple):
    fills: dict[Tone, str]
    heights: str  # of a histogram's bar within one line, from none to full
    cut: str
    track: str  # the empty part of a bar or a band
    band: str
    dot: str

    def fill(self, tone: Tone, length: int) -> Text:
        return Text(self.fills[tone] * length, _COLOURS[tone])

    def draw_bar(self, bar: Bar, width: int) -> Text:
        parts = [(share, tone) for share, tone in bar.parts if share > 0]
        # Every part gets one character first, so that a few missing cells still show.
        ends = [round(min(end, 1) * (width - len(parts))) for end in accumulate(share for share, _ in parts)]
        lengths = [1 + end - start for start, end in zip([0, *ends], ends)]
        fills = [self.fill(tone, length) for (_, tone), length in zip(parts, lengths)]
        return Text.assemble(*fills, (self.track * (width - sum(lengths)), "dim"))

    def draw_band(self, band: Band, width: int) -> Text:
        lower, mean, upper = (round(value * (width - 1)) for value in band)
        return Text.assemble(
            *(
                (self.dot if x == mean else self.band, _COLOURS["main"])
                if x == mean or lower <= x <= upper
                else (self.track, "dim")
                for x in range(width)
            )
        )

    def draw_histogram(self, histogram: Histogram, room: int) -> list[Text]:
        bars, steps = len(histogram.counts), len(self.heights) - 1
        width = room // bars * bars or room  # bars of equal width, where there is room
        # Where bars must share a character, the tallest shows.
        counts = [
            max(histogram.counts[x * bars // width : max((x + 1) * bars // width, x * bars // width + 1)])
            for x in range(width)
        ]
        heights = [math.ceil(count / max(counts) * steps * _HISTOGRAM_LINES) for count in counts]
        # A cut goes between two characters, so that it hides no bar.
        cuts = {round(cut.place * width) for cut in histogram.cuts}
        lines = []
        for floor in range(steps * (_HISTOGRAM_LINES - 1), -1, -steps):
            line = Text(style=_COLOURS["main"])
            for x, height in enumerate([*heights, 0]):
                if x in cuts:
                    line.append(self.cut, _COLOURS["alert"])
                line.append(self.heights[max(0, min(height - floor, steps))])
            lines.append(line)
        axis, length = "", width + len(cuts)
        for mark in histogram.axis_labels(length):
            axis = axis.ljust(label_start(mark, length)) + mark.label
        return [*lines, Text(axis, "dim")]


UNICODE = Glyphs({"main": "█", "alert": "▒", "muted": "░"}, " ▁▂▃▄▅▆▇█", "│", "·", "━", "●")
ASCII = Glyphs({"main": "#", "alert": "?", "muted": "*"}, " .:#", "|", ".", "=", "O")

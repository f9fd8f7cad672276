"""A variable's states in a mixture, and which of them a word or a number belongs to."""

from typing import NamedTuple

import numpy as np

from bnprep.table import levels, names


class States(NamedTuple):
    name: str
    labels: list[str]
    cuts: dict[str, float]  # where each bin ends exactly, if that is known

    def named(self, text: str) -> int | None:
        for spelling in (text, levels.canonical(text)):
            if len(matches := names.lookup(spelling, self.labels)) == 1:
                return self.labels.index(matches[0])
        number = levels.as_number(text.strip())
        same = (place for place, label in enumerate(self.labels) if levels.as_number(label) == number)
        return None if number is None else next(same, None)

    @property
    def bins(self) -> dict[int, tuple[float, float]]:
        """By place, the ends of each state that is a bin."""
        labelled = {place: ends for place, label in enumerate(self.labels) if (ends := levels.bounds(label))}
        highs = [self.cuts.get(self.labels[place], high) for place, (_, high) in labelled.items()]
        lows = [low for low, _ in labelled.values()][:1] + highs[:-1]
        return dict(zip(labelled, zip(lows, highs)))

    def holding(self, numbers: np.ndarray) -> np.ndarray:
        """The place of each number's bin, or of the nearest one."""
        places, highs = list(self.bins), [high for _, high in self.bins.values()]
        is_open_above = self.labels[places[0]].endswith(")")
        return np.take(places, np.searchsorted(highs[:-1], numbers, "right" if is_open_above else "left"))

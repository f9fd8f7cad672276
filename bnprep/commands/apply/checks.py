"""The comparisons of one new column with its fitted profile. Each finds at most one shift."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from bnprep.binning.marginal import finite_part
from bnprep.commands.apply.released import Moments
from bnprep.commands.apply.report import Kind, Shift
from bnprep.commands.envelope import Numbers, Profile
from bnprep.commands.profiles import Aspect, Cases, count_between
from bnprep.errors import counted, shown
from bnprep.stats import shares
from bnprep.stats.clustering import Clustering
from bnprep.stats.shares import Part
from bnprep.stats.tails import Tail
from bnprep.table.cells import OBSERVED
from bnprep.table.column import Column
from bnprep.table.levels import spell_number
from bnprep.views.text import percent, short_number

LEAST_SIZE = 0.2  # Cohen's small effect, as h between shares or as d between means
_WILD = 5  # a lone value is a shift only if it lies this many ranges outside the range
_MOST_FAR_VALUES = 5  # distinct ones to try, from the furthest in
_LEAST_FOR_A_MEAN = 30  # rows on each side, for a mean to be about normal
_SAMPLE = 20_000  # in a sample of this many, Cohen's h has a standard error of 0.007
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class Event(NamedTuple):
    """Something that a cell can be, and how often it was."""

    kind: Kind
    what: str
    fitted: Part
    new: Part

    @property
    def size(self) -> float:
        return shares.effect_size(self.fitted, self.new)

    @property
    def is_gone(self) -> bool:
        return self.kind == "category" and not self.new.some and self.fitted.some > 0


class Checks:
    """Each method takes the chance of a false alarm that it may run."""

    def __init__(self, column: Column, profile: Profile, cases: Cases, clustered: Callable[[], Cases]) -> None:
        """`clustered` gives the cases with their clusters, which take time to find and are seldom needed."""
        self.column, self.profile, self.cases, self.clustered = column, profile, cases, clustered

    def missing(self, level: float) -> Shift | None:
        """Among the cells that apply, so that more skipped questions do not look like fewer missing answers."""
        (observed, missing, _), old = self.cases.states(self.column), self.profile
        fitted, new = Part(old["missing"], old["observed"] + old["missing"]), Part(missing, observed + missing)
        return self._clearest([Event("missing", "missing", fitted, new)], "missing", level)

    def filtered(self, level: float) -> Shift | None:
        states, old = self.cases.states(self.column), self.profile
        fitted = Part(old["filtered"], old["observed"] + old["missing"] + old["filtered"])
        return self._clearest([Event("filtered", "filtered", fitted, Part(states[2], sum(states)))], "filtered", level)

    def categories(self, level: float) -> Shift | None:
        old, levels = self.profile["categories"], self.column.levels
        if not levels:
            return None
        new = dict(zip(levels, self.cases.tally(self.column.all_codes(), len(levels))))
        old_total, new_total = sum(old.values()), sum(new.values())
        events = [
            Event("category", shown(name), Part(old.get(name, 0), old_total), Part(new.get(name, 0), new_total))
            for name in old | new
        ]
        used = [name for name, count in new.items() if count]
        return self._clearest(events, "values", level, shown(used[0]) if len(used) == 1 else "")

    def numbers(self, level: float) -> Shift | None:
        if self._sample_shows_no_shift():
            return None
        values, counts = self._in_order
        if not len(values):
            return None
        events = _intervals(self.profile["numbers"], values, counts)
        return self._clearest(list(events), "values", level, spell_number(values[0]) if values[0] == values[-1] else "")

    def far_values(self, level: float) -> Shift | None:
        old, extremes = self.profile["numbers"], self.column.extremes.ravel()
        low, high = Tail(**old["low"]), Tail(**old["high"])
        if not high.is_far(extremes).any() and not low.is_far(-extremes).any():
            return None
        values, _ = self._in_order
        for tail, sign, side in ((high, 1, "above"), (low, -1, "below")):
            rising = values if sign == 1 else -values[::-1]
            far = rising[tail.is_far(rising)]
            if not len(far) or (len(far) == 1 and far[0] < tail.end + _WILD * (high.end + low.end)):
                continue
            tried = sorted(set(far[-1000:].tolist()))[-_MOST_FAR_VALUES:]
            log_p, value = min((self._log_p_of_reaching(one, tail, sign, rising), one) for one in tried)
            if (log_p := log_p + math.log(2 * len(tried))) < math.log(level):
                ends = f"{_spelled(-low.end)} to {_spelled(high.end)}"
                text = f"has {counted(len(far), 'value')} far {side} the fitted range of {ends}"
                text += f"{', such as' if far[0] < far[-1] else ':'} {_spelled(sign * value)}"
                return self._shift(
                    Event("far", f"far {side} {ends}", Part(0, 1), Part(len(far), len(values))), log_p, text
                )
        return None

    def mean(self, old: Moments, level: float) -> Shift | None:
        """For a report that holds no more than a mean and a variance."""
        if not self.column.verdict.holds_numbers:
            return None
        values = self.column.all_numbers()
        values = values[np.isfinite(values)]
        if min(old.rows, len(values)) < _LEAST_FOR_A_MEAN or np.abs(values).max() > 1e150:
            return None
        # A sample that missed a long tail has too low a variance as well as too low a mean.
        mean, spread = float(values.mean()), math.sqrt(max(old.variance, float(values.var())))
        if (size := abs(mean - old.mean) / spread) < LEAST_SIZE:
            return None
        old_effect, new_effect = self._design_effects("values")
        p_value = math.erfc(size / math.sqrt(2 * (old_effect / old.rows + new_effect / len(values))))
        if p_value >= level:
            return None
        text = f"{shown(self.column.name)} has a mean of {short_number(mean)}, against {short_number(old.mean)}"
        return {
            "column": self.column.name,
            "kind": "mean",
            "what": "mean",
            "fitted": old.mean,
            "new": mean,
            "size": min(size, math.pi),
            "p_value": p_value,
            "message": f"{text} when fitted",
        }

    @cached_property
    def _in_order(self) -> tuple[np.ndarray, np.ndarray | None]:
        values, counts = self.cases.in_order(self.column)
        kept = finite_part(values) if self.profile["numbers"]["infinite"] else slice(None)
        return values[kept], None if counts is None else counts[kept]

    def _sample_shows_no_shift(self) -> bool:
        """Whether every change is under half the least size. A real shift would be 14 standard errors from that."""
        old = self.profile["numbers"]
        if self.cases.counts is not None or old["infinite"] or self.column.state_counts[OBSERVED] < 5 * _SAMPLE:
            return False
        sample = _sorted_sample(self.column)
        return len(sample) > _SAMPLE / 2 and all(e.size < LEAST_SIZE / 2 for e in _intervals(old, sample, None))

    def _clearest(self, events: list[Event], aspect: Aspect, level: float, only_value: str = "") -> Shift | None:
        """The least likely of the events that changed enough to matter, if chance cannot explain it."""

        def beyond_chance(among: list[Event], old_effect: float = 1, new_effect: float = 1) -> dict[Event, float]:
            log_ps = (shares.log_p_value(e.fitted.deflated(old_effect), e.new.deflated(new_effect)) for e in among)
            return {event: log_p for event, log_p in zip(among, log_ps) if log_p < math.log(level / len(events))}

        large = [e for e in events if e.fitted.total and e.new.total and (e.size >= LEAST_SIZE or e.is_gone)]
        # Clusters only weaken the evidence, so they need not be looked at unless there is some.
        if not (suspects := list(beyond_chance(large))):
            return None
        if not (log_ps := beyond_chance(suspects, *self._design_effects(aspect))):
            return None
        event = min(log_ps, key=lambda one: (not one.is_gone, log_ps[one], one.new.share < one.fitted.share))
        before, now = percent(*event.fitted), percent(*event.new)
        text = f"is {event.what} in {now} of its {'values' if aspect == 'values' else 'cells'}, against {before}"
        text += " when fitted"
        if event.is_gone:
            text = f"has lost the category {event.what}, which had {before} of its values"
        log_p = log_ps[event] + math.log(len(events))
        if only_value:
            return {**self._shift(event, log_p, f"is now always {only_value}: it {text}"), "kind": "constant"}
        return self._shift(event, log_p, text)

    def _design_effects(self, aspect: Aspect) -> tuple[float, float]:
        """How many rows of the fitted data, and of the new, are worth one independent row."""
        cases, stored = self.clustered(), self.profile.get("clustering", {}).get(aspect)
        new = cases.clustering(self.column, aspect, cautious=not stored)
        old = Clustering(**stored) if stored else new
        others = min(old.others, max(len(self.column) - 1, 0)) if cases.clusters is None else new.others
        likeness = max(old.likeness, new.likeness)
        return 1 + old.others * likeness, 1 + others * likeness

    def _log_p_of_reaching(self, value: float, tail: Tail, sign: int, rising: np.ndarray) -> float:
        """As often as the new values do. All are multiplied by `sign`, so that the tail is on the right."""
        old, cases = self.profile["numbers"], self.clustered()
        numbers, (old_effect, new_effect) = sign * self.column.all_numbers(), self._design_effects("values")

        def separate(rows: np.ndarray) -> int:
            """One odd value that a cluster repeats is still one."""
            if cases.clusters is None:
                return math.ceil(np.count_nonzero(rows) / new_effect)
            return len(np.unique(cases.clusters[rows]))

        if "clusters" in old:
            expected = separate(~np.isnan(numbers)) / (old["clusters"] + 1)
        else:
            expected = cases.states(self.column)[OBSERVED] / (sum(old["counts"]) + 1)
            tail = tail._replace(values=int(tail.values / old_effect))
        log_p = tail.log_p_value(value, separate(numbers >= value), expected)
        return min(log_p, tail.log_p_of_a_code(value, separate(numbers == value), rising))

    def _shift(self, event: Event, log_p: float, text: str) -> Shift:
        return {
            "column": self.column.name,
            "kind": event.kind,
            "what": event.what,
            "fitted": event.fitted.share,
            "new": event.new.share,
            "size": event.size,
            "p_value": math.exp(log_p),
            "message": f"{shown(self.column.name)} {text}",
        }


def _sorted_sample(column: Column) -> np.ndarray:
    """About `_SAMPLE` of the numbers, from every batch alike."""
    share, parts = _SAMPLE / column.state_counts[OBSERVED], []
    for numbers in map(column.numbers, column.batches):
        parts.append(numbers.take(_golden_rows(math.ceil(share * len(numbers)), len(numbers))))
    sample = np.concatenate(parts)
    return np.sort(sample[~np.isnan(sample)])


@lru_cache(256)
def _golden_rows(count: int, rows: int) -> np.ndarray:
    """Golden-ratio steps follow no cycle in the rows."""
    return (np.arange(count) * _GOLDEN_RATIO % 1 * rows).astype(np.intp)


def _intervals(old: Numbers, ordered: np.ndarray, counts: np.ndarray | None) -> Iterator[Event]:
    """Each side of each cut, which shows a move or a change of spread, and each bin, which shows a new spike."""
    edges = [math.nextafter(-old["low"]["end"], -math.inf), *old["cuts"], old["high"]["end"]]
    new_counts = count_between(ordered, counts, edges)
    old_counts, cuts = [0, *old["counts"], 0], [_spelled(cut) for cut in (*old["cuts"], old["high"]["end"])]
    old_total, new_total = sum(old_counts), sum(new_counts)

    def event(what: str, fitted: float, new: float) -> Event:
        return Event("distribution", what, Part(max(fitted, 0), old_total), Part(max(new, 0), new_total))

    yield event(f"below {_spelled(-old['low']['end'])}", 0, new_counts[0])
    for cut, fitted, new in zip(cuts, list(accumulate(old_counts))[1:], list(accumulate(new_counts))[1:]):
        if new * old_total > fitted * new_total:
            yield event(f"at most {cut}", fitted, new)
        else:
            yield event(f"above {cut}", old_total - fitted, new_total - new)
    for (start, end), fitted, new in zip(pairwise(cuts), old_counts[2:], new_counts[2:]):
        yield event(f"above {start} and at most {end}", fitted, new)


def _spelled(number: float) -> str:
    return spell_number(float(f"{number:.8g}"))

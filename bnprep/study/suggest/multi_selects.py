"""Recognising "tick all that apply" answers that were saved in one cell, as in `cat;dog`."""

from collections import Counter

import numpy as np

from bnprep.errors import counted
from bnprep.study.suggest.entries import ColumnEntry
from bnprep.study.suggest.profile import Profile
from bnprep.table import arrow, cells
from bnprep.table.roles import Role

_SEPARATORS = (";", "|", ",")
_MOST_OPTIONS = 40
_SAMPLE = 5000


def split_entry(profile: Profile) -> ColumnEntry | None:
    column = profile.column
    if not column.kind_counts[cells.WORD] or column.role in (Role.DATE, Role.NESTED):
        return None
    if column.declared or (profile.is_numeric and not profile.labels):
        return None
    answers = _answers(profile)
    for separator in _SEPARATORS:
        if options := _options(answers, separator):
            evidence = f"Each cell lists some of the same {counted(options, 'option')}."
            return ColumnEntry(profile.name, {"split": separator}, evidence)
    return None


def _answers(profile: Profile) -> Counter[str]:
    """The first answers, and how often each was given."""
    column, texts = profile.column, list[str]()
    if profile.words and not profile.is_numeric:
        return Counter({label: profile.words[label] for label in profile.labels})
    for batch in column.batches:
        if len(texts) < _SAMPLE:
            rows = np.flatnonzero(column.states(batch) == cells.OBSERVED)[: _SAMPLE - len(texts)]
            texts += arrow.take(column.text(batch), rows).to_pylist()
    return Counter(text for text in texts if text not in profile.gap_words)


def _options(answers: Counter[str], separator: str) -> int:
    """The number of options if the answers are combinations of a few, else 0."""
    if sum(separator in answer for answer in answers) < 2:
        return 0
    lists = [[part.strip() for part in answer.split(separator) if part.strip()] for answer in answers]
    options = Counter(option for parts in lists for option in parts)
    if len(options) > _MOST_OPTIONS or len(options) >= len(lists) or any(len(set(p)) < len(p) for p in lists):
        return 0
    # Most options must turn up in several combinations.
    if 2 * sum(count > 1 for count in options.values()) <= len(options):
        return 0
    # In "Paris, France" or "Yes, often" each part keeps to its place, and in 2,5 the comma may be a decimal mark.
    places = Counter(option for _, option in {pair for parts in lists for pair in enumerate(parts)})
    if 2 * sum(count > 1 for count in places.values()) < len(options) or len({len(parts) for parts in lists}) < 2:
        return 0
    are_number_pairs = all(option.isdecimal() for option in options) and max(map(len, lists)) < 3
    if are_number_pairs and any(parts != sorted(parts, key=int) for parts in lists):
        return 0
    return len(options)

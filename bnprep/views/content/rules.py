"""What rules matched, whether they were being fitted or replayed."""

from collections.abc import Iterator

from bnprep.errors import counted, shown
from bnprep.reports import Report
from bnprep.study.rules.syntax import parse_rule
from bnprep.views.text import joined


def overwrites(rules: list[Report]) -> Iterator[str]:
    """A rule that lists values is meant to replace them; a condition that meets values may be wrong."""
    found = [
        f"{shown(rule['rule'])} ({counted(rule['overwritten'], 'value')})"
        for rule in rules
        if rule["overwritten"] and not isinstance(parse_rule(rule["rule"]).test, list)
    ]
    if found:
        yield f"Observed values were overwritten by a condition: {joined(found, 4)}."

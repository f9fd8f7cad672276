"""Rules for the skips that were found. Columns with the same condition share a rule."""

from collections import defaultdict
from collections.abc import Iterator

from bnprep.errors import counted, shown
from bnprep.study.rules.syntax import spell_name
from bnprep.study.suggest.entries import Suggestion
from bnprep.study.suggest.skips import Skip
from bnprep.table import cells
from bnprep.table.column import Column


def skip_rules(skips: list[Skip]) -> Iterator[Suggestion]:
    groups: dict[str, list[Skip]] = defaultdict(list)
    for skip in skips:
        # Where a few answers were given anyway, they are kept.
        guard = f"{spell_name(skip.target.name)} is missing"
        groups[both(skip.condition, guard) if skip.strays else skip.condition].append(skip)
    for condition, members in groups.items():
        members.sort(key=lambda skip: skip.target.place)
        rule = f"{', '.join(spell_name(skip.target.name) for skip in members)}: if {condition}"
        evidence = [_evidence(members)]
        if members[0].may_be_missing:
            evidence.append("The answers may exist though they were not collected. Use this rule only if they do not.")
        yield Suggestion("filtered", rule, evidence, confident=not members[0].may_be_missing)


def both(condition: str, guard: str) -> str:
    return f"({condition}) and {guard}" if " or " in condition else f"{condition} and {guard}"


def na_rules(ambiguous: list[Column], skips: list[Skip]) -> Iterator[Suggestion]:
    """For text columns that hold NA, in a table that also has empty cells."""
    gated = {skip.target.column for skip in skips if not skip.may_be_missing and skip.blank_elsewhere < 0.01}
    if not (others := [column for column in ambiguous if column not in gated]):
        return
    # Where NA marks just the skipped cells of most such columns, it is the table's way to write a skip.
    shown_by = [column for column in ambiguous if column in gated]
    confident = len(shown_by) >= max(2, len(others)) and any(column.kind_counts[cells.BLANK] for column in shown_by)
    counts = ", ".join(f"{counted(c.kind_counts[cells.NA], 'row')} of {shown(c.name)}" for c in others)
    advice = (
        f"In {len(shown_by)} other columns NA marks just the skipped cells, and an unknown one is left empty."
        if confident
        else "The table also has empty cells. Use this rule if NA means not applicable."
    )
    rule = f"{', '.join(spell_name(column.name) for column in others)}: NA"
    yield Suggestion("filtered", rule, [f"NA is in {counts}.", advice], confident)


def _evidence(members: list[Skip]) -> str:
    first = members[0]
    rows = f"{first.rows - first.strays:,} of the" if first.strays else "all"
    worst = max(skip.blank_elsewhere for skip in members)
    if worst < 0.01:
        elsewhere = "under 1%" if worst else "none"
    else:
        elsewhere = f"up to {worst:.0%}" if len(members) > 1 else f"{worst:.0%}"
    return f"Unanswered in {rows} {counted(first.rows, 'such row')}, and in {elsewhere} of the rows that no rule skips."

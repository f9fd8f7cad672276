"""Rules for the numbers and words that stand for no answer. Columns with the same codes share a rule."""

from collections import defaultdict
from collections.abc import Iterator

from bnprep.errors import counted, listed, shown
from bnprep.study.rules.syntax import spell_name, spell_text
from bnprep.study.suggest.entries import Suggestion
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import gap_words
from bnprep.table.levels import spell_number


def code_rules(profiles: list[Profile]) -> Iterator[Suggestion]:
    for codes, members in _sharing({one: one.codes for one in profiles if one.codes}):
        yield Suggestion("missing", _rule(members, list(map(spell_number, codes))), [_evidence(members, codes)])


def doubtful_code_rules(profiles: list[Profile]) -> Iterator[Suggestion]:
    advice = 'This may be an answer, such as "none" or "never". Use this rule only if it means unknown.'
    for one in profiles:
        if codes := one.doubtful_codes:
            rule = _rule([one], list(map(spell_number, codes)))
            yield Suggestion("missing", rule, [_evidence([one], codes), advice], confident=False)


def word_rules(profiles: list[Profile]) -> Iterator[Suggestion]:
    for state, meaning in (("missing", "no answer"), ("filtered", "not applicable")):
        held = {
            one: [word for word in one.gap_words if (word in one.skip_words) == (state == "filtered")]
            for one in profiles
        }
        for words, members in _sharing({one: words for one, words in held.items() if words}):
            rows = sum(one.words[word] for one in members for word in held[one])
            evidence = [f"{_subject(members)} {listed(words)} in {counted(rows, 'cell')}, read as {meaning}."]
            if odd := [word for word in words if not gap_words([word])]:
                evidence.append(
                    f"A measurement cannot hold {listed(odd)}. If it stands for a number, correct the table instead."
                )
            yield Suggestion(state, _rule(members, list(map(spell_text, words))), evidence)


def _sharing(held: dict[Profile, list]) -> list[tuple[list, list[Profile]]]:
    """Groups of columns, each with its codes. A column may join a longer list if it holds none of the others."""
    groups: dict[tuple, list[Profile]] = defaultdict(list)
    longest_first = sorted(dict.fromkeys(map(tuple, held.values())), key=len, reverse=True)
    for one, own in held.items():
        groups[next(codes for codes in longest_first if _can_share(one, own, codes))].append(one)
    return [(list(codes), members) for codes, members in groups.items()]


def _can_share(one: Profile, own: list, codes: tuple) -> bool:
    if not set(own) <= set(codes):
        return False
    extra = [code for code in codes if code not in own]
    if isinstance(own[0], str):
        return not any(word in one.words for word in extra)
    # A later wave may hold the extra codes, so they must lie beyond the real values here too.
    answers = one.numbers.without(own).values
    return all(code > answers[-1] + 1 or code < min(answers[0], 0) for code in extra)


def _rule(members: list[Profile], values: list[str]) -> str:
    return f"{', '.join(spell_name(one.name) for one in members)}: {', '.join(values)}"


def _subject(members: list[Profile]) -> str:
    return f"{shown(members[0].name)} holds" if len(members) == 1 else f"These {len(members)} columns hold"


def _evidence(members: list[Profile], codes: list[float]) -> str:
    counts = ", ".join(
        f"{spell_number(code)} in {counted(sum(one.numbers.rows_of(code) for one in members), 'cell')}"
        for code in codes
    )
    if any(one.is_private for one in members):
        return f"{_subject(members)} {counts}, apart from the other values."
    others = [one.answers.without(one.doubtful_codes).values for one in members]
    low, high = min(values[0] for values in others), max(values[-1] for values in others)
    return f"{_subject(members)} {counts}; the other values run from {spell_number(low)} to {spell_number(high)}."

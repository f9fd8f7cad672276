"""Finding zeros that stand for an unknown measurement, as in a blood pressure of 0."""

from collections.abc import Collection

from bnprep.errors import counted, listed, shown
from bnprep.study.rules.syntax import spell_name
from bnprep.study.suggest.codes import SURPRISE, spacing, tail_surprise
from bnprep.study.suggest.entries import Suggestion
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import is_named

_NEVER_ZERO = (
    r"\w*chol\w*|[hl]dl|glu\w*|insulin|bmi|[sd]bp|bp|bp(sys|dia)\w*|pressure|systolic|diastolic|pulse|height|weight"
    r"|creatinine|ha?emoglobin|albumin|triglycerides?"
)
_AMOUNT = (
    r"\w*(hours?|hrs|income|earn\w*|wages?|pay|salary|cost|spen[dt]\w*|tax|area)|inc|sf|porch|amount|balance"
    r"|days|weeks|months|years|minutes|mins?|number|num|n|count|loss|gain|change|fare|price|percent|pct|log|ln"
)
_CLEAR, _FAR = 0.1, 0.4  # how far a column keeps from zero, as `_low_end` measures it


def stands_apart(profile: Profile) -> bool:
    """Whether zeros are piled up below a measurement that otherwise keeps clear of zero."""
    answers = profile.answers
    if len(answers.values) <= 11 or answers.values[0] != 0:
        return False
    mirrored = answers.without([0]).negated()
    clear = answers.values[1] > 2.5 * spacing(mirrored)
    return bool(
        (clear or _is_named_never_zero(profile)) and tail_surprise(mirrored, 0, int(answers.counts[0])) > SURPRISE
    )


def _is_impossible(profile: Profile) -> bool:
    """Whether a zero that stands apart cannot mean "none", going by the column's name and shape."""
    if _is_named_never_zero(profile):
        return True
    values, counts = profile.answers
    # Such as `lwage`, in which the log of nothing is often written 0.
    is_logarithm = profile.name[:1] in "lL" and values[-1] < 25 and not profile.answers.is_whole
    return _low_end(profile) > _FAR and counts[0] > 1 and len(values) > 20 and not is_logarithm


def _is_named_never_zero(profile: Profile) -> bool:
    is_adult_age = is_named(profile.name, "age") and profile.answers.values[1] >= 10
    return is_adult_age or (is_named(profile.name, _NEVER_ZERO) and _low_end(profile) > _CLEAR)


def _low_end(profile: Profile) -> float:
    """The first percentile of the values other than 0, as a share of their median."""
    rest = profile.answers.without([0])
    return rest.quantile(0.01) / rest.quantile(0.5)


def is_amount(name: str) -> bool:
    """Of hours, money and the like, zero is a fair amount however far it lies from the rest."""
    return is_named(name, _AMOUNT) or (is_named(name, "total|value") and not is_named(name, _NEVER_ZERO))


def zero_rules(profiles: list[Profile], real: Collection[Profile]) -> list[Suggestion]:
    """`real` holds the columns whose zeros a skip rule has explained."""
    apart = [one for one in profiles if one not in real and stands_apart(one) and not is_amount(one.name)]
    few = [one for one in apart if 2 * one.answers.counts[0] <= one.answers.rows]
    sure = [one for one in apart if _is_impossible(one) and (one in few or _is_named_never_zero(one))]
    # Many zeros may mean "none", unless the table plainly uses zero as its code.
    is_convention = sum(map(_is_named_never_zero, sure)) > 1
    alike = [one for one in few if one not in sure and is_convention and _low_end(one) > _CLEAR]
    doubtful = [one for one in few if one not in sure and one not in alike]
    verdicts = (
        (sure, "Zero lies far below the other values.", True),
        (alike, f"Zero could mean none here, but it is impossible in {listed(one.name for one in sure)}.", True),
        (doubtful, "Zero probably means none here. Use this rule only if it means unknown.", False),
    )
    return [_rule(*verdict) for verdict in verdicts if verdict[0]]


def _rule(profiles: list[Profile], verdict: str, confident: bool) -> Suggestion:
    counts = ", ".join(f"{counted(int(one.answers.counts[0]), 'row')} of {shown(one.name)}" for one in profiles)
    rule = f"{', '.join(spell_name(one.name) for one in profiles)}: 0"
    return Suggestion("missing", rule, [f"0 is in {counts}.", verdict], confident)

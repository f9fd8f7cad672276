"""Whole numbers whose name says that their count of values gives them the wrong role."""

import re

from bnprep.study.suggest.entries import ColumnEntry
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import is_named, name_words
from bnprep.table.roles import FEW_VALUES

_NOMINAL = (
    r"((.* )?(code|type|category|subclass|method|fips)|((home|birth|first|main) )?(region|state|county|country|district"
    r"|province|city|zip|zipcode|postcode|occupation|occ|industry|race|ethnicity|language|religion|denomination|party"
    r"|brand|department|dept|site|diagnosis|reason|nationality|sector))( (id|\d+))?"
)
_MEASURED = r"n|num|number|count|visits|age|years|months|weeks|days|hours|hrs|times"
_MOST_CATEGORIES = 100


def number_role_entry(profile: Profile) -> ColumnEntry | None:
    answers = profile.answers
    if profile.column.declared or not profile.is_numeric or profile.labels or not answers.is_whole:
        return None
    values = len(answers.values)
    is_named_nominal = re.fullmatch(_NOMINAL, name_words(profile.name))
    if is_named_nominal and FEW_VALUES < values <= min(_MOST_CATEGORIES, answers.rows / 3):
        evidence = "The name says that these numbers are codes, which should not be binned."
        return ColumnEntry(profile.name, {"role": "categorical"}, evidence)
    if FEW_VALUES - 3 < values <= FEW_VALUES and is_named(profile.name, _MEASURED):
        evidence = "These few numbers are read as categories, but the name says that they are amounts. To bin them:"
        return ColumnEntry(profile.name, {"role": "numeric"}, evidence, confident=False)
    return None

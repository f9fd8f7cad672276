"""Recognising columns that name people or cases, whose values must stay out of networks and reports."""

import re
from collections.abc import Collection, Sequence

_UNITS = "case|resp|respondent|response|patient|pat|subject|subj|participant|person|user|customer|household|hh|record"
_ID = (
    rf"(?i:(.*[\W_])?(id|uid|uuid|guid)|id[\W_].*|({_UNITS})[\W_]?(id|no|nr|num|number|key)|seqn|mrn|ssn|u?subjid)"
    r"|.*[a-z](Id|ID)|(?!(PA|B|AC|GR|VO|AR|LA|SA|RA|MA|AV)ID)[A-Z]{1,2}ID"  # HHID, but no word such as PAID
)
# Numbers under these names stand for people. Words may not: a subject can be history.
_PERSON = r"(?i:subject|subj|participant|respondent|patient|pid|id[\W_]?(no|num|number))"
# These are identifiers only where no value repeats: a birth order or a musical key is not one.
_ID_IF_DISTINCT = (
    r"(?i:(.*[\W_])?(key|rowid|rownames?|row\.names|serial)|(row[\W_]?)?(index|idx|order|row)"
    r"|(id|row|order|serial)[\W_]?(no|num|number))|[Nn][or]\.?|#|Unnamed: 0"
)
_CONTACT = (
    r"(?i:(.*[\W_])?((first|last|full|given|family|sur|user|patient|customer|respondent)[\W_]?name"
    r"|e-?mail|(tele)?phone|tel|mobile|address)([\W_]?(address|no|number))?|name)"
)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.\d{1,3}){3}")  # email or IP
MOST_NAMED_GROUPS = 20  # `site_id` with no more values than this is a category
_LEAST_ROWS_A_VALUE = 10


def has_id_name(name: str, distinct: bool) -> bool:
    return bool(re.fullmatch(f"{_ID}|{_PERSON}|{_ID_IF_DISTINCT}" if distinct else f"{_ID}|{_PERSON}", name))


def are_personal(name: str, values: Sequence[str]) -> bool:
    """Whether a column's distinct values name people or cases, however often each is repeated."""
    if 2 * sum(bool(_ADDRESS.fullmatch(value)) for value in values[:100]) > len(values[:100]):
        return True
    return len(values) > MOST_NAMED_GROUPS and bool(re.fullmatch(f"{_ID}|{_CONTACT}", name))


def are_serial_codes(values: Sequence[str], rows: int) -> bool:
    """Whether these are one prefix and a number, such as P0042, with only a few rows to each."""
    if len(values) <= MOST_NAMED_GROUPS or not are_nearly_unique(values, rows):
        return False
    prefix = values[0].rstrip("0123456789")
    is_word = any(map(str.isalpha, prefix))
    return is_word and all(value.startswith(prefix) and value[len(prefix) :].isdecimal() for value in values)


def are_nearly_unique(values: Collection[str], rows: int) -> bool:
    """Too few rows share each value for a list of the values to be harmless."""
    if len(values) > MOST_NAMED_GROUPS:
        return rows < _LEAST_ROWS_A_VALUE * len(values)
    return len(values) > 10 and rows <= 2 * len(values)

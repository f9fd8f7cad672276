"""Checkbox columns, which hold a tick or nothing. There an empty cell is the answer no, and not a gap."""

import re

ANSWERS = ("no", "yes")

_TICK = "(?i)x|checked|ticked|selected|[✓✔☑☒]"
_YES = "(?i)yes|y|true|on"
_ENOUGH_TO_MISS_A_NO = 10  # in this many answers, a question that offered "no" would have had one
_OPTION_NAME = r".+(_\d+|\[.+\])"  # survey tools number or bracket the options of a question


def is_tick(name: str, value: str, ticks: int, blanks: int) -> bool:
    """Whether this value, if it is a column's only one, is a tick rather than a constant."""
    if re.fullmatch(_TICK, value) or (re.fullmatch(_YES, value) and min(ticks, blanks) >= _ENOUGH_TO_MISS_A_NO):
        return True
    is_word = any(map(str.isalpha, value))
    names_option = is_word and f" {_words(value)} " in f" {_words(name)} "
    return names_option or bool(re.fullmatch(_OPTION_NAME, name) and (is_word or value == "1"))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))

"""What people call their columns, and how they spell an answer that is none."""

import re
from collections import Counter
from collections.abc import Collection

_NO_ANSWER = (
    r"refus(ed|al|es)( to answer)?|(i |r )?(do not|dont|does not|doesnt) (know|remember|recall)"
    r"|(cant|cannot) (say|recall)"
    r"|unknown|missing( data| value)?|no (answer|response|data|information)|non ?response|unanswered"
    r"|not (known|ascertained|answered|stated|reported|recorded|available|given|specified|provided|disclosed|asked)"
    r"|(i )?(prefer|choose|would rather|id rather|rather) not( to)? (say|answer|respond|disclose)"
    r"|declined? to (answer|say|state)|asked but unknown|wei(ss|ß) nicht|keine angabe|ne sait pas|no sabe|no contesta"
    r"|unk|nask|asku|navu|dk|dkna|n ?a|null|nan"
)
_UNSURE = r"not sure|unsure|ref|rf"  # an answer by itself, but not in "Don't know / Not sure"
_NOT_APPLICABLE = (
    r"not applicable|inapplicable|(does not|doesnt) apply|(legitimate|legit|valid|logical) skip|not in universe"
    r"|niu|iap|trifft nicht zu|no aplica"
)
_NUMBERED = r"^[(\[]?-?\d+[)\]]?[.:=]?\s+(?:[-=]\s+)?(?=[^\W\d])"
_STATA = r"\.[a-z]?"


def plain(label: str) -> str:
    """A label in lower case, without apostrophes, and with single spaces for its other punctuation."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’`]", "", label.casefold())))


def unnumbered(label: str) -> str:
    """`Refused`, from `(9) Refused` or `9. Refused`."""
    return re.sub(_NUMBERED, "", label)


def means_not_applicable(label: str) -> bool:
    return bool(re.fullmatch(rf"(n ?a )?({_NOT_APPLICABLE})( n ?a)?", plain(unnumbered(label))))


def means_no_answer(label: str) -> bool:
    if re.fullmatch(_STATA, label):
        return True
    words = plain(unnumbered(label))
    either = f"({_NO_ANSWER}|{_UNSURE})"
    return bool(re.fullmatch(rf"{either}( (or )?{either}){{0,3}}", words)) and not re.fullmatch(_UNSURE, words)


def gap_words(labels: Collection[str]) -> list[str]:
    """The labels that stand for no answer. Among other short codes, `DK` is Denmark and `Na` is sodium."""
    found = [label for label in labels if len(label) < 60 and (means_no_answer(label) or means_not_applicable(label))]
    others = [label for label in labels if label not in found]
    sizes = Counter(len(label) for label in others if label.isalpha())
    # By length: whether most of the other labels are codes of that many letters.
    among_codes = {2: sizes[2] > max(1, len(others) / 2), 3: sizes[3] > max(20, len(others) / 2)}
    return [label for label in found if not among_codes.get(len(label)) or not label.isalpha()]


def name_words(name: str) -> str:
    """A column's name as plain words: `SurveyYr2` is `survey yr 2`."""
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", name))


def is_named(name: str, words: str) -> bool:
    """Whether one of a name's words matches the pattern."""
    return bool(re.search(rf"\b({words})\b", name_words(name)))


def stem(name: str) -> str:
    """What the columns of one question share: `method`, from `method1` and `method2`."""
    return name.rstrip("0123456789")

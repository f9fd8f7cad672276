"""Names and labels that each network format accepts, kept distinct."""

import re
from collections.abc import Callable, Sequence

lazy from anyascii import anyascii

_RESERVED = {
    *("net", "node", "potential", "states", "data", "label", "position", "name", "class", "discrete"),
    *("continuous", "decision", "utility", "network", "variable", "probability", "property", "type"),
    *("table", "default", "experience"),
}
_BIN = re.compile(r"([\[(])([-+.\w]+), ?([-+.\w]+)([\])])", re.ASCII)
_SIGNS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "+": "_plus", "%": "_pct"}


def distinct(texts: Sequence[str], spell: Callable[[str], str]) -> list[str]:
    """Spell each text. One that needs no change keeps its spelling, and others that would collide are numbered."""
    spelled = [spell(text) for text in texts]
    taken = {text for text, safe in zip(texts, spelled) if text == safe}
    for position, (text, safe) in enumerate(zip(texts, spelled)):
        number = 1
        while text != safe and spelled[position] in taken:
            number += 1
            spelled[position] = f"{safe}_{number}"
        taken.add(spelled[position])
    return spelled


def identifier(text: str) -> str:
    word = re.sub(r"\W+", "_", _signs_as_words(text), flags=re.ASCII) or "x"
    # pgmpy takes "node " for the start of a node, even at the end of a longer name.
    return _unreserved(word if word[0].isalpha() else f"x{word}") + "_" * (word != "node" and word.endswith("node"))


def net_label(text: str) -> str:
    if match := _BIN.fullmatch(text):
        return f"{match[1].replace('(', ']')}{match[2]};{match[3]}{match[4].replace(')', '[')}"
    spelled = _ascii(text).replace("<=", _SIGNS["<="]).replace(">=", _SIGNS[">="])
    return _unreserved(re.sub(r"[^\w.*+<>-]+", "_", spelled, flags=re.ASCII) or "x")


def bif_labels(labels: Sequence[str]) -> list[str]:
    def spell(text: str) -> str:
        if match := _BIN.fullmatch(text):
            return f"b{labels.index(text) + 1:0{len(str(len(labels)))}}_{match[2]}_{match[3]}".replace("+", "")
        if set(text) == {"*"}:
            are_ratings = any(label.startswith("**") for label in labels)
            return f"stars_{len(text)}" if are_ratings else "filtered"
        if re.fullmatch(r"0|[1-9]\d{0,8}", text, re.ASCII):
            return text
        word = re.sub(r"[^\w.-]+", "_", _signs_as_words(text), flags=re.ASCII) or "x"
        return _unreserved(word if word[0].isalpha() else f"s{word}")

    return distinct(labels, spell)


def xml_text(text: str) -> str:
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", "_", text)


def _ascii(text: str) -> str:
    """Other scripts are transliterated, so that a name stays recognisable."""

    return anyascii(text.replace("≤", "<=").replace("≥", ">="))


def _signs_as_words(text: str) -> str:
    text = _ascii(text)
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    return text


def _unreserved(word: str) -> str:
    return f"{word}_" if word in _RESERVED else word

"""Suggestions, and the study file that spells them."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple


class Suggestion(NamedTuple):
    state: str
    rule: str
    evidence: list[str]
    confident: bool = True  # a doubtful rule is printed commented out


def format_suggestions(suggestions: Iterable[Suggestion]) -> str:
    blocks = ["# Suggested rules. Check each, then: bnprep filter-values DATA --rules THIS_FILE"]
    for state, rule, evidence, confident in suggestions:
        lines = [f"# {_escaped(line)}" for line in evidence]
        quoted = (
            f"'{rule}'" if rule.isprintable() and "'" not in rule else _escaped(json.dumps(rule, ensure_ascii=False))
        )
        lines += [("" if confident else "# ") + line for line in ("[[rule]]", f"{state} = {quoted}")]
        blocks.append("\n".join(lines))
    if len(blocks) == 1:
        blocks.append("# No sentinel codes or skip rules were found.")
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", text)

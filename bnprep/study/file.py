"""Rules files: TOML, with one `[[rule]]` table for each rule, in the order that they run."""

import json
import re
import tomllib
from collections.abc import Iterable
from typing import NamedTuple

from bnprep.errors import DataError, UsageError, shown
from bnprep.inputs import read_document
from bnprep.study.rules.syntax import parse_rule

STATES = ("missing", "filtered")
_SHAPE = 'each rule is a [[rule]] line followed by missing = "RULE" or filtered = "RULE"'


class Suggestion(NamedTuple):
    state: str
    rule: str
    evidence: list[str]
    confident: bool = True  # a doubtful rule is printed commented out


def read_rules(path: str) -> list[tuple[str, str]]:
    try:
        document = tomllib.loads(read_document(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{shown(path)} is not valid TOML: {error}. In a rules file, {_SHAPE}.") from error
    rules = []
    for key, value in document.items():
        tables = value if key in ("rule", "rules") and isinstance(value, list) else [{key: value}]
        for table in tables:
            for state, texts in table.items() if isinstance(table, dict) else [("rule", table)]:
                for text in texts if isinstance(texts, list) else [texts]:
                    if state not in STATES or not isinstance(text, str):
                        raise DataError(f"{shown(path)}: cannot use {shown(state)} here; {_SHAPE}.")
                    rules.append((state, text))
    for number, (_, text) in enumerate(rules, 1):
        try:
            parse_rule(text)
        except UsageError as error:
            raise UsageError(f"{shown(path)}, rule {number}, {error}") from None
    return rules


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
